// What waits for the player across all matches: turns, invitations, rematch offers and friend requests.

import { computed, effect, signal } from "@preact/signals";
import { Friendship, type Match, type Notice as Item, type Player } from "parlor-client";
import { ban, parlor } from "./clients";
import { playerId } from "./session";
import { isFront } from "./tabs";

export type Notice =
  | { kind: "turn" | "invitation"; match: Match }
  | { kind: "rematch"; match: Match; previousMatchId: string }
  | { kind: "friend"; player: Player };

/** By the id of the match or player that each is about. */
const waiting = signal<ReadonlyMap<string, Notice>>(new Map());
export const notices = computed(() => (ban.value ? [] : [...waiting.value.values()].filter(isPressing)));

/** Each counts changes of a kind, so that what shows them knows when to read again. */
export const changes = { friends: signal(0), blocks: signal(0), matches: signal(0), chat: signal(0) };
type Topic = keyof typeof changes;

const otherTabs = new BroadcastChannel("parlor.notices");

/** Tells every tab. */
export function changed(...topics: Topic[]): void {
  for (const topic of topics) {
    changes[topic].value++;
    otherTabs.postMessage(topic);
  }
}

/** A turn against bots alone, with no clock, can wait for ever. */
function isPressing(notice: Notice): boolean {
  if (notice.kind !== "turn") return true;
  const { position, seats } = notice.match;
  return position?.deadline !== undefined || seats.filter((seat) => seat.playerId).length > 1;
}

function apply(all: Map<string, Notice>, item: Item): void {
  switch (item.case) {
    case "reset":
      all.clear();
      // These are not told again after a break.
      changed("friends", "chat");
      break;
    case "yourTurn":
      all.set(item.value.id, { kind: "turn", match: item.value });
      break;
    case "invitation":
      all.set(item.value.id, { kind: "invitation", match: item.value });
      break;
    case "rematchOffer": {
      const { match, previousMatchId } = item.value;
      if (match) all.set(match.id, { kind: "rematch", match, previousMatchId });
      break;
    }
    case "friend": {
      const { player, friendship } = item.value;
      if (player && friendship === Friendship.RECEIVED) all.set(player.id, { kind: "friend", player });
      else if (player) all.delete(player.id);
      changed("friends");
      break;
    }
    case "matchStarted":
    case "matchEnded":
      changed("matches");
      break;
    case "chat":
      changed("chat");
      break;
    case "settledMatchId":
      all.delete(item.value);
      break;
  }
}

async function stream(signal: AbortSignal): Promise<void> {
  const all = new Map<string, Notice>();
  let complete = false;
  for await (const item of parlor.notices({ signal })) {
    apply(all, item);
    // The first heartbeat closes the opening list. Until then the old list stays up, so that nothing flickers.
    if (item.case === "reset" || item.case === "heartbeat") complete = item.case === "heartbeat";
    if (complete) otherTabs.postMessage((waiting.value = new Map(all)));
  }
}

/** Keeps `notices` current. The front tab streams them, and passes them to the others. */
export function watchNotices(onRefusal: (error: unknown) => void): void {
  otherTabs.onmessage = ({ data }: MessageEvent<Map<string, Notice> | Topic>) => {
    if (typeof data === "string") changes[data].value++;
    else waiting.value = data;
  };
  playerId.subscribe(() => (waiting.value = new Map()));
  effect(() => {
    if (!playerId.value || !isFront.value) return;
    const stop = new AbortController();
    stream(stop.signal).catch(onRefusal);
    return () => stop.abort();
  });
}
