"""Which token goes with a call that is made straight through `client.games`, `client.matches` or `client.players`."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

import parlor
from parlor import v1


class Recorder(grpc.GenericRpcHandler):
    """Answers every call with an empty message, and keeps the last one's headers."""

    def service(self, handler_call_details):
        self.headers = handler_call_details.invocation_metadata
        return grpc.unary_stream_rpc_method_handler(lambda request, context: iter([b""]))

    def sent(self, name="authorization"):
        return [value for key, value in self.headers if key == name]


@pytest.fixture
def recorded():
    recorder = Recorder()
    with ThreadPoolExecutor() as threads:
        listener = grpc.server(threads, [recorder])
        address = f"127.0.0.1:{listener.add_insecure_port('127.0.0.1:0')}"
        listener.start()
        with parlor.Client(address, token=lambda: "mine") as client:
            yield client, recorder
        listener.stop(None).wait()


WAYS = {
    "unary": lambda client, **options: client.games.ListGames(v1.ListGamesRequest(), **options),
    "future": lambda client, **options: client.players.GetPlayer.future(v1.GetPlayerRequest(), **options).result(),
    "stream": lambda client, **options: list(client.matches.StreamEvents(v1.StreamEventsRequest(), **options)),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_token_joins_the_callers_other_metadata(recorded, way):
    client, recorder = recorded
    WAYS[way](client, metadata=[("x-trace", "7")])
    assert (recorder.sent(), recorder.sent("x-trace")) == (["Bearer mine"], ["7"])


@pytest.mark.parametrize("way", WAYS)
def test_the_callers_own_authorization_wins(recorded, way):
    client, recorder = recorded
    WAYS[way](client, metadata=[("authorization", "Bearer theirs")])
    assert recorder.sent() == ["Bearer theirs"]


def test_call_sends_the_token_once(recorded):
    client, recorder = recorded
    client.call(client.matches.ResignMatch, v1.ResignMatchRequest())
    assert recorder.sent() == ["Bearer mine"]


@pytest.mark.parametrize("name", ["CreateGuest", "SignIn", "RefreshSession", "SignOut"])
def test_a_call_with_credentials_of_its_own_gets_no_token(recorded, name):
    client, recorder = recorded
    method, request = getattr(client.players, name), getattr(v1, f"{name}Request")()
    method(request)
    assert recorder.sent() == []
    client.call(method, request)
    assert recorder.sent() == []


def test_the_server_knows_the_caller_of_a_direct_call_and_stream(client):
    match = client.matches.CreateMatch(v1.CreateMatchRequest(game_id="pachisi")).match
    assert match.HasField("your_seat")
    assert next(client.matches.StreamEvents(v1.StreamEventsRequest(match_id=match.id))).snapshot.HasField("your_seat")
    assert next(client.players.StreamNotices(v1.StreamNoticesRequest())).HasField("heartbeat")


def test_a_stale_token_spoils_no_call_that_starts_a_session(client):
    guest = client.players.GetPlayer(v1.GetPlayerRequest()).player
    client.session.access_token = "stale"
    with pytest.raises(grpc.RpcError) as refusal:
        client.players.GetPlayer(v1.GetPlayerRequest())
    assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED

    assert client.players.CreateGuest(v1.CreateGuestRequest()).player.id != guest.id
    refresh = v1.RefreshSessionRequest(refresh_token=client.session.refresh_token)
    assert client.players.RefreshSession(refresh).session.access_token
    credentials = {"username": "ada", "password": "long enough"}
    assert client.players.CreateAccount(v1.CreateAccountRequest(**credentials)).player.id == guest.id
    client.session.access_token = "stale"
    assert client.players.SignIn(v1.SignInRequest(**credentials)).player.id == guest.id


def test_a_guest_whose_session_has_ended_is_not_quietly_replaced_by_a_new_account(client):
    client.players.SignOut(v1.SignOutRequest(refresh_token=client.session.refresh_token))
    client.session.access_token = "stale"
    with pytest.raises(grpc.RpcError) as refusal:
        client.players.CreateAccount(v1.CreateAccountRequest(username="ada", password="long enough"))
    assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED
