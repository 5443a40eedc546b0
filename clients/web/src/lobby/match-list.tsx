// A list of matches: how it is read, and a row for each.

import { timestampDate } from "@bufbuild/protobuf/wkt";
import { isOver, isYourTurn, type Listing, type Match } from "parlor-client";
import type { ComponentChildren } from "preact";
import { titleOf } from "../api/catalog";
import { matches } from "../api/clients";
import { playerId } from "../api/session";
import { linkTo } from "../route";
import { type Pages, PagesEnd, usePages } from "../ui/pages";
import { holderName } from "../ui/seat";
import { counted, ordinal, signed } from "../ui/words";
import { termsOf } from "./terms";

const LARGEST_PAGE = 100;
/** A list that leaves matches out makes so many calls to fill a step, and then offers "Show more". */
const MOST_CALLS = 3;

/** Reads `step` matches that pass `keep`, and again whenever `version` changes. */
export function useListing(listing: Listing, step: number, version: number, keep?: (match: Match) => boolean) {
  const read = async (pageToken: string): Promise<[Match[], string]> => {
    const page = await matches.listMatches({ listing, pageToken, pageSize: pageToken ? LARGEST_PAGE : step });
    return [page.matches.filter((match) => keep?.(match) ?? true), page.nextPageToken];
  };
  return usePages(read, step, [playerId.value, version], MOST_CALLS);
}

export function Visit({ match, text }: { match: Match; text: string }) {
  return (
    <a class="button" href={linkTo("match", match.id)}>
      {text}
    </a>
  );
}

export interface MatchListProps {
  pages: Pages<Match>;
  empty: string;
  action: (match: Match) => ComponentChildren;
}

export function MatchList({ pages, empty, action }: MatchListProps) {
  return (
    <div>
      <ul class="rows">
        {pages.items?.map((match) => (
          <li key={match.id}>
            <div>
              <b>{titleOf(match.gameId)}</b> <Tags match={match} />
              <small>
                {match.seats
                  .filter((seat) => seat.playerId || seat.bot)
                  .map((seat, index) => [index > 0 && ", ", <bdi key={index}>{holderName(seat)}</bdi>])}
                {" · "}
                {termsOf(match)}
                {match.endTime &&
                  ` · ${timestampDate(match.endTime).toLocaleDateString(undefined, { dateStyle: "medium" })}`}
              </small>
            </div>
            {action(match)}
          </li>
        ))}
      </ul>
      <PagesEnd pages={pages} empty={empty} />
    </div>
  );
}

function Tags({ match }: { match: Match }) {
  if (isYourTurn(match)) return <span class="tag hot">Your turn</span>;
  const open = match.seats.filter((seat) => seat.open).length;
  const change = match.ratingChanges[match.yourSeat ?? -1];
  const tags = [
    match.formerSeat !== undefined && "You left",
    isOver(match) ? resultOf(match) : open > 0 && counted(open, "open seat"),
    change !== undefined && `rating ${signed(change)}`,
  ];
  return tags.map(
    (tag) =>
      tag && [
        <span key={tag} class="tag">
          {tag}
        </span>,
        " ",
      ],
  );
}

function resultOf({ outcome, yourSeat, formerSeat }: Match): string {
  const places = outcome?.places ?? [];
  const place = places[yourSeat ?? formerSeat ?? -1];
  if (!place) return "No result";
  if (places.length === 1) return "Finished";
  if (yourSeat === undefined) return `Your seat came ${ordinal(place)}`;
  if (places.every((one) => one === place)) return "Draw";
  return places.length > 2 ? `${ordinal(place)} place` : place === 1 ? "Won" : "Lost";
}
