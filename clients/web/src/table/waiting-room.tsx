// A table before its game begins: joining, inviting, adding bots and starting early.

import { BotLevel, type Match, type Ticket } from "parlor-client";
import { useState } from "preact/hooks";
import { gameById, titleOf } from "../api/catalog";
import { matches } from "../api/clients";
import { mayPlay } from "../api/offer";
import { join, maySitAt } from "../api/seating";
import { uiFor } from "../games";
import { TableOptions } from "../games/plain/options";
import { Entrance } from "../lobby/entrance";
import { BOT_LEVELS } from "../lobby/terms";
import { Action } from "../ui/action";
import { Select } from "../ui/fields";
import { counted } from "../ui/words";
import { InviteFriends } from "./invite-friends";
import { InviteLink } from "./links";

export function WaitingRoom({ match, ticket, watching }: { match: Match; ticket: Ticket; watching: boolean }) {
  const own = match.yourSeat === undefined ? undefined : match.seats[match.yourSeat];
  const missing = match.seats.filter((seat) => seat.open || seat.reserved).length;
  const seatOffered = !own && !watching && match.seats.some((seat) => seat.open);
  const { Cover } = uiFor(match.gameId);
  return (
    <div class="card waiting-room">
      <Cover title={titleOf(match.gameId)} />
      <div class="stack">
        <p>The game begins when {counted(missing, "more player has", "more players have")} sat down.</p>
        <TableOptions options={match.options} />
        {seatOffered && <Entrance />}
        {seatOffered && mayPlay.value && !maySitAt(match) && <p>Rated games need an account.</p>}
        {seatOffered && maySitAt(match) && (
          <Action class="primary" run={() => join(ticket)}>
            Take a seat
          </Action>
        )}
        {own && !match.quick && <InviteLink match={match} />}
        {own?.host && <HostTools match={match} seated={match.seats.length - missing} />}
        {own?.host && !match.quick && <InviteFriends match={match} />}
      </div>
    </div>
  );
}

function HostTools({ match, seated }: { match: Match; seated: number }) {
  const [level, setLevel] = useState(BotLevel.MEDIUM);
  const matchId = match.id;
  // A seat that is kept for a player of the last match goes last.
  const lowestOpen = match.seats.findIndex(({ open }) => open);
  const seat = lowestOpen >= 0 ? lowestOpen : match.seats.findIndex(({ reserved }) => reserved);
  const fewest = gameById(match.gameId)?.minSeats ?? Infinity;
  return (
    <>
      {seat >= 0 && !match.settings?.rated && (
        <div class="row">
          <Select label="Bot" choices={BOT_LEVELS} value={level} onChange={setLevel} />
          <Action run={() => matches.addBot({ matchId, level, seat })}>Add bot</Action>
        </div>
      )}
      {seated >= fewest && (
        <Action class="primary" run={() => matches.startMatch({ matchId })}>
          Start with {counted(seated, "player")}
        </Action>
      )}
    </>
  );
}
