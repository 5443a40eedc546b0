"""The way in: the production values behind a real Traefik, and what other controllers are told."""

import json
import queue
import secrets

import pytest

import traefik
from api_server import Namespace, make_certificate, rendered
from grpc_web import read_frame
from json_calls import ADMIN, Caller, RefusedError, follow_a_match
from machines import DEPLOY, PATIENCE
from parlor.v1.match_service_pb2 import AddBotRequest, CreateMatchRequest, PlayMove, PlayRequest, StreamEventsRequest
from parlor.v1.match_service_pb2_grpc import MatchServiceStub
from parlor.v1.player_service_pb2 import CreateGuestRequest
from parlor.v1.player_service_pb2_grpc import PlayerServiceStub
from pods import Deployment, Pod
from traefik import HOST, Traefik

PRODUCTION = ("-f", DEPLOY / "helm" / "production.yaml")
BUNDLED_REDIS = ("--set", "redis.url=,redis.password.existingSecret=,redis.ca.existingSecret=")
GRPC_ROUTE = ("--set", "grpcRoute.enabled=true,grpcRoute.parentRefs[0].name=gateway")
TRANSPORT = "traefik.ingress.kubernetes.io/service.serverstransport"


def serve(cluster, network, values):
    """Runs the production values and these, with Traefik's limit on reading a request cut from 60 seconds to 3."""
    folder, namespace = network.folder, Namespace(cluster, f"test-{secrets.token_hex(4)}")
    make_certificate(folder, "ca", "")
    make_certificate(folder, "public", HOST, authority="ca")
    make_certificate(folder, "private-ca", "")
    make_certificate(folder, "pods", "parlor.internal", authority="private-ca")
    for name, files in {
        "parlor-tls": {"tls.crt": "public.crt", "tls.key": "public.key", "ca.crt": "ca.crt"},
        "pods": {"tls.crt": "pods.crt", "tls.key": "pods.key"},
        "private-ca": {"ca.crt": "private-ca.crt"},
    }.items():
        namespace.secret(name, {key: folder / file for key, file in files.items()})
    namespace.secret("parlor-signing-key", {"signing-key": "k" * 64})
    heartbeat = json.dumps([{"name": "PARLOR_HEARTBEAT", "value": "500ms"}])
    notes = namespace.release("install", *PRODUCTION, *BUNDLED_REDIS, f"--set-json=extraEnv={heartbeat}", *values)

    proxy = Traefik(network, namespace, "--entryPoints.websecure.transport.respondingTimeouts.readTimeout=3s")
    redis = namespace.get("statefulset", "parlor-redis")["spec"]["template"]["spec"]
    Pod(network, namespace, "parlor-redis", redis).start()
    traefik.publish(namespace, Deployment(network, namespace, replicas=1).pods)
    return proxy, notes


@pytest.mark.parametrize(
    "values",
    [
        [],
        ["--set", "tls.existingSecret="],
        ["--set", "tls.existingSecret=pods,tls.serverName=parlor.internal,tls.caSecret=private-ca"],
    ],
    ids=["as shipped", "no TLS at the pods", "a private certificate at the pods"],
)
def test_traefik_carries_the_page_grpc_and_grpc_web_and_lets_streams_last(cluster, network, values):
    proxy, notes = serve(cluster, network, values)
    assert "WARNING" not in notes
    proxy.machine.wait_until("routing", lambda: proxy.status() == 200)
    with proxy.http1("/") as page:
        assert b"Parlor" in page.read()

    with proxy.channel() as channel:
        guest = PlayerServiceStub(channel).CreateGuest(CreateGuestRequest(), timeout=PATIENCE)
        token, matches = [("authorization", f"Bearer {guest.session.access_token}")], MatchServiceStub(channel)
        match = matches.CreateMatch(CreateMatchRequest(game_id="pachisi"), metadata=token).match
        request = StreamEventsRequest(match_id=match.id)
        with proxy.http1("/parlor.v1.MatchService/StreamEvents", request) as web:
            streams = [matches.StreamEvents(request), iter(lambda: read_frame(web), None)]
            for stream in streams:
                assert [next(stream).WhichOneof("item") for _ in range(9)] == ["snapshot"] + ["heartbeat"] * 8
            matches.AddBot(AddBotRequest(match_id=match.id, seat=1), metadata=token)
            for stream in streams:
                assert next(item.event for item in stream if item.HasField("event")).sequence == match.sequence + 1

        up = queue.SimpleQueue()
        up.put(PlayRequest(follow=request))
        down = matches.Play(iter(up.get, None), metadata=token, timeout=PATIENCE)
        assert next(down).snapshot.id == match.id
        up.put(PlayRequest(move=PlayMove()))
        up.put(None)
        assert next(item.refused for item in down if item.HasField("refused")).message


