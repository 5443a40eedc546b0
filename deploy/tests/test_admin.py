"""The admin API and webhooks in the chart: how they are turned on, and who can reach them."""

import json
import shutil

import pytest

from api_server import CHART, Namespace, documents, rendered
from backend import Backend
from json_calls import ADMIN, Caller, RefusedError
from machines import DEPLOY, output, run
from pods import Deployment, Pod, Service, helm_test

EVERY_OPTION = ("-f", DEPLOY / "helm" / "production.yaml", "-f", DEPLOY / "tests" / "every-option.yaml")
ON = "--set=admin.enabled=true,admin.existingSecret=keys"
URL = "https://backend.example.com/parlor"
SECRET = "0123456789abcdef" * 2


def objects(*flags, chart=CHART):
    return documents(output(run("helm", "template", "parlor", chart, *flags)))


def test_a_backend_alone_runs_the_service_and_a_replaced_key_stops_working(api_server, network):
    folder, namespace = network.folder, Namespace(api_server, "backend")
    with Backend(network, "backend.example.com") as backend:
        (folder / "keys").write_bytes(f"# Ours.\r\nbackend:{backend.key}\r\n\r\nhelp:{SECRET}:staff\r\n".encode())
        notes = namespace.release(
            "install",
            "--set=server.guests=false,server.accounts=false,server.clientTables=none,server.selfDelete=false",
            f"--set=admin.enabled=true,webhooks.url={backend.url},webhooks.secret={backend.secret}",
            "--set=webhooks.events={match.ended},webhooks.turnReminder=1m30s,webhooks.timeout=30s,webhooks.backlog=1000000",
            "--set=server.drainPauseSeconds=0",
            f"--set-file=admin.keys={folder / 'keys'}",
        )
        assert "port-forward service/parlor-admin 50052" in notes
        redis = namespace.get("statefulset", "parlor-redis")["spec"]["template"]["spec"]
        Pod(network, namespace, "parlor-redis", redis).start()
        deployment = Deployment(network, namespace, replicas=1)
        admin = Caller.at(network.address("parlor-admin"), 50052)

        with (
            Service(network, namespace.get("service"), deployment.pods),
            Service(network, namespace.get("service", "parlor-admin"), deployment.pods),
        ):
            helm_test(network, namespace)
            backend.hear_of_a_match(admin)
            assert {kind for kind, _ in backend.heard} == {"match.ended"}
            assert admin.with_token(SECRET).call(f"{ADMIN}/GetOverview")["staff"]

            namespace.secret("mine", {"lines": f"backend:{backend.key}"})
            mine = "--set=admin.keys=,admin.existingSecret=mine,admin.existingSecretKey=lines"
            namespace.release("upgrade", "--reuse-values", mine)
            deployment.roll()
            assert admin.with_token(backend.key).call(f"{ADMIN}/GetOverview")["keyName"] == "backend"
            with pytest.raises(RefusedError, match="TOKEN_INVALID"):
                admin.with_token(SECRET).call(f"{ADMIN}/GetOverview")


def test_a_secret_in_the_values_shows_only_in_a_secret_and_its_change_restarts_the_pods():
    def pods(key, secret):
        values = f"admin.enabled=true,admin.keys=backend:{key},webhooks.url={URL},webhooks.secret=whsec_{secret}"
        found = rendered("--set", values)
        assert SECRET not in json.dumps(found)
        return json.dumps(found["Deployment"]["spec"]["template"])

    first = pods(SECRET, SECRET)
    assert pods(SECRET, SECRET) == first
    assert pods(f"{SECRET}more", SECRET) != first
    assert pods(SECRET, f"{SECRET}more") != first


def test_nothing_but_its_own_service_leads_to_the_admin_port():
    """These values have a LoadBalancer, an Ingress, both routes and a ServiceMonitor."""
    found = objects(*EVERY_OPTION, "--set=prometheusRule.enabled=false")
    naming = {(it["kind"], it["metadata"]["name"]): it for it in found if "admin" in json.dumps(it.get("spec"))}
    assert set(naming) == {("Deployment", "a-name"), ("Service", "a-name-admin")}
    numbering = [it["kind"] for it in found if "50052" in json.dumps(it.get("spec"))]
    assert sorted(numbering) == ["Deployment", "NetworkPolicy", "Service"]
    services = [it for it in found if it["kind"] == "Service"]
    targets = {it["metadata"]["name"]: [port["targetPort"] for port in it["spec"]["ports"]] for it in services}
    assert targets == {"a-name": ["grpc"], "a-name-admin": ["admin"], "a-name-metrics": ["metrics"]}

    service = naming["Service", "a-name-admin"]
    assert service["spec"]["type"] == "ClusterIP"
    assert "annotations" not in service["metadata"]
    (monitor,) = [it for it in found if it["kind"] == "ServiceMonitor"]
    assert not monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    # Otherwise the Service would put PARLOR_ADMIN_PORT and the like among the server's settings.
    assert naming["Deployment", "a-name"]["spec"]["template"]["spec"]["enableServiceLinks"] is False


