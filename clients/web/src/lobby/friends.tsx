// The player's friends, requests both ways, and blocks.

import { Friendship } from "parlor-client";
import { useState } from "preact/hooks";
import { players } from "../api/clients";
import { accountsAllowed } from "../api/offer";
import { playerId } from "../api/session";
import { Action, Form } from "../ui/action";
import { Field } from "../ui/fields";
import { PagesEnd } from "../ui/pages";
import { ForPlayers } from "./entrance";
import { PlayerMenu } from "./player-menu";
import { addFriend, removeFriend, unblock, useBlocked, useFriends } from "./relations";

const STANDINGS: Partial<Record<Friendship, [note: string, undo: string]>> = {
  [Friendship.SENT]: ["Has not answered yet", "Withdraw"],
  [Friendship.RECEIVED]: ["Asks to be your friend", "Decline"],
};

export function Friends() {
  return (
    <ForPlayers title="Friends">
      {accountsAllowed.value && <AddByUsername />}
      <FriendList />
      <BlockList />
    </ForPlayers>
  );
}

function AddByUsername() {
  // Each success gets a fresh, empty form.
  const [added, setAdded] = useState(0);
  const add = async (username: string) => {
    const { player } = await players.getPlayer({ who: { case: "username", value: username } });
    if (player?.id === playerId.value) throw new Error("That is your own username.");
    if (player) await addFriend(player.id);
    setAdded(added + 1);
  };
  return (
    <Form key={added} class="row" submit={(field) => add(field("friend"))}>
      <Field label="Their username">
        <input name="friend" required autocomplete="off" autocapitalize="none" spellcheck={false} />
      </Field>
      <button class="primary">Add friend</button>
    </Form>
  );
}

function FriendList() {
  const friends = useFriends();
  return (
    <>
      <ul class="rows" aria-label="Friends">
        {friends.items?.map(({ player, friendship, online }) => {
          if (!player) return null;
          const [note, undo] = STANDINGS[friendship] ?? ["Friend", "Remove"];
          return (
            <li key={player.id}>
              <div>
                <bdi class="name">{player.displayName}</bdi> {online && <span class="tag online">online</span>}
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
              <PlayerMenu playerId={player.id} name={player.displayName} />
            </li>
          );
        })}
      </ul>
      <PagesEnd pages={friends} empty="No friends yet. You can add those whom you meet at a table." />
    </>
  );
}

function BlockList() {
  const { items = [] } = useBlocked();
  return (
    items.length > 0 && (
      <>
        <h2>Blocked</h2>
        <ul class="rows" aria-label="Blocked">
          {items.map(({ id, displayName }) => (
            <li key={id}>
              <bdi>{displayName || "Former player"}</bdi>
              <Action run={() => unblock(id)}>Unblock</Action>
            </li>
          ))}
        </ul>
      </>
    )
  );
}
