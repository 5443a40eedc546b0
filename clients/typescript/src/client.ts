// One player's client.

import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { type CallOptions, type Client as Stub, createClient, type Transport } from "@connectrpc/connect";
import { Connection, type ConnectionOptions, type Identity } from "./connection.js";
import { refusedFor } from "./errors.js";
import { type FollowOptions, type Notice, Streams, type Ticket, type Update } from "./following.js";
import type { Event } from "./gen/parlor/v1/event_pb.js";
import type { MoveSchema } from "./gen/parlor/v1/game_pb.js";
import { GameService } from "./gen/parlor/v1/game_service_pb.js";
import type { Match } from "./gen/parlor/v1/match_pb.js";
import { MatchService } from "./gen/parlor/v1/match_service_pb.js";
import { PlayerService } from "./gen/parlor/v1/player_service_pb.js";
import { type CredentialStore, memoryStore, SessionKeeper } from "./session.js";
import { isYourTurn, mergedInto } from "./snapshot.js";
import type { StreamOptions } from "./streams.js";

export interface ClientOptions extends ConnectionOptions {
  /** Keeps the session, such as in local storage. By default it lasts as long as the client. */
  store?: CredentialStore;
  /** For a studio's own JWTs, in place of a session. It is asked before each call. */
  token?: () => string | undefined | Promise<string | undefined>;
}

type Move = MessageInitShape<typeof MoveSchema>;

export class Client {
  /** Every call of the API. Each carries the token, and is retried where that is safe. */
  readonly games: Stub<typeof GameService>;
  readonly matches: Stub<typeof MatchService>;
  readonly players: Stub<typeof PlayerService>;
  /** Starts and ends sessions. Use it, not `players`, for those calls, so that the client learns of them. */
  readonly session: SessionKeeper;
  private readonly streams: Streams;

  /** `server` is an http or https URL, or any Connect transport. */
  constructor(server: string | Transport, options: ClientOptions = {}) {
    const identity: Identity = options.token
      ? { token: options.token }
      : { token: () => this.session.credentials?.accessToken, renew: (refused) => this.session.renew(refused) };
    const connection = new Connection(server, identity, options);
    this.games = createClient(GameService, connection);
    this.matches = createClient(MatchService, connection);
    this.players = createClient(PlayerService, connection);
    this.session = new SessionKeeper(this.players, options.store ?? memoryStore());
    this.streams = new Streams(connection);
  }

  /** A snapshot, and then each event once and in order, until the match is over. Breaks are mended. */
  follow(ticket: Ticket, options: FollowOptions = {}): AsyncGenerator<Update, void> {
    return this.streams.follow(ticket, options);
  }

  /** The past events after number `after`, up to and including `until`, without legal moves. */
  history(ticket: Ticket, after: number, until: number): Promise<Event[]> {
    return this.streams.history(ticket, after, until);
  }

  /** What waits for the player across all matches, and chat. It never ends by itself. */
  notices(options: StreamOptions = {}): AsyncGenerator<Notice, void> {
    return this.streams.notices(options);
  }

  /** Makes a move that was chosen from this snapshot, once. Fails with STALE_SEQUENCE if that decision has passed. */
  async submitMove(from: Match, move: Move, options?: CallOptions): Promise<Event> {
    const request = { matchId: from.id, move, expectedSequence: from.sequence, expectedTag: from.tag };
    const { event } = await this.matches.submitMove(request, options);
    if (!event) throw new Error("The server sent no event.");
    return event;
  }

  /** Plays the caller's seat, asking `choose` at each decision. Returns the match once it is over. */
  async play(
    ticket: Ticket,
    choose: (match: Match) => Move | Promise<Move>,
    options: StreamOptions = {},
  ): Promise<Match> {
    let last: Match | undefined;
    // Until the stream has reached the last move, it may still show the decision that this answered.
    let awaited = 0;
    for await (const { kind, match } of this.follow(ticket, options)) {
      last = match;
      if (kind === "snapshot") awaited = 0;
      if (!isYourTurn(match) || match.sequence < awaited) continue;
      try {
        awaited = (await this.submitMove(match, await choose(match), { signal: options.signal })).sequence;
      } catch (error) {
        if (!refusedFor(error, "STALE_SEQUENCE", "HISTORY_CHANGED", "MATCH_NOT_RUNNING", "NOT_SEATED")) throw error;
        awaited = match.sequence + 1;
      }
    }
    options.signal?.throwIfAborted();
    if (!last) throw new Error("The server sent no match.");
    const matchId = mergedInto(last);
    return matchId ? this.play({ matchId }, choose, options) : last;
  }

  /** Milliseconds until a deadline, by the server's clock as the streams tell it. Negative once it has passed. */
  timeUntil(time: Timestamp): number {
    return timestampMs(time) - (Date.now() + this.streams.skewMs);
  }
}
