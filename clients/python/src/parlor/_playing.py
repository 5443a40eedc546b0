"""The loop of a player: follow the match, and move when there is a move to make."""

from collections.abc import Callable
from contextlib import closing

from parlor._connection import Connection
from parlor._errors import HistoryChanged, ParlorError
from parlor._following import follow, is_over
from parlor._json import Json, to_move
from parlor.v1.event_pb2 import Event
from parlor.v1.game_pb2 import Move
from parlor.v1.match_pb2 import Match
from parlor.v1.match_service_pb2 import SubmitMoveRequest
from parlor.v1.match_service_pb2_grpc import MatchServiceStub

# The match has moved on, and the stream is about to say how.
_OVERTAKEN = {"MATCH_NOT_RUNNING", "NOT_SEATED", "NOT_YOUR_TURN", "STALE_SEQUENCE"}


def submit_move(connection: Connection, match: Match, move: Move | Json) -> Event:
    """Makes the move once, however often the request has to be sent."""
    request = SubmitMoveRequest(
        match_id=match.id, move=to_move(move), expected_sequence=match.sequence, expected_tag=match.tag
    )
    return connection.call(MatchServiceStub(connection.channel).SubmitMove, request).event


def play(connection: Connection, match_id: str, choose: Callable[[Match], Move | Json]) -> Match:
    """Plays to the end, going along if the table is merged into another while it waits."""
    while True:
        match = _play_from_snapshot(connection, match_id, choose)
        if match is None:
            continue
        if match.position.HasField("view") or not match.next_match_id:
            return match
        match_id = match.next_match_id


def _play_from_snapshot(connection: Connection, match_id: str, choose: Callable[[Match], Move | Json]) -> Match | None:
    """Returns the match once it is over, or None when a fresh snapshot is needed."""
    moved_at = 0
    with closing(follow(connection, match_id)) as updates:
        for update in updates:
            if update is None:
                # A heartbeat, though our move has not come by: a failover may have dropped it.
                if moved_at:
                    return None
                continue
            match = update.match
            if is_over(match):
                return match
            # In a simultaneous step, an opponent's event from before our move still offers us moves.
            if update.event is not None and match.sequence < moved_at:
                continue
            moved_at = 0
            if not match.position.legal_moves:
                continue
            move = choose(match)
            try:
                moved_at = submit_move(connection, match, move).sequence
            except HistoryChanged:
                return None
            except ParlorError as error:
                if error.reason not in _OVERTAKEN:
                    raise
    return None
