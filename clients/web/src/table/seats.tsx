// Who sits where, and how each stands.

import type { ComponentChildren } from "preact";
import { type Match, MatchState, type Seat } from "../api/proto";
import { isOver } from "../api/snapshot";
import { uiFor } from "../games";
import { SeatMark, seatClass, seatName } from "../ui/seat";
import { ordinal, signed, spellScore } from "../ui/words";

interface SeatsProps {
  match: Match;
  /** The address that a person's name links to. */
  linkTo?: (playerId: string) => string;
  /** What can be done with a seat. */
  action?: (seat: Seat, index: number) => ComponentChildren;
}

export function Seats({ match, linkTo, action }: SeatsProps) {
  const view = match.position?.view;
  return (
    <ol class={match.seats.length > 6 ? "seats many" : "seats"} aria-label="Seats">
      {match.seats.map((seat, index) => {
        const place = match.seats.length > 1 ? match.outcome?.places[index] : undefined;
        const score = match.outcome?.scores[index];
        const ratingChange = match.outcome && match.ratingChanges[index];
        const notes = [
          ratingChange !== undefined && `rating ${signed(ratingChange)}`,
          roleOf(seat, match),
          view && uiFor(match.gameId).standing(view, index),
          score !== undefined && `score ${spellScore(score)}`,
        ];
        const toMove = match.position?.seatsToMove.includes(index);
        const name = <bdi>{view ? seatName(match.seats, index) : seatName([seat], 0)}</bdi>;
        return (
          <li key={index} class={seatClass(index)} aria-current={toMove}>
            <SeatMark seat={index} />
            <div>
              <p>
                {linkTo && seat.playerId ? (
                  <a class="name" href={linkTo(seat.playerId)}>
                    {name}
                  </a>
                ) : (
                  <span class="name">{name}</span>
                )}
                {index === match.yourSeat && <span class="tag">you</span>}
              </p>
              <small>{notes.filter(Boolean).join(" · ")}</small>
            </div>
            {place !== undefined && <strong class={place === 1 ? "place first" : "place"}>{ordinal(place)}</strong>}
            {action?.(seat, index)}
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
