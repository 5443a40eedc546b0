"""Adds freshly generated stubs to each build, so that none is committed and the checkout is left as it was."""

import subprocess
import sys
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HERE = Path(__file__).resolve().parent
GENERATED = ("admin", "games", "v1")

# Python caches this file's bytecode beside it, if it may, before any line here can ask it not to.
with suppress(OSError):
    bytecode = Path(cache_from_source(__file__))
    bytecode.unlink()
    bytecode.parent.rmdir()


def generate(out: Path) -> None:
    subprocess.run([sys.executable, HERE / "generate_stubs.py", out], check=True)


class Stubs(BuildHookInterface[Any]):
    """The hook that hatchling finds."""

    _scratch: TemporaryDirectory[str]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        if (HERE / "PKG-INFO").is_file():  # A source distribution carries its stubs, and no protos.
            stubs = HERE / "src"
        else:
            # An editable install imports from the checkout, so its stubs have to be there.
            stubs = HERE / "src" if version == "editable" else Path(self._scratch.name)
            generate(stubs)
        if version != "editable":
            package = "src/parlor" if self.target_name == "sdist" else "parlor"
            build_data["force_include"] |= {str(stubs / "parlor" / name): f"{package}/{name}" for name in GENERATED}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
