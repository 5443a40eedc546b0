// The player's friends, and requests both ways.

import { useState } from "preact/hooks";
import { players } from "../api/clients";
import { friendChanges } from "../api/notices";
import { type Friend, Friendship } from "../api/proto";
import { retrying } from "../api/retry";
import { ensurePlayer, playerId } from "../api/session";
import { Action, Form } from "../ui/action";
import { Field } from "../ui/fields";
import { type Pages, PagesEnd, usePages } from "../ui/pages";
import { tell } from "../ui/toast";

export function useFriends(): Pages<Friend> {
  return usePages(
    async (pageToken) => {
      if (!playerId.value) return [[], ""];
      const page = await players.listFriends({ pageSize: 100, pageToken });
      return [page.friends, page.nextPageToken];
    },
    Infinity,
    [playerId.value, friendChanges.value],
  );
}

export async function addFriend(playerId: string): Promise<void> {
  const { friend } = await retrying(() => players.addFriend({ playerId }));
  tell(friend?.friendship === Friendship.MUTUAL ? "You are friends now." : "Your request is sent.");
  friendChanges.value++;
}

export async function removeFriend(playerId: string): Promise<void> {
  await retrying(() => players.removeFriend({ playerId }));
  friendChanges.value++;
}

async function addByUsername(username: string): Promise<void> {
  await ensurePlayer();
  const { player } = await retrying(() => players.getPlayer({ who: { case: "username", value: username } }));
  if (player) await addFriend(player.id);
}

const STANDINGS: Partial<Record<Friendship, [note: string, undo: string]>> = {
  [Friendship.SENT]: ["Has not answered yet", "Withdraw"],
  [Friendship.RECEIVED]: ["Asks to be your friend", "Decline"],
};

export function Friends() {
  const friends = useFriends();
  // Each success gets a fresh, empty form.
  const [added, setAdded] = useState(0);
  return (
    <section class="card narrow stack">
      <h1>Friends</h1>
      <Form key={added} class="row" submit={(field) => addByUsername(field("friend")).then(() => setAdded(added + 1))}>
        <Field label="Their username">
          <input name="friend" required autocomplete="off" autocapitalize="none" spellcheck={false} />
        </Field>
        <button class="primary">Add friend</button>
      </Form>
      <ul class="rows" aria-label="Friends">
        {friends.items?.map(({ player, friendship }) => {
          if (!player) return null;
          const [note, undo] = STANDINGS[friendship] ?? ["Friend", "Remove"];
          return (
            <li key={player.id}>
              <div>
                <bdi class="name">{player.displayName}</bdi>
                <small>
                  {[note, player.username !== player.displayName && player.username].filter(Boolean).join(" · ")}
                </small>
              </div>
              {friendship === Friendship.RECEIVED && (
                <Action class="primary" run={() => addFriend(player.id)}>
                  Accept
                </Action>
              )}
              <Action run={() => removeFriend(player.id)}>{undo}</Action>
            </li>
          );
        })}
      </ul>
      <PagesEnd pages={friends} empty="No friends yet. Add one by username, or at the table after a match." />
    </section>
  );
}
