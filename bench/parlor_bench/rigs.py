"""The contenders, each on a fresh Redis of its own, and the loads that drive them."""

import os
import re
import socket
import statistics
import tempfile
import urllib.request
from collections.abc import Callable, Container, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from .processes import Load, Process, Result, cpu_seconds, free_port, pin, serve

ROOT = Path(__file__).resolve().parents[2]
PEERS = {"boardgame.io": ROOT / "bench/peers/bgio", "Colyseus": ROOT / "bench/peers/colyseus"}
MATCHES = 100

Key = TypeVar("Key")


@dataclass(frozen=True)
class Plan:
    binaries: Path
    rounds: int
    seconds: float
    scale: float
    baseline: Path | None = None
    # Holds the server, if that is not the one in `binaries`.
    server: Path | None = None

    def of_baseline(self) -> "Plan":
        return replace(self, server=self.baseline)

    def scaled(self, count: int, least: int = 2) -> int:
        return max(least, round(count * self.scale))

    def medians(self, runs: Mapping[Key, Callable[[], Result]]) -> dict[Key, Result]:
        """Takes the runs in turn, round after round, so that a change in the machine's mood hits all alike."""
        rounds = [{name: run() for name, run in runs.items()} for _ in range(self.rounds)]
        return {
            name: {
                key: statistics.median(results[name][key] for results in rounds)
                for key, value in first.items()
                if not isinstance(value, str)
            }
            for name, first in rounds[0].items()
        }


class Rig(ExitStack):
    """A Redis without persistence, and the servers that use it."""

    redis_flags: Sequence[str] = ()

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.plan = plan
        self.servers: list[Process] = []
        self.redis_port = free_port()
        try:
            folder = self.enter_context(tempfile.TemporaryDirectory())
            flags = ["--bind", "127.0.0.1", "--port", self.redis_port, "--save", "", "--dir", folder]
            self.redis = serve(self, ["redis-server", *flags, *self.redis_flags], self.redis_port)
            self.start_servers()
        except BaseException:
            self.close()
            raise

    def start_servers(self) -> None:
        raise NotImplementedError

    def bill(self, load: Load, unit: str = "moves") -> Result:
        """The load's result, with `us`: what servers and Redis spend from now until then, for each `unit`."""
        before = cpu_seconds([self.redis, *self.servers])
        result = load.result()
        return result | {"us": 1e6 * (cpu_seconds([self.redis, *self.servers]) - before) / max(result[unit], 1)}

    def redis_call(self, *words: str) -> bytes:
        """The first line of Redis's answer."""
        with socket.create_connection(("127.0.0.1", self.redis_port)) as link, link.makefile("rb") as reply:
            link.sendall(" ".join(words).encode() + b"\r\n")
            return reply.readline().strip()

    def unpin(self) -> None:
        for process in (self.redis, *self.servers):
            pin(process, os.sched_getaffinity(0))

    def commands(self, without: str = "") -> int:
        """How many Redis has run, those within scripts too."""
        stats = {name: value for name, value in self.redis_info().items() if name.startswith("cmdstat_")}
        stats.pop(f"cmdstat_{without}", None)
        return sum(int(value.removeprefix("calls=").partition(",")[0]) for value in stats.values())

    def redis_info(self) -> dict[str, str]:
        with socket.create_connection(("127.0.0.1", self.redis_port)) as link, link.makefile("rb") as reply:
            link.sendall(b"INFO everything\r\n")
            text = reply.read(int(reply.readline()[1:])).decode()
        return dict(re.findall(r"^([^#:\n]+):(.*)\r$", text, re.MULTILINE))


class Peer(Rig):
    def __init__(self, plan: Plan, name: str, store: str = "redis") -> None:
        self.folder, self.port, self.store = PEERS[name], free_port(), store
        super().__init__(plan)

    def start_servers(self) -> None:
        env = {"NODE_ENV": "production", "PORT": self.port, "REDIS_PORT": self.redis_port, "STORE": self.store}
        self.servers.append(serve(self, ["node", self.folder / "server.cjs"], self.port, env))

    def load(self, **settings: object) -> Load:
        """Starts the peer's load, and waits out its warm-up."""
        env = {"NODE_ENV": "production", "PORT": self.port, "SECS": self.plan.seconds, "N": self.plan.scaled(MATCHES)}
        return Load(self, ["node", self.folder / "load.cjs"], env | settings).ready()


