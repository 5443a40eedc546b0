"""The set-ups that write every move to the disk before they answer it."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial

from .figures import Figure
from .processes import Result
from .rigs import Parlor, Plan


class Embedded(Parlor):
    def store_flags(self) -> list[str]:
        return ["--data-dir", self.enter_context(tempfile.TemporaryDirectory())]


class Syncing(Parlor):
    redis_flags = ("--appendonly", "yes", "--appendfsync", "always")


PLAIN = "Redis without persistence"
SETUPS: dict[str, Callable[[Plan], Parlor]] = {
    PLAIN: Parlor,
    "Redis, appendfsync always": Syncing,
    "embedded": Embedded,
}


def moves(plan: Plan) -> Iterator[Figure]:
    """moves a second, CPU and p99 on the embedded store, and on Redis with appendfsync always"""

    def run(name: str) -> Result:
        with SETUPS[name](plan) as rig:
            return rig.bill(rig.bench())

    for name, result in plan.medians({name: partial(run, name) for name in SETUPS}).items():
        pace = f"{result['moves_per_second']:.0f} moves/s, p99 {result['p99_ms']:.1f} ms"
        yield Figure(name, result["us"], f"us CPU per move ({pace})")


def rush(plan: Plan) -> Iterator[Figure]:
    """4,000 players ask for a quick match, 256 at a time, on the same set-ups"""

    def run(name: str) -> Result:
        with SETUPS[name](plan) as rig:
            return rig.bill(rig.special("rush", plan.scaled(4000)).ready(), "players")

    results = plan.medians({name: partial(run, name) for name in SETUPS})
    for name, result in results.items():
        yield Figure(name, result["us"], f"us CPU per player ({result['players'] / result['seconds']:.0f} a second)")
    yield Figure(f"embedded / {PLAIN}", results["embedded"]["us"] / results[PLAIN]["us"], "x")
