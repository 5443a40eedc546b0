"""What it costs to know who is online."""

import time
from collections.abc import Iterator

from .figures import Figure
from .processes import cpu_seconds
from .rigs import Parlor, Plan

MINUTE = 60


def idle(plan: Plan) -> Iterator[Figure]:
    """Redis commands while 5,000 players are online and idle for a minute, beyond the replicas' own (one round)"""
    players, seconds = plan.scaled(5000), MINUTE * min(plan.scale, 1)
    with Parlor(plan, replicas=2) as rig, Parlor(plan, replicas=2) as empty:
        load = rig.special("idle", players, seconds).ready()
        before = rig.commands() - empty.commands()
        time.sleep(seconds)
        each_minute = (rig.commands() - empty.commands() - before) * MINUTE / seconds
        load.result()
    yield Figure("an idle player", each_minute / players, f"commands a minute ({each_minute:.0f} in all)", ("<", 1))


def arrival(plan: Plan) -> Iterator[Figure]:
    """a player comes online, and 10 or 1,000 friends on another replica hear of it (one round)"""
    bursts = []
    for friends in (10, plan.scaled(1000)):
        with Parlor(plan, replicas=2) as rig:
            here, there = rig.urls.split(",")
            load = rig.special("arrival", there, friends, server=here).ready()
            # The replicas' survey of their timers may or may not fall into so short a time.
            before, cpu = rig.commands(without="zrange"), cpu_seconds([rig.redis, *rig.servers])
            load.ready()
            bursts.append(rig.commands(without="zrange") - before)
            spent, seconds = cpu_seconds([rig.redis, *rig.servers]) - cpu, load.result()["seconds"]
        yield Figure(
            f"{friends} friends", bursts[-1], f"commands, {1000 * spent:.0f} ms of CPU, heard in {seconds:.2f} s"
        )
    yield Figure("commands, many friends / few", bursts[1] / bursts[0], "x", ("<=", 2))
