"""The channel, the session, and the one policy for trying again."""

import random
import threading
import time
from collections.abc import Callable
from typing import TypeVar

import grpc

from parlor._authorizing import STALE_TOKEN, Authorizer, is_anonymous
from parlor._errors import ParlorError, Unavailable, from_rpc
from parlor.v1 import player_service_pb2_grpc
from parlor.v1.player_pb2 import Session
from parlor.v1.player_service_pb2 import RefreshSessionRequest

Request = TypeVar("Request")
Response = TypeVar("Response")

_CALL_TIMEOUT = 15.0
# A server that has never answered is more likely mistyped than restarting.
_FIRST_CONTACT_PATIENCE = 3.0
_PASSING_LIMITS = {"OVERLOADED", "RATE_LIMITED", "TOO_MANY_STREAMS"}
_CHANNEL_OPTIONS = [
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.use_local_subchannel_pool", 1),
]


def open_channel(server: str, root_certificates: bytes | None) -> grpc.Channel:
    """Takes `host:port`, or an http or https URL with no path."""
    scheme, _, target = server.strip().rpartition("://")
    scheme, target = scheme.lower() or "http", target.removesuffix("/")
    if scheme not in ("http", "https") or not target or "/" in target:
        raise ValueError(f"{server!r} is not a server's address: give one like http://127.0.0.1:50051")
    if ":" not in target.rpartition("]")[2]:
        target += ":443" if scheme == "https" else ":80"
    if scheme == "https":
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(root_certificates), _CHANNEL_OPTIONS)
    if root_certificates is not None:
        raise ValueError(f"root_certificates needs an https:// address, which {server!r} is not")
    return grpc.insecure_channel(target, _CHANNEL_OPTIONS)


class Connection:
    """Makes calls as one player."""

    def __init__(self, channel: grpc.Channel, token: Callable[[], str] | None, patience: float) -> None:
        self.channel = grpc.intercept_channel(channel, Authorizer(self.metadata, self._renew))
        self.players = player_service_pb2_grpc.PlayerServiceStub(self.channel)
        self.session: Session | None = None
        self.closed = threading.Event()
        self.reached = False
        self.patience = patience
        self._token = token

    def metadata(self) -> tuple[tuple[str, str], ...]:
        """The headers that say who is calling."""
        token = self.session.access_token if self.session else self._token() if self._token else ""
        return (("authorization", f"Bearer {token}"),) if token else ()

    def call(
        self,
        method: "grpc.UnaryUnaryMultiCallable[Request, Response]",
        request: Request,
        *,
        repeatable: bool = True,
    ) -> Response:
        """Sends the same request until it is answered or patience runs out."""
        anonymous = is_anonymous(request)
        attempts = Attempts(self, anonymous=anonymous)
        while True:
            try:
                response = method(request, timeout=_CALL_TIMEOUT, metadata=() if anonymous else self.metadata())
            except grpc.RpcError as failure:
                error = from_rpc(failure)
            else:
                self.reached = True
                return response
            if isinstance(error, Unavailable) and not repeatable:
                raise error
            attempts.recover(error)

    def refresh(self, refresh_token: str) -> None:
        """Gets a new access token. Threads may race here, as a refresh token can be used again."""
        request = RefreshSessionRequest(refresh_token=refresh_token)
        self.session = self.call(self.players.RefreshSession, request).session

    def _renew(self) -> bool:
        if not self.session:
            return False
        try:
            self.refresh(self.session.refresh_token)
        except ParlorError:
            return False
        return True


class Attempts:
    """One run of failures."""

    def __init__(self, connection: Connection, *, anonymous: bool = False) -> None:
        self._connection = connection
        self._anonymous = anonymous
        self._first_failure: float | None = None
        self._pause = 0.05
        self._refreshed = False

    def recover(self, error: ParlorError) -> None:
        """Returns when it is time to try again, or raises the error if that would not help."""
        connection = self._connection
        connection.reached |= bool(error.reason)
        token_refused = not self._anonymous and error.reason in STALE_TOKEN
        if token_refused and connection.session and not self._refreshed:
            self._refreshed = True
            connection.refresh(connection.session.refresh_token)
            return
        if error.do_not_retry or not (isinstance(error, Unavailable) or error.reason in _PASSING_LIMITS):
            raise error

        now = time.monotonic()
        self._first_failure = self._first_failure or now
        patience = connection.patience if connection.reached else min(connection.patience, _FIRST_CONTACT_PATIENCE)
        pause = error.retry_after + self._pause * random.uniform(0.5, 1)
        if now + pause > self._first_failure + patience or connection.closed.wait(pause):
            raise error
        self._pause = min(self._pause * 2, 2.0)
        self._refreshed = False
