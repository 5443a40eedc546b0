"""A client for Parlor. Messages and stubs are in `parlor.v1`, `parlor.games` and `parlor.admin.v1`."""

from parlor._client import Client
from parlor._errors import (
    AlreadyExists,
    FailedPrecondition,
    HistoryChanged,
    InvalidArgument,
    NotFound,
    ParlorError,
    PermissionDenied,
    ResourceExhausted,
    StaleSequence,
    Unauthenticated,
    Unavailable,
)
from parlor._following import Update
from parlor._json import Json, legal_moves, value, view
from parlor.v1.game_pb2 import Move
from parlor.v1.match_pb2 import Match

__all__ = [
    "AlreadyExists",
    "Client",
    "FailedPrecondition",
    "HistoryChanged",
    "InvalidArgument",
    "Json",
    "Match",
    "Move",
    "NotFound",
    "ParlorError",
    "PermissionDenied",
    "ResourceExhausted",
    "StaleSequence",
    "Unauthenticated",
    "Unavailable",
    "Update",
    "legal_moves",
    "value",
    "view",
]
