"""Fills a pod's projected volume as the kubelet does."""

import base64
import shutil
import tempfile
from pathlib import Path
from typing import Any

from api_server import Namespace


def projected(namespace: Namespace, sources: list[Any]) -> dict[str, bytes]:
    """The files of these Secrets and ConfigMaps, of which the later ones win."""
    files: dict[str, bytes] = {}
    for source in sources:
        ((kind, reference),) = source.items()
        held = namespace.get(kind, reference["name"])
        encoded, texts = ("data", "") if kind == "secret" else ("binaryData", "data")
        content = {key: base64.b64decode(value) for key, value in held.get(encoded, {}).items()}
        content |= {key: value.encode() for key, value in held.get(texts, {}).items()}
        files |= {item["path"]: content[item["key"]] for item in reference.get("items", [])} or content
    return files


def write(folder: Path, files: dict[str, bytes]) -> None:
    """Each file is a link into `..data`, itself a link to a folder, so that one rename changes them all."""
    data = folder / "..data"
    old = data.resolve() if data.exists() else None
    new = Path(tempfile.mkdtemp(prefix="..", dir=folder))
    for name, content in files.items():
        (new / name).write_bytes(content)
    (folder / "..data_tmp").symlink_to(new.name)
    (folder / "..data_tmp").rename(data)

    shown = {link.name for link in folder.iterdir() if not link.name.startswith("..")}
    for name in files.keys() - shown:
        (folder / name).symlink_to(f"..data/{name}")
    for name in shown - files.keys():
        (folder / name).unlink()
    if old:
        shutil.rmtree(old)
