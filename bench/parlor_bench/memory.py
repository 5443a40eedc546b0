"""Memory: the server's for a connected player, and Redis's for a match and a move."""

import time
from collections.abc import Iterator

from .figures import Figure
from .processes import resident_bytes
from .rigs import PEERS, Parlor, Peer, Plan

SETTLE_SECONDS = 2


def idle_players(plan: Plan) -> Iterator[Figure]:
    """the server's resident memory for each of 10,000 idle players, with a connection and a stream each (one round)"""
    tables = plan.scaled(5000)

    def growth(rig: Parlor | Peer, before: int) -> float:
        time.sleep(SETTLE_SECONDS)
        return (resident_bytes(rig.servers[0]) - before) / (2 * tables) / 1024

    for name in PEERS:
        with Peer(plan, name, store="memory") as peer:
            before = resident_bytes(peer.servers[0])
            load = peer.load(MODE="idle", N=tables, WARMUP=0, SECS=SETTLE_SECONDS + 0.5)
            each = growth(peer, before)
            load.result()
        yield Figure(name, each, "KiB per player")
    for name, unary in (("Parlor, by StreamEvents", True), ("Parlor, by Play", False)):
        with Parlor(plan) as rig:
            before = resident_bytes(rig.servers[0])
            load = rig.bench(matches=0, idle_players=2 * tables, seconds=SETTLE_SECONDS + 0.5, unary=unary).ready()
            each = growth(rig, before)
            load.result()
        yield Figure(name, each, "KiB per player", ("<=", 18))


def data_bytes(rig: Parlor) -> int:
    """Redis's memory without its clients' buffers, once the follow-ups of the last commits are done."""
    time.sleep(0.5)
    info = rig.redis_info()
    return int(info["used_memory"]) - int(info["mem_clients_normal"])


def redis_bytes(plan: Plan) -> Iterator[Figure]:
    """Redis's memory for a started match with its index entries, and for each move on top of that (one round)"""
    count = plan.scaled(5000)
    for game in ("pachisi", "battle_sheep", "droid_rps"):
        with Parlor(plan) as rig:
            # Redis allocates for each script and command at its first use.
            rig.bench(game=game, matches=4, seconds=0.5).result()
            empty = data_bytes(rig)
            rig.special("stock", game, count).result()
            stocked = data_bytes(rig)
            matches = moves = 0.0
            while moves < plan.scaled(20_000):
                played = rig.bench(game=game, matches=plan.scaled(10), seconds=plan.seconds / 2).result()
                matches, moves = matches + played["matches"], moves + played["moves"]
            per_match = (stocked - empty) / count
            per_move = (data_bytes(rig) - stocked - matches * per_match) / moves
        yield Figure(f"{game}, a match", per_match, "bytes", ("<=", 2048))
        yield Figure(f"{game}, a move", per_move, "bytes", ("<=", 200))
