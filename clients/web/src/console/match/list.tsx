// Matches by game and state: all of the server's, or one player's.

import { catalog, titleOf } from "../../api/catalog";
import type { Match } from "parlor-client";
import { PagesEnd, usePages } from "../../ui/pages";
import { holderName } from "../../ui/seat";
import { ordinal, signed } from "../../ui/words";
import { admin, overview } from "../admin";
import { Entries } from "../parts/facts";
import { Filter } from "../parts/filter";
import { Grid } from "../parts/grid";
import { PlayerLink, Text } from "../parts/text";
import { Time } from "../parts/time";
import { matchAddress, param } from "../route";
import { STATES, StateTag } from "./state";

const PAGE_SIZE = 20;

interface ListProps {
  playerId?: string;
  /** The list is read again when this changes. */
  version?: unknown;
}

export function MatchList({ title, ...props }: ListProps & { title: string }) {
  const counted = overview.value?.matchCounts.map(({ gameId }) => gameId) ?? [];
  const gameIds = new Set([...catalog.value.map(({ id }) => id), ...counted]);
  const [gameId, word] = [param("game"), param("state")];
  return (
    <section class="card stack" aria-label={title}>
      <header class="title">
        <h2>{title}</h2>
        <div class="row">
          <Filter
            name="game"
            label="Game"
            choices={[["", "All games"], ...[...gameIds].map((id) => [id, titleOf(id)] as const)]}
          />
          <Filter
            name="state"
            label="State"
            choices={[["", "Any state"], ...STATES.map(({ word, text }) => [word, text] as const)]}
          />
        </div>
      </header>
      <Results key={`${gameId} ${word}`} gameId={gameId} word={word} {...props} />
    </section>
  );
}

function Results({ playerId, gameId, word, version }: ListProps & { gameId: string; word: string }) {
  const state = STATES.find((one) => one.word === word)?.state;
  const pages = usePages(
    async (pageToken) => {
      const page = await admin.searchMatches({ playerId, gameId, state, pageSize: PAGE_SIZE, pageToken });
      return [page.matches, page.nextPageToken];
    },
    PAGE_SIZE,
    [version],
  );
  const labelled = pages.items?.some(({ labels }) => Object.keys(labels).length > 0);
  return (
    <>
      <Grid
        label="Matches"
        rows={pages.items}
        keyOf={({ id }) => id}
        columns={{
          Match: ({ id, gameId, settings }) => (
            <>
              <a class="name" href={matchAddress(id)}>
                <Text text={titleOf(gameId)} />
              </a>
              {settings?.rated && <small class="aside">rated</small>}
            </>
          ),
          State: (match) => <StateTag match={match} />,
          Players: (match) => <Players match={match} />,
          ...(playerId && { Result: (match: Match) => resultOf(match, playerId) }),
          ...(labelled && { Labels: ({ labels }: Match) => <Entries entries={labels} /> }),
          Opened: ({ createTime }) => <Time time={createTime} />,
        }}
      />
      <PagesEnd pages={pages} empty={gameId || state ? "No match fits these filters." : "There are no matches yet."} />
    </>
  );
}

function Players({ match }: { match: Match }) {
  return match.seats.map((seat, index) => [
    index > 0 && ", ",
    seat.playerId ? (
      <PlayerLink key={index} id={seat.playerId} name={holderName(seat)} />
    ) : (
      <span key={index} class="empty">
        {holderName(seat)}
      </span>
    ),
  ]);
}

function resultOf({ seats, outcome, ratingChanges }: Match, playerId: string): string {
  const seat = seats.findIndex((one) => one.playerId === playerId);
  if (seat < 0) return "Left";
  const [place, change] = [outcome?.places[seat], ratingChanges[seat]];
  const parts = [
    place && ordinal(place),
    seats[seat]?.forfeited && "forfeited",
    change !== undefined && signed(change),
  ];
  return parts.filter(Boolean).join(" · ");
}
