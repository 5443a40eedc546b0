// The service clients. Their calls carry the player's access token, and renew it when it is refused.

import { createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { computed, signal } from "@preact/signals";
import { GameService, MatchService, PlayerService } from "./proto";
import { explain, refusedFor } from "./refusal";
import { stored } from "./stored";

export interface Credentials {
  playerId: string;
  displayName: string;
  /** Empty for a guest. */
  username: string;
  accessToken: string;
  refreshToken: string;
}

export const credentials = stored<Credentials | undefined>("credentials", undefined);

const lastBan = signal<{ playerId: string; explanation: string } | undefined>(undefined);
/** What the server said, if it has refused the present player as banned. */
export const ban = computed(() =>
  lastBan.value?.playerId === credentials.value?.playerId ? lastBan.value?.explanation : undefined,
);

/** Notes a ban, whether it refuses a call or ends a stream. The session is kept, as the ban may end. */
const heedBans: Interceptor = (next) => async (request) => {
  const playerId = credentials.peek()?.playerId;
  const note = (error: unknown): never => {
    if (playerId && refusedFor(error, "PLAYER_BANNED")) lastBan.value = { playerId, explanation: explain(error) };
    throw error;
  };
  const response = await next(request).catch(note);
  return response.stream ? { ...response, message: catching(response.message, note) } : response;
};

async function* catching<T>(stream: AsyncIterable<T>, onError: (error: unknown) => never): AsyncIterable<T> {
  try {
    yield* stream;
  } catch (error) {
    onError(error);
  }
}

const authorize: Interceptor = (next) => async (request) => {
  // A stream's request is an iterator, which a second attempt would find used up.
  const streamed: object[] = [];
  if (request.stream) for await (const message of request.message) streamed.push(message);
  const send = () => {
    const token = credentials.peek()?.accessToken;
    if (token) request.header.set("authorization", `Bearer ${token}`);
    else request.header.delete("authorization");
    return next(request.stream ? { ...request, message: iterate(streamed) as typeof request.message } : request);
  };
  try {
    return await send();
  } catch (error) {
    if (!refusedFor(error, "TOKEN_EXPIRED", "TOKEN_INVALID")) throw error;
    await (renewal ??= renew().finally(() => (renewal = undefined)));
    return send();
  }
};

// eslint-disable-next-line @typescript-eslint/require-await -- Connect asks for an asynchronous iterator.
async function* iterate<T>(items: T[]): AsyncIterable<T> {
  yield* items;
}

/** The renewal under way, which calls that fail together share. */
let renewal: Promise<void> | undefined;

async function renew(): Promise<void> {
  const before = credentials.peek();
  if (!before) return;
  let after: Credentials | undefined;
  try {
    const { session } = await anonymous.refreshSession({ refreshToken: before.refreshToken });
    after = session ? { ...before, accessToken: session.accessToken, refreshToken: session.refreshToken } : before;
  } catch (error) {
    // Only the server's word ends a session: it is a guest's one way back in.
    if (!refusedFor(error, "TOKEN_INVALID")) throw error;
  }
  if (credentials.peek()?.refreshToken === before.refreshToken) credentials.value = after;
}

function transport(...interceptors: Interceptor[]) {
  return createGrpcWebTransport({ baseUrl: new URL(".", location.href).href, defaultTimeoutMs: 15_000, interceptors });
}

/** For the calls that start and end sessions, which a stale token must not spoil. */
export const anonymous = createClient(PlayerService, transport());
export const games = createClient(GameService, transport());
export const players = createClient(PlayerService, transport(heedBans, authorize));
export const matches = createClient(MatchService, transport(heedBans, authorize));
