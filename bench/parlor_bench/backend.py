"""What the admin API and webhooks cost, with a receiver that is well and with one that is not."""

import base64
import secrets
import time
from collections.abc import Iterator
from functools import partial

from .cpu import dearer_by
from .figures import Figure
from .memory import data_bytes
from .processes import MIB, Result, resident_bytes
from .receiver import Receiver, receiving
from .rigs import Parlor, Plan
from .timing import RATE

DRAIN_SECONDS = 900


def connected(plan: Plan, receiver: Receiver, *flags: str, replicas: int = 1) -> Parlor:
    admin = ["--admin-listen", "127.0.0.1:0", "--admin-key", f"bench:{secrets.token_hex(32)}"]
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    return Parlor(plan, replicas, flags=[*admin, "--webhook-url", receiver.url, "--webhook-secret", secret, *flags])


def cost(plan: Plan) -> Iterator[Figure]:
    """CPU per move with the admin API and all webhooks on, against both off, run side by side"""
    with receiving(well=True) as receiver:
        yield from dearer_by(plan, partial(Parlor, plan), partial(connected, plan, receiver), most=1.05)


def hanging_receiver(plan: Plan) -> Iterator[Figure]:
    """p99 in Battle Sheep at 1,000 moves/s, with a receiver that hangs and 2,000 deliveries waiting"""

    def run(well: bool) -> Result:
        with receiving(well=well) as receiver, connected(plan, receiver, "--webhook-timeout", "1s") as rig:
            rig.special("stock", "pachisi", plan.scaled(2000)).result()
            return rig.bench(game="battle_sheep", rate=plan.scaled(RATE)).result()

    results = plan.medians({"well": partial(run, True), "hanging": partial(run, False)})
    yield from (Figure(name, result["p99_ms"], "ms p99") for name, result in results.items())
    yield Figure("hanging / well", results["hanging"]["p99_ms"] / results["well"]["p99_ms"], "x", ("<=", 1.1))


def backlog(plan: Plan) -> Iterator[Figure]:
    """100,000 deliveries that wait for a receiver, and drain once it is back (one round)"""
    count = plan.scaled(100_000)
    with receiving(well=False) as receiver, connected(plan, receiver, "--webhook-events", "match.started") as rig:
        rig.special("stock", "pachisi", count).result()
        stored, before = data_bytes(rig), resident_bytes(rig.servers[0])
        began, peak = time.monotonic(), before
        receiver.well.set()
        while len(receiver.accepted) < count and time.monotonic() < began + DRAIN_SECONDS:
            time.sleep(0.1)
            peak = max(peak, resident_bytes(rig.servers[0]))
        yield Figure("delivered", len(receiver.accepted), f"in {time.monotonic() - began:.0f} s", (">=", count))
        yield Figure("Redis memory for each", (stored - data_bytes(rig)) / count, "bytes")
        yield Figure("the server's peak while they drain", peak / MIB, f"MiB ({before / MIB:.0f} before)", ("<", 128))
