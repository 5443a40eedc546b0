// A JSON value as one line of words, for a button or the story.

import { isObject, isScalar, type Json, type Scalar } from "./json";

/** Keys whose value says what a move is, and so goes first, by itself. */
const VERB = /^(type|kind|action)$/;
/** Keys whose value is a seat, or a list of them. */
const SEAT = /^(seat|dealer|leader|winners?|losers?|playing|waitingFor|toMove|wonBy)$|(Seat|_seat|WonBy)$/;
/** These could break a line, or turn the text around them. */
const UNPRINTABLE = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** `cardsLeft` and `cards_left` are both "cards left". */
export function spellKey(key: string): string {
  const words = key.replace(/(\p{Ll})(\p{Lu})(?=\p{Ll})/gu, (_, end: string, start: string) => {
    return `${end} ${start.toLowerCase()}`;
  });
  return cut(spellScalar(words.replace(/(?<=[^_])_(?=[^_])/g, " ")), 60);
}

export function spellScalar(value: Scalar): string {
  if (value === null) return "none";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return String(value);
  return value.trim() ? value : `“${value}”`;
}

/** The seat that a value stands for, to go by its key. */
export function seatIn(key: string, value: Json, names: string[]): number | undefined {
  return typeof value === "number" && SEAT.test(key) && value in names ? value : undefined;
}

/** At most `most` characters. `names` are the seats' names. */
export function spell(value: Json, most: number, names: string[] = []): string {
  return cut(phrase(value, names).replace(UNPRINTABLE, " "), most);
}

export function cut(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

function phrase(value: Json, names: string[]): string {
  if (isScalar(value)) return spellScalar(value);
  if (Array.isArray(value)) return value.map((item) => inner(item, names)).join(", ") || "none";
  const members = Object.entries(value);
  const verb = members.find(([key, word]) => VERB.test(key) && typeof word === "string");
  const rest = members.filter((one) => one !== verb).map(([key, item]) => member(key, item, names));
  return [verb && phrase(verb[1], names), rest.join(", ")].filter(Boolean).join(": ") || "nothing";
}

function member(key: string, value: Json, names: string[]): string {
  if (value === true || (isObject(value) && Object.keys(value).length === 0)) return spellKey(key);
  const seat = seatIn(key, value, names);
  if (seat !== undefined) return `${key === "seat" ? "" : `${spellKey(key)} `}${names[seat] ?? ""}`;
  return `${spellKey(key)} ${inner(value, names)}`;
}

function inner(value: Json, names: string[]): string {
  return isScalar(value) ? spellScalar(value) : `(${phrase(value, names)})`;
}
