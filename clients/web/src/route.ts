// Where the player is. It lives in the URL's fragment, so a reload returns there, and an invite code reaches no log.

import { signal } from "@preact/signals";
import type { Ticket } from "parlor-client";

export interface Route {
  screen: string;
  ticket: Ticket;
  /** The address is a watch link, whose code takes no seat. */
  watching: boolean;
  /** Shows the list of legal moves even where the page has a board. */
  plain: boolean;
}

/** Reads what follows the `#` of an address. */
export function parseRoute(address: string): Route {
  const [path = "", query] = address.slice(address.indexOf("#")).split("?");
  const [, screen = "", matchId = ""] = path.split("/");
  const params = new URLSearchParams(query);
  const ticket = { matchId, inviteCode: params.get("code") ?? "" };
  return { screen, ticket, watching: params.has("watch"), plain: params.has("plain") };
}

export const route = signal(parseRoute(location.hash));
addEventListener("hashchange", () => (route.value = parseRoute(location.hash)));

export function linkTo(screen: "match" | "replay", matchId: string, inviteCode = ""): string {
  return `#/${screen}/${matchId}${inviteCode && `?code=${encodeURIComponent(inviteCode)}`}`;
}

export function goToMatch({ id }: { id: string }): void {
  location.hash = linkTo("match", id);
}

export function isAtTable(matchId: string): boolean {
  return route.value.screen === "match" && route.value.ticket.matchId.toLowerCase() === matchId.toLowerCase();
}
