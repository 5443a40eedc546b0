"""Writes the API reference as Markdown: buf build proto -o - | python api_reference.py"""

import sys
from collections.abc import Iterator, Sequence

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
    ServiceDescriptorProto,
)

HEADER = """\
# API reference

<!-- Generated from the comments in proto/ by `make api-docs`. Edit those, not this page. -->

Every service, message and enum in [proto/](../proto). See [clients.md](clients.md) for how a client puts them together,
and [stubs.md](stubs.md) for generating code. Of the fields that name the same `oneof`, at most one is set.
"""

# Where an element is in its file: the field numbers and indexes that lead to it.
Place = tuple[int, ...]


def anchor(name: str) -> str:
    """What a heading with this name is linked to by."""
    return name.replace(".", "").lower()


def title(full_name: str) -> str:
    """Games reuse names such as Move, so theirs go by the game: `pachisi.Move`."""
    return full_name.removeprefix(".parlor.").removeprefix("games.").replace("v1.", "")


def link(full_name: str) -> str:
    if not full_name.startswith(".parlor."):
        return f"`{full_name.lstrip('.')}`"
    return f"[{title(full_name)}](#{anchor(title(full_name))})"


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    if rows:
        lines = [headings, ["---"] * len(headings), *rows]
        cells = ([" ".join(str(cell).split()).replace("|", r"\|") for cell in line] for line in lines)
        yield "\n".join(f"| {' | '.join(line)} |" for line in cells)


class File:
    """The paragraphs for one .proto file."""

    def __init__(self, file: FileDescriptorProto) -> None:
        self._file = file
        self._comments = {tuple(at.path): at.leading_comments for at in file.source_code_info.location}

    def paragraphs(self) -> Iterator[str]:
        file, scope = self._file, f".{self._file.package}"
        yield f"## {file.name}"
        for index, service in enumerate(file.service):
            yield from self._service(service, scope, (file.SERVICE_FIELD_NUMBER, index))
        for index, message in enumerate(file.message_type):
            yield from self._message(message, scope, (file.MESSAGE_TYPE_FIELD_NUMBER, index))
        for index, enum in enumerate(file.enum_type):
            yield from self._enum(enum, scope, (file.ENUM_TYPE_FIELD_NUMBER, index))

    def _comment(self, *place: int) -> str:
        return "\n".join(line.removeprefix(" ") for line in self._comments.get(place, "").splitlines())

    def _heading(self, name: str, place: Place) -> Iterator[str]:
        yield f"### {title(name)}"
        yield self._comment(*place)

    def _service(self, service: ServiceDescriptorProto, scope: str, place: Place) -> Iterator[str]:
        yield from self._heading(f"{scope}.{service.name}", place)
        for index, method in enumerate(service.method):
            yield f"#### {method.name}"
            yield f"{link(method.input_type)} → {'a stream of ' * method.server_streaming}{link(method.output_type)}"
            yield self._comment(*place, service.METHOD_FIELD_NUMBER, index)

    def _message(self, message: DescriptorProto, scope: str, place: Place) -> Iterator[str]:
        name = f"{scope}.{message.name}"
        yield from self._heading(name, place)
        rows = [
            (f"`{field.name}`", kind(message, field), self._comment(*place, message.FIELD_FIELD_NUMBER, index))
            for index, field in enumerate(message.field)
        ]
        yield from table(("Field", "Type", "Meaning"), rows)
        for index, oneof in enumerate(message.oneof_decl):
            if comment := self._comment(*place, message.ONEOF_DECL_FIELD_NUMBER, index):
                yield f"Oneof `{oneof.name}`: {comment}"
        for index, nested in enumerate(message.nested_type):
            yield from self._message(nested, name, (*place, message.NESTED_TYPE_FIELD_NUMBER, index))
        for index, enum in enumerate(message.enum_type):
            yield from self._enum(enum, name, (*place, message.ENUM_TYPE_FIELD_NUMBER, index))

    def _enum(self, enum: EnumDescriptorProto, scope: str, place: Place) -> Iterator[str]:
        yield from self._heading(f"{scope}.{enum.name}", place)
        rows = [
            (f"`{value.name}`", value.number, self._comment(*place, enum.VALUE_FIELD_NUMBER, index))
            for index, value in enumerate(enum.value)
        ]
        yield from table(("Value", "Number", "Meaning"), rows)


def kind(message: DescriptorProto, field: FieldDescriptorProto) -> str:
    scalar = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
    name = link(field.type_name) if field.type_name else f"`{scalar}`"
    if field.label == field.LABEL_REPEATED:
        return f"repeated {name}"
    if field.proto3_optional:
        return f"optional {name}"
    if field.HasField("oneof_index"):
        return f"{name}, oneof `{message.oneof_decl[field.oneof_index].name}`"
    return name


def main() -> None:
    descriptors = FileDescriptorSet.FromString(sys.stdin.buffer.read())
    files = [file for file in descriptors.file if file.name.startswith("parlor/")]
    if not files:
        sys.exit("api_reference.py: the input holds none of Parlor's protos")
    files.sort(key=lambda file: (not file.service, file.package != "parlor.v1", file.name))
    contents = [
        (
            f"[{file.name}](#{anchor(file.name).replace('/', '')})",
            ", ".join(method.name for service in file.service for method in service.method)
            or ", ".join(item.name for item in file.message_type or file.enum_type),
        )
        for file in files
    ]
    paragraphs = [HEADER.strip(), *table(("File", "Holds"), contents)]
    paragraphs += [paragraph for file in files for paragraph in File(file).paragraphs()]
    sys.stdout.buffer.write("\n\n".join(filter(None, paragraphs)).encode() + b"\n")


if __name__ == "__main__":
    main()
