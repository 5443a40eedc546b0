// Why a match ended, what it did to the player's rating, and where to go from there.

import type { Match, Ticket } from "parlor-client";
import { useEffect } from "preact/hooks";
import { fateOf } from "../api/catalog";
import { matches } from "../api/clients";
import { notices } from "../api/notices";
import { mayOpenTable, refreshOffer } from "../api/offer";
import { rematch } from "../api/seating";
import { goToMatch, linkTo } from "../route";
import { Action } from "../ui/action";
import { signed } from "../ui/words";
import { whyItEnded } from "./story";

export function Afterwards({ match, ticket }: { match: Match; ticket: Ticket }) {
  useEffect(refreshOffer, []);
  const played = Boolean(match.position?.view);
  const seated = match.yourSeat !== undefined;
  const offered = notices.value.some((notice) => notice.kind === "rematch" && notice.previousMatchId === match.id);
  const change = match.ratingChanges[match.yourSeat ?? -1];
  const summary = [whyItEnded(match), change === undefined ? "" : `Your rating: ${signed(change)}.`].join(" ").trim();
  return (
    <>
      {summary && <p class="summary">{summary}</p>}
      <div class="controls">
        {played && seated && mayOpenTable(match.settings) && (offered || fateOf(match) !== "gone") && (
          <Action class="primary" run={() => rematch(match.id).then(goToMatch)}>
            {offered ? "Accept the rematch" : "Rematch"}
          </Action>
        )}
        {offered && <Action run={() => matches.declineInvitation({ matchId: match.id })}>Decline</Action>}
        {!seated && match.nextMatchId && (
          <a class="button" href={linkTo("match", match.nextMatchId)}>
            Watch the rematch
          </a>
        )}
        {played && (
          <a class="button" href={linkTo("replay", match.id, ticket.inviteCode)}>
            Replay
          </a>
        )}
        <a class="button" href="#/">
          Lobby
        </a>
      </div>
    </>
  );
}
