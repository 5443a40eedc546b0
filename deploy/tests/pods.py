"""Stands in for the kubelet and kube-proxy: runs the workloads that the API server holds."""

import base64
import contextlib
import itertools
import json
import re
import select
import socket
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc

import image
import volumes
from api_server import Namespace
from machines import Machine, Network, output

_SERVING = b"\x08\x01"


class Pod:
    """The one container of a pod, with its environment and volumes."""

    def __init__(self, network: Network, namespace: Namespace, name: str, spec: Any) -> None:
        self.machine = Machine(network, name)
        self._namespace = namespace
        self._spec = spec
        (self._container,) = spec["containers"]
        self.machine.env = self._environment()
        self._projections: dict[Path, Any] = {}
        for mount in self._container.get("volumeMounts", []):
            assert "subPath" not in mount, "the kubelet never updates a subPath"
            volume: Any = next((it for it in spec.get("volumes", []) if it["name"] == mount["name"]), {})
            claim = volume.get("persistentVolumeClaim")
            folder = network.folder / "claims" / claim["claimName"] if claim else network.folder / name / mount["name"]
            folder.mkdir(parents=True, exist_ok=True)
            self.machine.replace(mount["mountPath"], folder)
            if "projected" in volume:
                self._projections[folder] = volume["projected"]["sources"]
        self.sync()

    def sync(self) -> None:
        """Brings the volumes up to date with their Secrets and ConfigMaps."""
        for folder, sources in self._projections.items():
            volumes.write(folder, volumes.projected(self._namespace, sources))

    def command(self) -> list[str]:
        parts = self._container.get("command", image.ENTRYPOINT) + self._container["args"]
        return [re.sub(r"\$\((\w+)\)", lambda name: self.machine.env[name[1]], part) for part in parts]

    def start(self) -> None:
        """Returns once every probe has passed."""
        self.machine.start(self.command())
        probes = [name for name in ("startupProbe", "livenessProbe", "readinessProbe") if name in self._container]
        self.machine.wait_until("ready", lambda: all(map(self.passes, probes)))

    def stop(self) -> None:
        self.machine.terminate()
        self.machine.wait_for_exit(self._spec["terminationGracePeriodSeconds"])

    def passes(self, name: str) -> bool:
        probe = self._container[name]
        if "exec" in probe:
            return not self.machine.execute(probe["exec"]["command"]).returncode
        if "tcpSocket" in probe:
            with socket.socket() as connection:
                return not connection.connect_ex((self.machine.address, probe["tcpSocket"]["port"]))
        # In plain text, whatever the pod serves, as the kubelet does it.
        service = probe["grpc"]["service"].encode()
        with grpc.insecure_channel(f"{self.machine.address}:{probe['grpc']['port']}") as channel:
            check: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary("/grpc.health.v1.Health/Check")
            try:
                return check(bytes([0x0A, len(service)]) + service, timeout=probe["timeoutSeconds"]) == _SERVING
            except grpc.RpcError:
                return False

    def port(self, name: str) -> int:
        return int(next(port["containerPort"] for port in self._container["ports"] if port["name"] == name))

    def _environment(self) -> dict[str, str]:
        env = {} if "command" in self._container else dict(image.ENV)
        for source in self._container.get("envFrom", []):
            env |= self._namespace.get("configmap", source["configMapRef"]["name"])["data"]
        for variable in self._container.get("env", []):
            secret = variable.get("valueFrom", {}).get("secretKeyRef")
            env[variable["name"]] = self._secret(secret["name"], secret["key"]) if secret else variable["value"]
        return env

    def _secret(self, name: str, key: str) -> str:
        return base64.b64decode(self._namespace.get("secret", name)["data"][key]).decode()


class Service(socketserver.ThreadingTCPServer):
    """Hands each connection to the next of its pods."""

    daemon_threads = True
    allow_reuse_address = True

    def __init__(self, network: Network, service: Any, pods: list[Pod]) -> None:
        (port,) = service["spec"]["ports"]
        self._pods = pods
        self._target: str = port["targetPort"]
        self._turn = itertools.count()
        super().__init__((network.address(service["metadata"]["name"]), port["port"]), socketserver.BaseRequestHandler)
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def finish_request(self, request: Any, client_address: Any) -> None:
        pods = list(self._pods)
        pod = pods[next(self._turn) % len(pods)]
        with (
            contextlib.suppress(OSError),
            socket.create_connection((pod.machine.address, pod.port(self._target))) as to,
        ):
            other = {request: to, to: request}
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                other[source].sendall(data)


class Deployment:
    """The server's pods."""

    def __init__(self, network: Network, namespace: Namespace, replicas: int) -> None:
        self._network = network
        self._namespace = namespace
        self._number = itertools.count()
        self.pods = [self._start() for _ in range(replicas)]

    def roll(self) -> None:
        """Replaces each pod with one of the present template, the new one first. It goes on while an old one drains."""
        with ThreadPoolExecutor() as threads:
            stops = []
            for old in list(self.pods):
                self.pods.append(self._start())
                self.pods.remove(old)
                stops.append(threads.submit(old.stop))
        for stop in stops:
            stop.result()

    def _start(self) -> Pod:
        spec = self._namespace.get("deployment")["spec"]["template"]["spec"]
        pod = Pod(self._network, self._namespace, f"pod-{next(self._number)}", spec)
        pod.start()
        return pod


def helm_test(network: Network, namespace: Namespace) -> None:
    """Has the API server admit the chart's test pod, then runs its command."""
    hook = output(namespace.helm("get", "hooks", "parlor"))
    spec = json.loads(namespace.kubectl("create", "--dry-run=server", "-o", "json", "-f-", stdin=hook))["spec"]
    pod = Pod(network, namespace, "test", spec)
    output(pod.machine.execute(pod.command()))
