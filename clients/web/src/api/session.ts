// Who is playing: a visitor, a guest, an account, or one of the studio's own players.

import { computed, signal } from "@preact/signals";
import type { Credentials } from "parlor-client";
import { credentials, parlor } from "./clients";
import { stored } from "./stored";

/** Changes only when another player signs in, not when a token is renewed. */
export const playerId = computed(() => credentials.value?.playerId);
export const hasAccount = computed(() => Boolean(credentials.value?.username));

/** The player whose session the studio handed over. Like a guest, it has no username. */
const handedPlayerId = stored("handedPlayerId", "");
export const isGuest = computed(
  () => Boolean(playerId.value) && !hasAccount.value && playerId.value !== handedPlayerId.value,
);
export const mayPlayRated = computed(() => Boolean(playerId.value) && !isGuest.value);

/** What a visitor has typed as a name, for when they first sit down. */
export const guestName = signal("");

let arrival: Promise<unknown> | undefined;

/** Makes the visitor a guest, unless they are somebody already. */
export async function ensurePlayer(): Promise<void> {
  if (credentials.peek()) return;
  const displayName = guestName.peek().trim() || `Guest ${Math.floor(1000 + Math.random() * 9000)}`;
  await (arrival ??= parlor.session.createGuest(displayName).finally(() => (arrival = undefined)));
}

/** The player's name, unless `ensurePlayer` made it up. */
export const chosenName = computed(() => credentials.value?.displayName.replace(/^Guest \d{4}$/, "") ?? "");

export function acceptHandover(handed: Credentials): void {
  handedPlayerId.value = handed.playerId;
  credentials.value = handed;
}
