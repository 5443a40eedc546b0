// Who sits where, and how each stands.

import { isOver, type Ticket } from "../api/events";
import { type Match, MatchState, type Seat } from "../api/proto";
import { join } from "../api/seating";
import { uiFor } from "../games";
import { Action } from "../ui/action";
import { SeatMark, seatClass, seatName } from "../ui/seat";
import { ordinal, spellScore } from "../ui/words";

/** With a ticket, a spectator may take over an open seat. */
export function Seats({ match, ticket }: { match: Match; ticket?: Ticket }) {
  const view = match.position?.view;
  const mayTakeOver = match.yourSeat === undefined && match.state === MatchState.RUNNING;
  return (
    <ol class={match.seats.length > 6 ? "seats many" : "seats"} aria-label="Seats">
      {match.seats.map((seat, index) => {
        const place = match.seats.length > 1 ? match.outcome?.places[index] : undefined;
        const score = match.outcome?.scores[index];
        const notes = [
          roleOf(seat, match),
          view && uiFor(match.gameId).standing(view, index),
          score !== undefined && `score ${spellScore(score)}`,
        ];
        const toMove = match.position?.seatsToMove.includes(index);
        return (
          <li key={index} class={seatClass(index)} aria-current={toMove}>
            <SeatMark seat={index} />
            <div>
              <p>
                <bdi class="name">{view ? seatName(match.seats, index) : seatName([seat], 0)}</bdi>
                {index === match.yourSeat && <span class="tag">you</span>}
              </p>
              <small>{notes.filter(Boolean).join(" · ")}</small>
            </div>
            {place !== undefined && <strong class={place === 1 ? "place first" : "place"}>{ordinal(place)}</strong>}
            {ticket && mayTakeOver && seat.open && (
              <Action class="primary" run={() => join({ ...ticket, seat: index })}>
                Take over
              </Action>
            )}
          </li>
        );
      })}
    </ol>
  );
}

function roleOf(seat: Seat, match: Match): string | false {
  if (seat.forfeited) return "forfeited";
  if (seat.open && seat.bot && !isOver(match)) return "open seat";
  return seat.host && match.state === MatchState.WAITING && "host";
}
