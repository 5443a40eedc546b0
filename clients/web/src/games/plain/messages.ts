// Spells a built-in game's protobuf messages, field by field.

import { type JsonValue, toJson } from "@bufbuild/protobuf";
import { type GameView, GameViewSchema, type Move, MoveSchema } from "parlor-client";

const AS_WRITTEN = { useProtoFieldName: true, alwaysEmitImplicit: true };

function spell(json: JsonValue): string {
  if (Array.isArray(json)) return `[${json.map(spell).join("; ")}]`;
  if (json === null || typeof json !== "object") return String(json);
  return `(${fieldsOf(json).join(", ")})`;
}

function fieldsOf(json: JsonValue | undefined): string[] {
  const fields = Object.entries((json ?? {}) as Record<string, JsonValue>);
  return fields.map(([name, value]) => `${name.replaceAll("_", " ")} ${spell(value)}`.replace(" ()", ""));
}

/** The fields of the one game that a message holds. None if the game is newer than this page's stubs. */
function gameFields(json: JsonValue): string[] {
  return fieldsOf(Object.values(json as Record<string, JsonValue>)[0]);
}

export function moveFields(move: Move): string {
  return gameFields(toJson(MoveSchema, move, AS_WRITTEN)).join(", ");
}

export function viewFields(view: GameView): string {
  return gameFields(toJson(GameViewSchema, view, AS_WRITTEN)).join("\n");
}
