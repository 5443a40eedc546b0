"""Sessions, addresses and patience."""

import socket
import time

import pytest

import parlor
from parlor.v1.player_service_pb2 import GetPlayerRequest


def who(client):
    return client.call(client.players.GetPlayer, GetPlayerRequest()).player


def test_an_expired_token_is_refreshed(server):
    server.kill()
    server.start("--access-token-ttl", "3s")
    with parlor.Client(server.address) as client:
        guest = client.create_guest()
        first = client.session.access_token
        deadline = time.monotonic() + 120
        while client.session.access_token == first:
            assert time.monotonic() < deadline
            assert who(client).id == guest.id
            time.sleep(0.2)


def test_a_session_can_be_resumed_until_it_is_signed_out(server, client):
    refresh_token = client.session.refresh_token
    with parlor.Client(server.address) as later:
        assert later.resume(refresh_token).id == who(client).id
        client.sign_out()
        with pytest.raises(parlor.Unauthenticated):
            later.resume(refresh_token)


def test_a_guest_becomes_an_account(server, client):
    guest = who(client)
    assert client.create_account("ada", "long enough").id == guest.id
    with parlor.Client(server.address) as other:
        with pytest.raises(parlor.Unauthenticated) as refusal:
            other.sign_in("ada", "not the password")
        assert refusal.value.reason == "WRONG_CREDENTIALS"
        assert other.sign_in("ada", "long enough").id == guest.id


def test_a_token_from_elsewhere_is_sent(server, client):
    with parlor.Client(server.address, token=lambda: client.session.access_token) as other:
        assert who(other).id == who(client).id


def test_a_rate_limit_longer_than_patience_is_raised_with_its_wait(server):
    server.kill()
    server.start("--sign-up-rate", "1/1h")
    with parlor.Client(server.address) as client:
        client.create_guest()
        with pytest.raises(parlor.ResourceExhausted) as refusal:
            client.create_guest()
    assert refusal.value.reason == "RATE_LIMITED"
    assert refusal.value.retry_after > 60


def test_a_server_that_is_not_there_is_named():
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unserved.getsockname()[1]}"
        with parlor.Client(address, patience=0.2) as client, pytest.raises(parlor.Unavailable, match=address):
            client.list_games()


@pytest.mark.parametrize("address", ["", "ftp://127.0.0.1", "http://127.0.0.1:50051/lobby"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(ValueError, match="give one like"):
        parlor.Client(address)
