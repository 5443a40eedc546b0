// What a match's snapshot says, and how an event changes it.

import type { Event } from "./gen/parlor/v1/event_pb.js";
import { type Match, MatchState, type Seat } from "./gen/parlor/v1/match_pb.js";

/** The snapshot after this event. No event tells the table's codes, rating changes or a rematch: `getMatch` does. */
export function afterEvent(before: Match, { sequence, tag, time, yourSeat, position, kind }: Event): Match {
  const played = before.state === MatchState.RUNNING ? before.yourSeat : undefined;
  const formerSeat = yourSeat === undefined ? (played ?? before.formerSeat) : undefined;
  const match = { ...before, sequence, tag, yourSeat, formerSeat, position };
  const reseat = (index: number, change: (seat: Seat) => Seat) =>
    match.seats.map((seat, at) => (at === index ? change(seat) : seat));
  switch (kind.case) {
    case "seatChanged":
      return { ...match, seats: reseat(kind.value.seat, (seat) => kind.value.holder ?? seat) };
    case "started":
      return { ...match, state: MatchState.RUNNING, seats: kind.value.seats, fairness: kind.value.fairness };
    case "forfeited":
      return { ...match, seats: reseat(kind.value.seat, (seat) => ({ ...seat, forfeited: true })) };
    case "drawOffersChanged":
      return { ...match, drawOffers: kind.value.drawOffers };
    case "ended": {
      const { outcome, fairness, nextMatchId } = kind.value;
      const state = outcome?.places.length ? MatchState.FINISHED : MatchState.ABORTED;
      return { ...match, state, outcome, fairness, nextMatchId, endTime: time, drawOffers: [] };
    }
    default:
      return match;
  }
}

export function isOver(match: Match): boolean {
  return match.state === MatchState.FINISHED || match.state === MatchState.ABORTED;
}

export function isYourTurn({ yourSeat, position }: Match): boolean {
  return yourSeat !== undefined && Boolean(position?.seatsToMove.includes(yourSeat));
}

/** The match that a quick table was merged into, where its players now sit; otherwise empty. */
export function mergedInto({ position, nextMatchId }: Match): string {
  return position?.view ? "" : nextMatchId;
}
