// Tells what happened, a line for each event.

import { timestampMs } from "@bufbuild/protobuf/wkt";
import { DrawChange, EndReason, type Event, type Match } from "parlor-client";
import { uiFor } from "../games";
import { holderName, seatName, seatNames } from "../ui/seat";
import { people, sentence, spellScore } from "../ui/words";

export interface Line {
  sequence: number;
  seat?: number;
  text: string;
}

const DRAW_CHANGES = new Map([
  [DrawChange.WITHDRAWN, "no longer offers a draw"],
  [DrawChange.DECLINED, "declined the draw"],
  [DrawChange.LAPSED, "played on, so there is no draw"],
]);

type Before = Pick<Match, "seats" | "position">;

/** Whether a seat turned open because its time ran out once too often, rather than by its player leaving. */
export function lostOnTime({ kind, time }: Event, { position }: Before): boolean {
  if (kind.case !== "seatChanged" || !kind.value.holder?.open || !time || !position?.deadline) return false;
  return position.seatsToMove.includes(kind.value.seat) && timestampMs(time) >= timestampMs(position.deadline);
}

function vacancy(event: Event, seat: number, standIn: boolean, before: Before): string {
  const holder = before.seats[seat];
  if (holder?.reserved) return `The rematch was declined, so seat ${seat + 1} is open.`;
  const who = holder?.playerId ? holderName(holder) : "A player";
  const how = lostOnTime(event, before) ? "ran out of time too often, and lost" : "left";
  return `${who} ${how} seat ${seat + 1}; ${standIn ? "a stand-in plays it" : "it is open"}.`;
}

/** `match` gives the names, and should be the state just after the event. */
export function lineFor(event: Event, match: Match, before: Before): Line | undefined {
  const { sequence, kind } = event;
  const view = event.position?.view;
  const name = (seat: number) => seatName(match.seats, seat);
  const ui = uiFor(match.gameId);
  switch (kind.case) {
    case "seatChanged": {
      const { seat, holder } = kind.value;
      const arrival = holder?.host ? "is the host, in" : "took";
      const text = holder?.open
        ? vacancy(event, seat, Boolean(holder.bot), before)
        : `${holderName(holder)} ${arrival} seat ${seat + 1}.`;
      // A seat that has forfeited changes only to give up the host's role, which the next line tells.
      return holder?.reserved || holder?.forfeited ? undefined : { sequence, seat, text };
    }
    case "started":
      return { sequence, text: `The game began. ${ui.narrateStart?.(view, name) ?? ""}`.trim() };
    case "moved": {
      const { seat, automatic } = kind.value;
      const who = automatic && !match.seats[seat]?.bot ? `A stand-in for ${name(seat)}` : name(seat);
      return { sequence, seat, text: sentence(`${who} ${ui.narrate(kind.value, view, name, seatNames(match.seats))}`) };
    }
    case "forfeited": {
      const { seat, timedOut } = kind.value;
      return { sequence, seat, text: `${name(seat)} ${timedOut ? "ran out of time" : "resigned"}.` };
    }
    case "drawOffersChanged": {
      const { seat, change, drawOffers } = kind.value;
      const offer = drawOffers.length > 1 ? "agreed to a draw" : "offered a draw";
      return { sequence, seat, text: `${name(seat)} ${DRAW_CHANGES.get(change) ?? offer}.` };
    }
    case "ended":
      return { sequence, text: `${whyItEnded(match)} ${verdict({ ...match, yourSeat: undefined })}`.trim() };
    default:
      return undefined;
  }
}

/** How a match that is over came out, for its viewer. */
export function verdict(match: Match): string {
  switch (match.outcome?.reason) {
    case EndReason.MOVE_LIMIT:
      return "The match was stopped at the move limit.";
    case EndReason.GAME_FAULT:
      return "A bug in the game stopped this match. It does not count.";
    case EndReason.AGREEMENT:
      return match.outcome.places.every((place) => place === 1) ? "It is a draw, by agreement." : result(match);
    case EndReason.OPERATOR:
      return `The operator ended this match. ${match.outcome.places.length > 0 ? result(match) : "It does not count."}`;
    default:
      return result(match);
  }
}

/** What brought the game to its end, where the verdict does not say. */
export function whyItEnded({ gameId, outcome, position, seats }: Match): string {
  if (outcome?.reason !== EndReason.RULES || !position?.view) return "";
  return uiFor(gameId).narrateEnd?.(position.view, outcome.places, (seat) => seatName(seats, seat)) ?? "";
}

function result({ outcome, seats, yourSeat }: Match): string {
  const places = outcome?.places ?? [];
  const winners = [...places.keys()].filter((seat) => places[seat] === 1);
  if (winners.length === 0) return "The match was abandoned.";
  if (places.length === 1) {
    const [score] = outcome?.scores ?? [];
    return score === undefined ? "The game is over." : `The game is over, with a score of ${spellScore(score)}.`;
  }
  if (winners.length === places.length) return "It is a draw.";
  if (winners.length === 1 && winners[0] === yourSeat) return "You win!";
  const names = people(winners.map((seat) => seatName(seats, seat)));
  return `${names} ${winners.length > 1 ? "share the win" : "wins"}.`;
}
