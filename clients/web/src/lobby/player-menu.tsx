// What can be done about another player: befriend, block and report.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { players } from "../api/clients";
import { Action } from "../ui/action";
import { Dialog, FormDialog, Opener } from "../ui/dialog";
import { Field } from "../ui/fields";
import { tell } from "../ui/toast";
import { addFriend, block, unblock, useRelations } from "./relations";

interface MenuProps {
  playerId: string;
  name: string;
  /** The table where they met, whose chat goes with a report. */
  matchId?: string;
  /** Further buttons. */
  children?: ComponentChildren;
}

export function PlayerMenu(props: MenuProps) {
  const dialog = (close: () => void) => <Menu {...props} close={close} />;
  return <Opener text="⋯" class="quiet more" label={`More about ${props.name}`} dialog={dialog} />;
}

function Menu({ playerId, name, matchId, children, close }: MenuProps & { close: () => void }) {
  const [reporting, setReporting] = useState(false);
  const relation = useRelations()(playerId);
  const blocked = relation === "blocked";
  const report = async (text: string) => {
    await players.reportPlayer({ playerId, matchId, text });
    tell("Your report is sent. Thank you.");
  };
  if (reporting) {
    return (
      <FormDialog
        title={`Report ${name}`}
        verb="Send the report"
        submit={(field) => report(field("text"))}
        onClose={close}
      >
        <p>It goes to those who run this server{matchId && ", with this table’s chat"}. The player is not told.</p>
        <Field label="What happened?">
          <textarea name="text" rows={4} maxLength={2000} required={!matchId} />
        </Field>
      </FormDialog>
    );
  }
  return (
    <Dialog title={name} onClose={close}>
      {relation === undefined ? (
        <p class="empty">Loading…</p>
      ) : (
        <div class="stack">
          {relation === "stranger" && <Action run={() => addFriend(playerId).then(close)}>Add as a friend</Action>}
          {children}
          <Action run={() => (blocked ? unblock : block)(playerId).then(close)}>{blocked ? "Unblock" : "Block"}</Action>
          <small>A blocked player’s chat, requests and invitations do not reach you. The player is not told.</small>
          <button type="button" onClick={() => setReporting(true)}>
            Report
          </button>
        </div>
      )}
    </Dialog>
  );
}
