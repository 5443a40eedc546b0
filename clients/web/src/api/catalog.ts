// The server's games. A studio's own come, change and go while it runs.

import { signal } from "@preact/signals";
import type { Game, Match } from "parlor-client";

export const catalog = signal<Game[]>([]);
const loaded = signal(false);

export function setCatalog(games: Game[]): void {
  catalog.value = games;
  loaded.value = true;
}

export function gameById(gameId: string): Game | undefined {
  return catalog.value.find((game) => game.id === gameId);
}

export function titleOf(gameId: string): string {
  return gameById(gameId)?.title ?? gameId;
}

/** What has become of a match's game since its table was opened. */
export function fateOf({ gameId, gameVersion }: Match): "same" | "changed" | "gone" {
  if (!loaded.value) return "same";
  const game = gameById(gameId);
  return !game ? "gone" : game.version === gameVersion ? "same" : "changed";
}

/** Whether the match may take moves that it does not list. Of another version that is not known, so the server judges. */
export function takesTypedMoves(match: Match): boolean {
  return fateOf(match) !== "same" || Boolean(gameById(match.gameId)?.partialLegalMoves);
}
