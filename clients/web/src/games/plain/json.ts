// The JSON values of a studio's own game. Objects are read only through `Object.entries`, so no key is special.

import { create } from "@bufbuild/protobuf";
import { type GameEffect, type GameOptions, type GameView, type Move, MoveSchema } from "parlor-client";

export type Scalar = null | boolean | number | string;
export type Json = Scalar | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export function isScalar(value: Json): value is Scalar {
  return value === null || typeof value !== "object";
}

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Undefined for text that is no JSON. */
export function parse(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** Undefined where the message is unset, or belongs to a built-in game. */
export function jsonOf(message: Move | GameView | GameEffect | GameOptions | undefined): Json | undefined {
  return message?.game.case === "json" ? parse(message.game.value) : undefined;
}

/** The options by name; none for a built-in game. */
export function optionsIn(options: GameOptions | undefined): [name: string, value: Json][] {
  const json = jsonOf(options);
  return isObject(json) ? Object.entries(json) : [];
}

export function jsonMove(text: string): Move {
  return create(MoveSchema, { game: { case: "json", value: text } });
}
