// The ways in: as a guest, by signing in, or with a new account.

import type { ComponentChildren } from "preact";
import { parlor } from "../api/clients";
import { accountsAllowed, guestsAllowed, offerKnown } from "../api/offer";
import { chosenName, ensurePlayer, guestName, isGuest, playerId } from "../api/session";
import { Action, Form, type Submit } from "../ui/action";
import { Field } from "../ui/fields";
import { closePane, NewPassword, Open, Password } from "./panes";

/** What a visitor needs before playing: nothing but a name, where guests are allowed. */
export function Entrance() {
  if (playerId.value || !offerKnown.value) return null;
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

/** A screen that shows a visitor the way in, and a player its content. */
export function ForPlayers({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section key={playerId.value} class="card narrow stack">
      <h1>{title}</h1>
      {playerId.value ? (
        children
      ) : (
        <>
          <p>This page is for players.</p>
          <Entrance />
          {guestsAllowed.value && (
            <Action class="primary" run={ensurePlayer}>
              Continue as a guest
            </Action>
          )}
        </>
      )}
    </section>
  );
}

function Username() {
  return (
    <Field label="Username">
      <input name="username" required autocomplete="username" autocapitalize="none" spellcheck={false} />
    </Field>
  );
}

export function SignIn() {
  return (
    <Form submit={(field) => parlor.session.signIn(field("username"), field("password")).then(closePane)}>
      {isGuest.value && <p>Your matches as a guest stay behind. To keep them, create an account instead.</p>}
      <Username />
      <Password />
      <div class="row end">
        <Open to="create" class="quiet" text="Create an account" />
        <button class="primary">Sign in</button>
      </div>
    </Form>
  );
}

export function CreateAccount() {
  const knownAs = chosenName.value || guestName.value.trim();
  const create: Submit = async (field) => {
    const name = field("name").trim() || knownAs || field("username");
    await parlor.session.createAccount(field("username"), field("newPassword"), name);
    closePane();
  };
  return (
    <Form submit={create}>
      <p>An account keeps your matches on any device, and lets you play for ratings.</p>
      <Username />
      <NewPassword label="Password" />
      <Field label="Name to show, if you like">
        <input name="name" autocomplete="nickname" placeholder={knownAs || "Your username"} />
      </Field>
      <div class="row end">
        <button class="primary">Create the account</button>
      </div>
    </Form>
  );
}
