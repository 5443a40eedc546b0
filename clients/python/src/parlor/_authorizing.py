"""Putting the session's token on calls that are made straight through the stubs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import grpc

from parlor._errors import from_rpc
from parlor.v1 import CreateAccountRequest, CreateGuestRequest, RefreshSessionRequest, SignInRequest, SignOutRequest

Metadata = tuple[tuple[str, str | bytes], ...]

# An invalid token may only have been signed with a key that has since been retired.
STALE_TOKEN = ("TOKEN_EXPIRED", "TOKEN_INVALID")


def is_anonymous(request: object) -> bool:
    """Whether the request carries its own credentials, so that an access token could only get it refused."""
    return isinstance(request, CreateGuestRequest | RefreshSessionRequest | SignInRequest | SignOutRequest)


class _Details(NamedTuple):
    method: str
    timeout: float | None
    metadata: Metadata
    credentials: grpc.CallCredentials | None
    wait_for_ready: bool | None
    compression: grpc.Compression | None


class Authorizer(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor):
    """Adds `headers()` to each call that has no `authorization`. `renew` says whether it got a new token."""

    def __init__(self, headers: Callable[[], Metadata], renew: Callable[[], bool]) -> None:
        self._headers = headers
        self._renew = renew

    def intercept_unary_unary(
        self, continuation: Callable[..., Any], client_call_details: grpc.ClientCallDetails, request: object
    ) -> Any:
        if is_anonymous(request) or _is_authorized(client_call_details):
            return continuation(client_call_details, request)
        call = continuation(self._authorize(client_call_details), request)
        # CreateAccount starts a session too, but cannot go without the token: that names the guest to be kept.
        if isinstance(request, CreateAccountRequest) and _was_stale(call) and self._renew():
            return continuation(self._authorize(client_call_details), request)
        return call

    def intercept_unary_stream(
        self, continuation: Callable[..., Any], client_call_details: grpc.ClientCallDetails, request: object
    ) -> Any:
        details = client_call_details
        return continuation(details if _is_authorized(details) else self._authorize(details), request)

    def _authorize(self, call: grpc.ClientCallDetails) -> _Details:
        metadata = (*(call.metadata or ()), *self._headers())
        return _Details(call.method, call.timeout, metadata, call.credentials, call.wait_for_ready, call.compression)


def _is_authorized(call: grpc.ClientCallDetails) -> bool:
    return any(key == "authorization" for key, _ in call.metadata or ())


def _was_stale(call: "grpc.Future[object]") -> bool:
    failure = call.exception()
    return isinstance(failure, grpc.RpcError) and from_rpc(failure).reason in STALE_TOKEN
