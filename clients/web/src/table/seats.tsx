// Who sits where, and how each stands.

import type { ComponentChildren } from "preact";
import { isOver, type Match, MatchState, type Seat } from "parlor-client";
import { uiFor } from "../games";
import { SeatMark, seatClass, seatName } from "../ui/seat";
import { ordinal, signed, spellScore } from "../ui/words";

interface SeatsProps {
  match: Match;
  /** The address that a person's name links to. */
  linkTo?: (playerId: string) => string;
  /** The seats whose players are at the table, where that is known. */
  onlineSeats?: number[];
  /** What can be done with a seat. */
  action?: (seat: Seat, index: number) => ComponentChildren;
}

export function Seats({ match, linkTo, onlineSeats, action }: SeatsProps) {
  const view = match.position?.view;
  return (
    <ol class={match.seats.length > 6 ? "seats many" : "seats"} aria-label="Seats">
      {match.seats.map((seat, index) => {
        const settled =
          view && !seat.forfeited && !isOver(match) ? uiFor(match.gameId).finish?.(view, index)?.place : undefined;
        const place = match.seats.length > 1 ? (match.outcome?.places[index] ?? settled) : undefined;
        const other = seat.playerId && index !== match.yourSeat;
        const online = other && !isOver(match) ? onlineSeats?.includes(index) : undefined;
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
                {online && <span class="online-dot" role="img" aria-label="online" title="Online" />}
                {online === false && <span class="tag">away</span>}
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
