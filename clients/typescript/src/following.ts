// The two streams: of a match's events, and of a player's notices.

import { equals } from "@bufbuild/protobuf";
import { type Timestamp, timestampMs, TimestampSchema } from "@bufbuild/protobuf/wkt";
import { type CallOptions, createClient } from "@connectrpc/connect";
import type { Connection } from "./connection.js";
import { refusedFor } from "./errors.js";
import type { Event } from "./gen/parlor/v1/event_pb.js";
import type { Match } from "./gen/parlor/v1/match_pb.js";
import { MatchService } from "./gen/parlor/v1/match_service_pb.js";
import { PlayerService, type StreamNoticesResponse } from "./gen/parlor/v1/player_service_pb.js";
import { afterEvent } from "./snapshot.js";
import { resuming, type StreamOptions } from "./streams.js";

/** What it takes to see a match. The invite code, or the watch code, is needed only at a closed table. */
export interface Ticket {
  matchId: string;
  inviteCode?: string;
}

/** A step of a match, with `match` as it stands after it. */
export type Update =
  /** Replaces all that came before. It comes first, and again if a failover has dropped events. */
  | { kind: "snapshot"; match: Match }
  | { kind: "event"; match: Match; event: Event }
  /** An outage has extended `position.deadline`. */
  | { kind: "deadline"; match: Match };

export interface FollowOptions extends StreamOptions {
  /** A snapshot that you hold. The updates then begin with the event after it. */
  from?: Match;
  /** Told which seats' players are at the table: at first, and whenever that changes. */
  onPresence?: (onlineSeats: number[]) => void;
}

/** After `reset`, forget what waited: all that still does is told again, up to the next `heartbeat`. */
export type Notice = StreamNoticesResponse["item"] | { case: "reset"; value?: undefined };

export class Streams {
  /** How far the server's clock is ahead of this device's. */
  skewMs = 0;
  private readonly matches;
  private readonly players;

  constructor(private readonly connection: Connection) {
    this.matches = createClient(MatchService, connection);
    this.players = createClient(PlayerService, connection);
  }

  async *follow(ticket: Ticket, options: FollowOptions): AsyncGenerator<Update, void> {
    const { onPresence } = options;
    const request = { matchId: ticket.matchId, inviteCode: ticket.inviteCode, includePresence: Boolean(onPresence) };
    let match = options.from;
    const open = (call: CallOptions) =>
      this.matches.streamEvents({ ...request, afterSequence: match?.sequence, afterTag: match?.tag }, call);
    for (;;) {
      try {
        for await (const { item, serverTime } of resuming(this.connection, open, options)) {
          this.setTime(serverTime);
          if (item.case === "presence") onPresence?.(item.value.onlineSeats);
          if (item.case === "snapshot") yield { kind: "snapshot", match: (match = item.value) };
          if (item.case === "event" && match) {
            yield { kind: "event", event: item.value, match: (match = afterEvent(match, item.value)) };
          }
          const deadline = item.case === "heartbeat" && item.value.deadline;
          if (deadline && match?.position?.deadline && !equals(TimestampSchema, deadline, match.position.deadline)) {
            yield { kind: "deadline", match: (match = { ...match, position: { ...match.position, deadline } }) };
          }
        }
        return;
      } catch (error) {
        if (!refusedFor(error, "HISTORY_CHANGED")) throw error;
        match = undefined;
      }
    }
  }

  async history({ matchId, inviteCode }: Ticket, after: number, until: number): Promise<Event[]> {
    const events: Event[] = [];
    if (after >= until) return events;
    const open = (call: CallOptions) =>
      this.matches.streamEvents(
        { matchId, inviteCode, afterSequence: after + events.length, omitLegalMoves: true },
        call,
      );
    for await (const { item } of resuming(this.connection, open, {})) {
      if (item.case === "event") events.push(item.value);
      if (after + events.length >= until) break;
    }
    return events;
  }

  async *notices(options: StreamOptions): AsyncGenerator<Notice, void> {
    let [opened, told] = [0, 0];
    const open = (call: CallOptions) => {
      opened++;
      return this.players.streamNotices({}, call);
    };
    for await (const { item, serverTime } of resuming(this.connection, open, options)) {
      this.setTime(serverTime);
      if (told !== opened) yield { case: "reset" };
      told = opened;
      yield item;
    }
  }

  private setTime(time: Timestamp | undefined): void {
    if (time) this.skewMs = timestampMs(time) - Date.now();
  }
}
