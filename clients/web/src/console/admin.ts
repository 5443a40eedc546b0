// The admin API's client, and who is signed in to it.

import { batch, computed, signal } from "@preact/signals";
import { Code, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { setCatalog } from "../api/catalog";
import { refusedFor } from "../api/refusal";
import { secret } from "./key";
import { AdminService, type GetOverviewResponse } from "./proto";
import { forStaff } from "./refusals";

/** Set once the server has taken the key. */
export const overview = signal<GetOverviewResponse | undefined>(undefined);
export const isFullKey = computed(() => overview.value?.staff === false);
/** The server has stopped taking the key that was signed in. */
export const keyLapsed = signal(false);

const authorize: Interceptor = (next) => async (request) => {
  const sent = secret.peek();
  // Signing in brings a secret of its own.
  if (!request.header.has("authorization")) {
    if (!sent) throw new ConnectError("You are signed out.", Code.Unauthenticated);
    request.header.set("authorization", `Bearer ${sent}`);
  }
  try {
    return await next(request);
  } catch (error) {
    if (sent && sent === secret.peek() && refusedFor(error, "TOKEN_INVALID", "TOKEN_MISSING"))
      signOut({ lapsed: true });
    throw forStaff(error);
  }
};

export const admin = createClient(
  AdminService,
  createGrpcWebTransport({
    baseUrl: new URL(".", location.href).href,
    defaultTimeoutMs: 30_000,
    interceptors: [authorize],
  }),
);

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
