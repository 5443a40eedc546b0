// Which screen is shown. It lives in the URL's fragment, so a reload returns there and the address can be passed on.

import { signal } from "@preact/signals";

function parse() {
  const [path = "", query] = location.hash.split("?");
  const [, screen = "", id = ""] = path.split("/");
  return { path, screen, id: decode(id), params: new URLSearchParams(query) };
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export const route = signal(parse());
addEventListener("hashchange", () => (route.value = parse()));

export function playerAddress(playerId: string): string {
  return `#/player/${encodeURIComponent(playerId)}`;
}

export function matchAddress(matchId: string): string {
  return `#/match/${encodeURIComponent(matchId)}`;
}

export function param(name: string): string {
  return route.value.params.get(name) ?? "";
}

/** Changes a filter or the like in the address, with no new entry in the history. An empty value removes it. */
export function setParam(name: string, value: string): void {
  const { path, params } = parse();
  if (value) params.set(name, value);
  else params.delete(name);
  const query = params.toString();
  history.replaceState(null, "", `${path || "#/"}${query && `?${query}`}`);
  route.value = parse();
}
