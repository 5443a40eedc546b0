"""The two programs, as processes."""

import http.client
import re
import subprocess
import sys

import pytest

from conftest import ADMIN_SECRET, WEBHOOK_SECRET
from demo import HERE, NAMES, running
from server import MAX_BODY_BYTES

SERVER = [sys.executable, str(HERE / "server.py"), "--port=0"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "admin.secret").write_text(f"{ADMIN_SECRET}\r\n")
    (tmp_path / "webhook.secret").write_text(f"{WEBHOOK_SECRET}\n")
    return tmp_path


def test_the_demo_plays_a_cup_to_its_end_and_prints_no_secret():
    demo = subprocess.run([sys.executable, HERE / "demo.py"], capture_output=True, text=True, check=False)
    assert (demo.returncode, demo.stderr) == (0, "")
    assert "round 3" in demo.stdout
    assert re.search(f"^cup 1: ({'|'.join(NAMES)}) is the champion$", demo.stdout, re.MULTILINE)
    assert not re.search(r"\S{40}", demo.stdout), "every key, secret and token is longer than that"


def test_a_body_over_the_limit_is_refused_unread(folder):
    with running(SERVER, folder, addresses=1) as [url]:
        connection = http.client.HTTPConnection(url.removeprefix("http://"))
        connection.request("POST", "/webhooks", headers={"content-length": str(MAX_BODY_BYTES + 1)})
        assert connection.getresponse().status == 413


@pytest.mark.parametrize(
    ("file", "text"),
    [("admin.secret", f"backend:{ADMIN_SECRET}"), ("webhook.secret", ADMIN_SECRET)],
    ids=["key", "webhook"],
)
def test_a_bad_secret_stops_the_start_with_one_line_that_does_not_repeat_it(folder, file, text):
    (folder / file).write_text(text)
    server = subprocess.run(SERVER, cwd=folder, capture_output=True, text=True, check=False)
    assert server.returncode == 1
    assert re.fullmatch(f"error: {file} must hold one line: .*\n", server.stderr)
    assert ADMIN_SECRET not in server.stdout + server.stderr
