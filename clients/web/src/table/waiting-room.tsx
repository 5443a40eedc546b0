// A table before its game begins: joining, inviting, adding bots and starting early.

import { useState } from "preact/hooks";
import { gameById, titleOf } from "../api/catalog";
import { matches } from "../api/clients";
import type { Ticket } from "../api/events";
import { BotLevel, Friendship, type Match } from "../api/proto";
import { retrying } from "../api/retry";
import { join } from "../api/seating";
import { uiFor } from "../games";
import { TableOptions } from "../games/plain/options";
import { Entrance } from "../lobby/account";
import { useFriends } from "../lobby/friends";
import { BOT_LEVELS } from "../lobby/terms";
import { linkTo } from "../route";
import { Action } from "../ui/action";
import { Field, Select } from "../ui/fields";
import { tell } from "../ui/toast";
import { counted } from "../ui/words";

export function WaitingRoom({ match, ticket }: { match: Match; ticket: Ticket }) {
  const own = match.yourSeat === undefined ? undefined : match.seats[match.yourSeat];
  const missing = match.seats.filter((seat) => seat.open || seat.reserved).length;
  const { Cover } = uiFor(match.gameId);
  return (
    <div class="card waiting-room">
      <Cover title={titleOf(match.gameId)} />
      <div class="stack">
        <p>The game begins when {counted(missing, "more player has", "more players have")} sat down.</p>
        <TableOptions options={match.options} />
        {!own && <Entrance />}
        {!own && match.seats.some((seat) => seat.open) && (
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

function InviteLink({ match }: { match: Match }) {
  const link = new URL(linkTo("match", match.id, match.inviteCode), location.href).href;
  const copy = async () => {
    document.querySelector<HTMLInputElement>("#invite-link")?.select();
    // Pages on plain HTTP have no clipboard.
    if (isSecureContext) await navigator.clipboard.writeText(link);
    tell(isSecureContext ? "The link is copied." : "The link is selected: copy it from there.");
  };
  return (
    <div>
      <div class="row">
        <Field label="Invite link">
          <input id="invite-link" readOnly value={link} onFocus={(event) => event.currentTarget.select()} />
        </Field>
        <Action run={copy}>Copy</Action>
      </div>
      {match.inviteCode && (
        <small>
          Or pass on the code <code>{match.inviteCode}</code>
        </small>
      )}
    </div>
  );
}

function HostTools({ match, seated }: { match: Match; seated: number }) {
  const [level, setLevel] = useState(BotLevel.MEDIUM);
  const matchId = match.id;
  const seat = match.seats.findIndex(({ open }) => open);
  const fewest = gameById(match.gameId)?.minSeats ?? Infinity;
  return (
    <>
      {seat >= 0 && !match.settings?.rated && (
        <div class="row">
          <Select label="Bot" choices={BOT_LEVELS} value={level} onChange={setLevel} />
          <Action run={() => retrying(() => matches.addBot({ matchId, level, seat }))}>Add bot</Action>
        </div>
      )}
      {seated >= fewest && (
        <Action class="primary" run={() => retrying(() => matches.startMatch({ matchId }))}>
          Start with {counted(seated, "player")}
        </Action>
      )}
    </>
  );
}

function InviteFriends({ match }: { match: Match }) {
  const [invited, setInvited] = useState<string[]>([]);
  const friends = useFriends();
  const absent = (friends.items ?? []).flatMap(({ player, friendship }) =>
    player && friendship === Friendship.MUTUAL && !match.seats.some((seat) => seat.playerId === player.id)
      ? player
      : [],
  );
  const invite = async (playerId: string) => {
    await retrying(() => matches.invitePlayer({ matchId: match.id, playerId }));
    setInvited((before) => [...before, playerId]);
  };
  return (
    absent.length > 0 && (
      <ul class="rows" aria-label="Friends to invite">
        {absent.map(({ id, displayName }) => (
          <li key={id}>
            <bdi>{displayName}</bdi>
            {invited.includes(id) ? (
              <small>Invited</small>
            ) : (
              <Action label={`Invite ${displayName}`} run={() => invite(id)}>
                Invite
              </Action>
            )}
          </li>
        ))}
      </ul>
    )
  );
}
