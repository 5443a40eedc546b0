// What a player can do at a table besides moving: invite, share, offer a draw, resign, leave and befriend.

import { isOver, type Match, MatchState, OnTimeout } from "parlor-client";
import { matches } from "../api/clients";
import { endSearch } from "../api/searches";
import { addFriend, useRelations } from "../lobby/relations";
import { Action } from "../ui/action";
import { Dialog, FormDialog, Opener } from "../ui/dialog";
import { Select } from "../ui/fields";
import { OfferDraw } from "./draws";
import { InviteFriends } from "./invite-friends";
import { InviteLink, WatchLink } from "./links";
import { tempo } from "./live";
import { ownFinish } from "./status";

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
    endSearch(match.id);
    await matches.leaveMatch(request);
    location.hash = "#/";
  };
  const othersStay = match.seats.some((seat) => seat !== own && seat.playerId && !seat.forfeited);
  const invite = (close: () => void) => (
    <Dialog title="Invite to the open seat" onClose={close}>
      <div class="stack">
        <InviteLink match={match} />
        {own?.host && <InviteFriends match={match} />}
      </div>
    </Dialog>
  );
  const share = (close: () => void) => (
    <Dialog title="Let others watch" onClose={close}>
      <WatchLink match={match} />
    </Dialog>
  );
  return (
    <div class="actions">
      {running && <Select label="Pace" choices={TEMPOS} value={tempo.value} onChange={(to) => (tempo.value = to)} />}
      {own && running && match.seats.some((seat) => seat.open) && <Opener text="Invite" dialog={invite} />}
      {own && <Opener text="Share" dialog={share} />}
      <OfferDraw match={match} />
      {own && match.state === MatchState.WAITING && <Action run={leave}>Leave the table</Action>}
      {own && running && !ownFinish(match) && (
        <>
          <Confirmed
            verb="Resign"
            warning="You will rank below everyone who plays on."
            run={() => matches.resignMatch(request)}
          />
          {match.settings?.onTimeout === OnTimeout.STAND_IN && (
            <Confirmed
              verb="Leave"
              warning={
                othersStay
                  ? "A bot plays your seat until you come back, or someone else takes it over."
                  : "No other person is playing, so the match ends, with no result. To go on later, just go to the lobby."
              }
              run={leave}
            />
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

/** Guests have no username to be found by, so the table is where they make friends. A deleted player has no name. */
function Befriend({ match }: { match: Match }) {
  const relationTo = useRelations();
  const strangers = match.seats.filter(
    ({ playerId, displayName }, seat) =>
      playerId && displayName && seat !== match.yourSeat && relationTo(playerId) === "stranger",
  );
  return strangers.map(({ playerId, displayName }) => (
    <Action key={playerId} run={() => addFriend(playerId)}>
      <span>
        Add <bdi>{displayName}</bdi> as a friend
      </span>
    </Action>
  ));
}
