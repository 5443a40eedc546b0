"""The Redis that the chart and the Compose file bring: its password, and what it keeps."""

from pathlib import Path

import pytest

from api_server import Namespace, rendered
from compose_stack import Stack, render
from machines import output
from pods import Deployment, Pod

PASSWORD = """ --a "b" 'c' $(d) $e `f` \\n * % é\t"""
FILES = {
    "echo": f"{PASSWORD}\n",
    "Notepad": f"\ufeff{PASSWORD}\r\n\r\n",
    "two lines": f"{PASSWORD}\r\nmore\r\n",
}


def settings(redis, text):
    """What Redis is set to. It tells only a caller with the password, which is this text, trimmed."""
    command = ["redis-cli", "-h", "127.0.0.1", "-e", "config", "get", "appendfsync"]
    return output(redis.execute(command, REDISCLI_AUTH=text.removeprefix("\ufeff").rstrip("\r\n"))).split()


@pytest.mark.parametrize("saved_by", FILES)
def test_the_charts_redis_and_the_server_read_the_same_password(api_server, network, saved_by):
    namespace = Namespace(api_server, saved_by.lower().replace(" ", "-"))
    namespace.secret("mine", {"redis-password": FILES[saved_by]})
    assert "WARNING" not in namespace.release("install", "--set", "redis.password.existingSecret=mine")
    spec = namespace.get("statefulset", "parlor-redis")["spec"]["template"]["spec"]
    redis = Pod(network, namespace, "parlor-redis", spec)
    redis.start()
    assert Deployment(network, namespace, replicas=1).pods[0].passes("readinessProbe")
    assert settings(redis.machine, FILES[saved_by]) == ["appendfsync", "always"]


def test_composes_redis_and_the_server_read_the_same_password(network):
    volume = network.folder / "volume" / "secrets"
    volume.mkdir(parents=True)
    (volume / "redis-password").write_bytes(FILES["Notepad"].encode())
    redis = Stack(network).machines["redis"]
    assert Path(redis.localise("/secrets")) == volume
    assert settings(redis, FILES["Notepad"]) == ["appendfsync", "always"]


def test_the_chart_can_sync_once_a_second_and_then_warns():
    objects = rendered("--set", "redis.bundled.appendfsync=everysec")
    arguments = objects["StatefulSet"]["spec"]["template"]["spec"]["containers"][0]["args"]
    assert arguments[arguments.index("--appendfsync") + 1] == "everysec"
    assert "WARNING: with redis.bundled.appendfsync=everysec" in objects["notes"]


def test_compose_can_sync_once_a_second(tmp_path):
    (tmp_path / "variables").write_text("REDIS_APPENDFSYNC=everysec\n")
    services = render(tmp_path, "--env-file", str(tmp_path / "variables"))
    assert "--appendfsync everysec" in services["redis"]["command"][0]
