"""What curl sends and reads: Connect's JSON, over HTTP/1.1."""

import json
import struct
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from typing import Any

import pytest

from machines import PATIENCE

ADMIN = "admin.v1.AdminService"


class RefusedError(Exception):
    """Its text is the HTTP status, the reason and the body."""


class Caller:
    """Calls one port, with a player's token or an admin key if it has one."""

    def __init__(self, connect: Callable[[], HTTPConnection], token: str = "") -> None:
        self._connect = connect
        self._headers = {"authorization": f"Bearer {token}"} if token else {}

    @classmethod
    def at(cls, host: str, port: int, token: str = "") -> "Caller":
        return cls(lambda: HTTPConnection(host, port, timeout=PATIENCE), token)

    def with_token(self, token: str) -> "Caller":
        return Caller(self._connect, token)

    def call(self, method: str, **request: Any) -> Any:
        with self._post(method, "application/json", json.dumps(request).encode()) as response:
            return json.load(response)

    def stream(self, method: str, **request: Any) -> Iterator[Any]:
        """Each message as it comes, and then the one that ends the stream."""
        body = json.dumps(request).encode()
        with self._post(method, "application/connect+json", struct.pack(">BI", 0, len(body)) + body) as response:
            while head := response.read(5):
                yield json.loads(response.read(struct.unpack(">BI", head)[1]))

    @contextmanager
    def _post(self, method: str, content_type: str, body: bytes) -> Iterator[HTTPResponse]:
        with closing(self._connect()) as connection:
            connection.request("POST", f"/parlor.{method}", body, {"content-type": content_type, **self._headers})
            response = connection.getresponse()
            if response.status != 200:
                raise RefusedError(f"{response.status} {response.getheader('parlor-reason')} {response.read()!r}")
            yield response


def follow_a_match(nobody: Caller) -> None:
    """Checks that a proxy passes on answers, a refusal, each event as it happens, and the end of a stream."""
    guest = nobody.with_token(nobody.call("v1.PlayerService/CreateGuest")["session"]["accessToken"])
    match_id = guest.call("v1.MatchService/CreateMatch", game_id="battle_sheep")["match"]["id"]
    stream = guest.stream("v1.MatchService/StreamEvents", match_id=match_id)
    assert next(stream)["snapshot"]["id"] == match_id
    guest.call("v1.MatchService/AddBot", match_id=match_id)
    assert any("event" in message for message in stream)

    with pytest.raises(RefusedError, match=r"^401 TOKEN_MISSING .*unauthenticated"):
        nobody.call("v1.MatchService/ResignMatch", match_id=match_id)

    guest.call("v1.MatchService/ResignMatch", match_id=match_id)
    *_, end = stream
    assert end.keys() <= {"metadata"}
