"""The client that programs use."""

import secrets
import uuid
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from datetime import timedelta
from typing import Self

import grpc

from parlor import _following, _playing
from parlor._connection import Connection, Request, Response, open_channel
from parlor._following import Update
from parlor._json import Json, to_options
from parlor._player_calls import PlayerCalls
from parlor._table_calls import TableCalls
from parlor.v1 import match_service_pb2 as matches
from parlor.v1 import player_service_pb2 as players
from parlor.v1.event_pb2 import Event
from parlor.v1.game_pb2 import GameOptions, Move
from parlor.v1.game_service_pb2 import Game, ListGamesRequest
from parlor.v1.game_service_pb2_grpc import GameServiceStub
from parlor.v1.match_pb2 import BOT_LEVEL_MEDIUM, BotLevel, Match, TableSettings
from parlor.v1.match_service_pb2_grpc import MatchServiceStub
from parlor.v1.player_pb2 import Player, Session


class Client(TableCalls, PlayerCalls):
    """One player's connection to a server. Threads may share it.

    Calls are retried, without ever taking effect twice, through up to `patience` seconds of outage or rate limiting.
    `token` is for a studio's own identities: it is asked for an access token before each call. `root_certificates`
    (PEM) is for an https server whose authority is not a public one.

    `games`, `matches` and `players` are the generated stubs. They send the session's token, unless the call's metadata
    has its own `authorization`. Go through `call` to add retries, typed errors and the refresh of an expired token.
    """

    def __init__(
        self,
        server: str = "http://127.0.0.1:50051",
        *,
        token: Callable[[], str] | None = None,
        root_certificates: bytes | None = None,
        patience: float = 60,
    ) -> None:
        self._connection = Connection(open_channel(server, root_certificates), token, patience)
        self.games = GameServiceStub(self._connection.channel)
        self.matches = MatchServiceStub(self._connection.channel)
        self.players = self._connection.players

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends every call and stream. The session stays valid."""
        self._connection.closed.set()
        self._connection.channel.close()

    def call(
        self, method: "grpc.UnaryUnaryMultiCallable[Request, Response]", request: Request, *, repeatable: bool = True
    ) -> Response:
        """Calls any unary method of the stubs, with the session, retries and typed errors.

        Pass `repeatable=False` for a request that the API reference does not call safe to retry. It then raises
        `Unavailable` at once when an answer is lost.
        """
        return self._connection.call(method, request, repeatable=repeatable)

    @property
    def session(self) -> Session | None:
        """The credentials. Keep `refresh_token`, as you would a password, to `resume` with."""
        return self._connection.session

    def create_guest(self, display_name: str = "") -> Player:
        """Starts a session as a new guest. A lost answer leaves at most an unused guest, which expires."""
        request = players.CreateGuestRequest(display_name=display_name)
        response = self.call(self.players.CreateGuest, request)
        self._connection.session = response.session
        return response.player

    def create_account(self, username: str, password: str, display_name: str = "") -> Player:
        """Makes an account, out of this client's guest if it is one. After `Unavailable`, try `sign_in` first."""
        request = players.CreateAccountRequest(username=username, password=password, display_name=display_name)
        response = self.call(self.players.CreateAccount, request, repeatable=False)
        self._connection.session = response.session
        return response.player

    def sign_in(self, username: str, password: str) -> Player:
        """Starts a session for an account."""
        request = players.SignInRequest(username=username, password=password)
        response = self.call(self.players.SignIn, request)
        self._connection.session = response.session
        return response.player

    def resume(self, refresh_token: str) -> Player:
        """Goes on with an earlier session."""
        self._connection.refresh(refresh_token)
        return self.call(self.players.GetPlayer, players.GetPlayerRequest()).player

    def sign_out(self) -> None:
        """Ends the session for good."""
        if self.session:
            request = players.SignOutRequest(refresh_token=self.session.refresh_token)
            self.call(self.players.SignOut, request)
            self._connection.session = None

    def list_games(self) -> list[Game]:
        """The games that the server hosts."""
        return list(self.call(self.games.ListGames, ListGamesRequest()).games)

    def create_match(
        self,
        game_id: str,
        *,
        seat_count: int = 0,
        options: GameOptions | Mapping[str, Json] | None = None,
        settings: TableSettings | None = None,
    ) -> Match:
        """Opens a table, and takes seat 0. A studio's own game takes its options as a dict."""
        request = matches.CreateMatchRequest(
            game_id=game_id,
            seat_count=seat_count,
            options=to_options(options),
            settings=settings,
            request_id=str(uuid.uuid4()),
            entropy=secrets.token_bytes(32),
        )
        return self.call(self.matches.CreateMatch, request).match

    def quick_match(
        self,
        game_id: str,
        *,
        seat_count: int = 0,
        options: GameOptions | Mapping[str, Json] | None = None,
        rated: bool = False,
        turn_timeout: timedelta | None = None,
        time_bank: timedelta | None = None,
        increment: timedelta | None = None,
    ) -> Match:
        """Sits down with others who want the same game and clock. Go on to `play`, or the table is given up."""
        request = matches.QuickMatchRequest(
            game_id=game_id,
            seat_count=seat_count,
            options=to_options(options),
            rated=rated,
            request_id=str(uuid.uuid4()),
            entropy=secrets.token_bytes(32),
        )
        for field, time in {"turn_timeout": turn_timeout, "time_bank": time_bank, "increment": increment}.items():
            if time is not None:
                getattr(request, field).FromTimedelta(time)
        return self.call(self.matches.QuickMatch, request).match

    def join_match(self, match_id: str = "", *, invite_code: str = "", seat: int | None = None) -> Match:
        """Takes a seat, by the match's id or its invite code."""
        request = matches.JoinMatchRequest(
            match_id=match_id, invite_code=invite_code, seat=seat, entropy=secrets.token_bytes(32)
        )
        return self.call(self.matches.JoinMatch, request).match

    def add_bot(self, match_id: str, seat: int, level: BotLevel.ValueType = BOT_LEVEL_MEDIUM) -> Match:
        """Gives a seat to one of the server's bots."""
        return self.call(self.matches.AddBot, matches.AddBotRequest(match_id=match_id, seat=seat, level=level)).match

    def get_match(self, match_id: str = "", *, invite_code: str = "") -> Match:
        """Reads a snapshot."""
        request = matches.GetMatchRequest(match_id=match_id, invite_code=invite_code)
        return self.call(self.matches.GetMatch, request).match

    def submit_move(self, match: Match, move: Move | Json) -> Event:
        """Makes a move that was chosen from this snapshot. Raises `StaleSequence` if its decision has passed.

        A studio's own game also takes a plain value. A `str` is a JSON string, not JSON text, and `None` is null.
        """
        return _playing.submit_move(self._connection, match, move)

    def follow(self, match_id: str, *, invite_code: str = "", presence: bool = False) -> Generator[Update, None, None]:
        """Yields a snapshot and then each event, once and in order, until the match is over. Breaks are mended."""
        with closing(_following.follow(self._connection, match_id, invite_code, presence=presence)) as updates:
            yield from (update for update in updates if update is not None)

    def play(self, match_id: str, choose: Callable[[Match], Move | Json]) -> Match:
        """Plays the caller's seat, asking `choose` whenever it has legal moves. Returns the match once it is over."""
        return _playing.play(self._connection, match_id, choose)
