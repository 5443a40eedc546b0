"""What .dockerignore lets into the image's build."""

import re
import tomllib

from machines import DEPLOY

ROOT = DEPLOY.parent


def reaches_the_build(path):
    """The last line that names the path, or a folder above it, decides."""
    lines = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    deciding = [line for line in lines if line == "*" or path.resolve().is_relative_to(ROOT / line.removeprefix("!"))]
    return deciding[-1].startswith("!")


def test_the_build_gets_every_crate_and_every_file_that_is_compiled_in_but_no_secret():
    members = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["members"]
    manifests = [manifest for member in members for manifest in ROOT.glob(f"{member}/Cargo.toml")]
    included = [
        source.parent / name
        for source in ROOT.glob("crates/*/src/**/*.rs")
        for name in re.findall(
            r'include_(?:str|bytes)!\(\s*"(.+?)"', source.read_text().split("#[cfg(test)]\nmod tests")[0]
        )
    ]
    assert "prelude.js" in {file.name for file in included}
    assert [file for file in manifests + included if not reaches_the_build(file)] == []
    assert not reaches_the_build(DEPLOY / "parlor.env")
