"""Runs the `console` blocks of docs/backend.md, and compares their answers. `…` stands for any text on a line."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from conftest import eventually
from demo import HERE, free_port

GUIDE = HERE.parent.parent / "docs/backend.md"
SERVERS = re.compile(r"parlor serve|python server\.py")
# These read what happens in the background, so they are asked until it has happened.
WATCHERS = re.compile(r"admin ListDeliveries|curl -s \S+/cups/1 ")
DONE = "-- exit status"


def steps(page):
    """Each command, with the indented lines that continue it, and its answer."""
    for block in re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            yield re.fullmatch(r"(.*(?:\n    .*)*)\n((?s:.*))", step).groups()


def reads(output, expected):
    return re.fullmatch(".*".join(map(re.escape, expected.split("…"))), output)


class Terminals(ExitStack):
    """One shell that lasts, and another for each server."""

    def __init__(self, folder, path):
        super().__init__()
        self.options = {"cwd": folder, "env": {"PATH": path}, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.shell = self.start("bash -o pipefail", stdin=subprocess.PIPE, stderr=subprocess.STDOUT)

    def start(self, command, **options):
        process = self.enter_context(subprocess.Popen(["bash", "-c", f"exec env {command}"], **self.options, **options))
        self.callback(process.kill)
        return process

    def run(self, command):
        print(f"{command}\necho {DONE} $?", file=self.shell.stdin, flush=True)
        output = ""
        while DONE not in output:
            line = self.shell.stdout.readline()
            assert line, f"the shell ended at {command}"
            output += line
        output, _, status = output.partition(DONE)
        assert int(status) == 0, f"{command}\n{output}"
        return output if output.endswith("\n") or not output else output + "\n"

    def check(self, command, expected):
        print(f"$ {command}")
        if SERVERS.search(command):
            server = self.start(command)
            output = "".join(server.stdout.readline() for _ in expected.splitlines())
        else:
            if WATCHERS.match(command):
                eventually(lambda: reads(self.run(command), expected))
            output = self.run(command)
        assert reads(output, expected), f"{command}\n{output}"


def test_the_guides_commands_give_the_answers_that_it_shows(tmp_path):
    folder, programs = tmp_path / "backend", tmp_path / "bin"
    for made in (folder, programs):
        made.mkdir()
    for source in (*HERE.glob("*.py"), HERE / "schema.sql"):
        shutil.copy(source, folder)
    (tmp_path / "games").symlink_to(HERE.parent / "games")
    (programs / "parlor").symlink_to(Path(os.environ["PARLOR_BIN"]).resolve())
    path = os.pathsep.join([str(programs), str(Path(sys.executable).parent), os.environ["PATH"]])

    # The page leaves the usual ports to the defaults. Here they are spelt out, and then replaced by free ones.
    page = GUIDE.read_text(encoding="utf-8").replace("parlor serve", "parlor serve --listen 127.0.0.1:50051")
    page = page.replace("python server.py", "python server.py --port 8000 --admin-url http://127.0.0.1:50052")
    ports = {usual: str(free_port()) for usual in ("50051", "50052", "8000")}
    page = re.sub("|".join(ports), lambda usual: ports[usual[0]], page)

    commands = list(steps(page))
    assert len(commands) == page.count("\n$ ") > 10
    with Terminals(folder, path) as terminals:
        for command, expected in commands:
            terminals.check(command, expected)
