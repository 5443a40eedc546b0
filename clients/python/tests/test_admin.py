"""The admin API's stubs, and what its deeds do to a player's client."""

import time

import grpc
import pytest
from conftest import free_port

import parlor
from parlor.admin.v1 import admin_service_pb2 as requests
from parlor.admin.v1.admin_service_pb2_grpc import AdminServiceStub
from parlor.v1.match_pb2 import BOT_LEVEL_EASY
from parlor.v1.player_service_pb2 import GetPlayerRequest, StreamNoticesRequest

SECRET = "a-secret-for-tests-of-32-bytes-or-more"
KEY = [("authorization", f"Bearer {SECRET}")]


@pytest.fixture
def server_flags():
    return ["--admin-key", f"tests:{SECRET}", "--admin-listen", f"127.0.0.1:{free_port()}"]


@pytest.fixture
def admin(server, server_flags):
    with grpc.insecure_channel(server_flags[-1]) as channel:
        yield AdminServiceStub(channel)


def who(client):
    return client.call(client.players.GetPlayer, GetPlayerRequest()).player


def first_refusal(client):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        try:
            who(client)
        except parlor.ParlorError as refusal:
            return refusal
        time.sleep(0.05)
    pytest.fail("the client was never refused")


def test_a_player_of_the_backend_hears_of_its_arranged_match(server, admin):
    player = admin.EnsurePlayer(requests.EnsurePlayerRequest(subject="user-42"), metadata=KEY).player
    session = admin.IssueSession(requests.IssueSessionRequest(player_id=player.id), metadata=KEY).session
    with parlor.Client(server.address) as client:
        assert client.resume(session.refresh_token).id == player.id
        token = [("authorization", f"Bearer {session.access_token}")]
        notices = client.players.StreamNotices(StreamNoticesRequest(), metadata=token)
        assert next(notices).HasField("heartbeat")
        seats = [requests.ArrangedSeat(player_id=player.id), requests.ArrangedSeat(bot=BOT_LEVEL_EASY)]
        match = admin.ArrangeMatch(requests.ArrangeMatchRequest(game_id="droid_rps", seats=seats), metadata=KEY).match
        assert next(notice.match_started.id for notice in notices if notice.HasField("match_started")) == match.id


def test_a_ban_is_raised_from_a_stream_and_a_call_however_patient_the_client(server, admin):
    with parlor.Client(server.address) as host, parlor.Client(server.address, patience=float("inf")) as client:
        host.create_guest()
        banned = client.create_guest()
        updates = client.follow(host.create_match("pachisi").id)
        next(updates)
        admin.BanPlayer(requests.BanPlayerRequest(player_id=banned.id), metadata=KEY)
        with pytest.raises(parlor.PermissionDenied, match="PLAYER_BANNED"):
            next(updates)
        with pytest.raises(parlor.PermissionDenied, match="PLAYER_BANNED"):
            who(client)


def test_a_new_password_ends_the_session_until_the_player_signs_in_again(admin, client):
    player = client.create_account("ada", "the old password")
    admin.EditPlayer(requests.EditPlayerRequest(player_id=player.id, password="the new password"), metadata=KEY)
    assert isinstance(first_refusal(client), parlor.Unauthenticated)
    client.sign_in("ada", "the new password")
    assert who(client).id == player.id