class Parlor(Rig):
    def __init__(
        self, plan: Plan, replicas: int = 1, metrics: bool = False, games: Path | None = None, flags: Sequence[str] = ()
    ) -> None:
        self.games, self.flags = games, flags
        self.ports = [free_port() for _ in range(replicas)]
        self.metrics_ports = [free_port() for _ in self.ports] if metrics else []
        self.urls = ",".join(f"http://127.0.0.1:{port}" for port in self.ports)
        super().__init__(plan)

    def start_servers(self) -> None:
        for index, port in enumerate(self.ports):
            flags = ["--listen", f"127.0.0.1:{port}", *self.store_flags()]
            if self.metrics_ports:
                flags += ["--metrics-listen", f"127.0.0.1:{self.metrics_ports[index]}"]
            if self.games:
                flags += ["--games-dir", str(self.games)]
            argv = [
                (self.plan.server or self.plan.binaries) / "parlor",
                "serve",
                "--rate-limits",
                "off",
                *flags,
                *self.flags,
            ]
            self.servers.append(serve(self, argv, port))

    def store_flags(self) -> list[str]:
        return ["--redis-url", f"redis://127.0.0.1:{self.redis_port}"]

    def restart(self, flags: Sequence[str]) -> None:
        for server in self.servers:
            server.kill()
            server.wait()
        self.servers, self.flags = [], flags
        self.start_servers()

    def bench(self, **settings: object) -> Load:
        """Starts `parlor bench` with these flags."""
        chosen = {"game": "pachisi", "matches": self.plan.scaled(MATCHES), "seconds": self.plan.seconds} | settings
        flags = [
            f"--{name.replace('_', '-')}={value}".removesuffix("=True")
            for name, value in chosen.items()
            if value is not False
        ]
        return Load(self, [self.plan.binaries / "parlor", "bench", "--server", self.urls, "--json", *flags])

    def special(self, *words: object, server: str | None = None) -> Load:
        """Starts one of the loads in crates/loads."""
        return Load(self, [self.plan.binaries / "parlor-loads", "--server", server or self.urls, *words])

    def counter(self, name: str) -> float:
        """A metric's sum over its labels and the replicas."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        total = 0.0
        for port in self.metrics_ports:
            with direct.open(f"http://127.0.0.1:{port}/metrics") as page:
                total += sum(map(float, re.findall(rf"^{name}(?:{{.*}})? (\S+)$", page.read().decode(), re.MULTILINE)))
        return total


def run_peer(plan: Plan, name: str, **settings: object) -> Result:
    with Peer(plan, name) as rig:
        return rig.bill(rig.load(**settings))


def run_parlor(plan: Plan, replicas: int = 1, **settings: object) -> Result:
    """Parlor gets no warm-up, and pays for its set-up too."""
    with Parlor(plan, replicas) as rig:
        return rig.bill(rig.bench(**settings))


def side_by_side(rigs: Mapping[str, Parlor], unary: Container[str] = (), **settings: object) -> dict[str, Result]:
    """Runs the rigs at once on one core, so that the host's swings hit all alike. That shows differences of 2 %."""
    cores = sorted(os.sched_getaffinity(0))
    for rig in rigs.values():
        for process in (rig.redis, *rig.servers):
            pin(process, cores[:1])
    loads = {name: rig.bench(**settings, unary=name in unary) for name, rig in rigs.items()}
    for load in loads.values():
        pin(load.process, cores[1:] or cores)
    with ThreadPoolExecutor(len(rigs)) as pool:
        return dict(zip(rigs, pool.map(Rig.bill, rigs.values(), loads.values()), strict=True))
