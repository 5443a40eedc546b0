"""Generates the stubs whenever the package is built, so that none is committed. Run it to get them in a checkout."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HERE = Path(__file__).resolve().parent
PROTO = HERE.parent.parent / "proto"


def generate() -> None:
    """Replaces the stubs under src/parlor."""
    out = HERE / "src"
    for stale in ("admin", "games", "v1"):
        shutil.rmtree(out / "parlor" / stale, ignore_errors=True)
    outputs = [f"--python_out={out}", f"--grpc_python_out={out}"]
    outputs += [f"--mypy_out=quiet:{out}", f"--mypy_grpc_out=quiet:{out}"]
    protos = sorted(str(path) for path in PROTO.rglob("*.proto"))
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTO}", *outputs, *protos], check=True)
    for folder in [path for path in (out / "parlor").rglob("*") if path.is_dir() and path.name != "__pycache__"]:
        (folder / "__init__.py").touch()


class Stubs(BuildHookInterface[Any]):
    """The hook that hatchling finds."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if (PROTO / "parlor").is_dir():
            generate()
        elif not (HERE / "src/parlor/v1").is_dir():  # A source distribution carries its stubs.
            raise FileNotFoundError(f"{PROTO} is missing: build this package from a whole checkout of Parlor")


if __name__ == "__main__":
    generate()
