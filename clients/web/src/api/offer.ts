// What the server offers to players: its games, and what the operator lets them do.

import { signal } from "@preact/signals";
import { setCatalog } from "./catalog";
import { games } from "./clients";
import { ClientTables, type ListGamesResponse } from "./proto";
import { retrying } from "./retry";
import { accountsAllowed, guestsAllowed, selfDeleteAllowed } from "./session";

/** Undefined until the server has answered. */
const clientTables = signal<ClientTables | undefined>(undefined);

export async function loadOffer(): Promise<void> {
  adopt(await retrying(() => games.listGames({})));
}

/** Reads the offer again. If that fails, the old one serves until the next time. */
export function refreshOffer(): void {
  if (clientTables.peek() !== undefined) games.listGames({}).then(adopt, () => undefined);
}

function adopt(response: ListGamesResponse): void {
  setCatalog(response.games);
  clientTables.value = response.clientTables;
  guestsAllowed.value = !response.guestsDisabled;
  accountsAllowed.value = !response.accountsDisabled;
  selfDeleteAllowed.value = !response.selfDeleteDisabled;
}

/** Whether a player may open such a table, by any of the three calls that do. */
export function mayOpenTable({ rated = false } = {}): boolean {
  return clientTables.value !== ClientTables.NONE && !(rated && clientTables.value === ClientTables.UNRATED);
}
