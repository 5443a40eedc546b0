// What the server offers.

import { signal } from "@preact/signals";
import { games } from "./clients";
import type { Game } from "./proto";
import { retrying } from "./retry";
import { accountsAllowed, guestsAllowed } from "./session";

export const catalog = signal<Game[]>([]);

export async function loadCatalog(): Promise<void> {
  const response = await retrying(() => games.listGames({}));
  catalog.value = response.games;
  guestsAllowed.value = !response.guestsDisabled;
  accountsAllowed.value = !response.accountsDisabled;
}

export function titleOf(gameId: string): string {
  return catalog.value.find((game) => game.id === gameId)?.title ?? gameId;
}
