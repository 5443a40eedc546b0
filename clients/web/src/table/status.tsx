// How a live table stands for its viewer: in a few words, and in notes where it takes a sentence.

import { isOver, isYourTurn, type Match, MatchState } from "parlor-client";
import { uiFor } from "../games";
import type { Finish } from "../games/game";
import { seatName } from "../ui/seat";
import { people } from "../ui/words";
import { Clock } from "./clock";
import type { LiveMatch } from "./live";
import { verdict } from "./story";

interface Props {
  match: Match;
  live: LiveMatch;
}

/** Set if the others play on, and the viewer's seat has nothing left to play. */
export function ownFinish({ state, gameId, position, yourSeat, seats }: Match): Finish | undefined {
  if (state !== MatchState.RUNNING || !position?.view || yourSeat === undefined) return undefined;
  return seats[yourSeat]?.forfeited ? { text: "You are out." } : uiFor(gameId).finish?.(position.view, yourSeat);
}

function headline(match: Match): string {
  if (isOver(match)) return verdict(match);
  if (isYourTurn(match)) return "Your turn";
  if (match.state === MatchState.WAITING) return match.quick ? "Looking for players…" : "Waiting for players";
  const names = match.position?.seatsToMove.map((seat) => seatName(match.seats, seat)) ?? [];
  return names.length > 0 ? `${people(names)} to move` : "The game is over.";
}

export function Status({ match, live }: Props) {
  const trouble = live.retrying.value ? "Sending your move…" : !live.connected.value && "Reconnecting…";
  return (
    <div class={isYourTurn(match) ? "status yours" : isOver(match) ? "status over" : "status"}>
      <p role="status">{trouble || headline(match)}</p>
      {match.position?.deadline && <Clock deadline={match.position.deadline} />}
    </div>
  );
}

function lostSeat(match: Match, timedOut: boolean): string {
  const how = timedOut
    ? "Your time ran out on three turns running, so you lost your seat."
    : "You no longer hold your seat.";
  return !isOver(match) && match.seats[match.formerSeat ?? -1]?.open
    ? `${how} A bot plays it until you take it back.`
    : how;
}

/** Each comes while the viewer has no move to make, so it may push the board down. */
export function Notes({ match, live }: Props) {
  const finish = ownFinish(match);
  const notes = [
    live.retrying.value && "The server has not answered yet. Your move is sent again by itself, and counts only once.",
    finish && `${finish.text} The others play on.`,
    match.formerSeat !== undefined && lostSeat(match, live.timedOut.value),
  ];
  return (
    <div class="notes" aria-live="polite">
      {notes.map(
        (note) =>
          note && (
            <p key={note} class="note">
              {note}
            </p>
          ),
      )}
    </div>
  );
}
