"""The Helm chart, on a real API server."""

import re
import secrets
from contextlib import ExitStack

import pytest

from api_server import CHART, Namespace, documents, make_certificate, rendered
from machines import DEPLOY, PARLOR, Machine, output, run
from players import playing
from pods import Deployment, Pod, Service, helm_test

PRODUCTION = DEPLOY / "helm" / "production.yaml"


def services(network, namespace, deployment):
    running = ExitStack()
    for name in ("parlor", "parlor-metrics"):
        running.enter_context(Service(network, namespace.get("service", name), deployment.pods))
    return running


def test_the_defaults_install_upgrade_and_play_across_a_rolling_restart(api_server, network):
    namespace = Namespace(api_server, "defaults")
    namespace.release("install")
    # The one Redis pod takes its Service's address.
    redis_template = namespace.get("statefulset", "parlor-redis")["spec"]["template"]
    redis = Pod(network, namespace, "parlor-redis", redis_template["spec"])
    redis.start()
    installed = namespace.get("deployment")["spec"]
    deployment = Deployment(network, namespace, installed["replicas"])

    with services(network, namespace, deployment), playing(f"http://{network.address('parlor')}:50051"):
        helm_test(network, namespace)
        namespace.release("upgrade", "--set", "server.logLevel=warn")
        assert namespace.get("deployment")["spec"]["template"] != installed["template"]
        assert namespace.get("statefulset", "parlor-redis")["spec"]["template"] == redis_template
        # The new pods read the generated secrets again, and must get along with the old Redis and the old tokens.
        deployment.roll()

        redis.stop()
        pod = deployment.pods[0]
        pod.machine.wait_until("unready", lambda: not pod.passes("readinessProbe"))
        pod.machine.wait_until("alive", lambda: pod.passes("livenessProbe"))
        redis.start()


def test_the_production_values_install_upgrade_and_play_over_tls(api_server, network):
    folder, password = network.folder, f"{secrets.token_hex()}@/:%"
    make_certificate(folder, "ca", "")
    make_certificate(folder, "parlor", network.address("parlor"), authority="ca")
    redis = Machine(network, "redis.example.com")
    make_certificate(folder, "redis", redis.address, authority="ca")
    redis.start([
        "redis-server", "--bind", "0.0.0.0", "--port", "0", "--tls-port", "6379", "--tls-auth-clients", "no",
        "--tls-cert-file", "redis.crt", "--tls-key-file", "redis.key", "--requirepass", password, "--appendonly", "yes",
    ])  # fmt: skip

    namespace = Namespace(api_server, "production")
    namespace.secret("parlor-signing-key", {"signing-key": secrets.token_hex()})
    namespace.secret("parlor-redis", {"redis-password": password, "ca.crt": folder / "ca.crt"})
    namespace.secret("parlor-tls", {"tls.crt": folder / "parlor.crt", "tls.key": folder / "parlor.key"})
    # The test of the defaults sits out the whole pause.
    notes = namespace.release("install", "-f", PRODUCTION, "--set", "server.drainPauseSeconds=1")
    assert "Install Traefik's CRDs" in notes
    deployment = Deployment(network, namespace, replicas=1)

    url = f"https://{network.address('parlor')}:50051"
    with services(network, namespace, deployment), playing(url, folder / "ca.crt"):
        helm_test(network, namespace)
        # What the autoscaler has chosen outlasts an upgrade.
        namespace.kubectl("scale", "deployment/parlor", "--replicas=7")
        namespace.release("upgrade", "-f", PRODUCTION, "--set", "image.tag=next")
        assert namespace.get("deployment")["spec"]["replicas"] == 7
        deployment.roll()


def test_generated_secrets_outlive_an_uninstall(api_server):
    namespace = Namespace(api_server, "reinstall")
    names = ("parlor-redis", "parlor-signing-key")
    namespace.release("install")
    before = [namespace.get("secret", name)["data"] for name in names]
    output(namespace.helm("uninstall", "parlor"))
    namespace.release("install")
    assert [namespace.get("secret", name)["data"] for name in names] == before


def test_a_pod_security_warning_would_be_noticed(api_server):
    with pytest.raises(AssertionError, match="would violate PodSecurity"):
        Namespace(api_server, "lax").release("install", "--set", "securityContext.allowPrivilegeEscalation=true")


def test_every_option_installs_and_every_setting_is_one_that_the_server_reads(api_server):
    namespace = Namespace(api_server, "options")
    namespace.release("install", "-f", PRODUCTION, "-f", DEPLOY / "tests" / "every-option.yaml")
    settings = namespace.get("configmap", "a-name")["data"]
    template = (CHART / "templates" / "settings.yaml").read_text()
    assert set(settings) == {f"PARLOR_{name}" for name in re.findall(r'^  "([A-Z_]+)"', template, re.MULTILINE)}
    assert set(settings) <= set(re.findall(r"PARLOR_\w+", output(run(PARLOR, "serve", "--help"))))
    for kind in ("grpcroute", "httproute"):
        assert namespace.get(kind, "a-name")["spec"]["rules"][0]["backendRefs"] == [{"name": "a-name", "port": 443}]


@pytest.mark.parametrize("audience", [r"ios\,web", "{ios,web}"])
def test_audiences_are_a_string_or_a_list(audience):
    values = f"server.jwt.issuer=studio,server.jwt.jwks=/keys,server.jwt.audience={audience}"
    assert rendered("--set", values)["ConfigMap"]["data"]["PARLOR_JWT_AUDIENCE"] == "ios,web"


def test_each_selector_picks_its_own_pods_alone():
    objects = documents(output(run("helm", "template", "parlor", CHART)))
    pods = {
        item["metadata"]["name"]: item["spec"].get("template", item)["metadata"]["labels"]
        for item in objects
        if item["kind"] in ("Deployment", "StatefulSet", "Pod")
    }
    selecting = [item for item in objects if {"selector", "podSelector"} & set(item.get("spec", {}))]
    assert {item["kind"] for item in selecting} >= {"NetworkPolicy", "PodDisruptionBudget", "Service"}
    for item in selecting:
        selector = item["spec"].get("selector") or item["spec"]["podSelector"]
        wanted = selector.get("matchLabels", selector).items()
        picked = [name for name, labels in pods.items() if wanted <= labels.items()]
        assert picked == [item["metadata"]["name"].removesuffix("-metrics")]


@pytest.mark.parametrize(
    ("value", "complaint"),
    [
        ("replicas=3", "replicas"),
        ("redis.bundled.persistence.sise=1Gi", "sise"),
        ("resources.limit.memory=1Gi", "limit"),
        ("server.logFormat=xml", "logFormat"),
        ("redis.url=redis.example.com", "url"),
        ("redis.minReplicas=1", "the bundled Redis has no replicas"),
        ("server.jwt.issuer=studio", "issuer, audience and jwks"),
        ("server.jwt.nameClaim=true", "nameClaim"),
        ("redis.bundled.appendfsync=no", "appendfsync"),
        ("server.endedRetention=forever", "endedRetention"),
        ("archive.url=postgres://db/parlor", "url"),
        ("archive.after=10", "after"),
        ("archive.connections=-1", "connections"),
        ("archive.port=0", "port"),
        ("httpRoute.envoyGateway=true", "envoyGateway"),
        ("ingress.enabled=true", "ingress.hosts"),
        ("grpcRoute.enabled=true", "parentRefs"),
    ],
)
def test_a_mistaken_value_is_refused_by_name(value, complaint):
    result = run("helm", "template", "parlor", CHART, "--set", value)
    assert result.returncode != 0
    assert complaint in result.stderr
