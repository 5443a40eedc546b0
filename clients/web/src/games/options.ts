// Converts between a built-in game's options and the form's ticks, by way of protobuf's JSON.

import { fromJson, toJson } from "@bufbuild/protobuf";
import { type GameOptions, GameOptionsSchema } from "parlor-client";

/** By field name. */
export type Chosen = Record<string, boolean>;

export function gameOptions(gameId: string, chosen: Chosen): GameOptions | undefined {
  return Object.keys(chosen).length > 0 ? fromJson(GameOptionsSchema, { [gameId]: chosen }) : undefined;
}

export function chosenOptions(options: GameOptions | undefined): Chosen {
  if (options?.game.case === "json") return {};
  const byGame = options && toJson(GameOptionsSchema, options, { useProtoFieldName: true });
  return Object.values((byGame ?? {}) as Record<string, Chosen>)[0] ?? {};
}