def test_traefik_carries_json_but_not_the_admin_api_which_the_pods_serve_under_tls(cluster, network):
    key = secrets.token_hex(32)
    proxy, _ = serve(cluster, network, [f"--set=admin.enabled=true,admin.existingSecret=,admin.keys=backend:{key}"])
    proxy.machine.wait_until("routing", lambda: proxy.status() == 200)
    follow_a_match(Caller(proxy.connect))

    pod = Caller(lambda: traefik.connect((network.address("pod-0"), 50052), network.folder / "ca.crt"), key)
    assert pod.call(f"{ADMIN}/GetOverview")["keyName"] == "backend"
    with pytest.raises(RefusedError, match=r"^(404|501)"):
        Caller(proxy.connect, key).call(f"{ADMIN}/GetOverview")


def test_traefik_refuses_pods_whose_authority_it_was_not_given_and_the_notes_say_so(cluster, network):
    proxy, notes = serve(cluster, network, ["--set", "tls.existingSecret=pods,tls.serverName=parlor.internal"])
    assert "set tls.caSecret" in notes
    proxy.machine.wait_until("refusing", lambda: proxy.status() == 500)


def test_a_servers_transport_needs_a_name_in_the_certificate_or_else_the_notes_warn():
    assert rendered(*PRODUCTION)["ServersTransport"]["spec"]["serverName"] == HOST
    objects = rendered(*PRODUCTION, "--set", "tls.existingSecret=pods")
    assert "ServersTransport" not in objects
    assert "annotations" not in objects["Service"]["metadata"]
    assert "Set tls.serverName" in objects["notes"]


def test_an_operators_own_annotations_win():
    objects = rendered(*PRODUCTION, f"--set-json=service.annotations={json.dumps({TRANSPORT: 'mine@file'})}")
    assert objects["Service"]["metadata"]["annotations"] == {TRANSPORT: "mine@file"}
    assert "ServersTransport" not in objects
    assert "WARNING" not in objects["notes"]

    own = {"nginx.ingress.kubernetes.io/backend-protocol": "HTTPS"}
    objects = rendered(
        *PRODUCTION, "--set=ingress.className=nginx", f"--set-json=ingress.annotations={json.dumps(own)}"
    )
    assert objects["Ingress"]["metadata"]["annotations"] == own


@pytest.mark.parametrize(
    ("values", "kind", "annotation", "value"),
    [
        ("nginx", "Ingress", "nginx.ingress.kubernetes.io/backend-protocol", "GRPCS"),
        ("nginx-public,tls.existingSecret=", "Ingress", "nginx.ingress.kubernetes.io/backend-protocol", "GRPC"),
        ("contour", "Ingress", "projectcontour.io/response-timeout", "infinity"),
        ("contour", "Service", "projectcontour.io/upstream-protocol.h2", "50051"),
        ("contour,tls.existingSecret=", "Service", "projectcontour.io/upstream-protocol.h2c", "50051"),
        (",tls.existingSecret=", "Service", "traefik.ingress.kubernetes.io/service.serversscheme", "h2c"),
    ],
)
def test_a_known_controller_is_told_how_to_reach_the_pods(values, kind, annotation, value):
    objects = rendered(*PRODUCTION, "--set", f"ingress.className={values}")
    assert objects[kind]["metadata"]["annotations"][annotation] == value


def test_the_notes_say_what_an_unknown_controller_must_be_told():
    assert "speak HTTP/2" in rendered(*PRODUCTION, "--set", "ingress.className=alb")["notes"]


def test_a_grpc_route_has_its_time_limit_lifted_where_envoy_gateway_is_installed(cluster):
    namespace = Namespace(cluster, "envoy")
    namespace.release("install", *GRPC_ROUTE)
    policy = namespace.get("backendtrafficpolicy")["spec"]
    assert policy["targetRefs"] == [{"group": "gateway.networking.k8s.io", "kind": "GRPCRoute", "name": "parlor"}]
    assert policy["timeout"] == {"http": {"requestTimeout": "0s"}}

    assert "15 seconds" in namespace.release("upgrade", *GRPC_ROUTE, "--set", "grpcRoute.envoyGateway=false")
    assert not namespace.kubectl("get", "backendtrafficpolicy", "-o", "name")
    assert "BackendTrafficPolicy" not in rendered(*GRPC_ROUTE)
    assert "BackendTrafficPolicy" in rendered(*GRPC_ROUTE, "--set", "grpcRoute.envoyGateway=true")


def test_a_gateway_is_told_of_tls_at_the_pods_or_else_the_notes_warn():
    def with_tls(values):
        return rendered(*GRPC_ROUTE, "--set", f"tls.existingSecret=pods,{values}")

    assert "set tls.serverName" in with_tls("tls.serverName=")["notes"]
    public = with_tls("tls.serverName=a.example")["BackendTLSPolicy"]["spec"]["validation"]
    assert public == {"hostname": "a.example", "wellKnownCACertificates": "System"}
    private = with_tls("tls.serverName=a.example,tls.caSecret=ca")["BackendTLSPolicy"]["spec"]["validation"]
    assert private == {"hostname": "a.example", "caCertificateRefs": [{"group": "", "kind": "Secret", "name": "ca"}]}
