"""A real kube-apiserver and etcd on loopback, with no nodes and no controllers."""

import base64
import http.client
import json
import secrets
import ssl
import subprocess
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import yaml

from machines import DEPLOY, PATIENCE, Machine, Network, output, run, wait_for

CHART = DEPLOY / "helm" / "parlor"
# Where the kinds that tests read are served, apart from those that `ApiServer.define` adds.
_BUILT_IN = {
    "configmap": "/api/v1",
    "secret": "/api/v1",
    "service": "/api/v1",
    "deployment": "/apis/apps/v1",
    "statefulset": "/apis/apps/v1",
}


def documents(manifest: str) -> list[Any]:
    return list(filter(None, yaml.load_all(manifest, yaml.CSafeLoader)))


def rendered(*flags: str | Path) -> dict[str, Any]:
    """What the chart gives with no cluster: its "notes", and its objects by kind, the server's where there are two."""
    release = json.loads(output(run("helm", "install", "parlor", CHART, "--dry-run=client", "-o", "json", *flags)))
    objects = sorted(documents(release["manifest"]), key=lambda it: it["metadata"]["name"])
    return {"notes": release["info"]["notes"]} | {item["kind"]: item for item in reversed(objects)}


def make_certificate(folder: Path, name: str, host: str, authority: str | None = None) -> None:
    """Writes NAME.crt and NAME.key. Without an authority to sign it, the certificate is one itself."""
    command = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={name}".split()
    command += ["-keyout", f"{folder}/{name}.key", "-out", f"{folder}/{name}.crt"]
    if authority:
        command += ["-CA", f"{folder}/{authority}.crt", "-CAkey", f"{folder}/{authority}.key"]
        kind = "IP" if host[0].isdigit() else "DNS"
        command += ["-addext", f"subjectAltName={kind}:{host}", "-addext", "basicConstraints=CA:FALSE"]
    output(run(*command))


def _plural(kind: str) -> str:
    return f"{kind.lower()}s".replace("policys", "policies").replace("classs", "classes")


@dataclass
class ApiServer:
    """How to call a server. It is plain data, so that one process can start the server and others use it."""

    folder: str
    address: str
    token: str
    groups: dict[str, str]

    @classmethod
    def start(cls, network: Network) -> Self:
        """It knows the kinds of the Prometheus Operator and the Gateway API."""
        folder = network.folder
        etcd, api = Machine(network, "etcd"), Machine(network, "kube-apiserver")
        clients, peers = f"http://{etcd.address}:2379", f"http://{etcd.address}:2380"
        token = secrets.token_hex()
        (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
        make_certificate(folder, "ca", "")
        make_certificate(folder, "api", api.address, authority="ca")
        etcd.start([
            "etcd", "--data-dir=etcd", f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}", "--unsafe-no-fsync",
        ])  # fmt: skip
        api.start([
            "kube-apiserver", f"--etcd-servers={clients}", f"--bind-address={api.address}", "--secure-port=6443",
            f"--advertise-address={api.address}", "--endpoint-reconciler-type=none",
            "--tls-cert-file=api.crt", "--tls-private-key-file=api.key", "--token-auth-file=tokens.csv",
            "--service-account-key-file=api.crt", "--service-account-signing-key-file=api.key",
            "--service-account-issuer=parlor-tests", "--service-cluster-ip-range=10.96.0.0/16",
            "--watch-cache=false", "--enable-priority-and-fairness=false",
        ])  # fmt: skip

        cluster = {"server": f"https://{api.address}:6443", "certificate-authority": str(folder / "ca.crt")}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (folder / "kubeconfig").write_text(json.dumps(config))
        (folder / "kubeconfig").chmod(0o600)
        server = cls(str(folder), api.address, token, dict(_BUILT_IN))
        api.wait_until("ready", server._is_ready)
        server.define("monitoring.coreos.com", "PrometheusRule", "ServiceMonitor")
        server.define("gateway.networking.k8s.io", "GRPCRoute", "HTTPRoute")
        return server

    @property
    def env(self) -> dict[str, str]:
        return {"HOME": self.folder, "KUBECONFIG": f"{self.folder}/kubeconfig"}

    def request(self, path: str, create: Any = None) -> bytes:
        """Reads, or creates an object. Starting kubectl would take far longer than the call does."""
        headers = {"authorization": f"Bearer {self.token}", "content-type": "application/json"}
        trust = ssl.create_default_context(cafile=f"{self.folder}/ca.crt")
        trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
        with closing(http.client.HTTPSConnection(self.address, 6443, timeout=PATIENCE, context=trust)) as api:
            api.request("POST" if create else "GET", path, create and json.dumps(create), headers)
            response = api.getresponse()
            body = response.read()
        if response.status >= 300 or response.getheader("warning"):
            raise http.client.HTTPException(f"{path}: {response.status} {response.getheader('warning', '')} {body!r}")
        return body

    def _is_ready(self) -> bool:
        try:
            return self.request("/readyz") == b"ok"
        except (OSError, http.client.HTTPException):
            return False

    def define(self, group: str, *kinds: str, version: str = "v1", scope: str = "Namespaced") -> None:
        """Makes kinds from other projects known, without their schemas."""
        for kind in kinds:
            plural = _plural(kind)
            schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
            definition = {
                "apiVersion": "apiextensions.k8s.io/v1",
                "kind": "CustomResourceDefinition",
                "metadata": {"name": f"{plural}.{group}", "annotations": {"api-approved.kubernetes.io": "unapproved"}},
                "spec": {
                    "group": group,
                    "scope": scope,
                    "names": {"kind": kind, "plural": plural},
                    "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
                },
            }
            self.request("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", create=definition)
            self.groups[kind.lower()] = f"/apis/{group}/{version}"
        # The kinds are served a moment after they were made, and Helm must find them.
        wait_for(f"{group} to be served", lambda: set(kinds) <= self._served(f"/apis/{group}/{version}"))

    def _served(self, path: str) -> set[str]:
        try:
            return {resource["kind"] for resource in json.loads(self.request(path))["resources"]}
        except http.client.HTTPException:
            return set()


class Namespace:
    """A namespace under the restricted Pod Security profile, for one release named parlor."""

    def __init__(self, server: ApiServer, name: str) -> None:
        self.name = name
        self.env = server.env
        self._server = server
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}
        server.request("/api/v1/namespaces", create=namespace)

    def kubectl(self, *arguments: str, stdin: str = "") -> str:
        return output(run("kubectl", "-n", self.name, "--warnings-as-errors", *arguments, env=self.env, stdin=stdin))

    def secret(self, name: str, files: Mapping[str, str | Path]) -> None:
        """Makes a Secret of these texts and files."""
        content = {key: it.read_bytes() if isinstance(it, Path) else it.encode() for key, it in files.items()}
        data = {key: base64.b64encode(it).decode() for key, it in content.items()}
        self._server.request(f"/api/v1/namespaces/{self.name}/secrets", {"metadata": {"name": name}, "data": data})

    def get(self, kind: str, name: str = "parlor") -> Any:
        path = f"{self._server.groups[kind.lower()]}/namespaces/{self.name}/{_plural(kind)}/{name}"
        return json.loads(self._server.request(path))

    def helm(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return run("helm", "-n", self.name, *arguments, env=self.env)

    def release(self, verb: str, *flags: str | Path) -> str:
        """Installs or upgrades, and returns the notes. It takes any warning of Kubernetes for a failure."""
        result = self.helm(verb, "parlor", CHART, *flags)
        notes = output(result)
        assert not result.stderr, result.stderr
        return notes
