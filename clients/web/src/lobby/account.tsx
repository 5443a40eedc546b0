// Signing in and out, and making or deleting an account.

import { signal } from "@preact/signals";
import { titleOf } from "../api/catalog";
import { credentials, players } from "../api/clients";
import * as session from "../api/session";
import { Action, Form } from "../ui/action";
import { Dialog } from "../ui/dialog";
import { Field } from "../ui/fields";
import { usePages } from "../ui/pages";
import { counted } from "../ui/words";

const PANES = {
  signIn: ["Sign in", SignIn],
  create: ["Create an account", CreateAccount],
  profile: ["Your profile", Profile],
  remove: ["Delete your profile?", Remove],
} as const;

const pane = signal<keyof typeof PANES | undefined>(undefined);
const close = () => void (pane.value = undefined);

function Open({ to, class: className, text }: { to: keyof typeof PANES; class?: string; text: string }) {
  return (
    <button type="button" class={className} onClick={() => (pane.value = to)}>
      <bdi>{text}</bdi>
    </button>
  );
}

export function AccountButton() {
  const me = credentials.value;
  const [title, Pane] = pane.value ? PANES[pane.value] : [];
  return (
    <div class="account">
      {me && <Open to="profile" text={me.displayName} />}
      {!me && session.accountsAllowed.value && <Open to="signIn" text="Sign in" />}
      {title && (
        <Dialog key={title} title={title} onClose={close}>
          <Pane />
        </Dialog>
      )}
    </div>
  );
}

/** What a visitor needs before playing: nothing but a name, where guests are allowed. */
export function Entrance() {
  const { playerId, guestsAllowed, accountsAllowed, guestName } = session;
  if (playerId.value) return null;
  if (guestsAllowed.value) {
    return (
      <Field label="Your name, if you like">
        <input
          autocomplete="nickname"
          placeholder="Guest"
          value={guestName.value}
          onInput={(event) => (guestName.value = event.currentTarget.value)}
        />
      </Field>
    );
  }
  if (accountsAllowed.value) return <Open to="signIn" class="primary" text="Sign in to play" />;
  return <p class="empty">Players sign in through this server’s own app. Here you can watch.</p>;
}

function Username() {
  return (
    <Field label="Username">
      <input name="username" required autocomplete="username" autocapitalize="none" spellcheck={false} />
    </Field>
  );
}

function Password() {
  return (
    <Field label="Password">
      <input name="password" type="password" required autocomplete="current-password" />
    </Field>
  );
}

function SignIn() {
  return (
    <Form submit={(field) => session.signIn(field("username"), field("password")).then(close)}>
      {credentials.value && <p>Your matches as a guest stay behind. To keep them, create an account instead.</p>}
      <Username />
      <Password />
      <div class="row end">
        <Open to="create" class="quiet" text="Create an account" />
        <button class="primary">Sign in</button>
      </div>
    </Form>
  );
}

function CreateAccount() {
  return (
    <Form submit={(field) => session.createAccount(field("username"), field("password"), field("name")).then(close)}>
      <p>An account keeps your matches on any device, and lets you play for ratings.</p>
      <Username />
      <Field label="Password, of 8 characters or more">
        <input name="password" type="password" required minLength={8} autocomplete="new-password" />
      </Field>
      <Field label="Name to show, if you like">
        <input name="name" autocomplete="nickname" placeholder={credentials.value?.displayName} />
      </Field>
      <div class="row end">
        <button class="primary">Create the account</button>
      </div>
    </Form>
  );
}

function Profile() {
  const me = credentials.value;
  const ratings = usePages(async () => [(await players.getPlayer({})).player?.ratings ?? [], ""], 1, []);
  const signOut = () => {
    close();
    return session.signOut();
  };
  return (
    <div class="stack">
      <p>
        You are <bdi class="name">{me?.displayName}</bdi>
        {me?.username ? `, with the username ${me.username}.` : ", a guest. Only this browser knows you."}
      </p>
      <ul class="rows">
        {ratings.items?.map(({ gameId, value, matches }) => (
          <li key={gameId}>
            <div>
              {titleOf(gameId)}
              <small>{counted(matches, "rated match", "rated matches")}</small>
            </div>
            <b>{value}</b>
          </li>
        ))}
      </ul>
      <div class="row end">
        {session.selfDeleteAllowed.value && <Open to="remove" class="quiet" text="Delete" />}
        {me?.username && <Action run={signOut}>Sign out</Action>}
        {!me?.username && session.accountsAllowed.value && (
          <>
            <Open to="signIn" text="Sign in" />
            <Open to="create" class="primary" text="Create an account" />
          </>
        )}
      </div>
    </div>
  );
}

function Remove() {
  return (
    <Form submit={(field) => session.deleteAccount(field("password")).then(close)}>
      <p>Your name, friends and ratings go for good, and you leave every match that is not over.</p>
      {session.hasAccount.value && <Password />}
      <div class="row end">
        <Open to="profile" text="Keep it" />
        <button class="danger">Delete for good</button>
      </div>
    </Form>
  );
}
