// A button for each legal move, and a filter where there are many.

import { useMemo, useState } from "preact/hooks";
import type { Move } from "parlor-client";
import { jsonOf } from "./json";
import { isRed } from "./layout";
import { moveFields } from "./messages";
import { cut, spell } from "./words";

const MOST_BUTTONS = 120;
const MOST_WITHOUT_FILTER = 24;
const LONGEST_LABEL = 120;

/** All of a move in words. Only a button cuts them short. */
export function spellMove(move: Move, names: string[]): string {
  const json = jsonOf(move);
  return json === undefined ? moveFields(move) : spell(json, Infinity, names);
}

/** Moves that would read alike, such as 1 and "1", show their JSON instead. */
function labelled(moves: Move[], names: string[]): { move: Move; label: string }[] {
  const spelt = moves.map((move, index) => ({ move, label: spellMove(move, names) || `Move ${index + 1}` }));
  const uses = new Map<string, number>();
  for (const { label } of spelt) uses.set(label, (uses.get(label) ?? 0) + 1);
  return spelt.map(({ move, label }) => ({
    move,
    label: uses.get(label) !== 1 && move.game.case === "json" ? move.game.value : label,
  }));
}

/** Those that hold every word of the filter. One that holds them as whole words, in order, comes first. */
function filtered<T extends { label: string }>(choices: T[], filter: string): T[] {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[^\s,:()]+/g) ?? [];
  const words = wordsOf(filter);
  if (words.length === 0) return choices;
  const rank = (label: string) => {
    const own = wordsOf(label);
    let next = 0;
    return words.every((word) => (next = own.indexOf(word, next) + 1) > 0) ? 0 : 1;
  };
  return choices
    .filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)))
    .map((choice) => ({ choice, rank: rank(choice.label) }))
    .sort((one, other) => one.rank - other.rank)
    .map(({ choice }) => choice);
}

function Label({ text }: { text: string }) {
  const words = text.split(/([ ,]+)/);
  return (
    <span>
      {words.map((word, at) =>
        isRed(word) ? (
          <span key={at} class="red">
            {word}
          </span>
        ) : (
          word
        ),
      )}
    </span>
  );
}

interface MovesProps {
  moves: Move[];
  names: string[];
  play: (move: Move) => void;
}

export function Moves({ moves, names, play }: MovesProps) {
  const [filter, setFilter] = useState("");
  const choices = useMemo(() => labelled(moves, names), [moves]);
  const many = choices.length > MOST_WITHOUT_FILTER;
  const found = useMemo(() => filtered(choices, many ? filter : ""), [choices, filter]);
  const shown = found.slice(0, MOST_BUTTONS);
  return (
    <>
      {many && (
        <div class="controls move-filter">
          <input
            type="search"
            aria-label="Filter the moves"
            placeholder="Filter the moves"
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
          <p aria-live="polite">
            {shown.length} of {choices.length.toLocaleString("en")} moves
          </p>
        </div>
      )}
      <div class="controls plain-moves" role="group" aria-label="Legal moves">
        {shown.map(({ move, label }) => (
          <button
            key={label}
            type="button"
            title={label.length > LONGEST_LABEL ? label : undefined}
            data-spot
            onClick={() => play(move)}
          >
            <Label text={cut(label, LONGEST_LABEL)} />
          </button>
        ))}
      </div>
    </>
  );
}
