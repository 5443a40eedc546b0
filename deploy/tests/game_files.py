"""A studio's game to ship, and what players see of it."""

import hashlib

import parlor
from machines import PATIENCE
from parlor.v1.match_pb2 import BOT_LEVEL_EASY, END_REASON_RULES

_GAME = """export default {
  id: "ID",
  title: "TITLE",
  seats: [2, 2],
  start: () => ({ left: 3 }),
  toMove: (state) => (state.left > 0 ? [state.left % 2] : []),
  legalMoves: () => ["take"],
  apply: (state) => state.left--,
  view: (state) => state,
  scores: () => [0, 1],
};
"""


def game(game_id: str, title: str = "Sticks") -> bytes:
    return _GAME.replace("ID", game_id).replace("TITLE", title).encode()


def version(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()


def offered(url: str) -> dict[str, str]:
    """The version of each game that is not built in."""
    with parlor.Client(url, patience=PATIENCE) as client:
        return {game.id: game.version for game in client.list_games() if game.version}


def play(url: str, game_id: str) -> str:
    """Plays a match against a bot to its end, and returns the version that it was played in."""
    with parlor.Client(url, patience=PATIENCE) as client:
        client.create_guest()
        match = client.add_bot(client.create_match(game_id).id, 1, BOT_LEVEL_EASY)
        match = client.play(match.id, lambda match: match.position.legal_moves[0])
    assert match.outcome.reason == END_REASON_RULES
    return match.game_version
