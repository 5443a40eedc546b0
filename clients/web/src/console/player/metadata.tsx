// Edits a player's metadata. Only what was changed is sent, so what the backend sets meanwhile stays.

import { useState } from "preact/hooks";
import { FormDialog } from "../../ui/dialog";
import { Field } from "../../ui/fields";
import { admin } from "../admin";
import { sortedEntries } from "../parts/facts";
import type { PlayerDialogProps } from "./dialog";

type Entry = [key: string, value: string];

/** The entries to send, where an empty value removes its key. Throws a sentence if the rows make no map. */
function changes(before: Entry[], rows: Entry[]): Record<string, string> {
  const filled = rows.filter(([, value]) => value);
  const [old, next] = [new Map(before), new Map(filled)];
  if (next.has("")) throw new Error("Every value needs a key.");
  if (next.size < filled.length) throw new Error("Two entries have the same key.");
  const removed = before.filter(([key]) => !next.has(key)).map(([key]): Entry => [key, ""]);
  return Object.fromEntries([...removed, ...filled.filter(([key, value]) => old.get(key) !== value)]);
}

export function MetadataDialog({ player, change, onClose }: PlayerDialogProps) {
  const before = sortedEntries(player.metadata);
  const [rows, setRows] = useState<Entry[]>(before);
  // There is always an empty row to type into.
  const shown: Entry[] = rows.at(-1)?.join("") === "" ? rows : [...rows, ["", ""]];
  const save = async () => {
    const metadata = changes(before, rows);
    if (Object.keys(metadata).length > 0) await change(admin.editPlayer({ playerId: player.id, metadata }));
  };
  return (
    <FormDialog title="Edit the metadata" verb="Save" submit={save} onClose={onClose}>
      <p>Other players can read all of this. To remove an entry, clear its value.</p>
      <div class="stack metadata">
        {shown.map(([key, value], index) => (
          <div key={index} class="pairs">
            <Cell label="Key" text={key} onInput={(to) => setRows(shown.with(index, [to, value]))} />
            <Cell label="Value" text={value} onInput={(to) => setRows(shown.with(index, [key, to]))} />
          </div>
        ))}
      </div>
    </FormDialog>
  );
}

function Cell({ label, text, onInput }: { label: string; text: string; onInput: (text: string) => void }) {
  return (
    <Field label={label}>
      <input
        dir="auto"
        autocomplete="off"
        autocapitalize="none"
        spellcheck={false}
        value={text}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </Field>
  );
}
