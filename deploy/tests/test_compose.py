"""The Compose file's services, with the real proxy in front."""

import http.client
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

import nginx
import parlor
from compose_stack import WITH_ADMIN, Stack, render
from grpc_web import ask, read_frame
from json_calls import ADMIN, Caller, RefusedError, follow_a_match
from machines import PATIENCE
from parlor.v1.match_service_pb2 import StreamEventsRequest
from parlor.v1.player_service_pb2 import CreateGuestRequest
from players import playing


@contextmanager
def http1(host, path, message=None, source="127.0.0.1", headers=None):
    """Asks as a browser would: for a page, or with a message for a gRPC-Web call."""
    with closing(http.client.HTTPConnection(host, 50051, timeout=PATIENCE, source_address=(source, 0))) as connection:
        yield ask(connection, path, message, headers)


def test_the_proxy_serves_the_page(stack):
    with http1(stack.host, "/") as response:
        assert b"Parlor" in response.read()
        assert response.getheader("content-security-policy")


def test_the_proxy_passes_grpc_web_events_on_as_they_come(stack):
    with parlor.Client(stack.url) as client:
        client.create_guest()
        match = client.create_match("pachisi")
        with http1(
            stack.host, "/parlor.v1.MatchService/StreamEvents", StreamEventsRequest(match_id=match.id)
        ) as stream:
            assert read_frame(stream).snapshot.id == match.id
            client.add_bot(match.id, 1)
            assert read_frame(stream).event.sequence == match.sequence + 1


def test_the_proxy_carries_json_calls_and_streams(stack):
    follow_a_match(Caller.at(stack.host, stack.port))


def test_nginx_carries_json_calls_and_streams_over_its_grpc_backend(stack, network):
    proxy = nginx.start(network, f"{stack.machines['parlor-1'].address}:50051")
    follow_a_match(Caller.at(proxy.address, nginx.PORT))


def test_play_goes_on_when_a_replica_behind_the_proxy_is_killed(stack):
    """The proxy then cuts that replica's streams with INTERNAL, and no reason."""
    with parlor.Client(stack.url, patience=PATIENCE) as client:
        client.create_guest()
        match = client.create_match("pachisi")
        # The proxy takes the replicas in turn, so each gets one.
        streams = [client.follow(match.id) for _ in range(2)]
        assert [next(stream).match.id for stream in streams] == [match.id] * 2
        with playing(stack.url):
            stack.machines["parlor-1"].kill()
            client.add_bot(match.id, 1)
            assert [next(stream).event.sequence for stream in streams] == [match.sequence + 1] * 2
            stack.start("parlor-1")


def test_play_goes_on_while_every_service_behind_the_proxy_restarts(stack):
    with playing(stack.url):
        stack.start("secrets")
        for name in ("parlor-1", "parlor-2", "redis"):
            stack.restart(name)


def test_redis_wants_its_password_and_evicts_nothing(stack):
    redis = stack.machines["redis"]
    assert "NOAUTH" in redis.execute(["redis-cli", "-h", "127.0.0.1", "ping"]).stdout
    password = Path(redis.localise("/secrets/redis-password")).read_text()
    assert len(password) == 64
    command = ["redis-cli", "-h", "127.0.0.1", "config", "get", "appendonly", "maxmemory-policy"]
    assert {"yes", "noeviction"} <= set(redis.execute(command, REDISCLI_AUTH=password).stdout.split())


def test_rate_limits_go_by_the_real_address_of_a_caller(network):
    stack = Stack(network, PARLOR_SIGN_UP_RATE="1/1h")

    def admitted(host, caller):
        """How many of six guests get in, when each claims to come from somewhere else."""
        reasons = []
        for number in range(6):
            claim = {"x-forwarded-for": network.address(f"{caller} claim {number}")}
            path = "/parlor.v1.PlayerService/CreateGuest"
            with http1(host, path, CreateGuestRequest(), network.address(caller), claim) as response:
                assert response.status == 200
                reasons.append(response.getheader("parlor-reason"))
        assert set(reasons) == {None, "RATE_LIMITED"}
        return reasons.count(None)

    # Each replica counts for itself.
    assert admitted(stack.host, "first") in (1, 2)
    assert admitted(stack.host, "second") in (1, 2)
    assert admitted(network.address("parlor-1"), "past the proxy") == 1


def test_only_loopback_is_published_and_every_mounted_file_exists(tmp_path):
    services = render(tmp_path, "--profile", "monitoring", "--profile", "archive")
    published = {name: [port["host_ip"] for port in it["ports"]] for name, it in services.items() if "ports" in it}
    assert published == {name: ["127.0.0.1"] for name in ("grafana", "prometheus", "proxy")}
    mounts = [mount for service in services.values() for mount in service["volumes"] if mount["type"] == "bind"]
    folders = {mount["source"] for mount in mounts if Path(mount["source"]).is_dir()}
    assert folders == {str(tmp_path / "deploy" / "games")}
    mounts = [mount for mount in mounts if mount["source"] not in folders]
    assert mounts
    assert all(Path(mount["source"]).is_file() for mount in mounts)


def test_each_replica_serves_a_backend_and_the_proxy_does_not(stack_and_backend):
    stack, backend = stack_and_backend
    for name in ("parlor-1", "parlor-2"):
        (port,) = stack.services[name]["ports"]
        backend.hear_of_a_match(Caller.at(stack.machines[name].address, port["target"]))
    with pytest.raises(RefusedError, match=r"^(404|501)"):
        Caller.at(stack.host, stack.port, backend.key).call(f"{ADMIN}/GetOverview")


def test_the_admin_ports_stay_on_loopback_when_the_proxy_is_opened(tmp_path):
    services = render(tmp_path, dotenv=f"{WITH_ADMIN}ADMIN_KEYS=backend:{'k' * 32}\nPUBLISH_ADDRESS=0.0.0.0:50051\n")
    ports = [(name, port) for name, service in services.items() for port in service.get("ports", [])]
    published = {(name, port["host_ip"], port["published"], port["target"]) for name, port in ports}
    assert published == {
        ("proxy", "0.0.0.0", "50051", 50051),
        ("parlor-1", "127.0.0.1", "50052", 50052),
        ("parlor-2", "127.0.0.1", "50053", 50052),
    }


def test_the_admin_api_has_no_default_key(tmp_path):
    with pytest.raises(AssertionError, match="write ADMIN_KEYS=NAME:SECRET into"):
        render(tmp_path, dotenv=WITH_ADMIN)