def test_the_admin_port_is_open_only_to_the_peers_that_are_named():
    def peers(found):
        rules = found["NetworkPolicy"]["spec"]["ingress"]
        return [rule.get("from") for rule in rules if {"port": 50052} in rule["ports"]]

    closed = rendered(ON)
    assert peers(closed) == []
    assert "name your backend in networkPolicy.adminFrom" in closed["notes"]
    backend = [{"podSelector": {"matchLabels": {"app": "backend"}}}]
    assert peers(rendered(ON, f"--set-json=networkPolicy.adminFrom={json.dumps(backend)}")) == [backend]
    assert "WARNING: without networkPolicy.enabled" in rendered(ON, "--set=networkPolicy.enabled=false")["notes"]


def test_until_they_are_turned_on_the_chart_renders_nothing_of_either():
    values = "--set=webhooks.turnReminder=5m,prometheusRule.enabled=false,grafanaDashboard.enabled=false"
    text = json.dumps(objects("-f", DEPLOY / "helm" / "production.yaml", values)).lower()
    assert [word for word in ("admin", "50052", "webhook", "reminder", "tables", "self_delete") if word in text] == []


def test_they_and_the_archive_can_be_turned_on_with_the_reused_values_of_a_release_that_had_none(tmp_path):
    released = json.loads((DEPLOY.parent / "compat" / "0.1.0" / "chart.json").read_text())["defaults"]["files"][0]
    chart = shutil.copytree(CHART, tmp_path / "parlor")
    (chart / "values.yaml").write_text(json.dumps(released))
    archive = "--set=archive.existingSecret=archive,archive.ca.existingSecret=archive,server.endedRetention=never"
    flags = (ON, f"--set=webhooks.url={URL},webhooks.existingSecret=hooks", archive)

    def pods(found):
        return next(it for it in found if it["kind"] == "Deployment")["spec"]["template"]

    assert pods(objects(*flags, chart=chart)) == pods(objects(*flags))


def test_what_only_the_admin_api_could_then_do_is_warned_of_while_it_is_off():
    closed = "--set=server.clientTables=none,server.selfDelete=false"
    found = objects(closed)
    assert next(it for it in found if it["kind"] == "Pod")["spec"]["containers"][0]["args"][0] == "health"
    assert rendered(closed)["notes"].count("admin.enabled is off") == 2
    assert "WARNING" not in rendered(closed, ON)["notes"]


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ("admin.enabled=true", "admin.enabled needs admin.existingSecret or admin.keys"),
        (f"admin.enabled=true,admin.existingSecret=keys,admin.keys=a:{SECRET}", "make the other empty"),
        (f"admin.enabled=true,admin.keys={SECRET}", "line 1 of admin.keys is not NAME:SECRET"),
        (f"admin.enabled=true,admin.keys=a:{SECRET}\nb:short", "line 2 of admin.keys"),
        (f"admin.enabled=true,admin.keys=a:{SECRET}:stuff", "line 1 of admin.keys"),
        (f"webhooks.url={URL}", "webhooks.url needs webhooks.existingSecret or webhooks.secret"),
        (f"webhooks.url={URL},webhooks.secret={SECRET}", "line 1 of webhooks.secret is not whsec_"),
        ("webhooks.existingSecret=hooks", "need webhooks.url"),
        ("webhooks.url=backend.example.com", "url"),
        ("webhooks.events={match.over}", "match.ended"),
        ("webhooks.timeout=15", "timeout"),
        ("server.clientTables=rated", "unrated"),
    ],
)
def test_a_half_set_value_is_refused_by_name_and_no_secret_is_quoted(values, complaint):
    result = run("helm", "template", "parlor", CHART, "--set", values)
    assert result.returncode != 0
    assert complaint in result.stderr
    assert SECRET not in result.stderr
