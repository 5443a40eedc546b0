// Reads what a player types as the JSON that they most likely mean.

import { isObject, type Json, parse } from "./json";
import { spell, spellKey } from "./words";

const NUMBER = /^[-+]?\d{1,15}(\.\d+)?$/;

/** A way in which the listed moves hold one word or number: by itself, or under an object's only key. */
interface Form {
  key: string | undefined;
  quoted: boolean;
  numeric: boolean;
}

/** JSON as it is typed, and other text as a string. Undefined for text that only begins like JSON. */
export function typedValue(text: string): string | undefined {
  if (parse(text) !== undefined) return text;
  return /^["[{]/.test(text) ? undefined : JSON.stringify(text);
}

/** Like `typedValue`, but a bare word or number takes the form of the listed moves: beside {"bid":1}, 7 is {"bid":7}. */
export function typedMove(text: string, listed: Json[]): string | undefined {
  if (/^["[{]/.test(text)) return typedValue(text);
  const copied = listed.find((move) => spell(move, Infinity) === text);
  if (copied !== undefined) return JSON.stringify(copied);

  const forms = listed.flatMap((move) => formOf(move) ?? []);
  const prefixOf = ({ key }: Form) => (key === undefined ? undefined : `${spellKey(key)} `);
  const named = forms.find((form) => text.startsWith(prefixOf(form) ?? "\n"));
  const word = named ? text.slice(prefixOf(named)?.length).trim() : text;
  const numeric = NUMBER.test(word);
  const form = named ?? commonest(forms.filter((one) => one.numeric === numeric));
  if (!form) return numeric ? JSON.stringify(Number(word)) : typedValue(word);
  const value = JSON.stringify(numeric && !form.quoted ? Number(word) : word);
  return form.key === undefined ? value : `{${JSON.stringify(form.key)}:${value}}`;
}

function formOf(move: Json): Form | undefined {
  const members = isObject(move) ? Object.entries(move) : [];
  const [key, value] = (members.length === 1 && members[0]) || [undefined, move];
  if (typeof value === "number") return { key, quoted: false, numeric: true };
  return typeof value === "string" ? { key, quoted: true, numeric: NUMBER.test(value) } : undefined;
}

/** In a tie a key wins, as a bare word beside it is likelier a "pass". */
function commonest(forms: Form[]): Form | undefined {
  const votes = new Map<string | undefined, number>();
  for (const { key } of forms) votes.set(key, (votes.get(key) ?? (key === undefined ? 0 : 0.5)) + 1);
  const [best] = [...votes].sort(([, one], [, other]) => other - one);
  return forms.find(({ key }) => key === best?.[0]);
}
