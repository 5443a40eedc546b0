"""The alert rules and the dashboard, against promtool and a real scrape."""

import http.client
import json
import re
from contextlib import closing

import pytest
import yaml

import postgres
from api_server import CHART
from game_files import game, offered, play
from json_calls import Caller
from machines import DEPLOY, PATIENCE, output, run

ALERTS = CHART / "monitoring" / "alerts.yaml"
ALERT_TESTS = DEPLOY / "tests" / "alerts.yaml"
PROMETHEUS = DEPLOY / "compose" / "prometheus.yaml"
RULES = [rule for group in yaml.safe_load(ALERTS.read_text())["groups"] for rule in group["rules"]]
PANELS = json.loads((CHART / "monitoring" / "dashboard.json").read_text())["panels"]
PANEL_QUERIES = [target["expr"] for panel in PANELS for target in panel.get("targets", [])]


@pytest.fixture(scope="module")
def scrape(stack_and_backend):
    """What the targets in Prometheus's configuration say after a webhook, an archived match and a folder's game."""
    stack, backend = stack_and_backend
    (stack.games / "scraped.js").write_bytes(game("scraped"))
    replica = stack.machines["parlor-1"]
    url = f"http://{replica.address}:50051"
    replica.wait_until("offering the game", lambda: "scraped" in offered(url))
    play(url, "scraped")
    postgres.wait_for_match(stack.machines["postgres"], backend.hear_of_a_match(Caller.at(replica.address, 50052)))
    texts = []
    for target in yaml.safe_load(PROMETHEUS.read_text())["scrape_configs"][0]["static_configs"][0]["targets"]:
        name, port = target.split(":")
        with closing(http.client.HTTPConnection(stack.machines[name].address, port, timeout=PATIENCE)) as connection:
            connection.request("GET", "/metrics")
            texts.append(connection.getresponse().read().decode())
    return "".join(texts)


def test_promtool_accepts_the_configuration_the_rules_and_the_dashboards_queries(tmp_path):
    for file in (ALERTS, PROMETHEUS):
        (tmp_path / file.name).write_text(file.read_text())
    output(run("promtool", "check", "config", tmp_path / PROMETHEUS.name))

    queries = [query.replace("$__rate_interval", "1m") for query in PANEL_QUERIES]
    rules = [{"record": f"panel_{number}", "expr": query} for number, query in enumerate(queries)]
    (tmp_path / "panels.yaml").write_text(json.dumps({"groups": [{"name": "panels", "rules": rules}]}))
    output(run("promtool", "check", "rules", tmp_path / "panels.yaml"))


def test_each_alert_fires_when_it_should_and_not_before():
    output(run("promtool", "test", "rules", ALERT_TESTS))
    assert set(re.findall(r'alertname="(\w+)"', ALERT_TESTS.read_text())) == {rule["alert"] for rule in RULES}


@pytest.mark.parametrize("query", [rule["expr"] for rule in RULES] + PANEL_QUERIES, ids=lambda query: query[:70])
def test_a_query_uses_only_metrics_and_labels_that_are_scraped(scrape, query):
    metrics = set(re.findall(r"parlor_\w+", query))
    grouped = re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query)))
    labels = {*grouped, *re.findall(r'(\w+)[=!~]+"', query)} - {"job", "namespace"}
    assert metrics
    for metric in metrics:
        series = "\n".join(re.findall(rf"^{metric}[{{ ].*", scrape, re.MULTILINE))
        assert series, f"{metric} is not scraped"
        assert labels <= set(re.findall(r'(\w+)="', series))
        # A healthy server has no series for the failures that alerts look for, but these show how values are spelled.
        for spelling in re.findall(r'method="\w+"', query) + ['code="OK"'] * ("code" in labels):
            assert spelling in series
