"""The calls for life at a table: draws, invitations and chat."""

import uuid

from parlor._connection import Connection
from parlor.v1 import match_service_pb2 as requests
from parlor.v1.chat_pb2 import ChatMessage
from parlor.v1.match_pb2 import Match
from parlor.v1.match_service_pb2_grpc import MatchServiceStub


class TableCalls:
    """A part of `Client`."""

    _connection: Connection
    matches: MatchServiceStub

    def offer_draw(self, match: Match) -> Match:
        """Offers a draw in this snapshot's position, or agrees to one. Raises `StaleSequence` after a move."""
        request = requests.OfferDrawRequest(match_id=match.id, expected_sequence=match.sequence)
        return self._connection.call(self.matches.OfferDraw, request).match

    def decline_draw(self, match: Match) -> Match:
        """Withdraws the caller's offer of a draw, or else refuses the others'."""
        request = requests.DeclineDrawRequest(match_id=match.id, expected_sequence=match.sequence)
        return self._connection.call(self.matches.DeclineDraw, request).match

    def decline_invitation(self, match_id: str) -> None:
        """Turns down an invitation or a rematch offer."""
        self._connection.call(self.matches.DeclineInvitation, requests.DeclineInvitationRequest(match_id=match_id))

    def invite_player(self, match_id: str, player_id: str) -> Match:
        """Admits a player to the table and tells them so, for its host."""
        request = requests.InvitePlayerRequest(match_id=match_id, player_id=player_id)
        return self._connection.call(self.matches.InvitePlayer, request).match

    def withdraw_invitation(self, match_id: str, player_id: str) -> Match:
        """Takes an invitation back, for the host."""
        request = requests.WithdrawInvitationRequest(match_id=match_id, player_id=player_id)
        return self._connection.call(self.matches.WithdrawInvitation, request).match

    def remove_player(self, match_id: str, player_id: str) -> Match:
        """Takes a player's seat away before the start, for the host."""
        request = requests.RemovePlayerRequest(match_id=match_id, player_id=player_id)
        return self._connection.call(self.matches.RemovePlayer, request).match

    def send_chat(self, match_id: str, text: str) -> ChatMessage:
        """Says something to those who are seated, exactly once."""
        request = requests.SendChatRequest(match_id=match_id, text=text, request_id=str(uuid.uuid4()))
        return self._connection.call(self.matches.SendChat, request).message

    def list_chat(self, match_id: str, after_number: int = 0) -> list[ChatMessage]:
        """All of a table's chat after this number, as far as it was said to the caller."""
        messages: list[ChatMessage] = []
        while True:
            request = requests.ListChatRequest(match_id=match_id, after_number=after_number)
            page = self._connection.call(self.matches.ListChat, request)
            messages.extend(page.messages)
            if not page.has_more:
                return messages
            after_number = messages[-1].number
