// The screen of one match, for players and spectators.

import { isOver, type Match, MatchState, mergedInto, type Ticket } from "parlor-client";
import { useEffect, useMemo } from "preact/hooks";
import { takesTypedMoves } from "../api/catalog";
import { changes } from "../api/notices";
import { chatAllowed } from "../api/offer";
import { settleSearch } from "../api/searches";
import { uiFor } from "../games";
import { plainUi } from "../games/plain";
import { linkTo } from "../route";
import { Unhurried } from "../ui/haste";
import { seatName, seatNames } from "../ui/seat";
import { complain } from "../ui/toast";
import { useAftermath } from "./aftermath";
import { Afterwards } from "./afterwards";
import { Chat } from "./chat";
import { draftOf } from "./drafts";
import { DrawOffers } from "./draws";
import { Absent, Heading, Story } from "./frame";
import { LiveMatch } from "./live";
import { SeatActions } from "./seat-actions";
import { Seats } from "./seats";
import { Notes, Status } from "./status";
import { TableActions } from "./table-actions";
import { WaitingRoom } from "./waiting-room";

export function Table({ ticket, watching, plain }: { ticket: Ticket; watching: boolean; plain: boolean }) {
  const live = useMemo(() => new LiveMatch(ticket), []);
  useEffect(() => live.start(), [live]);
  const match = useAftermath(live.shown.value, ticket);
  const next = match && mergedInto(match);
  useEffect(() => {
    if (match) settleSearch(match);
    if (next) location.replace(linkTo("match", next));
  }, [match?.state, match?.yourSeat, next]);

  if (!match || next || live.problem.value) return <Absent problem={live.problem.value} />;
  return (
    <div class="table" data-sequence={match.sequence} aria-busy={live.moving.value}>
      <Heading match={match} />
      <DrawOffers match={match} />
      <section class="felt" aria-label="Table">
        <Status match={match} live={live} />
        <Notes match={match} live={live} />
        {isOver(match) && <Afterwards match={match} ticket={ticket} />}
        {match.state === MatchState.WAITING && <WaitingRoom match={match} ticket={ticket} watching={watching} />}
        <LiveBoard match={match} live={live} plain={plain} />
      </section>
      <Seats
        match={match}
        onlineSeats={live.onlineSeats.value}
        action={(_, seat) => <SeatActions match={match} seat={seat} ticket={ticket} watching={watching} />}
      />
      <aside class="side">
        <Story lines={live.story.value} />
        {/* A block hides what that player has said, so the chat is read anew. */}
        {chatAllowed.value && match.yourSeat !== undefined && <Chat key={changes.blocks.value} match={match} />}
        <TableActions match={match} />
      </aside>
    </div>
  );
}

function LiveBoard({ match, live, plain }: { match: Match; live: LiveMatch; plain: boolean }) {
  const { Board } = plain ? plainUi : uiFor(match.gameId);
  const view = match.position?.view;
  const legalMoves = live.moving.value ? [] : (match.position?.legalMoves ?? []);
  const question = useMemo(() => (legalMoves.length > 0 ? JSON.stringify(legalMoves) : ""), [legalMoves]);
  return (
    view && (
      <Unhurried question={question}>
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
          savedDraft={draftOf(match)}
        />
      </Unhurried>
    )
  );
}
