"""What a build puts in the package, and that it leaves the checkout alone. These need no server."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet

ROOT = Path(__file__).resolve().parents[3]
PACKAGE = "clients/python"
# Either setting would hide bytecode that a user's build leaves behind. The path would hide the installed package.
HIDING = ("PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "PYTHONPATH")


def python(*arguments, cwd, **variables):
    environment = {name: value for name, value in os.environ.items() if name not in HIDING} | variables
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def fresh_checkout(folder):
    shutil.copytree(ROOT / "proto", folder / "proto")
    ignored = shutil.ignore_patterns("admin", "games", "v1", "dist", "__pycache__", ".*_cache", ".venv")
    shutil.copytree(ROOT / PACKAGE, folder / PACKAGE, ignore=ignored)
    return folder


def contents(folder):
    return {path: path.is_file() and (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A read-only checkout, what it held at first, and the folder that pip has installed it into."""
    checkout, site = fresh_checkout(tmp_path_factory.mktemp("checkout")), tmp_path_factory.mktemp("site")
    before = contents(checkout)
    subprocess.run(["chmod", "-R", "a-w", checkout], check=True)
    offline = ["--no-build-isolation", "--no-deps", "--no-index"]
    try:
        python("-m", "pip", "install", *offline, "--no-compile", "--target", site, f"./{PACKAGE}", cwd=checkout)
    finally:
        subprocess.run(["chmod", "-R", "u+w", checkout], check=True)
    return checkout, before, site


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """A program that takes each name that the protos declare from its package, and from its `_pb2` module."""
    folder = tmp_path_factory.mktemp("program")
    protos = (ROOT / "proto").rglob("*.proto")
    python("-m", "grpc_tools.protoc", f"-I{ROOT / 'proto'}", "--descriptor_set_out=protos", *protos, cwd=folder)
    lines = []
    for file in FileDescriptorSet.FromString((folder / "protos").read_bytes()).file:
        module = f"{file.package}.{Path(file.name).stem}_pb2"
        values = [value for enum in file.enum_type for value in enum.value]
        names = [(module, declared.name) for declared in (*file.message_type, *file.enum_type, *values)]
        names += [(f"{module}_grpc", f"{service.name}Stub") for service in file.service]
        lines.append(f"import {file.package}, {module}, {module}_grpc")
        lines += [f"assert {file.package}.{name} is {home}.{name}" for home, name in names]
    lines += [
        "from typing import assert_type",
        "from parlor.v1 import BOT_LEVEL_EASY, BotLevel, ResignMatchRequest",
        "assert_type(BOT_LEVEL_EASY, BotLevel.ValueType)",
        "print(assert_type(ResignMatchRequest(match_id='ran').match_id, str))",
    ]
    assert "assert parlor.games.pachisi.v1." in "\n".join(lines)
    (folder / "program.py").write_text("\n".join(lines))
    return folder / "program.py"


def test_pip_installs_from_a_read_only_checkout_and_leaves_it_as_it_was(installed):
    checkout, before, site = installed
    assert (site / "parlor/v1/match_pb2.py").is_file()
    assert contents(checkout) == before


def test_every_name_is_in_its_package_and_in_its_pb2_module(installed, program):
    assert python(program, cwd=program.parent, PYTHONPATH=str(installed[2])) == "ran\n"


def test_mypy_sees_every_name_with_its_type(installed, program):
    verdict = python("-m", "mypy", "--strict", program, cwd=program.parent, PYTHONPATH=str(installed[2]))
    assert verdict.startswith("Success")


def test_a_wheel_and_an_sdist_hold_the_same_fresh_stubs_and_leave_the_checkout_as_it_was(tmp_path):
    def build(target, source, out):
        python("-m", "hatchling", "build", "--target", target, "--directory", tmp_path / out, cwd=source)
        return next((tmp_path / out).iterdir())

    def files(wheel):
        with zipfile.ZipFile(wheel) as archive:
            return {name: archive.read(name) for name in archive.namelist() if name.startswith("parlor/")}

    checkout = fresh_checkout(tmp_path / "checkout")
    (checkout / PACKAGE / "src/parlor/v1").mkdir()
    (checkout / PACKAGE / "src/parlor/v1/stale_pb2.py").touch()
    before = contents(checkout)
    wheel = files(build("wheel", checkout / PACKAGE, "wheel"))
    sdist = build("sdist", checkout / PACKAGE, "sdist")
    assert contents(checkout) == before
    assert "parlor/v1/match_pb2.pyi" in wheel
    assert "parlor/v1/stale_pb2.py" not in wheel

    subprocess.run(["tar", "-xzf", sdist, "-C", tmp_path], check=True)
    assert files(build("wheel", tmp_path / sdist.name.removesuffix(".tar.gz"), "from-sdist")) == wheel
