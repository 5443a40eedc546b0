// The matches that the player has played, with their results.

import { Listing } from "parlor-client";
import { changes } from "../api/notices";
import { ForPlayers } from "./entrance";
import { MatchList, useListing, Visit } from "./match-list";

export function History() {
  return (
    <ForPlayers title="History">
      <Results />
    </ForPlayers>
  );
}

function Results() {
  return (
    <MatchList
      pages={useListing(Listing.HISTORY, 20, changes.matches.value)}
      empty="The matches that you have finished will be here."
      action={(match) => <Visit match={match} text="Review" />}
    />
  );
}
