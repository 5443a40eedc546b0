"""Runs the scenarios that are named, or all, and prints each figure beside its target."""

import argparse
import os
import resource
import signal
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from . import archive, backend, backups, cpu, crowd, durable, growth, memory, playouts, presence, scripts, timing
from .figures import Figure
from .processes import BenchError
from .rigs import Plan

SCENARIOS: dict[str, Callable[[Plan], Iterator[Figure]]] = {
    "crowd": crowd.crowd,
    "spread": crowd.on_two_replicas,
    "quiet": crowd.idle_replica,
    "cpu": cpu.against_peers,
    "play": cpu.two_way,
    "durable": durable.moves,
    "rush": durable.rush,
    "shared": cpu.shared_connections,
    "games": cpu.other_games,
    "replicas": cpu.two_replicas,
    "latency": timing.paced_latency,
    "idle": memory.idle_players,
    "redis": memory.redis_bytes,
    "stored": growth.stored_matches,
    "long": growth.long_matches,
    "spectators": growth.spectators,
    "playouts": playouts.against_openspiel,
    "bots": timing.hard_bots,
    "clocks": timing.clocks_due_together,
    "script": scripts.against_boardgame_io,
    "cards": scripts.card_game,
    "loops": scripts.beside_loops,
    "flat": scripts.flat_memory,
    "backend": backend.cost,
    "hanging": backend.hanging_receiver,
    "backlog": backend.backlog,
    "presence": presence.idle,
    "arrival": presence.arrival,
    "archive": archive.history,
    "lapsed": archive.lapsed_keys,
    "backup": backups.growth,
    "baseline": cpu.against_baseline,
    "old-crowd": crowd.against_baseline,
}
WITH_BASELINE = {"baseline", "old-crowd"}


def parse() -> tuple[Plan, list[str]]:
    parser = argparse.ArgumentParser(
        prog="make bench ARGS=...",
        description=__doc__,
        epilog="\n".join(f"  {name:11} {scenario.__doc__}" for name, scenario in SCENARIOS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="any of those below")
    parser.add_argument("--binaries", type=Path, default="target/release", help="holds parlor and parlor-loads")
    parser.add_argument("--baseline", type=Path, help="holds the parlor of another commit, for the last two")
    parser.add_argument("--rounds", type=int, default=3, help="figures are medians of this many (default 3)")
    parser.add_argument("--seconds", type=float, default=5, help="the length of a timed run (default 5)")
    parser.add_argument("--scale", type=float, default=1, help="shrinks counts and rates, to try a scenario out")
    args = parser.parse_args()
    if unknown := set(args.scenarios) - set(SCENARIOS):
        parser.error(f"there is no scenario {min(unknown)}; choose from {', '.join(SCENARIOS)}")
    if not (args.rounds > 0 and args.seconds > 0 and args.scale > 0):
        parser.error("--rounds, --seconds and --scale must be above 0")
    if sys.platform != "linux":
        parser.error("the benchmarks read CPU time and memory as Linux gives them")
    if not args.baseline and (needy := WITH_BASELINE & set(args.scenarios)):
        parser.error(f"the scenario `{min(needy)}` needs --baseline")
    plan = Plan(args.binaries.resolve(), args.rounds, args.seconds, args.scale, args.baseline)
    return plan, args.scenarios or [name for name in SCENARIOS if name not in WITH_BASELINE or args.baseline]


def main() -> int:
    plan, names = parse()
    # Leaving by an exception stops the servers.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    print(f"{os.cpu_count()} cores; medians of {plan.rounds} rounds of {plan.seconds:g} s; scale {plan.scale:g}")

    began, short = time.monotonic(), []
    for name in names:
        print(f"\n{name}: {SCENARIOS[name].__doc__}", flush=True)
        try:
            for figure in SCENARIOS[name](plan):
                print(figure, flush=True)
                if figure.missed:
                    short.append(f"{name} ({figure.label})")
        except (BenchError, OSError) as error:
            print(f"  FAILED: {error}", flush=True)
            short.append(f"{name} (failed)")
    verdict = f"Short of the target: {'; '.join(short)}" if short else "Every target is met"
    print(f"\n{verdict}. That took {time.monotonic() - began:.0f} s.")
    return 1 if short else 0


sys.exit(main())
