"""A real Traefik, which reads its routes from the API server as it does in a cluster."""

import http.client
import json
import socket
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import grpc
from google.protobuf.message import Message

from api_server import ApiServer, Namespace
from grpc_web import ask
from machines import PATIENCE, Machine, Network
from pods import Pod

HOST = "parlor.example.com"
_PORT = 8443
_KINDS = [
    "IngressRoute", "IngressRouteTCP", "IngressRouteUDP", "Middleware", "MiddlewareTCP", "ServersTransport",
    "ServersTransportTCP", "TLSOption", "TLSStore", "TraefikService",
]  # fmt: skip


def install(server: ApiServer) -> None:
    """Gives the cluster what Traefik's own chart does: its kinds and its class."""
    server.define("traefik.io", *_KINDS, version="v1alpha1")
    ingress_class = {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "IngressClass",
        "metadata": {"name": "traefik"},
        "spec": {"controller": "traefik.io/ingress-controller"},
    }
    server.request("/apis/networking.k8s.io/v1/ingressclasses", create=ingress_class)


def publish(namespace: Namespace, pods: list[Pod]) -> None:
    """Lists the pods behind the Service, as the absent controller would. Only the type FQDN can hold loopback."""
    (port,) = namespace.get("service")["spec"]["ports"]
    endpoints = {
        "apiVersion": "discovery.k8s.io/v1",
        "kind": "EndpointSlice",
        "metadata": {"name": "parlor", "labels": {"kubernetes.io/service-name": "parlor"}},
        "addressType": "FQDN",
        "ports": [{"name": port["name"], "port": pods[0].port(port["targetPort"])}],
        "endpoints": [{"addresses": [pod.machine.address], "conditions": {"ready": True}} for pod in pods],
    }
    namespace.kubectl("create", "--warnings-as-errors=false", "-f-", stdin=json.dumps(endpoints))


def connect(address: tuple[str, int], authority: Path) -> http.client.HTTPConnection:
    """Over TLS, to whoever has a certificate for HOST at this address."""
    trust = ssl.create_default_context(cafile=authority)
    trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
    connection = http.client.HTTPConnection(HOST)
    connection.sock = trust.wrap_socket(socket.create_connection(address, PATIENCE), server_hostname=HOST)
    return connection


class Traefik:
    """It serves one namespace's Ingresses, and is called by the name HOST, under the network's ca.crt."""

    def __init__(self, network: Network, namespace: Namespace, *flags: str) -> None:
        self.machine = Machine(network, "traefik")
        self._authority = network.folder / "ca.crt"
        self.machine.env = dict(namespace.env)
        self.machine.start([
            "traefik", "--global.checkNewVersion=false", "--global.sendAnonymousUsage=false",
            f"--entryPoints.websecure.address=0.0.0.0:{_PORT}", "--entryPoints.websecure.http.tls=true",
            f"--providers.kubernetesIngress.namespaces={namespace.name}",
            f"--providers.kubernetesCRD.namespaces={namespace.name}",
            "--providers.providersThrottleDuration=100ms", *flags,
        ])  # fmt: skip

    def status(self) -> int | None:
        """That of the page, once Traefik listens and has the Ingress's certificate."""
        try:
            with self.http1("/") as response:
                return response.status
        except OSError:
            return None

    def channel(self) -> grpc.Channel:
        credentials = grpc.ssl_channel_credentials(self._authority.read_bytes())
        return grpc.secure_channel(f"{self.machine.address}:{_PORT}", credentials, [("grpc.default_authority", HOST)])

    @contextmanager
    def http1(self, path: str, message: Message | None = None) -> Iterator[http.client.HTTPResponse]:
        """Asks as a browser would: for a page, or with a message for a gRPC-Web call."""
        with closing(self.connect()) as connection:
            yield ask(connection, path, message)

    def connect(self) -> http.client.HTTPConnection:
        return connect((self.machine.address, _PORT), self._authority)
