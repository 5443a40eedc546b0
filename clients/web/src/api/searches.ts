// The quick tables at which the player waits. The server gives one up unless it is followed, so the page follows it
// from every screen.

import { computed } from "@preact/signals";
import { type Match, MatchState, mergedInto } from "parlor-client";
import { playerId } from "./session";
import { stored } from "./stored";

/** With a clock of so many seconds a move, the server keeps the seat by itself. */
const SLOW_CLOCK = 3600n;

const all = stored<{ matchId: string; playerId?: string }[]>("searches", []);
export const searches = computed(() =>
  all.value.flatMap((one) => (one.playerId === playerId.value ? one.matchId : [])),
);

function add(matchId: string): void {
  if (!searches.value.includes(matchId)) all.value = [...all.value, { matchId, playerId: playerId.value }];
}

export function beginSearch({ id, state, settings }: Match): void {
  if (state === MatchState.WAITING && (settings?.turnTimeout?.seconds ?? 0n) < SLOW_CLOCK) add(id);
}

export function endSearch(matchId: string): void {
  if (searches.value.includes(matchId)) all.value = all.value.filter((one) => one.matchId !== matchId);
}

/** Ends the search if the player no longer waits at this table, or moves it to the table that this was merged into. */
export function settleSearch(match: Match): void {
  if (!searches.value.includes(match.id) || (match.state === MatchState.WAITING && match.yourSeat !== undefined))
    return;
  endSearch(match.id);
  if (mergedInto(match)) add(mergedInto(match));
}
