// The lobby's lists of matches.

import type { ComponentChildren } from "preact";
import { titleOf } from "../api/catalog";
import { matches } from "../api/clients";
import { matchStarts } from "../api/notices";
import { mayOpenTable } from "../api/offer";
import { Listing, type Match, MatchState } from "../api/proto";
import { join } from "../api/seating";
import { playerId } from "../api/session";
import { isOver } from "../api/snapshot";
import { goToMatch, linkTo } from "../route";
import { Action } from "../ui/action";
import { type Pages, PagesEnd, usePages } from "../ui/pages";
import { holderName } from "../ui/seat";
import { useTicks } from "../ui/ticks";
import { counted, ordinal } from "../ui/words";
import { termsOf } from "./terms";

const REFRESH_MS = 8000;

function useListing(listing: Listing, pageSize: number, changes = 0): Pages<Match> {
  return usePages(
    async (pageToken) => {
      const page = await matches.listMatches({ listing, pageSize, pageToken });
      return [page.matches, page.nextPageToken];
    },
    pageSize,
    [playerId.value, changes, useTicks(REFRESH_MS)],
  );
}

export function Listings({ children }: { children: ComponentChildren }) {
  const joinable = useListing(Listing.JOINABLE, 20);
  const watchable = useListing(Listing.WATCHABLE, 8);
  const ofOthers = (pages: Pages<Match>, state: MatchState) => ({
    ...pages,
    items: pages.items?.filter((match) => match.yourSeat === undefined && match.state === state),
  });
  const vacated = ofOthers(joinable, MatchState.RUNNING);
  return (
    <div class="listings">
      {playerId.value && <MyMatches key={playerId.value} />}
      <List
        title="Open tables"
        pages={ofOthers(joinable, MatchState.WAITING)}
        empty={mayOpenTable() ? "Nobody is waiting. Open a table with “New game”." : "Nobody is waiting."}
        action={(match) => <Action run={() => join({ matchId: match.id }).then(goToMatch)}>Join</Action>}
      />
      {Boolean(vacated.items?.length) && (
        <List
          title="Seats to take over"
          pages={vacated}
          empty=""
          action={(match) => <Visit match={match} text="Look" />}
        />
      )}
      <List
        title="Being played"
        pages={ofOthers(watchable, MatchState.RUNNING)}
        empty="There is nothing to watch right now."
        action={(match) => <Visit match={match} text="Watch" />}
      />
      {children}
    </div>
  );
}

function MyMatches() {
  return (
    <List
      title="My matches"
      pages={useListing(Listing.MINE, 8, matchStarts.value)}
      empty="Your matches will be here."
      action={(match) => <Visit match={match} text={isOver(match) ? "Review" : "Resume"} />}
    />
  );
}

function Visit({ match, text }: { match: Match; text: string }) {
  return (
    <a class="button" href={linkTo("match", match.id)}>
      {text}
    </a>
  );
}

function List(props: {
  title: string;
  pages: Pages<Match>;
  empty: string;
  action: (match: Match) => ComponentChildren;
}) {
  return (
    <section class="card" aria-label={props.title}>
      <h2>{props.title}</h2>
      <ul class="rows">
        {props.pages.items?.map((match) => (
          <li key={match.id}>
            <div>
              <b>{titleOf(match.gameId)}</b> <Stage match={match} />
              <small>
                {match.seats
                  .filter((seat) => seat.playerId || seat.bot)
                  .map((seat, index) => [index > 0 && ", ", <bdi key={index}>{holderName(seat)}</bdi>])}
                {" · "}
                {termsOf(match)}
              </small>
            </div>
            {props.action(match)}
          </li>
        ))}
      </ul>
      <PagesEnd pages={props.pages} empty={props.empty} />
    </section>
  );
}

function Stage({ match }: { match: Match }) {
  const { yourSeat = -1 } = match;
  if (match.position?.seatsToMove.includes(yourSeat)) return <span class="tag hot">Your turn</span>;
  const place = match.outcome?.places[yourSeat];
  if (place && match.seats.length === 1) return <span class="tag">Finished</span>;
  if (isOver(match)) return <span class="tag">{place ? `${ordinal(place)} place` : "No result"}</span>;
  const open = match.seats.filter((seat) => seat.open).length;
  return open > 0 ? <span class="tag">{counted(open, "open seat")}</span> : null;
}
