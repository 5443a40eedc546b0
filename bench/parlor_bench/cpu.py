"""What server and Redis spend on a move, with no think time."""

import statistics
from collections.abc import Callable, Container, Iterator
from functools import partial

from .figures import Figure
from .processes import Result
from .rigs import Parlor, Plan, run_parlor, run_peer, side_by_side


def costs(plan: Plan, results: dict[str, Result]) -> Iterator[Figure]:
    for name, result in results.items():
        pace = f"{result['moves'] / plan.seconds:.0f} moves/s, p99 {result['p99_ms']:.1f} ms"
        yield Figure(name, result["us"], f"us CPU per move ({pace})")


def ratio(results: dict[str, Result], name: str, base: str, most: float | None) -> Figure:
    return Figure(f"{name} / {base}", results[name]["us"] / results[base]["us"], "x", ("<=", most) if most else None)


def against_peers(plan: Plan) -> Iterator[Figure]:
    """CPU per move, against boardgame.io with Redis and Colyseus with no store"""
    peers = {name: partial(run_peer, plan, name) for name in ("boardgame.io", "Colyseus")}
    results = plan.medians(peers | {"Play": partial(run_parlor, plan), "unary": partial(run_parlor, plan, unary=True)})
    yield from costs(plan, results)
    yield ratio(results, "Play", "boardgame.io", 0.25)
    yield ratio(results, "Play", "Colyseus", 0.8)
    yield from (ratio(results, "unary", peer, None) for peer in peers)


def two_way(plan: Plan) -> Iterator[Figure]:
    """CPU per move by Play, against SubmitMove and StreamEvents, run side by side"""
    return dearer_by(plan, partial(Parlor, plan), partial(Parlor, plan), most=0.8, unary=["old"])


def shared_connections(plan: Plan) -> Iterator[Figure]:
    """CPU per move over 8 shared connections, as behind a gateway"""
    results = plan.medians(
        {"Colyseus": partial(run_peer, plan, "Colyseus"), "Parlor": partial(run_parlor, plan, connections=8)}
    )
    yield from costs(plan, results)
    yield ratio(results, "Parlor", "Colyseus", 0.6)


def other_games(plan: Plan) -> Iterator[Figure]:
    """CPU per move in Battle Sheep and Droid RPS, against Pachisi"""
    others = ("battle_sheep", "droid_rps")
    results = plan.medians({game: partial(run_parlor, plan, game=game) for game in ("pachisi", *others)})
    yield from costs(plan, results)
    yield from (ratio(results, game, "pachisi", 1.5) for game in others)


def two_replicas(plan: Plan) -> Iterator[Figure]:
    """CPU per move with the two players on different replicas"""
    results = plan.medians({"one replica": partial(run_parlor, plan), "two": partial(run_parlor, plan, replicas=2)})
    yield from costs(plan, results)
    yield ratio(results, "two", "one replica", 1.3)


def dearer_by(
    plan: Plan, old: Callable[[], Parlor], new: Callable[[], Parlor], most: float, unary: Container[str] = ()
) -> Iterator[Figure]:
    """What a move costs on the `new` rig against the `old`, run side by side, in a long game and a short one."""

    def run(game: str) -> float:
        with old() as before, new() as after:
            results = side_by_side({"old": before, "new": after}, unary, game=game, seconds=2 * plan.seconds)
        return results["new"]["us"] / results["old"]["us"]

    for game in ("pachisi", "battle_sheep"):
        ratios = sorted(run(game) for _ in range(plan.rounds))
        yield Figure(game, statistics.median(ratios), f"x ({ratios[0]:.3f} to {ratios[-1]:.3f})", ("<=", most))


def against_baseline(plan: Plan) -> Iterator[Figure]:
    """CPU per unary move against that of the build in --baseline, run side by side"""
    return dearer_by(plan, partial(Parlor, plan.of_baseline()), partial(Parlor, plan), most=1.0, unary=["old", "new"])
