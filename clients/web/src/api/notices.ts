// What waits for the player across all matches: turns, invitations, rematch offers and friend requests.

import { computed, effect, signal } from "@preact/signals";
import { ban, players } from "./clients";
import { setServerTime } from "./clock";
import { Friendship, type Match, type Player, type StreamNoticesResponse } from "./proto";
import { subscribe } from "./retry";
import { playerId } from "./session";
import { isFront } from "./tabs";

export type Notice =
  | { kind: "turn" | "invitation"; match: Match }
  | { kind: "rematch"; match: Match; previousMatchId: string }
  | { kind: "friend"; player: Player };

/** By the id of the match or player that each is about. */
const waiting = signal<ReadonlyMap<string, Notice>>(new Map());
export const notices = computed(() => (ban.value ? [] : [...waiting.value.values()].filter(isPressing)));
/** Counts changes to friendships, so that a list of friends knows when to reload. */
export const friendChanges = signal(0);
/** Counts the player's matches that have started, such as those that the studio's backend arranged. */
export const matchStarts = signal(0);

/** A turn against bots alone, with no clock, can wait for ever. */
function isPressing(notice: Notice): boolean {
  if (notice.kind !== "turn") return true;
  const { position, seats } = notice.match;
  return position?.deadline !== undefined || seats.filter((seat) => seat.playerId).length > 1;
}

function apply(all: Map<string, Notice>, { item }: StreamNoticesResponse): void {
  switch (item.case) {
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
      friendChanges.value++;
      break;
    }
    case "matchStarted":
      matchStarts.value++;
      break;
    case "settledMatchId":
      all.delete(item.value);
      break;
  }
}

/** Keeps `notices` current. The front tab streams them, and passes them to the others. */
export function watchNotices(onRefusal: (error: unknown) => void): void {
  const otherTabs = new BroadcastChannel("parlor.notices");
  otherTabs.onmessage = ({ data }: MessageEvent<Map<string, Notice>>) => (waiting.value = data);
  playerId.subscribe(() => (waiting.value = new Map()));

  effect(() => {
    if (!playerId.value || !isFront.value) return;
    const stop = new AbortController();
    const all = new Map<string, Notice>();
    let complete = false;
    subscribe<StreamNoticesResponse>(
      {
        open(options) {
          all.clear();
          complete = false;
          return players.streamNotices({}, options);
        },
        receive(response) {
          setServerTime(response.serverTime);
          apply(all, response);
          // The first heartbeat closes the opening list. Until then the old list stays up, so that nothing flickers.
          complete ||= response.item.case === "heartbeat";
          if (complete) otherTabs.postMessage((waiting.value = new Map(all)));
        },
      },
      stop.signal,
    ).catch(onRefusal);
    return () => stop.abort();
  });
}
