// What a player can do besides moving: resign, leave, befriend, and play again.

import { useEffect } from "preact/hooks";
import { fateOf } from "../api/catalog";
import { matches } from "../api/clients";
import type { Ticket } from "../api/events";
import { notices } from "../api/notices";
import { mayOpenTable, refreshOffer } from "../api/offer";
import { type Match, MatchState, OnTimeout } from "../api/proto";
import { retrying } from "../api/retry";
import { rematch } from "../api/seating";
import { isOver } from "../api/snapshot";
import { addFriend, useFriends } from "../lobby/friends";
import { goToMatch, linkTo } from "../route";
import { Action } from "../ui/action";
import { FormDialog, Opener } from "../ui/dialog";
import { Select } from "../ui/fields";
import { tempo } from "./live";

const TEMPOS = [
  [1, "Easy to follow"],
  [0.5, "Brisk"],
  [0, "No pauses"],
] as const;

export function TableActions({ match }: { match: Match }) {
  const own = match.yourSeat === undefined ? undefined : match.seats[match.yourSeat];
  const running = match.state === MatchState.RUNNING;
  const request = { matchId: match.id };
  const leave = async () => {
    await retrying(() => matches.leaveMatch(request));
    location.hash = "#/";
  };
  return (
    <div class="actions">
      {running && <Select label="Pace" choices={TEMPOS} value={tempo.value} onChange={(to) => (tempo.value = to)} />}
      {own && match.state === MatchState.WAITING && <Action run={leave}>Leave the table</Action>}
      {own && running && !own.forfeited && (
        <>
          <Confirmed
            verb="Resign"
            warning="You will rank below everyone who plays on."
            run={() => retrying(() => matches.resignMatch(request))}
          />
          {match.settings?.onTimeout === OnTimeout.STAND_IN && (
            <Confirmed verb="Leave" warning="A bot plays your seat until someone takes it over." run={leave} />
          )}
        </>
      )}
      {own && isOver(match) && <Befriend match={match} />}
    </div>
  );
}

function Confirmed({ verb, warning, run }: { verb: string; warning: string; run: () => Promise<unknown> }) {
  const dialog = (close: () => void) => (
    <FormDialog title={`${verb} this match?`} verb={verb} cancel="Play on" danger submit={run} onClose={close}>
      <p>{warning}</p>
    </FormDialog>
  );
  return <Opener text={verb} dialog={dialog} />;
}

/** Guests have no username to be found by, so the table is where they make friends. */
function Befriend({ match }: { match: Match }) {
  const { items: known } = useFriends();
  const strangers = match.seats.filter(
    ({ playerId }, seat) =>
      playerId && seat !== match.yourSeat && known?.every(({ player }) => player?.id !== playerId),
  );
  return strangers.map(({ playerId, displayName }) => (
    <Action key={playerId} run={() => addFriend(playerId)}>
      <span>
        Add <bdi>{displayName}</bdi> as a friend
      </span>
    </Action>
  ));
}

/** Where to go from a match that is over. */
export function Afterwards({ match, ticket }: { match: Match; ticket: Ticket }) {
  useEffect(refreshOffer, []);
  const played = Boolean(match.position?.view);
  const seated = match.yourSeat !== undefined;
  const offered = notices.value.some((notice) => notice.kind === "rematch" && notice.previousMatchId === match.id);
  return (
    <div class="controls">
      {played && seated && mayOpenTable(match.settings) && (offered || fateOf(match) !== "gone") && (
        <Action class="primary" run={() => rematch(match.id).then(goToMatch)}>
          {offered ? "Accept the rematch" : "Rematch"}
        </Action>
      )}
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
  );
}
