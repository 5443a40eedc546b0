"""Child processes on loopback, which end with the `ExitStack` that started them, and what they cost."""

import json
import os
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

# No process of a benchmark has reason to live longer.
LIFETIME_SECONDS = 1800
START_SECONDS = 30
MIB = 1 << 20

Process = subprocess.Popen[str]
Result = dict[str, float]


class BenchError(Exception):
    """A run went wrong, so it has no figure."""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def spawn(stack: ExitStack, argv: Sequence[object], env: Mapping[str, object], output: IO[str] | int) -> Process:
    # The targets are for the default settings.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PARLOR_")}
    process = subprocess.Popen(
        [str(word) for word in argv],
        env=inherited | {name: str(value) for name, value in env.items()},
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.STDOUT,
        text=True,
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    watchdog = threading.Timer(LIFETIME_SECONDS, process.kill)
    stack.callback(watchdog.cancel)
    watchdog.start()
    return process


def serve(stack: ExitStack, argv: Sequence[object], port: int, env: Mapping[str, object] | None = None) -> Process:
    """Starts a server, and waits until it listens."""
    log = stack.enter_context(tempfile.TemporaryFile("w+"))  # noqa: SIM115 - the stack closes it
    process = spawn(stack, argv, env or {}, log)
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return process
        time.sleep(0.02)
    log.seek(0)
    raise BenchError(f"{argv[0]} did not start: {log.read()[-500:].strip()}")


class Load:
    """A program that says `measuring` once it is set up, and prints a line of JSON when it is done."""

    def __init__(self, stack: ExitStack, argv: Sequence[object], env: Mapping[str, object] | None = None) -> None:
        self.process = spawn(stack, argv, env or {}, subprocess.PIPE)

    def ready(self) -> "Load":
        self._line("measuring")
        return self

    def phase(self) -> dict[str, Any]:
        """What a load of several phases says at the end of the next."""
        return dict(json.loads(self._line("measuring").removeprefix("measuring")))

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps the load still, so that several counters can be read at the same point."""
        self.process.send_signal(signal.SIGSTOP)
        time.sleep(0.5)
        yield
        self.process.send_signal(signal.SIGCONT)

    def result(self) -> Result:
        return dict(json.loads(self._line("{")))

    def _line(self, start: str) -> str:
        said = ""
        for line in self.process.stdout or []:
            if line.startswith(start):
                return line
            said += line
        raise BenchError(f"the load failed: {said[:500].strip()}")


def pin(process: Process, cores: Iterable[int]) -> None:
    """Keeps its threads, and those that they start, on these cores."""
    for thread in Path(f"/proc/{process.pid}/task").iterdir():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), cores)


def cpu_seconds(processes: Iterable[Process]) -> float:
    """User and system time of all their threads, from the clock that clock_getcpuclockid(3) names."""
    return sum(time.clock_gettime(~process.pid << 3 | 2) for process in processes)


def resident_bytes(process: Process) -> int:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
