"""Random games of Pachisi on one core, against OpenSpiel's `maedn`. A step is a roll with the move that it allows."""

import re
import subprocess
import time
from collections.abc import Iterator

from .figures import Figure
from .processes import BenchError, Result
from .rigs import ROOT, Plan

SAMPLE_GAMES = 1000
MILLIONS = {"": 1e-6, "K": 1e-3, "M": 1.0, "G": 1e3}


def openspiel(games: int) -> Result:
    """Times the rollouts of OpenSpiel's own search, which stay in C++, and are its fastest way to play at random."""
    try:
        import pyspiel
    except ImportError as error:
        raise BenchError("OpenSpiel is not installed; run this through `make bench`") from error
    game = pyspiel.load_game("maedn")

    # A rollout does not tell its length, so the mean length comes from other random games.
    bots, rolls = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)], 0
    for seed in range(SAMPLE_GAMES):
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, seed)
        rolls += sum(step.player == int(pyspiel.PlayerId.CHANCE) for step in state.full_history())

    search = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(games // 2, 1), 2, 2, 10, False, 1, False)
    state = game.new_initial_state()
    state.apply_action(state.legal_actions()[-1])
    began = time.perf_counter()
    played = search.mcts_search(state).explore_count * (games // 2)
    return {"steps": played * rolls / SAMPLE_GAMES / (time.perf_counter() - began) / 1e6}


def parlor(plan: Plan) -> Result:
    """Reads the median of the two-seat benchmark in crates/games."""
    profile = "dev" if plan.binaries.name == "debug" else "release"
    argv = ["cargo", "bench", "--quiet", "--locked", "--workspace", f"--profile={profile}", "--bench=games", "--"]
    ran = subprocess.run(
        [*argv, "--color=never", "pachisi_roll_and_move_steps::2"], cwd=ROOT, capture_output=True, text=True
    )
    # The columns are the fastest, the slowest, the median and the mean.
    rates = re.findall(r"([\d.]+) ([KMG]?)item/s", ran.stdout)
    if len(rates) != 4:
        raise BenchError(f"cargo bench gave no rate: {(ran.stdout + ran.stderr)[-500:]}")
    return {"steps": float(rates[2][0]) * MILLIONS[rates[2][1]]}


def against_openspiel(plan: Plan) -> Iterator[Figure]:
    """random two-seat games of Pachisi on one core, against OpenSpiel's maedn"""
    results = plan.medians({"OpenSpiel": lambda: openspiel(plan.scaled(10_000)), "Parlor": lambda: parlor(plan)})
    for name, result in results.items():
        yield Figure(name, result["steps"], "million steps a second")
    yield Figure("Parlor / OpenSpiel", results["Parlor"]["steps"] / results["OpenSpiel"]["steps"], "x", (">=", 5))
