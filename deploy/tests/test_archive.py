"""The archive in the chart and in Compose, on a real PostgreSQL."""

import json
import secrets

import pytest

import postgres
from api_server import Namespace, make_certificate, rendered
from compose_stack import WITH_ARCHIVE, render
from json_calls import Caller
from machines import open_network, output, run
from players import ended_match, has_ended
from pods import Deployment, Pod

ON = "--set=archive.existingSecret=archive"
TUNED = "--set=archive.after=1h,archive.connections=4,archive.ca.existingSecret=authority"


def environment(found):
    return found["Deployment"]["spec"]["template"]["spec"]["containers"][0].get("env")


@pytest.fixture
def network():
    with open_network() as network:
        yield network


def test_the_charts_pods_archive_a_match_over_tls_with_a_private_authority(api_server, network):
    password = secrets.token_hex()
    make_certificate(network.folder, "ca", "")
    database = postgres.start_with_tls(network, "db.example.com", password)
    namespace = Namespace(api_server, "archive")
    tls = "sslmode=verify-full&sslrootcert=/etc/parlor/archive-ca.crt"
    url = f"postgres://parlor:{password}@db.example.com:5432/postgres?{tls}"
    namespace.secret("archive", {"archive-url": url, "authority": network.folder / "ca.crt"})
    notes = namespace.release(
        "install",
        ON,
        "--set=archive.ca.existingSecret=archive,archive.ca.existingSecretKey=authority",
        "--set=archive.after=0s,archive.connections=2,server.endedRetention=never",
    )
    assert "sslrootcert=/etc/parlor/archive-ca.crt" in notes
    assert "WARNING" not in notes
    redis = namespace.get("statefulset", "parlor-redis")["spec"]["template"]["spec"]
    Pod(network, namespace, "parlor-redis", redis).start()
    (pod,) = Deployment(network, namespace, replicas=1).pods

    server = Caller.at(pod.machine.address, 50051)
    token, match_id = ended_match(server)
    postgres.wait_for_match(database, match_id)
    assert has_ended(server.with_token(token), match_id)


def test_until_it_has_a_url_the_chart_renders_nothing_of_the_archive():
    assert "archive" not in json.dumps(rendered(TUNED)).lower()


@pytest.mark.parametrize("flags", [[], [ON]], ids=["alone", "beside a Secret"])
def test_a_url_in_extra_env_turns_the_archive_on_and_is_the_only_one(flags):
    own = [{"name": "PARLOR_ARCHIVE_URL", "value": "postgres://db/parlor"}]
    found = rendered(*flags, TUNED, f"--set-json=extraEnv={json.dumps(own)}")
    assert environment(found) == own
    assert found["ConfigMap"]["data"]["PARLOR_ARCHIVE_AFTER"] == "1h"


def test_the_url_comes_from_the_named_key_beside_any_other_variables():
    found = rendered(ON, "--set=archive.existingSecretKey=uri,extraEnv[0].name=TZ,extraEnv[0].value=UTC")
    assert environment(found) == [
        {"name": "PARLOR_ARCHIVE_URL", "valueFrom": {"secretKeyRef": {"name": "archive", "key": "uri"}}},
        {"name": "TZ", "value": "UTC"},
    ]


def test_keeping_matches_for_ever_in_redis_is_warned_of():
    found = rendered("--set=server.endedRetention=never")
    assert found["ConfigMap"]["data"]["PARLOR_ENDED_RETENTION"] == "never"
    assert "WARNING: with server.endedRetention=never and no archive" in found["notes"]


def test_composes_profile_adds_postgres_and_changes_no_other_service(tmp_path):
    def services(name, dotenv):
        return json.loads(json.dumps(render(tmp_path / name, dotenv=dotenv)).replace(str(tmp_path / name), ""))

    plain, with_profile = services("plain", ""), services("profile", WITH_ARCHIVE)
    assert list(with_profile.pop("postgres")["networks"]) == ["store"]
    assert with_profile == plain
    assert "archive" not in json.dumps(plain).lower()


def test_composes_postgres_has_no_default_password(tmp_path):
    service = render(tmp_path, dotenv=WITH_ARCHIVE)["postgres"]
    env = service["environment"] | {"PGDATA": str(tmp_path / "data")}
    result = run(*service["entrypoint"], *service["command"], env=env)
    assert result.returncode != 0
    assert "write ARCHIVE_PASSWORD=SECRET into deploy/.env" in result.stderr


def test_composes_postgres_wants_its_password_also_after_a_restart(stack_and_backend):
    stack, _ = stack_and_backend
    stack.restart("postgres")
    database, command = stack.machines["postgres"], ["psql", "--host", "127.0.0.1", "--command", "SELECT 1"]
    assert "password authentication failed" in database.execute(command, PGPASSWORD="a guess").stderr
    output(database.execute(command, PGPASSWORD=stack.machines["parlor-1"].env["PARLOR_ARCHIVE_PASSWORD"]))


def test_composes_replicas_archive_a_match_that_ended_while_postgres_was_away(stack_and_backend):
    stack, _ = stack_and_backend
    proxy, database = Caller.at(stack.host, stack.port), stack.machines["postgres"]
    token, before = ended_match(proxy)
    postgres.wait_for_match(database, before)

    stack.stop("postgres")
    try:
        _, meanwhile = ended_match(proxy)
    finally:
        stack.start("postgres")
    postgres.wait_for_match(database, meanwhile)
    assert before in postgres.ask(database, "SELECT id FROM parlor.matches")
    for name in ("parlor-1", "parlor-2"):
        replica = Caller.at(stack.machines[name].address, 50051, token)
        stack.machines[name].wait_until("reading the archive", lambda replica=replica: has_ended(replica, before))
