"""Writes the stubs into FOLDER/parlor, replacing any that are there: python generate_stubs.py FOLDER"""

import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

PROTO = Path(__file__).resolve().parent.parent.parent / "proto"


def compile_protos(out: Path) -> list[FileDescriptorProto]:
    """Writes the `_pb2` and `_pb2_grpc` modules with their types, and returns what the protos declare."""
    protos = sorted(str(path) for path in PROTO.rglob("*.proto"))
    with TemporaryDirectory() as scratch:
        descriptors = Path(scratch, "descriptors")
        outputs = [f"--python_out={out}", f"--grpc_python_out={out}", f"--descriptor_set_out={descriptors}"]
        outputs += [f"--mypy_out=quiet:{out}", f"--mypy_grpc_out=quiet:{out}"]
        subprocess.run([sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTO}", *outputs, *protos], check=True)
        return list(FileDescriptorSet.FromString(descriptors.read_bytes()).file)


def exports(file: FileDescriptorProto) -> dict[str, str]:
    """The file's messages, enums, enum values and stubs, each with the module that defines it."""
    module = file.name.removesuffix(".proto").replace("/", ".") + "_pb2"
    names = [message.name for message in file.message_type]
    for enum in file.enum_type:
        names += [enum.name, *(value.name for value in enum.value)]
    return dict.fromkeys(names, module) | {f"{service.name}Stub": f"{module}_grpc" for service in file.service}


def package_source(package: str, modules: dict[str, str]) -> str:
    """An `__init__.py`. Type checkers take an import as public only if `__all__` lists it."""
    lines = [f'"""The messages, enums and stubs of {package}. Generated from the protos: do not edit."""', ""]
    lines += [f"from {module} import {name}" for name, module in modules.items()]
    lines += ["", "__all__ = [", *(f'    "{name}",' for name in sorted(modules)), "]", ""]
    return "\n".join(lines)


def generate(out: Path) -> None:
    roots = [out / "parlor" / folder.name for folder in (PROTO / "parlor").iterdir() if folder.is_dir()]
    for root in roots:
        shutil.rmtree(root, ignore_errors=True)
    packages: dict[str, dict[str, str]] = defaultdict(dict)
    for file in compile_protos(out):
        packages[file.package] |= exports(file)
    for folder in [folder for root in roots for folder in root.glob("**/")]:
        package = ".".join(folder.relative_to(out).parts)
        (folder / "__init__.py").write_text(package_source(package, packages[package]) if package in packages else "")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if not (PROTO / "parlor").is_dir():
        sys.exit(f"{PROTO} is missing: build this package from a whole checkout of Parlor")
    generate(Path(sys.argv[1]))
