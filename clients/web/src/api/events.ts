// Follows a match: a snapshot, then every event once and in order, across broken connections.

import { matches } from "./clients";
import { setServerTime } from "./clock";
import type { Event, Heartbeat, Match, StreamEventsResponse } from "./proto";
import { refusedFor } from "./refusal";
import { subscribe } from "./retry";

/** What it takes to see a match. The code is needed only at a closed table. */
export interface Ticket {
  matchId: string;
  inviteCode: string;
}

export interface Follower {
  /** The newest state that the follower holds, which the stream resumes from. */
  readonly latest: Match | undefined;
  /** Replaces all that came before. */
  onSnapshot(match: Match): void;
  onEvent(event: Event): void;
  /** An outage extends the clock, which no event tells. */
  onHeartbeat(heartbeat: Heartbeat): void;
  onConnected(connected: boolean): void;
}

/** Returns when the match is over or `stop` fires. */
export async function follow(ticket: Ticket, follower: Follower, stop: AbortSignal): Promise<void> {
  let historyLost = false;
  for (;;) {
    try {
      await subscribe<StreamEventsResponse>(
        {
          open(options) {
            const from = historyLost ? undefined : follower.latest;
            return matches.streamEvents({ ...ticket, afterSequence: from?.sequence, afterTag: from?.tag }, options);
          },
          receive({ item, serverTime }) {
            historyLost = false;
            setServerTime(serverTime);
            if (item.case === "snapshot") follower.onSnapshot(item.value);
            if (item.case === "event") follower.onEvent(item.value);
            if (item.case === "heartbeat") follower.onHeartbeat(item.value);
          },
          connected: (connected) => follower.onConnected(connected),
        },
        stop,
      );
      return;
    } catch (error) {
      if (!refusedFor(error, "HISTORY_CHANGED")) throw error;
      historyLost = true;
    }
  }
}

/** Reads the past events after number `after`, up to and including `until`. */
export async function history(ticket: Ticket, after: number, until: number): Promise<Event[]> {
  const events: Event[] = [];
  const done = new AbortController();
  if (after >= until) return events;
  await subscribe<StreamEventsResponse>(
    {
      open: (options) =>
        matches.streamEvents({ ...ticket, afterSequence: after + events.length, omitLegalMoves: true }, options),
      receive({ item }) {
        if (item.case === "event") events.push(item.value);
        if (after + events.length >= until) done.abort();
      },
    },
    done.signal,
  );
  return events;
}
