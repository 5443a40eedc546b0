"""What must not grow: with the matches stored, with a match's length, or with its audience."""

import re
from collections.abc import Iterator
from functools import partial

from .figures import Figure
from .processes import BenchError, Result
from .rigs import Parlor, Plan

SHOOTOUTS = 16


def stored_matches(plan: Plan) -> Iterator[Figure]:
    """CPU per move and per ListMatches page, with 100,000 stored matches against 1,000"""
    few, many = plan.scaled(1000, least=20), plan.scaled(100_000, least=20)

    def moves(rig: Parlor) -> Result:
        return rig.bill(rig.bench())

    def pages(rig: Parlor) -> Result:
        return rig.bill(rig.special("list", plan.scaled(1000)).ready(), "pages")

    with Parlor(plan) as small, Parlor(plan) as large:
        small.special("stock", "pachisi", few).result()
        large.special("stock", "pachisi", many).result()
        # Pages first, as playing stores more matches.
        for unit, measure in {"page": pages, "move": moves}.items():
            results = plan.medians({"few": partial(measure, small), "many": partial(measure, large)})
            yield Figure(f"a {unit} among {few:,}", results["few"]["us"], "us CPU")
            yield Figure(f"a {unit} among {many:,}", results["many"]["us"], "us CPU")
            yield Figure(f"growth of a {unit}", results["many"]["us"] / results["few"]["us"], "x", ("<=", 1.1))


def long_matches(plan: Plan) -> Iterator[Figure]:
    """CPU per move at move 5,000 against a match's first shootout, in endless Droid RPS ties"""

    def measure(skip: int) -> Result:
        with Parlor(plan) as rig:
            # Warms the server for both alike.
            rig.special("shootout", SHOOTOUTS, 0, plan.scaled(100)).result()
            return rig.bill(rig.special("shootout", SHOOTOUTS, skip, plan.scaled(500)).ready())

    results = plan.medians({"early": partial(measure, 0), "late": partial(measure, plan.scaled(5000))})
    for result in results.values():
        label = f"{result['moves'] / SHOOTOUTS:.0f} moves from event {result['first_event']:.0f} on"
        yield Figure(label, result["us"], "us CPU per move")
    yield Figure("late / early", results["late"]["us"] / results["early"]["us"], "x", ("<=", 1.1))


def spectators(plan: Plan) -> Iterator[Figure]:
    """what 1,000 spectators of one match add to an event, on two replicas (one round)"""
    replicas, audience = 2, plan.scaled(1000)

    def counters(rig: Parlor) -> Result:
        info = rig.redis_info()
        sent = (re.match(r"calls=(\d+)", info.get(f"cmdstat_{name}", "")) for name in ("publish", "spublish"))
        return {
            "redactions": rig.counter("parlor_redactions_total"),
            "feed events": rig.counter("parlor_feed_events_total"),
            "Redis publishes": sum(int(calls[1]) for calls in sent if calls),
            "Redis commands": int(info["total_commands_processed"]),
            "Redis bytes out": int(info["total_net_output_bytes"]),
        }

    def per_event(watching: int) -> Result:
        with Parlor(plan, replicas, metrics=True) as rig:
            # Sixty moves end no game of Pachisi, so no second round of snapshots is counted.
            load = rig.bench(matches=1, spectators=watching, rate=60 / plan.seconds).ready()
            with load.held():
                before, moves_before = counters(rig), rig.counter("parlor_moves_total")
            result = load.result()
            after, moves = counters(rig), rig.counter("parlor_moves_total") - moves_before
        if result["spectator_events"] != watching * result["moves"]:
            raise BenchError("not every spectator got every event")
        return {name: (after[name] - before[name]) / moves for name in after}

    alone, watched = per_event(0), per_event(audience)
    for name in alone:
        yield Figure(f"{name}, with {audience:,} spectators", watched[name], f"per event ({alone[name]:.2f} with none)")
    added = (watched["redactions"] - alone["redactions"]) / replicas
    yield Figure("redactions for spectators", added, "per event, replica", ("<=", 1))
    yield Figure("events taken from Redis", watched["feed events"] / replicas, "per event, replica", ("<=", 1))
