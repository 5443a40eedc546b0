"""A real kube-apiserver and etcd on loopback, with no nodes and no controllers."""

import json
import secrets
import subprocess
from pathlib import Path
from typing import Any

import yaml

from machines import DEPLOY, Machine, Network, output, run

CHART = DEPLOY / "helm" / "parlor"


def rendered(*flags: str | Path) -> dict[str, Any]:
    """What the chart gives with no cluster: its "notes", and its objects by kind, the server's where there are two."""
    release = json.loads(output(run("helm", "install", "parlor", CHART, "--dry-run=client", "-o", "json", *flags)))
    objects = sorted(filter(None, yaml.safe_load_all(release["manifest"])), key=lambda it: it["metadata"]["name"])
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


class ApiServer:
    """The server, which knows the kinds of the Prometheus Operator and the Gateway API, and its clients."""

    def __init__(self, network: Network) -> None:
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
        self.env = {"HOME": str(folder), "KUBECONFIG": str(folder / "kubeconfig")}
        api.wait_until("ready", lambda: not run("kubectl", "get", "--raw=/readyz", env=self.env).returncode)
        self.define("monitoring.coreos.com", "PrometheusRule", "ServiceMonitor")
        self.define("gateway.networking.k8s.io", "GRPCRoute", "HTTPRoute")

    def define(self, group: str, *kinds: str, version: str = "v1", scope: str = "Namespaced") -> None:
        """Makes kinds from other projects known, without their schemas."""
        definitions = []
        for kind in kinds:
            plural = f"{kind.lower()}s".replace("policys", "policies").replace("classs", "classes")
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
            definitions.append(json.dumps(definition))
        output(run("kubectl", "create", "-f-", env=self.env, stdin="\n".join(definitions)))


class Namespace:
    """A namespace under the restricted Pod Security profile, for one release named parlor."""

    def __init__(self, server: ApiServer, name: str) -> None:
        self.name = name
        self.env = server.env
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}
        self.kubectl("create", "-f-", stdin=json.dumps(namespace))

    def kubectl(self, *arguments: str, stdin: str = "") -> str:
        return output(run("kubectl", "-n", self.name, "--warnings-as-errors", *arguments, env=self.env, stdin=stdin))

    def get(self, kind: str, name: str = "parlor") -> Any:
        return json.loads(self.kubectl("get", kind, name, "-o", "json"))

    def helm(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return run("helm", "-n", self.name, *arguments, env=self.env)

    def release(self, verb: str, *flags: str | Path) -> str:
        """Installs or upgrades, and returns the notes. It takes any warning of Kubernetes for a failure."""
        result = self.helm(verb, "parlor", CHART, *flags)
        notes = output(result)
        assert not result.stderr, result.stderr
        return notes
