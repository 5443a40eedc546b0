"""Refusals as exceptions: a class for each gRPC code, with the server's reason."""

import grpc
from google.rpc.error_details_pb2 import RetryInfo
from google.rpc.status_pb2 import Status


class ParlorError(Exception):
    """A call failed.

    `reason` is a stable name such as `ILLEGAL_MOVE`, or empty when no Parlor server answered. `message` is a sentence
    for people. `retry_after` is how many seconds the server asked the caller to wait, or 0. `do_not_retry` says that
    no wait will help. `field` names the request's field that is at fault, such as `settings.min_rating`, or is empty.
    """

    def __init__(
        self,
        code: grpc.StatusCode,
        reason: str,
        message: str,
        retry_after: float = 0,
        do_not_retry: bool = False,
        field: str = "",
    ) -> None:
        super().__init__(code, reason, message, retry_after)
        self.code = code
        self.reason = reason
        self.message = message
        self.retry_after = retry_after
        self.do_not_retry = do_not_retry
        self.field = field

    def __str__(self) -> str:
        return f"{self.message} ({self.reason or self.code.name})"


class InvalidArgument(ParlorError):
    """The request is malformed, or the move is against the rules."""


class FailedPrecondition(ParlorError):
    """Not now, as with `NOT_YOUR_TURN` or `MATCH_FULL`; or `GAME_FAULT`, a bug in a studio's own game."""


class StaleSequence(ParlorError):
    """The position that the move was chosen from has passed."""


class HistoryChanged(ParlorError):
    """A store failover dropped the position that the move was chosen from. Start again from a snapshot."""


class Unauthenticated(ParlorError):
    """There is no session, it has ended, or the password is wrong."""


class PermissionDenied(ParlorError):
    """The seat or table is not the caller's, the operator has turned the call off, or the player is banned."""


class NotFound(ParlorError):
    """There is no such match or player."""


class AlreadyExists(ParlorError):
    """The username is taken."""


class ResourceExhausted(ParlorError):
    """A rate, count or size is past its limit."""


class Unavailable(ParlorError):
    """No answer came, so the call may or may not have happened."""


_CLASSES: dict[grpc.StatusCode, type[ParlorError]] = {
    grpc.StatusCode.ABORTED: StaleSequence,
    grpc.StatusCode.ALREADY_EXISTS: AlreadyExists,
    grpc.StatusCode.DEADLINE_EXCEEDED: Unavailable,
    grpc.StatusCode.FAILED_PRECONDITION: FailedPrecondition,
    grpc.StatusCode.INVALID_ARGUMENT: InvalidArgument,
    grpc.StatusCode.NOT_FOUND: NotFound,
    grpc.StatusCode.OUT_OF_RANGE: HistoryChanged,
    grpc.StatusCode.PERMISSION_DENIED: PermissionDenied,
    grpc.StatusCode.RESOURCE_EXHAUSTED: ResourceExhausted,
    grpc.StatusCode.UNAUTHENTICATED: Unauthenticated,
    grpc.StatusCode.UNAVAILABLE: Unavailable,
}

# Without a reason, these are how gRPC reports a connection that was cut, by a proxy for one.
_CUT = {grpc.StatusCode.CANCELLED, grpc.StatusCode.INTERNAL, grpc.StatusCode.UNKNOWN}


def from_rpc(error: grpc.RpcError) -> ParlorError:
    """Reads a failed call's status and trailers."""
    assert isinstance(error, grpc.Call)
    reason, field, retry_after, do_not_retry = "", "", 0.0, False
    for key, value in error.trailing_metadata() or ():
        if key == "parlor-reason":
            reason = str(value)
        elif key == "parlor-field":
            field = str(value)
        elif key == "grpc-retry-pushback-ms":
            do_not_retry = str(value).startswith("-")
        elif key == "grpc-status-details-bin" and isinstance(value, bytes):
            retry_after = _retry_after(value)
    code = error.code()
    kind = Unavailable if code in _CUT and not reason else _CLASSES.get(code, ParlorError)
    return kind(code, reason, error.details() or "", retry_after, do_not_retry, field)


def _retry_after(status: bytes) -> float:
    info = RetryInfo()
    found = any(detail.Unpack(info) for detail in Status.FromString(status).details)
    return float(info.retry_delay.ToTimedelta().total_seconds()) if found else 0
