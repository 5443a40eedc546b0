"""A PostgreSQL server with its default settings, which ends with the `ExitStack` that started it."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from .processes import START_SECONDS, BenchError, free_port


class Postgres:
    def __init__(self, stack: ExitStack) -> None:
        self.url = f"postgres://parlor@127.0.0.1:{(port := free_port())}/postgres"
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        # PostgreSQL refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        initdb = [
            _program("initdb"),
            "-D",
            "data",
            "--username=parlor",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C",
        ]
        subprocess.run(initdb, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)
        argv = [_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        self.process = stack.enter_context(subprocess.Popen(argv, cwd=folder, user=user, stderr=subprocess.DEVNULL))
        stack.callback(self.process.send_signal, signal.SIGQUIT)
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            with suppress(subprocess.CalledProcessError):
                self.number("SELECT 1")
                return
            time.sleep(0.1)
        raise BenchError("PostgreSQL did not start")

    def number(self, sql: str) -> float:
        return float(subprocess.run(["psql", "-XAtc", sql, self.url], check=True, capture_output=True).stdout)

    def matches(self) -> float:
        return self.number("SELECT count(*) FROM parlor.matches")

    def events(self) -> float:
        return self.number("SELECT coalesce(sum(event_count), 0) FROM parlor.matches")

    def size(self) -> float:
        """The bytes of Parlor's tables on the disk, with their indexes."""
        tables = "pg_class WHERE relnamespace = 'parlor'::regnamespace AND relkind = 'r'"
        return self.number(f"SELECT sum(pg_total_relation_size(oid)) FROM {tables}")

    def cpu_seconds(self) -> float:
        """Of the server and its children, also those that have ended."""
        total = 0
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                fields = path.read_text().rpartition(")")[2].split()
                if self.process.pid in (int(path.parent.name), int(fields[1])):
                    total += sum(map(int, fields[11:15]))
        return total / os.sysconf("SC_CLK_TCK")


def _program(name: str) -> str:
    """Its real path, as another user may be unable to read the folders that lead to it."""
    return os.path.realpath(shutil.which(name) or name)
