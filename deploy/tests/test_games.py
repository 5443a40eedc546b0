"""A studio's own games, shipped with the chart and with Compose."""

import base64
import json
import random
from pathlib import Path

import pytest
import yaml

from api_server import CHART, Namespace, rendered
from compose_stack import render
from game_files import game, offered, play, version
from machines import output, run
from pods import Deployment, Pod

# All that YAML or a template might tidy up or act on.
AWKWARD = (
    "\ufeff  // {{ fail .Release.Name }} $(HOME) \x85 \u2028// é\t \n".encode() + game("sticks") + b"\n\n"
).replace(b"\n", b"\r\n")


def set_file(folder, key, source):
    file = folder / version(source)
    file.write_bytes(source)
    return f"--set-file=games.files.{key}={file}"


def start(network, namespace):
    """One pod and its Redis. Returns the pod and its URL."""
    redis = namespace.get("statefulset", "parlor-redis")["spec"]["template"]["spec"]
    Pod(network, namespace, "parlor-redis", redis).start()
    (pod,) = Deployment(network, namespace, replicas=1).pods
    return pod, f"http://{pod.machine.address}:50051"


def test_a_running_pod_plays_the_games_of_the_values_and_a_config_map_as_they_change(api_server, network):
    folder, namespace = network.folder, Namespace(api_server, "games")
    (folder / "nim.js").write_bytes(game("nim"))
    (folder / "sticks.js").write_bytes(game("sticks", "Overridden"))
    namespace.kubectl("create", "configmap", "mine", f"--from-file={folder}/nim.js", f"--from-file={folder}/sticks.js")
    files = [set_file(folder, "sticks", AWKWARD), set_file(folder, "old", game("old"))]
    notes = namespace.release("install", "--set=games.existingConfigMap=mine", *files, set_file(folder, "b", game("b")))
    assert f"{version(AWKWARD)}  sticks.js" in notes
    template = namespace.get("deployment")["spec"]["template"]
    pod, url = start(network, namespace)
    sources = {"sticks": AWKWARD, "nim": game("nim"), "old": game("old"), "b": game("b")}
    assert offered(url) == {name: version(source) for name, source in sources.items()}
    assert play(url, "sticks") == version(AWKWARD)
    assert play(url, "nim") == version(game("nim"))

    # The change keeps the file's size. The awkward file now comes out of Helm's record of the release.
    changes = {"b": game("b", "Stones"), "new": game("new")}
    files = [set_file(folder, name, source) for name, source in changes.items()]
    namespace.release("upgrade", "--reuse-values", "--set=games.files.old=", *files)
    assert namespace.get("deployment")["spec"]["template"] == template, "the pods would restart"
    pod.sync()
    wanted = {name: version(source) for name, source in (sources | changes).items() if name != "old"}
    pod.machine.wait_until("offering the changed games", lambda: offered(url) == wanted)
    assert play(url, "b") == wanted["b"]


def test_a_file_of_the_largest_size_is_played_from_a_volume(api_server, network):
    source = (game("words") + b"//").ljust(4 << 20, b"a")
    (network.folder / "claims" / "words").mkdir(parents=True)
    (network.folder / "claims" / "words" / "words.js").write_bytes(source)
    namespace = Namespace(api_server, "volume")
    namespace.release("install", "--set=games.volume.persistentVolumeClaim.claimName=words")
    assert play(start(network, namespace)[1], "words") == version(source)


def test_the_values_hold_256_kib_of_games_however_badly_they_compress(api_server, tmp_path):
    noise = bytes(random.Random(1).choices(range(32, 127), k=256 << 10))
    full = set_file(tmp_path, "noise", noise)
    Namespace(api_server, "full").release("install", full)
    refusal = run("helm", "template", "parlor", CHART, full, set_file(tmp_path, "more", b"1")).stderr
    assert "the limit is 256 KiB: use games.existingConfigMap, or games.volume" in refusal


def test_a_key_may_have_its_js_or_not(tmp_path):
    keys = ["bare", "dotted.js", r"escaped\.js", "2048"]
    flags = [set_file(tmp_path, key, AWKWARD) for key in keys]
    manifest = output(run("helm", "template", "parlor", CHART, "--show-only=templates/game-files.yaml", *flags))
    files = {name: base64.b64decode(content) for name, content in yaml.safe_load(manifest)["binaryData"].items()}
    assert files == dict.fromkeys(["bare.js", "dotted.js", "escaped.js", "2048.js"], AWKWARD)


@pytest.mark.parametrize(
    ("games", "complaint"),
    [
        ({"files": {"sticks": "games/sticks.js"}}, "use --set-file"),
        ({"files": {"sticks": True}}, "sticks"),
        ({"files": {"sticks": {"ts": "source"}}}, "ts'"),
        ({"files": {"games/sticks.js": "source"}}, "letters, digits"),
        ({"files": {"sticks": "one", "sticks.js": "other"}}, "sticks.js twice"),
        ({"existingConfigMap": "mine", "volume": {"emptyDir": {}}}, "put every game on the volume"),
    ],
)
def test_mistaken_games_are_refused_with_the_mend(games, complaint):
    result = run("helm", "template", "parlor", CHART, f"--set-json=games={json.dumps(games)}")
    assert result.returncode != 0
    assert complaint in result.stderr


def test_games_are_neither_mounted_nor_logged_unless_asked_for():
    plain = rendered()
    assert "GAME" not in json.dumps(plain["ConfigMap"])
    assert "games" not in json.dumps(plain["Deployment"])
    logging = rendered("--set=games.logs=true")
    assert logging["ConfigMap"]["data"]["PARLOR_GAME_LOGS"] == "on"
    assert "WARNING: with games.logs" in logging["notes"]


def test_both_of_composes_replicas_play_a_file_that_is_saved_into_the_folder(stack):
    (stack.games / "saved.js").write_bytes(game("saved"))
    for name in ("parlor-1", "parlor-2"):
        url = f"http://{stack.machines[name].address}:50051"
        stack.machines[name].wait_until("offering the game", lambda url=url: "saved" in offered(url))
        assert play(url, "saved") == version(game("saved"))


def test_compose_mounts_the_named_folder_read_only_and_does_not_create_it(tmp_path):
    (tmp_path / "variables").write_text("GAMES_DIR=../mine\n")
    services = render(tmp_path, "--env-file", str(tmp_path / "variables"))
    for replica in (services["parlor-1"], services["parlor-2"]):
        (mount,) = [it for it in replica["volumes"] if it["target"] == replica["environment"]["PARLOR_GAMES_DIR"]]
        assert Path(mount["source"]) == tmp_path / "mine"
        assert mount["read_only"]
        assert mount["bind"]["create_host_path"] is False
