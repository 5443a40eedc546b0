"""What the archive takes and costs, with few ended matches and with ten times as many."""

import secrets
import statistics
import time
from collections.abc import Iterator

from .figures import Figure
from .memory import data_bytes
from .postgres import Postgres
from .processes import BenchError, Result, cpu_seconds, free_port
from .rigs import Parlor, Plan, side_by_side

SIZES = (20_000, 200_000)
GAMES = ("pachisi", "battle_sheep", "droid_rps")
CALLS = ("a page of history", "a match's export", "a player's export", "a player's deletion")
PATIENCE_SECONDS = 600


class Archiving(Parlor):
    def __init__(self, plan: Plan) -> None:
        self.admin, self.key = f"127.0.0.1:{free_port()}", secrets.token_hex(32)
        super().__init__(plan)

    def start_servers(self) -> None:
        if not self.flags:
            self.postgres = Postgres(self)
            self.flags = self.usual_flags("1s")
        super().start_servers()

    def usual_flags(self, after: str) -> list[str]:
        admin = ["--admin-listen", self.admin, "--admin-key", f"bench:{self.key}"]
        return [*admin, "--archive-url", self.postgres.url, "--archive-after", after]

    def await_no(self, pattern: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.redis_call("KEYS", pattern) != b"*0":
            if time.monotonic() > deadline:
                raise BenchError(f"Redis still has {pattern}")
            time.sleep(0.2)

    def settle(self) -> None:
        """Waits until every ended match has moved."""
        self.await_no("*:i:for-archive")

    def calls(self) -> Result:
        """The CPU of server, Redis and PostgreSQL for each of `CALLS`, in microseconds."""

        def spent() -> float:
            return cpu_seconds([self.redis, *self.servers]) + self.postgres.cpu_seconds()

        load, costs = self.special("past", f"http://{self.admin}", self.key, self.plan.scaled(100)), {}
        for call in CALLS:
            load.ready()
            before, count = spent(), load.result()["calls"]
            costs[call] = 1e6 * (spent() - before) / count
        return costs


def history(plan: Plan) -> Iterator[Figure]:
    """the archive's sizes and costs at 20,000 ended matches, and at 200,000"""
    with Archiving(plan) as small, Archiving(plan) as large:
        rigs = {plan.scaled(SIZES[0]): small, plan.scaled(SIZES[1]): large}
        empty = {}
        for size, rig in rigs.items():
            # Redis allocates for each script and command at its first use.
            rig.special("ended", 30).result()
            rig.settle()
            empty[size] = data_bytes(rig)
            rig.special("ended", size).result()
            rig.settle()
            rig.await_no("*:r:a:*")
            yield Figure(f"{size:,}: Redis, a match", (data_bytes(rig) - empty[size]) / size, "bytes", ("<", 300))
            yield Figure(f"{size:,}: PostgreSQL, a match", rig.postgres.size() / size, "bytes", ("<=", 2048))
        few, many = plan.medians({size: rig.calls for size, rig in rigs.items()}).values()
        for call in CALLS:
            yield Figure(call, many[call] / few[call], f"x ({many[call]:.0f} us to {few[call]:.0f})", ("<=", 1.1))
        for size, rig in rigs.items():
            for figure in (*_under_play(plan, rig), *_draining(rig)):
                yield Figure(f"{size:,}: {figure.label}", figure.value, figure.unit, figure.target)


def _under_play(plan: Plan, rig: Archiving) -> Iterator[Figure]:
    postgres = rig.postgres
    bytes_each, events_each = postgres.size() / postgres.matches(), postgres.events() / postgres.matches()
    for game in GAMES:
        rig.settle()
        size, matches, events = postgres.size(), postgres.matches(), postgres.events()
        ratios, shares = [], []
        for _ in range(plan.rounds):
            with Parlor(plan) as plain:
                before = postgres.cpu_seconds()
                off, on = side_by_side({"off": plain, "on": rig}, game=game, seconds=2 * plan.seconds).values()
                ratios.append(on["us"] / off["us"])
                shares.append(1e6 * (postgres.cpu_seconds() - before) / on["moves"] / off["us"])
        spread = f"x ({min(ratios):.2f} to {max(ratios):.2f})"
        yield Figure(f"{game}, CPU with the archive", statistics.median(ratios), spread, ("<", 1.1))
        yield Figure(f"{game}, PostgreSQL's own CPU", statistics.median(shares), "x")
        rig.settle()
        added = postgres.matches() - matches
        moves = postgres.events() - events - added * events_each
        each = (postgres.size() - size - added * bytes_each) / moves
        yield Figure(f"{game}, PostgreSQL, a move", each, "bytes", ("<=", 50))
    rig.unpin()


def _draining(rig: Archiving) -> Iterator[Figure]:
    """The shortest game makes the most matches."""
    rig.restart(rig.usual_flags("1h"))
    before, began = rig.postgres.matches(), time.monotonic()
    rig.bench(game="battle_sheep", seconds=2 * rig.plan.seconds).result()
    playing = time.monotonic() - began
    began = time.monotonic()
    rig.restart(rig.usual_flags("0s"))
    rig.settle()
    moving, count = time.monotonic() - began, rig.postgres.matches() - before
    yield Figure("archiving against playing", playing / moving, f"x ({count / moving:.0f} a second)", (">=", 1))


def lapsed_keys(plan: Plan) -> Iterator[Figure]:
    """what 20,000 archived matches leave in Redis once their request keys have lapsed (one round)"""
    with Archiving(plan) as rig:
        rig.special("ended", plan.scaled(SIZES[0])).result()
        rig.settle()
        # A key lives a day, or as long as the retention if that is shorter.
        rig.restart([*rig.flags, "--ended-retention", "1s"])
        rig.await_no("*:r:[ta]:*")
        left = [rig.redis_call("KEYS", pattern) for pattern in ("*:r:[^ps]:*", "*:i:*")]
        yield Figure("keys, but for players and the service", sum(int(one[1:]) for one in left), "", ("<=", 0))
