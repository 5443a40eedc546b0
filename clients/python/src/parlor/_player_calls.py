"""The calls about a player's own profile, and about other players."""

from collections.abc import Generator, Mapping

import grpc

from parlor._connection import Attempts, Connection
from parlor._errors import ParlorError, Unavailable, from_rpc
from parlor._streams import until_silent
from parlor.v1 import player_service_pb2 as requests
from parlor.v1.player_pb2 import Player


class PlayerCalls:
    """A part of `Client`."""

    _connection: Connection

    def update_profile(self, display_name: str | None = None, metadata: Mapping[str, str] | None = None) -> Player:
        """Changes the caller's name, or sets entries of its metadata. An empty value removes its key."""
        request = requests.UpdateProfileRequest(display_name=display_name, metadata=metadata)
        return self._connection.call(self._connection.players.UpdateProfile, request).player

    def change_password(self, old: str, new: str) -> None:
        """Goes on in a new session, and ends all others. After `Unavailable`, `sign_in` tells whether it worked."""
        request = requests.ChangePasswordRequest(old_password=old, new_password=new)
        response = self._connection.call(self._connection.players.ChangePassword, request, repeatable=False)
        self._connection.session = response.session

    def block_player(self, player_id: str) -> None:
        """Keeps a player from reaching the caller."""
        self._connection.call(self._connection.players.BlockPlayer, requests.BlockPlayerRequest(player_id=player_id))

    def unblock_player(self, player_id: str) -> None:
        """Ends a block."""
        request = requests.UnblockPlayerRequest(player_id=player_id)
        self._connection.call(self._connection.players.UnblockPlayer, request)

    def list_blocked(self) -> list[Player]:
        """All whom the caller blocks."""
        request, players = requests.ListBlockedRequest(page_size=100), list[Player]()
        while True:
            page = self._connection.call(self._connection.players.ListBlocked, request)
            players.extend(page.players)
            if not page.next_page_token:
                return players
            request.page_token = page.next_page_token

    def report_player(self, player_id: str, text: str = "", *, match_id: str = "") -> None:
        """Tells the studio's staff of a player. The chat of `match_id` goes with it."""
        request = requests.ReportPlayerRequest(player_id=player_id, match_id=match_id, text=text)
        self._connection.call(self._connection.players.ReportPlayer, request)

    def notices(self) -> Generator[requests.StreamNoticesResponse | None, None, None]:
        """Yields what waits for the caller, a heartbeat, and then each change and chat message, without end.

        After a break it yields None. Then all that still waits comes again, and `list_chat` has what was missed.
        """
        connection, attempts = self._connection, Attempts(self._connection)
        while True:
            error: ParlorError = Unavailable(grpc.StatusCode.UNAVAILABLE, "", "the stream of notices ended")
            has_told = False
            try:
                request = requests.StreamNoticesRequest()
                for notice in until_silent(connection.players.StreamNotices(request, metadata=connection.metadata())):
                    connection.reached, has_told, attempts = True, True, Attempts(connection)
                    yield notice
            except grpc.RpcError as failure:
                error = from_rpc(failure)
            attempts.recover(error)
            if has_told:
                yield None
