"""A match's stream, resumed after every break and folded into snapshots."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

import grpc

from parlor._connection import Attempts, Connection
from parlor._errors import HistoryChanged, ParlorError, Unavailable, from_rpc
from parlor._streams import until_silent
from parlor.v1 import match_pb2
from parlor.v1.event_pb2 import Event
from parlor.v1.match_pb2 import Match
from parlor.v1.match_service_pb2 import StreamEventsRequest
from parlor.v1.match_service_pb2_grpc import MatchServiceStub


@dataclass(frozen=True)
class Update:
    """The match as it stands, and the event that led there.

    `event` is None for a snapshot: the first update, and any that replaces a history lost in a store failover.
    It is also None where only `online_seats` is new: the seats whose players are here, if presence was asked for.
    """

    match: Match
    event: Event | None
    online_seats: tuple[int, ...] = ()


def is_over(match: Match) -> bool:
    """Whether nothing more will happen."""
    return match.state in (match_pb2.MATCH_STATE_FINISHED, match_pb2.MATCH_STATE_ABORTED)


def follow(
    connection: Connection, match_id: str, invite_code: str = "", *, presence: bool = False
) -> Generator[Update | None, None, None]:
    """Yields every update until the match is over, and None for each heartbeat."""
    match: Match | None = None
    online: tuple[int, ...] = ()
    attempts = Attempts(connection)
    while True:
        request = StreamEventsRequest(match_id=match_id, invite_code=invite_code, include_presence=presence)
        if match is not None:
            request.after_sequence, request.after_tag = match.sequence, match.tag
        try:
            stream = MatchServiceStub(connection.channel).StreamEvents(request, metadata=connection.metadata())
            with closing(until_silent(stream)) as responses:
                for response in responses:
                    connection.reached = True
                    attempts = Attempts(connection)
                    if response.HasField("snapshot"):
                        match = response.snapshot
                        yield Update(_copy(match), None, online)
                    elif response.HasField("event") and match is not None:
                        _apply(match, response.event)
                        yield Update(_copy(match), response.event, online)
                    elif response.HasField("presence") and match is not None:
                        online = tuple(response.presence.online_seats)
                        yield Update(_copy(match), None, online)
                    elif response.HasField("heartbeat"):
                        yield None
                    if match is not None and is_over(match):
                        return
            error: ParlorError = Unavailable(grpc.StatusCode.UNAVAILABLE, "", "the stream ended before the match")
        except grpc.RpcError as failure:
            error = from_rpc(failure)
        if isinstance(error, HistoryChanged) and match is not None:
            match = None
        else:
            attempts.recover(error)


def _copy(match: Match) -> Match:
    copy = Match()
    copy.CopyFrom(match)
    return copy


def _apply(match: Match, event: Event) -> None:
    match.sequence, match.tag = event.sequence, event.tag
    match.position.CopyFrom(event.position)
    match.ClearField("your_seat")
    if event.HasField("your_seat"):
        match.your_seat = event.your_seat

    if event.HasField("seat_changed"):
        match.seats[event.seat_changed.seat].CopyFrom(event.seat_changed.holder)
    elif event.HasField("started"):
        match.state = match_pb2.MATCH_STATE_RUNNING
        del match.seats[:]
        match.seats.extend(event.started.seats)
        match.fairness.CopyFrom(event.started.fairness)
    elif event.HasField("forfeited"):
        match.seats[event.forfeited.seat].forfeited = True
    elif event.HasField("draw_offers_changed"):
        match.draw_offers[:] = event.draw_offers_changed.draw_offers
    elif event.HasField("ended"):
        ended = event.ended
        del match.draw_offers[:]
        match.state = match_pb2.MATCH_STATE_FINISHED if ended.outcome.places else match_pb2.MATCH_STATE_ABORTED
        match.outcome.CopyFrom(ended.outcome)
        match.fairness.CopyFrom(ended.fairness)
        match.next_match_id = ended.next_match_id
        match.end_time.CopyFrom(event.time)
