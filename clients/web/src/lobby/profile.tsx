// A player's own profile: ratings, name, password, and the way out.

import type { Rating } from "parlor-client";
import { titleOf } from "../api/catalog";
import { credentials, parlor, players } from "../api/clients";
import { accountsAllowed, selfDeleteAllowed } from "../api/offer";
import { hasAccount, isGuest } from "../api/session";
import { Action, Form } from "../ui/action";
import { Field } from "../ui/fields";
import { usePages } from "../ui/pages";
import { tell } from "../ui/toast";
import { counted } from "../ui/words";
import { closePane, NewPassword, Open, Password } from "./panes";

/** Only the list of leaders knows a rank. A game that is no longer offered has none. */
async function withRank(rating: Rating): Promise<Rating> {
  const { gameId } = rating;
  const page = await players.listLeaders({ gameId, startAtCaller: true, pageSize: 1 }).catch(() => undefined);
  return page?.players[0]?.ratings.find((one) => one.gameId === gameId) ?? rating;
}

function done(news: string): () => void {
  return () => {
    closePane();
    tell(news);
  };
}

export function Profile() {
  const me = credentials.value;
  const ratings = usePages(
    async () => [await Promise.all((await parlor.session.profile()).ratings.map(withRank)), ""],
    Infinity,
    [],
  );
  const signOut = () => {
    closePane();
    return parlor.session.signOut();
  };
  return (
    <div class="stack">
      <p>
        You are <bdi class="name">{me?.displayName}</bdi>
        {me?.username
          ? `, with the username ${me.username}.`
          : isGuest.value
            ? ", a guest. Only this browser knows you."
            : "."}
      </p>
      <ul class="rows">
        {ratings.items?.map(({ gameId, value, matches, wins, draws, losses, rank }) => (
          <li key={gameId}>
            <div>
              {titleOf(gameId)} {rank > 0 && <span class="tag">Rank {rank}</span>}
              <small>
                {counted(matches, "rated match", "rated matches")}: {wins} won, {draws} drawn, {losses} lost
              </small>
            </div>
            <b>{value}</b>
          </li>
        ))}
      </ul>
      <div class="row">
        <Open to="rename" text="Change name" />
        {hasAccount.value && accountsAllowed.value && <Open to="password" text="Change password" />}
      </div>
      <div class="row end">
        {selfDeleteAllowed.value && <Open to="remove" class="quiet" text="Delete" />}
        {!isGuest.value && <Action run={signOut}>Sign out</Action>}
        {isGuest.value && accountsAllowed.value && (
          <>
            <Open to="signIn" text="Sign in" />
            <Open to="create" class="primary" text="Create an account" />
          </>
        )}
      </div>
    </div>
  );
}

function Buttons({ verb }: { verb: string }) {
  return (
    <div class="row end">
      <Open to="profile" text="Cancel" />
      <button class="primary">{verb}</button>
    </div>
  );
}

export function Rename() {
  return (
    <Form
      submit={(field) =>
        parlor.session.updateProfile({ displayName: field("name") }).then(done("Your name is changed."))
      }
    >
      <p>Matches keep the name that you sat down with.</p>
      <Field label="Name to show">
        <input name="name" required autocomplete="nickname" defaultValue={credentials.value?.displayName} />
      </Field>
      <Buttons verb="Save the name" />
    </Form>
  );
}

export function ChangePassword() {
  const changed = done("Your password is changed.");
  return (
    <Form submit={(field) => parlor.session.changePassword(field("password"), field("newPassword")).then(changed)}>
      <p>This signs you out on your other devices.</p>
      <Password label="Present password" />
      <NewPassword label="New password" />
      <Buttons verb="Save the password" />
    </Form>
  );
}

export function Remove() {
  return (
    <Form submit={(field) => parlor.session.deleteAccount(field("password")).then(done("Your profile is deleted."))}>
      <p>Your name, friends and ratings go for good, and you leave every match that is not over.</p>
      {hasAccount.value && <Password />}
      <div class="row end">
        <Open to="profile" text="Keep it" />
        <button class="danger">Delete for good</button>
      </div>
    </Form>
  );
}
