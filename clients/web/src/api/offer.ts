// What the server offers to players: its games, and what the operator lets them do.

import { computed, signal } from "@preact/signals";
import { ClientTables, type ListGamesResponse } from "parlor-client";
import { setCatalog } from "./catalog";
import { credentials, games } from "./clients";

/** Until the server has answered, nothing is offered. */
const offer = signal<ListGamesResponse | undefined>(undefined);

export const offerKnown = computed(() => offer.value !== undefined);
export const guestsAllowed = computed(() => offer.value?.guestsDisabled === false);
export const accountsAllowed = computed(() => offer.value?.accountsDisabled === false);
export const selfDeleteAllowed = computed(() => offer.value?.selfDeleteDisabled === false);
export const chatAllowed = computed(() => offer.value?.chatDisabled === false);
/** Whether the visitor is a player, or becomes a guest by sitting down. */
export const mayPlay = computed(() => credentials.value !== undefined || guestsAllowed.value);
/** Whether players open tables here, or the studio's backend arranges them all. */
export const playersOpenTables = computed(() => offer.value?.clientTables !== ClientTables.NONE);

let reading: Promise<void> | undefined;

/** Calls that overlap share one reading. */
export function loadOffer(): Promise<void> {
  const read = async () => {
    offer.value = await games.listGames({});
    setCatalog(offer.value.games);
  };
  return (reading ??= read().finally(() => (reading = undefined)));
}

/** Reads the offer again. If that fails, the old one serves until the next time. */
export function refreshOffer(): void {
  loadOffer().catch(() => undefined);
}

/** Whether the visitor may open such a table, by any of the three calls that do. */
export function mayOpenTable({ rated = false } = {}): boolean {
  return mayPlay.value && playersOpenTables.value && !(rated && offer.value?.clientTables === ClientTables.UNRATED);
}
