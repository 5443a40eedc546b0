"""A NetworkPolicy that limits egress still lets the server call what its settings name."""

import json

import pytest

from api_server import rendered
from machines import DEPLOY

JWT = "server.jwt.issuer=studio,server.jwt.audience=parlor,server.jwt.jwks="
WEBHOOKS = "webhooks.existingSecret=hooks,webhooks.url="
COLLECTOR = "OTEL_EXPORTER_OTLP_ENDPOINT"
SOME_HOSTS = [{"ipBlock": {"cidr": "192.0.2.0/24"}}]


def production(*flags):
    """The TCP ports that are open to any host, besides that of DNS, and the notes."""
    objects = rendered("-f", DEPLOY / "helm" / "production.yaml", *flags)
    rules = [rule for rule in objects["NetworkPolicy"]["spec"]["egress"] if "to" not in rule]
    ports = {port["port"] for rule in rules for port in rule["ports"] if port.get("protocol", "TCP") == "TCP"}
    return ports - {53}, objects["notes"]


def env(name, **source):
    return f"--set-json=extraEnv={json.dumps([{'name': name, **source}])}"


def egress(*rules):
    return f"--set-json=networkPolicy.egress={json.dumps(rules)}"


@pytest.mark.parametrize(
    ("flag", "ports"),
    [
        (f"--set={JWT}https://id.example.com/jwks.json?at=a:1", {443}),
        (f"--set={JWT}HTTPS://user:1@id.example.com:8443/keys", {8443}),
        (f"--set={JWT}http://[2001:db8::1]/keys", {80}),
        (f"--set={JWT}/jwks/keys.json", set()),
        (f"--set={WEBHOOKS}https://backend.example.com/parlor", {443}),
        (f"--set={WEBHOOKS}http://backend.games.svc:8080/parlor", {8080}),
        ("--set=server.otlpEndpoint=http://collector:4317", {4317}),
        (r"--set=redis.url=rediss+cluster://one:7000\,two:7001", {7000, 7001}),
        ("--set=redis.url=redis+sentinel://one/main", {26379}),
        ("--set=archive.existingSecret=archive", {5432}),
        ("--set=archive.existingSecret=archive,archive.port=6432", {6432}),
        ("--set=archive.port=6432", set()),
        (env("PARLOR_ARCHIVE_URL", value="postgresql://parlor:1@db.example.com/parlor"), {5432}),
        (env("PARLOR_JWKS", value="https://id.example.com"), {443}),
        (env("PARLOR_OTLP_ENDPOINT", value=" https://[2001:db8::1]:55690/\n"), {55690}),
        (env(COLLECTOR, value="http://$(NODE_IP):14317"), {14317}),
        (env("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", value="https://traces.example.com"), {443}),
        (env(COLLECTOR), set()),
    ],
)
def test_the_port_of_each_url_is_opened_and_no_other(flag, ports):
    opened, notes = production(flag)
    assert opened == ports | {6379}
    assert all(f"port {port} for" in notes for port in ports)
    assert "WARNING" not in notes


@pytest.mark.parametrize(
    "source", [{"valueFrom": {"secretKeyRef": {"name": "traces", "key": "url"}}}, {"value": "http://collector:$(PORT)"}]
)
def test_a_url_that_the_chart_cannot_read_gets_the_usual_port_and_a_warning(source):
    opened, notes = production(env(COLLECTOR, **source))
    assert opened == {4317, 6379}
    assert "WARNING: the chart cannot read this URL" in notes


@pytest.mark.parametrize(
    ("rule", "ports"),
    [
        ({"ports": [{"port": 443}, {"port": 6379}]}, set()),
        ({"ports": [{"port": 400, "endPort": 7000}]}, set()),
        ({"ports": [{"port": 443, "protocol": "UDP"}, {"port": 6379}]}, {443}),
        ({}, {443}),
    ],
)
def test_a_rule_that_narrows_a_port_to_some_hosts_is_not_widened(rule, ports):
    opened, notes = production(f"--set={JWT}https://id.example.com", egress({"to": SOME_HOSTS, **rule}))
    assert opened == ports
    assert f"port 443 for PARLOR_JWKS: {'opened' if ports else 'left to your rule'}" in notes


def test_the_archives_port_can_be_narrowed_to_its_host():
    rule = {"to": SOME_HOSTS, "ports": [{"port": 5432}, {"port": 6379}]}
    opened, notes = production("--set=archive.existingSecret=archive", egress(rule))
    assert opened == set()
    assert "port 5432 for PARLOR_ARCHIVE_URL: left to your rule" in notes


def test_with_no_rules_egress_stays_open():
    policy = rendered(f"--set={JWT}https://id.example.com")["NetworkPolicy"]["spec"]
    assert policy["policyTypes"] == ["Ingress"]
