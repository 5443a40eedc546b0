"""A real Parlor, and the backend inside the test's process.

Parlor's webhooks go to a port that refuses them. A test reads them from the backlog, and delivers them as it likes.
"""

import base64
import json
import logging
import os
import secrets
import socket
import subprocess
import time
from datetime import UTC, datetime

import pytest
import werkzeug.security
from standardwebhooks import Webhook

import users
from api import ADMIN, Service
from arranger import Arranger
from database import Database
from demo import HERE, free_port
from routes import create_app

PASSWORD = "correct horse"
ADMIN_SECRET = secrets.token_hex(32)
WEBHOOK_SECRET = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def eventually(find):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.05)
    return found


class Parlor:
    def __init__(self, folder, refusing_port):
        self.url, self.admin_url = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self.admin = Service(self.admin_url, ADMIN, ADMIN_SECRET)
        self.settings = {
            "PARLOR_LISTEN": self.url.removeprefix("http://"),
            "PARLOR_ADMIN_LISTEN": self.admin_url.removeprefix("http://"),
            "PARLOR_ADMIN_KEY": f"backend:{ADMIN_SECRET}",
            "PARLOR_DATA_DIR": str(folder),
            "PARLOR_GAMES_DIR": str(HERE.parent / "games"),
            "PARLOR_GUESTS": "off",
            "PARLOR_ACCOUNTS": "off",
            "PARLOR_WEBHOOK_URL": f"http://127.0.0.1:{refusing_port}/webhooks",
            "PARLOR_WEBHOOK_SECRET": WEBHOOK_SECRET,
            "PARLOR_TURN_REMINDER": "1s",
            "PARLOR_LOG_LEVEL": "error",
        }

    def start(self):
        self.process = subprocess.Popen([os.environ["PARLOR_BIN"], "serve"], env=self.settings, stdout=subprocess.PIPE)
        assert any(b"admin API" in line for line in self.process.stdout), "Parlor did not start"

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def backlog(self):
        token = ""
        while True:
            page = self.admin.call("ListDeliveries", page_size=100, page_token=token)
            yield from page.get("deliveries", [])
            if not (token := page.get("nextPageToken")):
                return

    def delivery(self, kind, match_id):
        def fits(delivery):
            return delivery["type"] == kind and delivery["data"]["match"]["id"] == match_id

        return eventually(lambda: next(filter(fits, self.backlog()), None))

    def end(self, match_id, places):
        """Ends a match, and gives its `match.ended`."""
        self.admin.call("EndMatch", match_id=match_id, places=places)
        return self.delivery("match.ended", match_id)


class Backend:
    """Nothing is arranged until the test says so."""

    def __init__(self, parlor, path):
        self.parlor, self.path = parlor, path
        self.start()

    def start(self, cup_size=2):
        database = Database(self.path)
        self.arranger = Arranger(database, self.parlor.admin, "tic_tac_toe", 300)
        app = create_app(database, self.parlor.admin, Webhook(WEBHOOK_SECRET), self.arranger, cup_size)
        self.http = app.test_client()

    def post(self, path, name, password=PASSWORD):
        return self.http.post(path, auth=(name, password))

    def begin_cup(self, *names):
        self.start(len(names))
        for name in names:
            assert self.post("/users", name).status_code == 200
            assert self.post("/cups/1/entrants", name).status_code == 200

    def cup(self):
        return self.http.get("/cups/1").json

    def arrange(self):
        """Gives the newest fixture."""
        self.arranger.arrange_all()
        return self.cup()["fixtures"][-1]

    def player_id(self, name):
        with Database(self.path).transaction() as db:
            subject = db.execute("SELECT id FROM users WHERE name = ?", (name,)).fetchone()["id"]
        return self.parlor.admin.call("InspectPlayer", subject=subject)["player"]["id"]

    def deliver(self, delivery, secret=WEBHOOK_SECRET, sent=None, tamper=lambda body: body):
        sent = sent or datetime.now(UTC)
        body = json.dumps({"type": delivery["type"], "timestamp": delivery["createTime"], "data": delivery["data"]})
        headers = {
            "webhook-id": delivery["id"],
            "webhook-timestamp": str(int(sent.timestamp())),
            "webhook-signature": Webhook(secret).sign(delivery["id"], sent, body),
        }
        return self.http.post("/webhooks", data=tamper(body), headers=headers).status_code

    def decide(self, fixture, places):
        assert self.deliver(self.parlor.end(fixture["match_id"], places)) == 204


@pytest.fixture(scope="session")
def parlor(tmp_path_factory):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        parlor = Parlor(tmp_path_factory.mktemp("parlor"), refusing.getsockname()[1])
        parlor.start()
        yield parlor
        parlor.kill()


@pytest.fixture
def backend(parlor, tmp_path, caplog):
    caplog.set_level(logging.INFO, "backend")
    return Backend(parlor, tmp_path / "backend.db")


@pytest.fixture
def cheap_hashes(monkeypatch):
    """For tests that are not about passwords."""
    cheap = werkzeug.security.generate_password_hash(PASSWORD, "scrypt:1024:8:1")
    monkeypatch.setattr(users, "generate_password_hash", lambda *_: cheap)
