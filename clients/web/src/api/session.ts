// Who is playing: guests, accounts, signing in and out.

import { computed, signal } from "@preact/signals";
import { anonymous, credentials, players } from "./clients";
import type { Player, Session } from "./proto";
import { retrying } from "./retry";

/** Changes only when another player signs in, not when a token is renewed. */
export const playerId = computed(() => credentials.value?.playerId);
export const hasAccount = computed(() => Boolean(credentials.value?.username));

/** The ways in that the operator has left open. */
export const guestsAllowed = signal(true);
export const accountsAllowed = signal(true);
/** Whether players may delete themselves. */
export const selfDeleteAllowed = signal(true);

/** What a visitor has typed as a name, for when they first sit down. */
export const guestName = signal("");

async function begin(call: Promise<{ player?: Player; session?: Session }>): Promise<void> {
  const { player, session } = await call;
  if (!player || !session) throw new Error("The server sent no session.");
  const { id, displayName, username } = player;
  const { accessToken, refreshToken } = session;
  credentials.value = { playerId: id, displayName, username, accessToken, refreshToken };
}

let arrival: Promise<void> | undefined;

/** Makes the visitor a guest, unless they are somebody already. */
export async function ensurePlayer(): Promise<void> {
  if (credentials.peek()) return;
  if (!guestsAllowed.peek()) throw new Error("This server takes no guests. Sign in to play.");
  const displayName = guestName.peek().trim() || `Guest ${Math.floor(1000 + Math.random() * 9000)}`;
  arrival ??= begin(retrying(() => anonymous.createGuest({ displayName }))).finally(() => (arrival = undefined));
  await arrival;
}

export function signIn(username: string, password: string): Promise<void> {
  return begin(anonymous.signIn({ username, password }));
}

/** A guest's token goes along, so the guest becomes the account and keeps its matches. */
export function createAccount(username: string, password: string, displayName: string): Promise<void> {
  return begin(players.createAccount({ username, password, displayName }));
}

/** Forgets the session first, so that a shared computer is safe even while the server is away. */
export async function signOut(): Promise<void> {
  const refreshToken = credentials.peek()?.refreshToken;
  credentials.value = undefined;
  if (refreshToken) await retrying(() => anonymous.signOut({ refreshToken }));
}

export async function deleteAccount(password: string): Promise<void> {
  await players.deleteAccount({ password });
  credentials.value = undefined;
}
