"""How long players wait: at a steady pace, beside thinking bots, and for their clocks."""

from collections.abc import Iterator
from functools import partial

from .figures import Figure
from .rigs import PEERS, Parlor, Plan, run_parlor, run_peer

RATE = 1000


def paced_latency(plan: Plan) -> Iterator[Figure]:
    """p99 from submit to the opponent's receipt at 1,000 moves/s, on the same schedule for all"""
    rate = plan.scaled(RATE)
    peers = {name: partial(run_peer, plan, name, RATE=rate) for name in PEERS}
    results = plan.medians(peers | {"Parlor": partial(run_parlor, plan, rate=rate)})
    for name, result in results.items():
        pace = result["moves"] / plan.seconds
        details = f"p50 {result['p50_ms']:.2f} ms, {pace:.0f} moves/s, {result['us']:.0f} us CPU per move"
        yield Figure(name, result["p99_ms"], f"ms p99 ({details})")
    for name in PEERS:
        yield Figure(f"Parlor / {name}", results["Parlor"]["p99_ms"] / results[name]["p99_ms"], "x", ("<", 1))


def hard_bots(plan: Plan) -> Iterator[Figure]:
    """people's p99 in Battle Sheep at 1,000 moves/s, while 50 HARD bots think"""
    run = partial(run_parlor, plan, game="battle_sheep", rate=plan.scaled(RATE))
    results = plan.medians({"without": run, "with": partial(run, hard_bots=plan.scaled(50))})
    yield Figure("without bots", results["without"]["p99_ms"], "ms p99")
    yield Figure("the bots' moves", results["with"]["bot_moves"] / plan.seconds, "a second")
    yield Figure("with bots", results["with"]["p99_ms"], "ms p99", ("<", 50))


def clocks_due_together(plan: Plan) -> Iterator[Figure]:
    """10,000 turn clocks that run out together (one round)"""
    count = plan.scaled(10_000)
    with Parlor(plan) as rig:
        result = rig.special("clocks", count, 5 + round(2 * plan.seconds)).result()
    yield Figure("first to last deadline", result["spread_ms"], "ms")
    yield Figure("median lateness", result["p50_ms"], "ms")
    yield Figure("greatest lateness", result["max_ms"], "ms")
    yield Figure("fired exactly once", result["fired"], "clocks", (">=", count))
