// A match as it is being played. Events come as fast as bots move, so they are queued, and shown at a pace that a
// person can follow.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { isOver, type Match, MatchState, type Move, refusedFor, type Ticket, type Update } from "parlor-client";
import { parlor } from "../api/clients";
import { stored } from "../api/stored";
import { isFront, isVisible } from "../api/tabs";
import { uiFor } from "../games";
import type { LastMove } from "../games/game";
import { explain } from "../ui/explain";
import { complain } from "../ui/toast";
import { type Line, lineFor, lostOnTime } from "./story";

/** Scales the pause after each move. */
export const tempo = stored("tempo", 1);

const KEPT_LINES = 60;
/** With more events than this waiting, they are shown without pauses. */
const LONGEST_QUEUE = 30;
/** Pauses must not use up the player's time: they end when less than this is left. */
const HURRY_MS = 20_000;
/** A move that is unanswered for so long is said to be under way. */
const SLOW_MS = 2000;

type Step = Extract<Update, { kind: "event" }>;

export class LiveMatch {
  /** The state on the screen, which trails `latest` by the queue. */
  readonly shown = signal<Match | undefined>(undefined);
  readonly lastMove = signal<LastMove | undefined>(undefined);
  readonly story = signal<Line[]>([]);
  readonly connected = signal(true);
  /** Why the match cannot be followed. */
  readonly problem = signal("");
  /** Whether the player's move is on its way: sent, but not yet on the screen. */
  readonly moving = computed(() => (this.shown.value?.sequence ?? 0) < this.awaited.value);
  /** Whether that move is waiting for the server to come back. */
  readonly retrying = computed(() => this.awaited.value === Infinity && (this.slow.value || !this.connected.value));
  /** The seats whose players are at the table. Undefined until that is known. */
  readonly onlineSeats = signal<number[] | undefined>(undefined);
  /** Whether the player was seen to lose their seat by running out of time. */
  readonly timedOut = signal(false);

  private latest: Match | undefined;
  private readonly slow = signal(false);
  private readonly awaited = signal(0);
  private queue: Step[] = [];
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
      untracked(() => this.follow(stop.signal)).catch((error: unknown) => (this.problem.value = explain(error)));
      return () => stop.abort();
    });
  }

  /** Sends a move chosen from the position on the screen. Naming that position makes retries safe. Throws a refusal. */
  async play(move: Move): Promise<void> {
    const from = this.shown.peek();
    if (!from || this.moving.peek()) return;
    this.awaited.value = Infinity;
    const timer = setTimeout(() => (this.slow.value = true), SLOW_MS);
    try {
      const event = await parlor.submitMove(from, move);
      // A snapshot in the meantime has reset the wait, and may be of a history without this move.
      if (this.awaited.value === Infinity) this.awaited.value = event.sequence;
    } catch (error) {
      this.awaited.value = 0;
      const overtaken = refusedFor(error, "STALE_SEQUENCE", "HISTORY_CHANGED");
      throw overtaken ? new Error("The game had moved on, so your move was not made.") : error;
    } finally {
      clearTimeout(timer);
      this.slow.value = false;
    }
  }

  private async follow(signal: AbortSignal): Promise<void> {
    const onConnected = (connected: boolean) => (this.connected.value = connected);
    const onPresence = (seats: number[]) => (this.onlineSeats.value = seats);
    for await (const update of parlor.follow(this.ticket, { signal, from: this.latest, onConnected, onPresence })) {
      this.latest = update.match;
      if (update.kind === "snapshot") this.onSnapshot(update.match);
      else if (update.kind === "event") this.onEvent(update);
      else if (this.queue.length === 0) this.shown.value = update.match;
    }
  }

  private onSnapshot(match: Match): void {
    this.queue = [];
    batch(() => {
      this.shown.value = match;
      this.lastMove.value = undefined;
      this.story.value = [];
      this.awaited.value = 0;
    });
    this.recallStory(match).catch(complain);
  }

  private onEvent(step: Step): void {
    this.queue.push(step);
    const { kind, yourSeat } = step.event;
    const own = kind.case === "moved" && kind.value.seat === yourSeat && !kind.value.automatic;
    if (this.pause === undefined || own) this.showQueue();
  }

  private showQueue(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
    batch(() => {
      while (this.pause === undefined) {
        const [step, before] = [this.queue.shift(), this.shown.value];
        if (!step || !before) return;
        const ms = this.show(step, before) * tempo.value;
        if (ms > 0 && !this.isHurried()) this.pause = setTimeout(() => this.showQueue(), ms);
      }
    });
  }

  /** Returns how many milliseconds the event takes to watch. */
  private show({ event, match }: Step, before: Match): number {
    this.shown.value = match;
    if (before.yourSeat !== match.yourSeat) this.timedOut.value = lostOnTime(event, before);
    const line = lineFor(event, match, before);
    if (line) this.story.value = [...this.story.value, line].slice(-KEPT_LINES);
    if (event.kind.case !== "moved") return 0;
    this.lastMove.value = { sequence: event.sequence, moved: event.kind.value };
    return uiFor(match.gameId).duration(event.kind.value);
  }

  private isHurried(): boolean {
    const position = this.latest?.position;
    const timeIsShort =
      position?.deadline && position.legalMoves.length > 0 && parlor.timeUntil(position.deadline) < HURRY_MS;
    return document.hidden || this.queue.length > LONGEST_QUEUE || Boolean(timeIsShort);
  }

  /** Fills in the moves before a snapshot, for a player who has just arrived or reloaded. */
  private async recallStory(match: Match): Promise<void> {
    const events = await parlor.history(this.ticket, Math.max(0, match.sequence - 12), match.sequence);
    // The snapshot's names hold only since the last change of seats.
    const since = Math.max(
      0,
      events.findLastIndex(({ kind }) => kind.case === "seatChanged"),
    );
    const before = (at: number) => ({ seats: match.seats, position: events[at - 1]?.position });
    const lines = events.flatMap((event, at) => (at >= since && lineFor(event, match, before(at))) || []);
    this.story.value = [...lines, ...this.story.value.filter((line) => line.sequence > match.sequence)];
  }
}
