// Takes a session that the studio's site hands over in the address: `?session=` a refresh token, or `?token=` a JWT.

import { signal } from "@preact/signals";
import { Client, type Credentials, ParlorError } from "parlor-client";
import { credentials, SERVER } from "../api/clients";
import { acceptHandover, isGuest, playerId } from "../api/session";
import { explain } from "../ui/explain";

/** Set from when a session arrives until it is taken or dropped. */
export const handover = signal<{ handed?: Credentials; problem?: string } | undefined>(undefined);

/** Asks whose it is, with a client of its own, so that the present session stays until that is known. */
async function examine(refreshToken: string, accessToken: string): Promise<Credentials | undefined> {
  const { session } = new Client(SERVER, refreshToken ? {} : { token: () => accessToken });
  const { id, displayName, username } = await (refreshToken ? session.resume(refreshToken) : session.profile());
  return session.credentials ?? { playerId: id, displayName, username, accessToken, refreshToken };
}

function settle(handed?: Credentials): void {
  if (handed) acceptHandover(handed);
  handover.value = undefined;
}

function take(): void {
  const [path = "", query] = location.hash.split("?");
  const params = new URLSearchParams(query);
  const [refreshToken, accessToken] = [params.get("session") ?? "", params.get("token") ?? ""];
  if (!refreshToken && !accessToken) return;
  params.delete("session");
  params.delete("token");
  history.replaceState(null, "", [path, params.toString()].filter(Boolean).join("?"));

  handover.value = {};
  examine(refreshToken.trim(), accessToken.trim()).then(
    // Anyone can send such a link, so it replaces another player's session only if that player agrees.
    (handed) =>
      playerId.value && playerId.value !== handed?.playerId ? (handover.value = { handed }) : settle(handed),
    (error: unknown) => {
      const spoilt = !(error instanceof ParlorError) || error.reason?.startsWith("TOKEN_");
      handover.value = { problem: spoilt ? "The link is no longer valid. Go back, and open it anew." : explain(error) };
    },
  );
}

export function watchForHandover(): void {
  take();
  addEventListener("hashchange", take);
}

export function Handover() {
  const { handed, problem } = handover.value ?? {};
  if (!handed && !problem) return <p class="empty">Signing you in…</p>;
  return (
    <section class="card narrow stack">
      <h1>{handed ? "Switch players?" : "You could not be signed in"}</h1>
      {handed ? (
        <p>
          This link signs you in as <bdi class="name">{handed.displayName}</bdi>. Now you are{" "}
          <bdi class="name">{credentials.value?.displayName}</bdi>
          {isGuest.value ? ", a guest whose matches would be lost." : "."}
        </p>
      ) : (
        <p role="alert">{problem}</p>
      )}
      <div class="row end">
        <button type="button" onClick={() => settle()}>
          {handed ? "Stay as I am" : "Go on without"}
        </button>
        {handed && (
          <button type="button" class="primary" onClick={() => settle(handed)}>
            Switch
          </button>
        )}
      </div>
    </section>
  );
}
