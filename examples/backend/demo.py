"""Starts Parlor and the backend in a temporary folder, and has five scripted users play a cup: python demo.py"""

import base64
import os
import random
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import urllib3

from api import Json, ParlorError, Service

HERE = Path(__file__).resolve().parent
NAMES = ["Ada", "Bob", "Cleo", "Dev", "Eve"]
ASLEEP = "Dev"
TURN_SECONDS = 3


def main() -> None:
    parlor = shutil.which(os.environ.get("PARLOR_BIN", "parlor"))
    if not parlor:
        sys.exit("error: put `parlor` on your PATH, or its path into PARLOR_BIN")
    with tempfile.TemporaryDirectory() as folder:
        key = secrets.token_hex(32)
        Path(folder, "admin.secret").write_text(key)
        Path(folder, "admin.keys").write_text(f"backend:{key}")
        Path(folder, "webhook.secret").write_text(f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}")
        port = free_port()
        backend_url = f"http://127.0.0.1:{port}"

        serve = [str(Path(parlor).resolve()), "serve", f"--games-dir={HERE.parent / 'games'}", "--log-level=error"]
        serve += ["--listen=127.0.0.1:0", "--admin-listen=127.0.0.1:0", "--admin-key-file=admin.keys"]
        serve += ["--guests=off", "--accounts=off", "--client-tables=none", "--turn-reminder=1s"]
        serve += [f"--webhook-url={backend_url}/webhooks", "--webhook-secret-file=webhook.secret"]
        with running(serve, folder, addresses=2) as (parlor_url, admin_url):
            backend = [sys.executable, str(HERE / "server.py"), f"--port={port}", f"--admin-url={admin_url}"]
            backend += [f"--cup-size={len(NAMES)}", f"--turn-seconds={TURN_SECONDS}"]
            with running(backend, folder, addresses=1):
                print(f"{len(NAMES)} users enter a cup of tic-tac-toe. {ASLEEP} falls asleep.\n", flush=True)
                play_cup(backend_url, parlor_url)


def play_cup(backend_url: str, parlor_url: str) -> None:
    """Does what the users' apps would. They ask again and again, where a real app would stream."""

    def post(path: str, name: str) -> Json:
        headers = urllib3.make_headers(basic_auth=f"{name}:{password}")
        response = urllib3.request("POST", backend_url + path, headers=headers, timeout=60)
        answer: Json = response.json()
        if response.status != 200:
            sys.exit(f"error: {path}: {answer['error']}")
        return answer

    def sign_up_and_in(name: str) -> Service:
        post("/users", name)
        return Service(parlor_url, "parlor.v1.MatchService", post("/sessions", name)["session"]["accessToken"])

    password = secrets.token_urlsafe()
    with ThreadPoolExecutor() as threads:
        apps = dict(zip(NAMES, threads.map(sign_up_and_in, NAMES), strict=True))
    for name in NAMES:
        post("/cups/1/entrants", name)
    del apps[ASLEEP]

    while not urllib3.request("GET", f"{backend_url}/cups/1", timeout=60).json()["over"]:
        for app in apps.values():
            move_at_random(app)
        time.sleep(0.05)


def move_at_random(matches: Service) -> None:
    for newest in matches.call("ListMatches", listing="LISTING_MINE", page_size=1).get("matches", []):
        match = matches.call("GetMatch", match_id=newest["id"])["match"]
        if moves := match["position"].get("legalMoves"):
            move = random.choice(moves)
            try:
                matches.call("SubmitMove", match_id=match["id"], move=move, expected_sequence=match["sequence"])
            except ParlorError as error:
                if error.reason not in ("STALE_SEQUENCE", "MATCH_NOT_RUNNING"):  # The clock was quicker.
                    raise


@contextmanager
def running(command: list[str], folder: str, addresses: int) -> Iterator[list[str]]:
    """Runs a server, and gives the addresses that it prints first. The rest of its output is passed on."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PARLOR_")}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        relay = threading.Thread(target=lambda: [print(line, end="", flush=True) for line in process.stdout or ()])
        try:
            urls = re.findall(r"http://[\d.:]+", "".join(process.stdout.readline() for _ in range(addresses)))
            if len(urls) != addresses:
                sys.exit(f"error: {' '.join(command[:2])} did not start")
            relay.start()
            yield urls
        finally:
            process.kill()
            if relay.is_alive():
                relay.join()


def free_port() -> int:
    """One below the range that the system deals out, so that it is still free a moment later."""
    while True:
        port = random.randrange(20000, 30000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
    except (ParlorError, urllib3.exceptions.HTTPError) as error:
        sys.exit(f"error: {error}")
