"""The JSON of a studio's own game, as plain Python values."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from parlor.v1.game_pb2 import GameEffect, GameOptions, GameView, Move
from parlor.v1.match_pb2 import Match

Json: TypeAlias = bool | int | float | str | Sequence["Json"] | Mapping[str, "Json"] | None

# The server reads numbers as doubles, which hold every whole number only up to here.
_LARGEST_INTEGER = 2**53


def value(message: Move | GameView | GameEffect | GameOptions) -> Any:
    """The value in a move, view, effect or options of a studio's own game.

    Raises `ValueError` for a built-in game's message, and for an unset one, such as a secret move: `None` would pass
    for JSON's null. `message.HasField("json")` tells beforehand.
    """
    if message.HasField("json"):
        return json.loads(message.json)
    name, game = message.DESCRIPTOR.name, message.WhichOneof("game")
    if game is None:
        raise ValueError(f"this {name} is unset, as a secret move is, or a view before the start")
    raise ValueError(f"this {name} is of a built-in game, and holds no JSON: read its field `{game}`")


def view(match: Match) -> Any:
    """What the caller may see of a studio's own game. Raises `ValueError` before the start."""
    return value(match.position.view)


def legal_moves(match: Match) -> list[Any]:
    """The caller's moves in a studio's own game; none when it is not to move."""
    return [value(move) for move in match.position.legal_moves]


def to_move(move: Move | Json) -> Move:
    """A message stays as it is."""
    return move if isinstance(move, Move) else Move(json=_text(move, "move"))


def to_options(options: GameOptions | Mapping[str, Json] | None) -> GameOptions | None:
    """A message stays as it is."""
    if options is None or isinstance(options, GameOptions):
        return options
    if not isinstance(options, Mapping):
        raise TypeError(f"options must be a dict or a GameOptions, not {type(options).__name__}")
    return GameOptions(json=_text(options, "options"))


def _text(given: object, path: str) -> str:
    try:
        return json.dumps(_plain(given, path), separators=(",", ":"))
    except RecursionError:
        raise ValueError(f"the {path} cannot be sent, being nested too deep or in a circle") from None


def _plain(given: object, path: str) -> object:
    """Refuses what `json` or the server would quietly change, and says where it is."""
    if isinstance(given, float) and not math.isfinite(given):
        raise ValueError(f"{path} is {given}, which JSON does not have")
    if isinstance(given, int) and abs(given) > _LARGEST_INTEGER:
        raise ValueError(f"{path} is beyond 2**53, and would be rounded: send it as a str or a float")
    if given is None or isinstance(given, int | float | str):
        return given
    if isinstance(given, Mapping):
        if not all(isinstance(key, str) for key in given):
            raise TypeError(f"{path} has a key that is no str, which JSON does not allow")
        return {key: _plain(item, f"{path}[{key!r}]") for key, item in given.items()}
    if isinstance(given, Sequence) and not isinstance(given, bytes | bytearray):
        return [_plain(item, f"{path}[{index}]") for index, item in enumerate(given)]
    raise TypeError(f"{path} is of type {type(given).__name__}: give None, a bool, number, str, list or dict")
