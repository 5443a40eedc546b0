"""A studio's backend, which arranges matches and hears of them."""

import base64
import hmac
import json
import secrets
import socketserver
import threading
from http.server import BaseHTTPRequestHandler
from typing import Any

from json_calls import ADMIN, Caller
from machines import Network, wait_for


class Backend(socketserver.ThreadingTCPServer):
    """It has an admin key, and takes the webhooks that its secret signed."""

    daemon_threads = True
    allow_reuse_address = True

    def __init__(self, network: Network, host: str) -> None:
        self.key = secrets.token_hex(32)
        self.url = f"http://{host}:8080/parlor"
        self.signs_with = secrets.token_bytes(32)
        self.secret = f"whsec_{base64.b64encode(self.signs_with).decode()}"
        self.heard: list[tuple[str, str]] = []
        super().__init__((network.address(host), 8080), _Receiver)
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def hear_of_a_match(self, admin_port: Caller) -> str:
        """Arranges a match, ends it, and waits for the webhook. Returns the match's id."""
        admin = admin_port.with_token(self.key)
        player = admin.call(f"{ADMIN}/EnsurePlayer", subject="user-1")["player"]
        seats = [{"player_id": player["id"]}, {"bot": "BOT_LEVEL_EASY"}]
        match_id = admin.call(f"{ADMIN}/ArrangeMatch", game_id="battle_sheep", seats=seats)["match"]["id"]
        admin.call(f"{ADMIN}/EndMatch", match_id=match_id)
        wait_for("a signed match.ended", lambda: ("match.ended", match_id) in self.heard)
        return str(match_id)


class _Receiver(BaseHTTPRequestHandler):
    server: Backend

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        signed = f"{self.headers['webhook-id']}.{self.headers['webhook-timestamp']}.".encode() + body
        signature = base64.b64encode(hmac.digest(self.server.signs_with, signed, "sha256")).decode()
        if f"v1,{signature}" in self.headers["webhook-signature"].split():
            webhook = json.loads(body)
            self.server.heard.append((webhook["type"], webhook["data"]["match"]["id"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: Any, **__: Any) -> None:
        pass
