"""What a crowd costs that does all that people do, at their pace. crates/loads/src/crowd says what that is."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

from .backend import connected
from .figures import Figure
from .postgres import Postgres
from .processes import MIB, cpu_seconds, resident_bytes
from .receiver import receiving
from .rigs import Parlor, Plan

PLAYERS = 10_000
# Three of these crowds fit two cores.
PLAYERS_SIDE_BY_SIDE = 2_000
WARM_UP_SECONDS, WHOLE_SECONDS, ALONE_SECONDS = 80, 30, 4
IDLE_SECONDS = 60


@dataclass(frozen=True)
class Phase:
    """The first three are for a second, and the sizes are what has been added by its end."""

    cpu: float
    archive_cpu: float
    commands: float
    done: dict[str, float]
    memory: int
    redis_memory: int


def measure(rig: Parlor, players: int, alone: bool, *flags: str, archive: Postgres | None = None) -> dict[str, Phase]:
    def read() -> tuple[float, ...]:
        archive_cpu = archive.cpu_seconds() if archive else 0
        return time.monotonic(), cpu_seconds([rig.redis, *rig.servers]), archive_cpu, rig.commands()

    def sizes() -> tuple[int, int]:
        return sum(map(resident_bytes, rig.servers)), int(rig.redis_info()["used_memory"])

    times = [seconds * min(rig.plan.scale, 1) for seconds in (WARM_UP_SECONDS, WHOLE_SECONDS, ALONE_SECONDS * alone)]
    phases: dict[str, Phase] = {}
    empty, before, load = sizes(), read(), rig.special("crowd", players, *times, *flags)
    while ("rest" if alone else "whole") not in phases:
        said, now = load.phase(), read()
        seconds = now[0] - before[0]
        cpu, archive_cpu, commands = ((new - old) / seconds for new, old in zip(now[1:], before[1:], strict=True))
        done = {work: count / seconds for work, count in said["done"].items()}
        memory, redis_memory = (new - old for new, old in zip(sizes(), empty, strict=True))
        # Of a phase that comes again, the first counts: the crowd is then still as it was in the whole.
        phases.setdefault(said["phase"], Phase(cpu, archive_cpu, commands, done, memory, redis_memory))
        before = now
    load.result()
    return phases


def with_everything(plan: Plan, players: int, alone: bool = False, replicas: int = 1) -> dict[str, Phase]:
    with ExitStack() as stack, receiving(well=True) as receiver:
        archive = Postgres(stack)
        with connected(plan, receiver, "--archive-url", archive.url, "--archive-after", "5s", replicas=replicas) as rig:
            return measure(rig, players, alone, archive=archive)


def shares(phases: dict[str, Phase], cost: Callable[[Phase], float]) -> dict[str, float]:
    """Divides the whole's cost by what each kind of work took when done alone, at the rate that it has in the whole."""
    whole, rest = phases["whole"], cost(phases["rest"])
    weights = {
        work: max(cost(phases[work]) - rest, 0) * rate / phases[work].done.get(work, rate)
        for work, rate in whole.done.items()
    } | {"heartbeats and timers": rest}
    return {work: cost(whole) * weight / sum(weights.values()) for work, weight in weights.items()}


def each_thousand(phase: Phase, players: int) -> float:
    """Milliseconds of CPU a second."""
    return 1e6 * (phase.cpu + phase.archive_cpu) / players


def crowd(plan: Plan) -> Iterator[Figure]:
    """10,000 players who browse, play, chat, watch, reconnect and leave, with archive and webhooks on (one round)"""
    players = plan.scaled(PLAYERS, least=100)
    phases, thousands = with_everything(plan, players, alone=True), players / 1000
    whole = phases["whole"]
    yield Figure("CPU for 1,000 players", each_thousand(whole, players), "ms a second")
    cpu, commands = shares(phases, lambda phase: phase.cpu), shares(phases, lambda phase: phase.commands)
    for work in sorted(cpu, key=lambda work: -cpu[work]):
        counts = f"{commands[work] / thousands:.0f} commands, done {whole.done.get(work, 0) / thousands:.1f} times"
        yield Figure(f"  {work}", 1000 * cpu[work] / thousands, f"ms a second ({counts})")
    yield Figure("  PostgreSQL", 1000 * whole.archive_cpu / thousands, "ms a second")
    yield Figure("Redis commands for 1,000 players", whole.commands / thousands, "a second")
    yield Figure("Redis memory for 1,000 players", whole.redis_memory / MIB / thousands, "MiB")
    yield Figure("server memory for 1,000 players", whole.memory / MIB / thousands, "MiB")
    sizes = [0, *(phases[name].memory for name in ("connected", "listening", "whole"))]
    for name, before, after in zip(("connections", "notice streams", "all else"), sizes, sizes[1:], strict=False):
        yield Figure(f"  {name}", (after - before) / MIB / thousands, "MiB")
    yield Figure("all else / moves", (whole.cpu + whole.archive_cpu) / cpu["moves"] - 1, "x", ("<", 1))

    few = each_thousand(with_everything(plan, players // 10)["whole"], players // 10)
    yield Figure("a player's CPU, among all / among a tenth", each_thousand(whole, players) / few, "x", ("<=", 1.1))


def on_two_replicas(plan: Plan) -> Iterator[Figure]:
    """the same crowd, spread over two replicas (one round)"""
    players = plan.scaled(PLAYERS, least=100)
    whole = with_everything(plan, players, replicas=2)["whole"]
    yield Figure("CPU for 1,000 players", each_thousand(whole, players), "ms a second")
    yield Figure("Redis commands for 1,000 players", 1000 * whole.commands / players, "a second")


def against_baseline(plan: Plan) -> Iterator[Figure]:
    """2,000 of the crowd without chat, archive and webhooks, beside the build in --baseline (one round)"""
    players = plan.scaled(PLAYERS_SIDE_BY_SIDE, least=100)

    def run(build: Plan, flags: list[str]) -> Phase:
        with Parlor(build) as rig:
            return measure(rig, players, False, "--no-chat", *flags)["whole"]

    with ThreadPoolExecutor() as pool:
        runs = pool.map(run, [plan.of_baseline(), plan, plan], [["--unary"], [], ["--unary"]])
        wholes = dict(zip(["baseline", "Play", "unary"], runs, strict=True))
    results = {name: each_thousand(whole, players) for name, whole in wholes.items()}
    for name, whole in wholes.items():
        counts = f"{1000 * whole.commands / players:.0f} commands, {whole.done['moves']:.0f} moves in all"
        yield Figure(name, results[name], f"ms a second for 1,000 players ({counts})")
    yield Figure("Play / baseline", results["Play"] / results["baseline"], "x", ("<=", 0.5))
    yield Figure("unary / baseline", results["unary"] / results["baseline"], "x")


def idle_replica(plan: Plan) -> Iterator[Figure]:
    """Redis commands of a replica that nobody calls, those within scripts too (one round)"""
    seconds = IDLE_SECONDS * min(plan.scale, 1)
    with ExitStack() as stack, receiving(well=True) as receiver:
        full = stack.enter_context(connected(plan, receiver, "--archive-url", Postgres(stack).url))
        rigs = {"by default": stack.enter_context(Parlor(plan)), "with archive and webhooks": full}
        time.sleep(2)
        before = {name: rig.commands() for name, rig in rigs.items()}
        time.sleep(seconds)
        rates = {name: (rig.commands() - before[name]) / seconds for name, rig in rigs.items()}
    yield from (Figure(name, rate, "a second", ("<", 50)) for name, rate in rates.items())
