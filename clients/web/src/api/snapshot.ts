// What a match's snapshot says, and how an event changes it.

import { type Event, type Match, MatchState, type Seat } from "./proto";

/** The snapshot that the server would send after this event. */
export function afterEvent(before: Match, { sequence, tag, time, yourSeat, position, kind }: Event): Match {
  const match = { ...before, sequence, tag, yourSeat, position };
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
