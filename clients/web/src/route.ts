// Where the player is. It lives in the URL's fragment, so a reload returns there, and an invite code reaches no log.

import { signal } from "@preact/signals";
import type { Ticket } from "./api/events";

export interface Route {
  screen: string;
  ticket: Ticket;
  /** Shows the list of legal moves even where the page has a board. */
  plain: boolean;
}

function parse(): Route {
  const [path = "", query] = location.hash.split("?");
  const [, screen = "", matchId = ""] = path.split("/");
  const params = new URLSearchParams(query);
  return { screen, ticket: { matchId, inviteCode: params.get("code") ?? "" }, plain: params.has("plain") };
}

export const route = signal(parse());
addEventListener("hashchange", () => (route.value = parse()));

export function linkTo(screen: "match" | "replay", matchId: string, inviteCode = ""): string {
  return `#/${screen}/${matchId}${inviteCode && `?code=${encodeURIComponent(inviteCode)}`}`;
}

export function goToMatch({ id }: { id: string }): void {
  location.hash = linkTo("match", id);
}
