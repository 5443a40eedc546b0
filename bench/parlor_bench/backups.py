"""The time and memory of backups and restores, with few ended matches and with ten times as many."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from .archive import SIZES
from .figures import Figure
from .processes import MIB, BenchError, Result, spawn
from .rigs import Parlor, Plan, Rig

STEPS = ("backup of Redis", "restore into Redis", "restore into the embedded store", "backup of the embedded store")


class Empty(Rig):
    def start_servers(self) -> None:
        pass


def _parlor(plan: Plan, *words: object) -> tuple[float, float]:
    """The seconds and the peak MiB of one command."""
    with ExitStack() as stack:
        began, peak = time.monotonic(), 0
        process = spawn(stack, [plan.binaries / "parlor", *words], {}, subprocess.PIPE)
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()
            peak = int(status[0]) * 1024 if status else peak
            time.sleep(0.01)
        if process.returncode:
            raise BenchError(f"parlor {words[0]} failed: {process.communicate()[0].strip()}")
        return time.monotonic() - began, peak / MIB


def _round_trip(rig: Parlor) -> Result:
    with tempfile.TemporaryDirectory() as folder, Empty(rig.plan) as empty:
        file, data, run = Path(folder, "backup"), f"--data-dir={folder}/data", partial(_parlor, rig.plan)
        costs = [
            run("backup", file, f"--redis-url=redis://127.0.0.1:{rig.redis_port}"),
            run("restore", file, f"--redis-url=redis://127.0.0.1:{empty.redis_port}"),
            run("restore", file, data),
            run("backup", os.devnull, data),
        ]
        result = {"bytes": float(file.stat().st_size)}
    for step, (seconds, memory) in zip(STEPS, costs, strict=True):
        result |= {f"{step}, time": seconds, f"{step}, memory": memory}
    return result


def growth(plan: Plan) -> Iterator[Figure]:
    """the time and memory of backup and restore with 200,000 ended matches in the store, against 20,000"""
    with Parlor(plan) as small, Parlor(plan) as large:
        rigs = {plan.scaled(SIZES[0]): small, plan.scaled(SIZES[1]): large}
        for size, rig in rigs.items():
            rig.special("ended", size).result()
        few, many = plan.medians({size: partial(_round_trip, rig) for size, rig in rigs.items()}).values()
    yield Figure("the file, a match", many["bytes"] / max(rigs), "bytes")
    for step in STEPS:
        for measure, unit, most in (("time", "s", 11), ("memory", "MiB", 1.1)):
            name = f"{step}, {measure}"
            yield Figure(name, many[name] / few[name], f"x ({many[name]:.1f} {unit} to {few[name]:.1f})", ("<=", most))
