// The screen of one match, for players and spectators.

import { useEffect, useMemo } from "preact/hooks";
import { takesTypedMoves } from "../api/catalog";
import type { Ticket } from "../api/events";
import { type Match, MatchState, type Seat } from "../api/proto";
import { join } from "../api/seating";
import { isOver } from "../api/snapshot";
import { uiFor } from "../games";
import { plainUi } from "../games/plain";
import { linkTo } from "../route";
import { Action } from "../ui/action";
import { seatName, seatNames } from "../ui/seat";
import { complain } from "../ui/toast";
import { people } from "../ui/words";
import { Clock } from "./clock";
import { Absent, Heading, Story } from "./frame";
import { LiveMatch } from "./live";
import { useRatingChanges } from "./rating-changes";
import { Seats } from "./seats";
import { verdict } from "./story";
import { Afterwards, TableActions } from "./table-actions";
import { WaitingRoom } from "./waiting-room";

export function Table({ ticket, plain }: { ticket: Ticket; plain: boolean }) {
  const live = useMemo(() => new LiveMatch(ticket), []);
  useEffect(() => live.start(), [live]);
  const match = live.shown.value;
  const ratingChanges = useRatingChanges(match, ticket);

  // A match that ended before it began, and names another, was a quick table that has been merged.
  const mergedInto = match && !match.position?.view ? match.nextMatchId : "";
  useEffect(() => {
    if (mergedInto) location.replace(linkTo("match", mergedInto));
  }, [mergedInto]);

  if (!match || mergedInto || live.problem.value) return <Absent problem={live.problem.value} />;
  const { Board } = plain ? plainUi : uiFor(match.gameId);
  const view = match.position?.view;
  const legalMoves = live.moving.value ? [] : (match.position?.legalMoves ?? []);
  const yourTurn = match.yourSeat !== undefined && match.position?.seatsToMove.includes(match.yourSeat);
  const mayTakeOver = match.yourSeat === undefined && match.state === MatchState.RUNNING;
  const takeOver = ({ open }: Seat, seat: number) =>
    mayTakeOver &&
    open && (
      <Action class="primary" run={() => join({ ...ticket, seat })}>
        Take over
      </Action>
    );

  return (
    <div class="table" data-sequence={match.sequence} aria-busy={live.moving.value}>
      <Heading match={match} />
      <section class="felt" aria-label="Table">
        <div class={yourTurn ? "status yours" : isOver(match) ? "status over" : "status"}>
          <p role="status">{!live.connected.value ? "Reconnecting…" : yourTurn ? "Your turn" : status(match)}</p>
          {match.position?.deadline && <Clock deadline={match.position.deadline} />}
        </div>
        {isOver(match) && <Afterwards match={match} ticket={ticket} />}
        {match.state === MatchState.WAITING && <WaitingRoom match={match} ticket={ticket} />}
        {view && (
          <Board
            view={view}
            legalMoves={legalMoves}
            seatsToMove={match.position?.seatsToMove ?? []}
            yourSeat={match.yourSeat}
            last={live.lastMove.value}
            name={(seat) => seatName(match.seats, seat)}
            names={seatNames(match.seats)}
            play={(move) => void live.play(move).catch(complain)}
            playTyped={takesTypedMoves(match) ? (move) => live.play(move) : undefined}
          />
        )}
      </section>
      <Seats match={{ ...match, ratingChanges }} action={takeOver} />
      <aside class="side">
        <Story lines={live.story.value} />
        <TableActions match={match} />
      </aside>
    </div>
  );
}

function status(match: Match): string {
  if (isOver(match)) return verdict(match);
  if (match.state === MatchState.WAITING) return match.quick ? "Looking for players…" : "Waiting for players";
  const names = match.position?.seatsToMove.map((seat) => seatName(match.seats, seat)) ?? [];
  return names.length > 0 ? `${people(names)} to move` : "The game is over.";
}
