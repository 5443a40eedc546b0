// Looks a player or a match up. What is not found is told here, where the typing can be mended.

import { signal } from "@preact/signals";
import { Form, type Submit } from "../../ui/action";
import { Field, Select } from "../../ui/fields";
import { admin } from "../admin";
import { matchAddress, playerAddress } from "../route";

const WAYS = [
  ["username", "Username"],
  ["playerId", "Player id"],
  ["subject", "Subject"],
] as const;

/** A studio finds most players the same way, so these outlast the screen. */
const way = signal<(typeof WAYS)[number][0]>("username");
const issuer = signal("");

function Exact({ label, name }: { label: string; name: string }) {
  return (
    <Field label={label}>
      <input name={name} required pattern=".*\S.*" autocomplete="off" autocapitalize="none" spellcheck={false} />
    </Field>
  );
}

export function FindPlayer() {
  const bySubject = way.value === "subject";
  const find: Submit = async (field) => {
    // A subject is compared exactly, spaces and all.
    const who = bySubject
      ? { issuer: issuer.value.trim(), subject: field("who") }
      : { [way.value]: field("who").trim() };
    const { player } = await admin.inspectPlayer(who);
    if (player) location.hash = playerAddress(player.id);
  };
  return (
    <section class="card stack" aria-label="Find a player">
      <h2>Find a player</h2>
      <Form class="row find" submit={find}>
        <Select label="By" choices={WAYS} value={way.value} onChange={(to) => (way.value = to)} />
        {bySubject && (
          <Field label="Issuer, if any">
            <input
              autocapitalize="none"
              spellcheck={false}
              value={issuer.value}
              onInput={(event) => (issuer.value = event.currentTarget.value)}
            />
          </Field>
        )}
        <Exact label={WAYS.find(([one]) => one === way.value)?.[1] ?? ""} name="who" />
        <button class="primary">Find</button>
        {bySubject && (
          <small>A subject is your studio’s own id for the user. The issuer is empty unless it signs in by JWT.</small>
        )}
      </Form>
    </section>
  );
}

export function FindMatch() {
  const find: Submit = async (field) => {
    const { match } = await admin.inspectMatch({ matchId: field("id").trim() });
    if (match) location.hash = matchAddress(match.id);
  };
  return (
    <section class="card stack" aria-label="Find a match">
      <h2>Find a match</h2>
      <Form class="row" submit={find}>
        <Exact label="Match id" name="id" />
        <button class="primary">Find</button>
      </Form>
    </section>
  );
}
