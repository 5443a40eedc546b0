// The host's friends, each to be invited to the table.

import { Friendship, type Match, type Player } from "parlor-client";
import { useEffect } from "preact/hooks";
import { matches } from "../api/clients";
import { stored } from "../api/stored";
import { useFriends } from "../lobby/relations";
import { Action } from "../ui/action";

const FIRST_RATING = 1500;
const KEPT_INVITATIONS = 200;
/** The server does not list a table's invitations, as a missing one would give a block away. */
const sent = stored<string[]>("invitations", []);

function remember(key: string, invited: boolean): void {
  const others = sent.value.filter((one) => one !== key);
  if (invited || others.length < sent.value.length)
    sent.value = invited ? [key, ...others].slice(0, KEPT_INVITATIONS) : others;
}

function fitsRange({ ratings }: Player, { gameId, settings }: Match): boolean {
  const rating = ratings.find((one) => one.gameId === gameId)?.value ?? FIRST_RATING;
  return rating >= (settings?.minRating ?? -Infinity) && rating <= (settings?.maxRating ?? Infinity);
}

export function InviteFriends({ match }: { match: Match }) {
  const keyOf = (playerId: string) => `${match.id} ${playerId}`;
  // Sitting down uses an invitation up.
  useEffect(() => match.seats.forEach(({ playerId }) => remember(keyOf(playerId), false)), [match.seats]);
  const absent = (useFriends().items ?? []).flatMap(({ player, friendship, online }) =>
    player && friendship === Friendship.MUTUAL && !match.seats.some((seat) => seat.playerId === player.id)
      ? { player, online }
      : [],
  );
  const toggle = async (playerId: string, invited: boolean) => {
    await (invited ? matches.withdrawInvitation : matches.invitePlayer)({ matchId: match.id, playerId });
    remember(keyOf(playerId), !invited);
  };
  return (
    <ul class="rows" aria-label="Friends to invite">
      {absent.map(({ player, online }) => {
        const invited = sent.value.includes(keyOf(player.id));
        const fits = fitsRange(player, match);
        return (
          <li key={player.id}>
            <div>
              <bdi>{player.displayName}</bdi> {online && <span class="tag online">online</span>}
              <small>{invited ? "Invited" : !fits && "Outside the rating range"}</small>
            </div>
            {(invited || fits) && (
              <Action
                label={`${invited ? "Withdraw the invitation of" : "Invite"} ${player.displayName}`}
                run={() => toggle(player.id, invited)}
              >
                {invited ? "Withdraw" : "Invite"}
              </Action>
            )}
          </li>
        );
      })}
    </ul>
  );
}
