"""Runs what is meant for containers as local processes.

Each container gets a loopback address of its own, so it keeps the ports that it was given. Only addresses, host names
and mount paths are rewritten.
"""

import os
import pwd
import random
import re
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

DEPLOY = Path(__file__).resolve().parent.parent
PARLOR = os.environ["PARLOR_BIN"]
# Far more than anything takes, even on a busy machine.
PATIENCE = 300
# Helm, Traefik and the API server are written in Go, and take less CPU when they collect garbage less often.
_BASE_ENV = {"PATH": os.environ["PATH"], "GOGC": "400"}


def _as(user: str | None) -> dict[str, Any]:
    """The arguments with which `subprocess` runs a command as this user, or else as the caller."""
    return {"user": user, "group": pwd.getpwnam(user).pw_gid, "extra_groups": []} if user else {}


def run(
    *command: str | Path, env: Mapping[str, str] | None = None, stdin: str = "", user: str | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs a command with none of the caller's settings, whether or not it succeeds."""
    env = {**_BASE_ENV, **(env or {})}
    return subprocess.run(command, env=env, input=stdin, capture_output=True, text=True, timeout=PATIENCE, **_as(user))


def output(result: subprocess.CompletedProcess[str]) -> str:
    """What a command printed, if it succeeded."""
    assert result.returncode == 0, f"{result.args} failed:\n{result.stdout[-2000:]}{result.stderr}"
    return result.stdout


def wait_for(what: str, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


class Network:
    """A block of loopback addresses, the names in it, and every process that runs there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._block = f"127.{random.randrange(1, 255)}.{random.randrange(256)}"
        self._names: dict[str, str] = {}
        self._processes: list[tuple[subprocess.Popen[bytes], signal.Signals]] = []

    def address(self, name: str) -> str:
        return self._names.setdefault(name, f"{self._block}.{len(self._names) + 1}")

    def spawn(self, machine: "Machine", command: Sequence[str], env: Mapping[str, str]) -> subprocess.Popen[bytes]:
        with (self.folder / f"{machine.name}.log").open("ab") as log:
            env = {**_BASE_ENV, **env}
            process = subprocess.Popen(command, env=env, cwd=self.folder, stdout=log, stderr=log, **_as(machine.user))
        self._processes.append((process, machine.last_signal))
        return process

    def close(self) -> None:
        for process, last_signal in reversed(self._processes):
            process.send_signal(last_signal)
            process.wait()


@contextmanager
def open_network() -> Iterator[Network]:
    """One in a folder that every user can enter, as pytest's own are for their owner alone."""
    with TemporaryDirectory(prefix="parlor-", dir="/tmp") as folder, closing(Network(Path(folder))) as network:
        network.folder.chmod(0o711)
        yield network


class Machine:
    """One container's address, files and process."""

    def __init__(self, network: Network, name: str) -> None:
        self.name = name
        self.address = network.address(name)
        self.env: dict[str, str] = {}
        self.user: str | None = None
        self.last_signal = signal.SIGKILL
        self._network = network
        self._replacements = {"0.0.0.0": self.address, "127.0.0.1": self.address}
        self._process: subprocess.Popen[bytes] | None = None

    def replace(self, inside: str, outside: str | Path) -> None:
        """Has a path or an address stand for another."""
        self._replacements[inside] = str(outside)

    def localise(self, text: str) -> str:
        """Every host in a URL becomes one of the network's, so nothing is ever sent off loopback."""
        known = "|".join(map(re.escape, sorted(self._replacements, key=len, reverse=True)))
        pattern = rf"(?<![\w.])({known})(?![\w.])|(://(?:[^/@\s]*@)?)([\w.-]+)(?=:\d)"

        def local(hit: re.Match[str]) -> str:
            name = hit[1] or hit[3]
            return (hit[2] or "") + (self._replacements.get(name) or self._network.address(name))

        return re.sub(pattern, local, text)

    def start(self, command: Sequence[str]) -> None:
        self._process = self._network.spawn(self, self._command(command), self._env())

    def execute(self, command: Sequence[str], **env: str) -> subprocess.CompletedProcess[str]:
        return run(*self._command(command), env=self._env() | env, user=self.user)

    def pipe(self, command: Sequence[str], stdin: bytes = b"") -> bytes:
        """Executes a command that reads or writes bytes, and must succeed."""
        env, command = _BASE_ENV | self._env(), self._command(command)
        done = subprocess.run(command, env=env, input=stdin, capture_output=True, timeout=PATIENCE, **_as(self.user))
        assert done.returncode == 0, f"{command} failed:\n{done.stderr.decode()}"
        return bytes(done.stdout)

    def wait_until(self, what: str, condition: Callable[[], bool]) -> None:
        def met() -> bool:
            assert self._process
            assert self._process.poll() is None, f"{self.name} exited:\n{self._log()}"
            return condition()

        wait_for(f"{self.name} to be {what}; its log is in {self._network.folder}", met)

    def terminate(self, stop_signal: str = "SIGTERM") -> None:
        assert self._process
        self._process.send_signal(signal.Signals[stop_signal])

    def kill(self) -> None:
        assert self._process
        self._process.kill()
        self._process.wait()

    def wait_for_exit(self, grace_seconds: float) -> None:
        assert self._process
        assert self._process.wait(grace_seconds) == 0, self._log()

    def _command(self, command: Sequence[str]) -> list[str]:
        return [PARLOR if Path(part).name == "parlor" else self.localise(part) for part in command]

    def _env(self) -> dict[str, str]:
        return {name: self.localise(value) for name, value in self.env.items()}

    def _log(self) -> str:
        return (self._network.folder / f"{self.name}.log").read_text()[-4000:]
