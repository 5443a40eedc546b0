// The options of a studio's own game: fields made from their defaults, and a table's options as they were set.

import type { Game, GameOptions } from "parlor-client";
import { Choice, Field } from "../../ui/fields";
import { isScalar, type Json, jsonOf, optionsIn, parse } from "./json";
import { typedValue } from "./typing";
import { JsonView } from "./view";
import { cut, spell, spellKey } from "./words";

/** What the player has entered, by `fieldOf`. */
export type Entries = ReadonlyMap<string, string>;

const LONGEST_SUMMARY = 120;

/** An entry lapses if the game's file is saved with another default meanwhile. */
function fieldOf(name: string, preset: Json): string {
  return JSON.stringify([name, preset]);
}

function labelOf(name: string): string {
  return spellKey(name).replace(/^./, (first) => first.toUpperCase());
}

/** The options to send. Throws a sentence for the player if an entry is not of its default's type. */
export function enteredOptions(game: Game, entries: Entries) {
  const members = optionsIn(game.defaultOptions).flatMap(([name, preset]) => {
    const entry = entries.get(fieldOf(name, preset));
    return entry === undefined ? [] : `${JSON.stringify(name)}:${jsonFor(name, preset, entry)}`;
  });
  return members.length > 0 ? { game: { case: "json" as const, value: `{${members.join(",")}}` } } : undefined;
}

function jsonFor(name: string, preset: Json, entry: string): string {
  if (typeof preset === "string") return JSON.stringify(entry);
  if (typeof preset === "number") return JSON.stringify(Number(entry));
  if (typeof preset === "boolean") return entry;
  if (preset === null) {
    const json = typedValue(entry.trim() || "null");
    if (json === undefined) throw new Error(`${labelOf(name)} is not whole JSON: check its brackets and quotes.`);
    return json;
  }
  const value = parse(entry) ?? null;
  if (!isScalar(value) && Array.isArray(value) === Array.isArray(preset)) return entry;
  const kind = Array.isArray(preset) ? "list" : "object";
  throw new Error(`${labelOf(name)} must be a JSON ${kind}, such as ${cut(JSON.stringify(preset), 60)}.`);
}

export function OptionFields(props: { game: Game; entries: Entries; onChange: (to: Entries) => void }) {
  // Fields of one width go together.
  const rank = (preset: Json) => (typeof preset === "boolean" ? 2 : isScalar(preset) ? 0 : 1);
  const options = optionsIn(props.game.defaultOptions).sort(([, one], [, other]) => rank(one) - rank(other));
  return (
    options.length > 0 && (
      <fieldset class="pairs own-options">
        <legend>Rules</legend>
        {options.map(([name, preset]) => {
          const field = fieldOf(name, preset);
          const enter = (entry: string) => props.onChange(new Map(props.entries).set(field, entry));
          return <Option key={field} label={labelOf(name)} {...{ preset, enter }} entry={props.entries.get(field)} />;
        })}
      </fieldset>
    )
  );
}

function Option(props: { label: string; preset: Json; entry: string | undefined; enter: (entry: string) => void }) {
  const { label, preset, enter } = props;
  const value = props.entry ?? (typeof preset === "string" ? preset : preset === null ? "" : JSON.stringify(preset));
  if (typeof preset === "boolean")
    return <Choice label={label} hint="" checked={value === "true"} onChange={(on) => enter(String(on))} />;
  const state = { value, onInput: (event: { currentTarget: { value: string } }) => enter(event.currentTarget.value) };
  return (
    <Field label={label}>
      {typeof preset === "number" ? (
        <input type="number" step="any" required {...state} />
      ) : isScalar(preset) ? (
        <input autocapitalize="off" placeholder={preset === null ? "None" : undefined} {...state} />
      ) : (
        <textarea rows={2} autocapitalize="off" spellcheck={false} {...state} />
      )}
    </Field>
  );
}

/** In one line, which may be cut; so those that differ from the game's defaults come first. */
export function summarize(options: GameOptions | undefined, game: Game | undefined): string {
  const defaults = new Set(optionsIn(game?.defaultOptions).map(([name, preset]) => fieldOf(name, preset)));
  const parts = optionsIn(options)
    .sort((one, other) => Number(defaults.has(fieldOf(...one))) - Number(defaults.has(fieldOf(...other))))
    .map(([name, value]) => `${labelOf(name)}: ${spell(value, 40)}`);
  return cut(parts.join(" · "), LONGEST_SUMMARY);
}

export function TableOptions({ options }: { options: GameOptions | undefined }) {
  return (
    optionsIn(options).length > 0 && (
      <section class="table-options" aria-label="Options">
        <JsonView value={jsonOf(options) ?? null} />
      </section>
    )
  );
}
