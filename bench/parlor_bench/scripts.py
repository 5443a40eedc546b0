"""What games in JavaScript cost: in CPU, in Redis, to their neighbours, and over time."""

import json
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .cpu import costs, ratio
from .figures import Figure
from .memory import data_bytes
from .processes import MIB, BenchError, Result, resident_bytes
from .rigs import ROOT, Parlor, Plan, run_peer
from .timing import RATE

FILL = ROOT / "bench/games"
EXAMPLES = ROOT / "examples/games"
FILES = 20


def against_boardgame_io(plan: Plan) -> Iterator[Figure]:
    """CPU per move of the peers' 60-move game as a script, against boardgame.io with Redis"""

    def run(listed: int) -> Result:
        with Parlor(plan, games=FILL) as rig:
            return rig.bill(rig.bench(game="fill", options=json.dumps({"listed": listed})))

    everything = "listing every free cell"
    peer = partial(run_peer, plan, "boardgame.io")
    results = plan.medians({"boardgame.io": peer, "script": partial(run, 1), everything: partial(run, 200)})
    yield from costs(plan, results)
    yield ratio(results, "script", "boardgame.io", 0.4)
    yield Figure(f"{everything} / boardgame.io", results[everything]["us"] / results["boardgame.io"]["us"], "x")


def card_game(plan: Plan) -> Iterator[Figure]:
    """Redis's memory for a move of Crazy Eights, its match included, and reading move 1,000 against move 10"""
    for label, target in {"one deal": 1, "many deals": 2000}.items():
        with Parlor(plan, games=EXAMPLES) as rig:
            play = partial(rig.bench, game="crazy_eights", options=json.dumps({"target": target}))
            play(matches=4, seconds=0.5).result()
            before, moves = data_bytes(rig), 0.0
            while moves < plan.scaled(20_000):
                moves += play(matches=plan.scaled(10), seconds=plan.seconds / 2).result()["moves"]
            yield Figure(f"a move, in matches of {label}", (data_bytes(rig) - before) / moves, "bytes", ("<=", 400))

    def read(move: int) -> Result:
        with Parlor(plan, replicas=2, games=EXAMPLES) as rig:
            first, second = rig.urls.split(",")
            load = rig.special("reread", second, plan.scaled(40), move, plan.scaled(200), server=first)
            return rig.bill(load.ready(), "reads")

    results = plan.medians({"move 10": partial(read, 10), "move 1,000": partial(read, 1000)})
    yield from (Figure(f"reading {name}", result["us"], "us CPU") for name, result in results.items())
    yield ratio(results, "move 1,000", "move 10", 1.1)


def beside_loops(plan: Plan) -> Iterator[Figure]:
    """other matches' p99 at 1,000 moves/s, while 20 matches hit a script that loops"""

    def run(game: str, looping: int) -> Result:
        with Parlor(plan, games=FILL) as rig:
            loops = rig.special("loops", looping, plan.seconds + 2).ready()
            return rig.bench(game=game, rate=plan.scaled(RATE)).result() | loops.result()

    for game, label in {"pachisi": "Pachisi", "fill": "the same script"}.items():
        results = plan.medians({"calm": partial(run, game, 0), "loops": partial(run, game, 20)})
        details = f"{results['calm']['p99_ms']:.1f} without; {results['loops']['faults']:.0f} loops"
        yield Figure(label, results["loops"]["p99_ms"], f"ms p99 ({details})", ("<", 50))


def flat_memory(plan: Plan) -> Iterator[Figure]:
    """the server's resident memory over 100,000 moves of a script, and over 1,000 reloads (one round)"""

    def play(rig: Parlor, moves: float) -> int:
        while moves > 0:
            moves -= rig.bench(game="crazy_eights", seconds=plan.seconds / 2).result()["moves"]
        return resident_bytes(rig.servers[0])

    with Parlor(plan, games=EXAMPLES) as rig:
        warm, later = play(rig, plan.scaled(30_000)), play(rig, plan.scaled(100_000))
    yield Figure("after 100,000 more moves", later / warm, f"x {warm / MIB:.0f} MiB", ("<=", 1.1))

    def reload(rig: Parlor, folder: Path, rounds: int) -> int:
        """A server looks twice a second, so 20 files are saved at a time. Each version gets a match."""
        source = (FILL / "fill.js").read_text()
        for _ in range(rounds):
            loaded, deadline = rig.counter("parlor_game_loads_total"), time.monotonic() + 5
            for number in range(FILES):
                (folder / ".next").write_text(f"// {time.time_ns()}\n" + source.replace('"fill"', f'"fill{number}"'))
                (folder / ".next").rename(folder / f"{number}.js")
            while rig.counter("parlor_game_loads_total") < loaded + FILES:
                if time.monotonic() > deadline:
                    raise BenchError("a saved file was not noticed within 5 s")
                time.sleep(0.05)
            for number in range(FILES):
                rig.special("stock", f"fill{number}", 1).result()
        return resident_bytes(rig.servers[0])

    with tempfile.TemporaryDirectory() as folder, Parlor(plan, metrics=True, games=Path(folder)) as rig:
        warm, later = reload(rig, Path(folder), plan.scaled(10)), reload(rig, Path(folder), plan.scaled(1000 // FILES))
    yield Figure("after 1,000 more reloads", later / warm, f"x {warm / MIB:.0f} MiB", ("<=", 1.1))
