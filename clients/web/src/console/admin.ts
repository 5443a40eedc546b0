// The admin API's client, and who is signed in to it.

import { batch, computed, signal } from "@preact/signals";
import { refusedFor } from "parlor-client";
import { createAdminClient, type GetOverviewResponse } from "parlor-client/admin";
import { setCatalog } from "../api/catalog";
import { secret } from "./key";

/** Set once the server has taken the key. */
export const overview = signal<GetOverviewResponse | undefined>(undefined);
export const isFullKey = computed(() => overview.value?.staff === false);
/** The server has stopped taking the key that was signed in. */
export const keyLapsed = signal(false);

export const admin = createAdminClient(new URL(".", location.href).href, {
  callTimeoutMs: 30_000,
  // Staff would rather be told of an outage than watch a button wait.
  patienceMs: 5000,
  key() {
    const key = secret.peek();
    if (!key) throw new Error("You are signed out.");
    return key;
  },
  onError(error) {
    if (secret.peek() && refusedFor(error, "TOKEN_INVALID", "TOKEN_MISSING")) signOut({ lapsed: true });
  },
});

function adopt(response: GetOverviewResponse): void {
  setCatalog(response.games);
  overview.value = response;
}

export async function loadOverview(): Promise<void> {
  const asker = secret.peek();
  const response = await admin.getOverview({});
  if (asker === secret.peek()) adopt(response);
}

export async function signIn(typed: string): Promise<void> {
  // A header can carry nothing else.
  if (!/^[ -~]+$/.test(typed)) throw new Error("A key has only plain letters, digits and signs. Copy it again.");
  const response = await admin.getOverview({}, { headers: { authorization: `Bearer ${typed}` } });
  batch(() => {
    adopt(response);
    secret.value = typed;
  });
}

export function signOut({ lapsed = false } = {}): void {
  batch(() => {
    secret.value = undefined;
    overview.value = undefined;
    keyLapsed.value = lapsed;
  });
}
