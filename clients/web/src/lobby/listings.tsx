// The lobby's lists of matches.

import { isOver, Listing, type Match, MatchState } from "parlor-client";
import type { ComponentChildren } from "preact";
import { changes } from "../api/notices";
import { mayOpenTable } from "../api/offer";
import { join, maySitAt } from "../api/seating";
import { playerId } from "../api/session";
import { goToMatch } from "../route";
import { Action } from "../ui/action";
import { useTicks } from "../ui/ticks";
import { MatchList, type MatchListProps, useListing, Visit } from "./match-list";

const REFRESH_MS = 8000;
/** Running matches lie behind the waiting ones in their listing, so a search for them reads more. */
const SLOW_REFRESH_MS = 32_000;

function ofOthers(state: MatchState): (match: Match) => boolean {
  return (match) => match.yourSeat === undefined && match.state === state;
}

export function Listings({ children }: { children: ComponentChildren }) {
  const ticks = useTicks(REFRESH_MS);
  const vacated = useListing(Listing.JOINABLE, 20, useTicks(SLOW_REFRESH_MS), ofOthers(MatchState.RUNNING));
  return (
    <div class="listings">
      {playerId.value && <MyMatches key={playerId.value} ticks={ticks} />}
      <Card
        title="Open tables"
        pages={useListing(Listing.JOINABLE, 20, ticks, ofOthers(MatchState.WAITING))}
        empty={mayOpenTable() ? "Nobody is waiting. Open a table with “New game”." : "Nobody is waiting."}
        action={(match) =>
          maySitAt(match) ? (
            <Action run={() => join({ matchId: match.id }).then(goToMatch)}>Join</Action>
          ) : (
            <Visit match={match} text="Look" />
          )
        }
      />
      {Boolean(vacated.more ?? vacated.items?.length) && (
        <Card
          title="Seats to take over"
          pages={vacated}
          empty=""
          action={(match) => <Visit match={match} text="Look" />}
        />
      )}
      <Card
        title="Being played"
        pages={useListing(Listing.WATCHABLE, 8, ticks, ofOthers(MatchState.RUNNING))}
        empty="There is nothing to watch right now."
        action={(match) => <Visit match={match} text="Watch" />}
      />
      {children}
    </div>
  );
}

function MyMatches({ ticks }: { ticks: number }) {
  const verb = (match: Match) => (isOver(match) ? "Review" : match.yourSeat === undefined ? "Return" : "Resume");
  return (
    <Card
      title="My matches"
      pages={useListing(Listing.PLAYED, 8, ticks + changes.matches.value)}
      empty="Your matches will be here."
      action={(match) => <Visit match={match} text={verb(match)} />}
    />
  );
}

function Card({ title, ...list }: MatchListProps & { title: string }) {
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      <MatchList {...list} />
    </section>
  );
}
