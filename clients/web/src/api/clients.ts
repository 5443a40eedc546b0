// The page's one client, with its session in local storage.

import { computed, signal } from "@preact/signals";
import { Client, type Credentials, type ParlorError } from "parlor-client";
import { stored } from "./stored";

export const SERVER = new URL(".", location.href).href;
export const credentials = stored<Credentials | undefined>("credentials", undefined);

const lastBan = signal<{ playerId?: string; refusal: ParlorError } | undefined>(undefined);
/** Set if the server has refused the present player as banned. The session is kept, as the ban may end. */
export const ban = computed(() =>
  lastBan.value?.playerId === credentials.value?.playerId ? lastBan.value?.refusal : undefined,
);

export const parlor = new Client(SERVER, {
  store: { get: () => credentials.peek(), set: (changed) => (credentials.value = changed) },
  onError(refusal) {
    // A sign-in is refused for another player than the present one.
    if (refusal.reason !== "PLAYER_BANNED" || refusal.method === "SignIn") return;
    lastBan.value = { playerId: credentials.peek()?.playerId, refusal };
  },
});
export const { games, matches, players } = parlor;
