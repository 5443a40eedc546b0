// What the server offers. A studio's own games come, change and go while it runs.

import { signal } from "@preact/signals";
import { games } from "./clients";
import type { Game, ListGamesResponse, Match } from "./proto";
import { retrying } from "./retry";
import { accountsAllowed, guestsAllowed } from "./session";

export const catalog = signal<Game[]>([]);
const loaded = signal(false);

export async function loadCatalog(): Promise<void> {
  adopt(await retrying(() => games.listGames({})));
}

/** Reads the list again. If that fails, the old one serves until the next time. */
export function refreshCatalog(): void {
  if (loaded.peek()) games.listGames({}).then(adopt, () => undefined);
}

function adopt(response: ListGamesResponse): void {
  catalog.value = response.games;
  loaded.value = true;
  guestsAllowed.value = !response.guestsDisabled;
  accountsAllowed.value = !response.accountsDisabled;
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
