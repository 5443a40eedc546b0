// A studio's own games speak JSON. These put plain values into their messages, and take them out.

import { create, type JsonObject, type JsonValue } from "@bufbuild/protobuf";
import {
  type GameEffect,
  type GameOptions,
  GameOptionsSchema,
  type GameView,
  type Move,
  MoveSchema,
} from "./gen/parlor/v1/game_pb.js";

/** Undefined for a built-in game's message, and for a move that is secret. */
export function jsonValue(message: Move | GameView | GameEffect | GameOptions | undefined): JsonValue | undefined {
  return message?.game.case === "json" ? (JSON.parse(message.game.value) as JsonValue) : undefined;
}

export function jsonMove(move: JsonValue): Move {
  return create(MoveSchema, { game: { case: "json", value: stringify(move) } });
}

export function jsonOptions(options: JsonObject): GameOptions {
  return create(GameOptionsSchema, { game: { case: "json", value: stringify(options) } });
}

/** `JSON.stringify` alone would send null for NaN and infinity. */
function stringify(value: JsonValue): string {
  return JSON.stringify(value, (_, part: unknown) => {
    if (typeof part === "number" && !Number.isFinite(part)) throw new TypeError(`JSON cannot hold ${part}.`);
    return part;
  });
}
