// A match as it is being played. Events come as fast as bots move, so they are queued, and shown at a pace that a
// person can follow.

import { batch, computed, effect, signal } from "@preact/signals";
import { matches } from "../api/clients";
import { timeUntil } from "../api/clock";
import { follow, type Follower, history, type Ticket } from "../api/events";
import { type Event, type Heartbeat, type Match, MatchState, type Move } from "../api/proto";
import { explain, refusedFor } from "../api/refusal";
import { retrying } from "../api/retry";
import { afterEvent, isOver } from "../api/snapshot";
import { stored } from "../api/stored";
import { isFront, isVisible } from "../api/tabs";
import { uiFor } from "../games";
import type { LastMove } from "../games/game";
import { complain } from "../ui/toast";
import { type Line, lineFor } from "./story";

/** Scales the pause after each move. */
export const tempo = stored("tempo", 1);

const KEPT_LINES = 60;
/** With more events than this waiting, they are shown without pauses. */
const LONGEST_QUEUE = 30;
/** Pauses must not use up the player's time: they end when less than this is left. */
const HURRY_MS = 20_000;

export class LiveMatch implements Follower {
  /** The state on the screen, which trails `latest` by the queue. */
  readonly shown = signal<Match | undefined>(undefined);
  readonly lastMove = signal<LastMove | undefined>(undefined);
  readonly story = signal<Line[]>([]);
  readonly connected = signal(true);
  /** Why the match cannot be followed. */
  readonly problem = signal("");
  /** Whether the player's move is on its way: sent, but not yet on the screen. */
  readonly moving = computed(() => (this.shown.value?.sequence ?? 0) < this.awaited.value);
  latest: Match | undefined;

  private readonly awaited = signal(0);
  private queue: Event[] = [];
  private pause: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly ticket: Ticket) {}

  /** Follows the match until the returned function is called. */
  start(): () => void {
    // A waiting quick table is abandoned unless someone streams it.
    const queuing = computed(() => this.shown.value?.state === MatchState.WAITING && this.shown.value.quick);
    const wanted = computed(() => isVisible.value || isFront.value || queuing.value);
    return effect(() => {
      if (!wanted.value || (this.latest && isOver(this.latest))) return;
      const stop = new AbortController();
      follow(this.ticket, this, stop.signal).catch((error: unknown) => (this.problem.value = explain(error)));
      return () => stop.abort();
    });
  }

  /** Sends a move chosen from the position on the screen. Naming that position makes retries safe. Throws a refusal. */
  async play(move: Move): Promise<void> {
    const from = this.shown.peek();
    if (!from || this.moving.peek()) return;
    this.awaited.value = Infinity;
    try {
      const request = { matchId: from.id, move, expectedSequence: from.sequence, expectedTag: from.tag };
      const { event } = await retrying(() => matches.submitMove(request));
      // A snapshot in the meantime has reset the wait, and may be of a history without this move.
      if (this.awaited.value === Infinity) this.awaited.value = event?.sequence ?? 0;
    } catch (error) {
      this.awaited.value = 0;
      const overtaken = refusedFor(error, "STALE_SEQUENCE", "HISTORY_CHANGED");
      throw overtaken ? new Error("The game had moved on, so your move was not made.") : error;
    }
  }

  onSnapshot(match: Match): void {
    this.latest = match;
    this.queue = [];
    batch(() => {
      this.shown.value = match;
      this.lastMove.value = undefined;
      this.story.value = [];
      this.awaited.value = 0;
    });
    this.recallStory(match).catch(complain);
  }

  onEvent(event: Event): void {
    if (!this.latest) return;
    this.latest = afterEvent(this.latest, event);
    this.queue.push(event);
    const { kind } = event;
    const own = kind.case === "moved" && kind.value.seat === event.yourSeat && !kind.value.automatic;
    if (this.pause === undefined || own) this.showQueue();
  }

  onHeartbeat({ sequence, deadline }: Heartbeat): void {
    const shown = this.shown.peek();
    if (shown?.position && shown.sequence === sequence)
      this.shown.value = { ...shown, position: { ...shown.position, deadline } };
  }

  onConnected(connected: boolean): void {
    this.connected.value = connected;
  }

  private showQueue(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
    batch(() => {
      while (this.pause === undefined) {
        const [event, before] = [this.queue.shift(), this.shown.value];
        if (!event || !before) return;
        const ms = this.show(event, afterEvent(before, event)) * tempo.value;
        if (ms > 0 && !this.isHurried()) this.pause = setTimeout(() => this.showQueue(), ms);
      }
    });
  }

  /** Returns how many milliseconds the event takes to watch. */
  private show(event: Event, match: Match): number {
    this.shown.value = match;
    const line = lineFor(event, match);
    if (line) this.story.value = [...this.story.value, line].slice(-KEPT_LINES);
    if (event.kind.case !== "moved") return 0;
    this.lastMove.value = { sequence: event.sequence, moved: event.kind.value };
    return uiFor(match.gameId).duration(event.kind.value);
  }

  private isHurried(): boolean {
    const position = this.latest?.position;
    const timeIsShort = position?.deadline && position.legalMoves.length > 0 && timeUntil(position.deadline) < HURRY_MS;
    return document.hidden || this.queue.length > LONGEST_QUEUE || Boolean(timeIsShort);
  }

  /** Fills in the moves before a snapshot, for a player who has just arrived or reloaded. */
  private async recallStory(match: Match): Promise<void> {
    const events = await history(this.ticket, Math.max(0, match.sequence - 12), match.sequence);
    // The snapshot's names hold only since the last change of seats.
    const since = Math.max(
      0,
      events.findLastIndex(({ kind }) => kind.case === "seatChanged"),
    );
    const lines = events.slice(since).flatMap((event) => lineFor(event, match) ?? []);
    this.story.value = [...lines, ...this.story.value.filter((line) => line.sequence > match.sequence)];
  }
}
