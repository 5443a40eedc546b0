// Labelled values.

import type { ComponentChildren } from "preact";
import { Text } from "./text";

/** A fact whose value is empty, false or unset is left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([label, value]) =>
          Boolean(value) && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** A map has no order on the wire. */
export function sortedEntries(entries: Record<string, string>): [string, string][] {
  return Object.entries(entries).sort(([one], [other]) => one.localeCompare(other));
}

/** A match's labels, or a player's metadata. */
export function Entries({ entries }: { entries: Record<string, string> }) {
  return (
    <ul class="entries">
      {sortedEntries(entries).map(([key, value]) => (
        <li key={key}>
          <b>
            <Text text={key} />
          </b>{" "}
          <Text text={value} />
        </li>
      ))}
    </ul>
  );
}
