"""A real server, on the embedded store, that tests can kill and start again."""

import os
import random
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

import parlor


def free_port() -> int:
    """One below the range that the system deals out, so that it stays free while the server is down."""
    while True:
        port = random.SystemRandom().randrange(20000, 30000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port


class Server:
    def __init__(self, data_dir: Path) -> None:
        self.data_dir = data_dir
        self.address = f"127.0.0.1:{free_port()}"
        self.process: subprocess.Popen[str] | None = None

    def start(self, *flags: str) -> None:
        command = [os.environ["PARLOR_BIN"], "serve", "--listen", self.address, "--data-dir", str(self.data_dir)]
        self.process = subprocess.Popen([*command, *flags], stdout=subprocess.PIPE, text=True, env={})
        assert self.process.stdout
        assert any("listening on" in line for line in self.process.stdout), "the server did not start"

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None


@pytest.fixture
def server_flags() -> list[str]:
    """A test module may override this."""
    return []


@pytest.fixture
def server(tmp_path: Path, server_flags: list[str]) -> Iterator[Server]:
    server = Server(tmp_path / "data")
    server.start(*server_flags)
    yield server
    server.kill()


@pytest.fixture
def client(server: Server) -> Iterator[parlor.Client]:
    with parlor.Client(server.address) as client:
        client.create_guest("Ada")
        yield client
