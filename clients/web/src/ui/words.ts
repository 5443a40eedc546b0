// Numbers and times as people say them.

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** Ends the text with a full stop, unless it has an end. */
export function sentence(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** Ends right-to-left text with a mark, or it would swap places with a number or another such name that follows. */
export function contained(text: string): string {
  return RIGHT_TO_LEFT.test(text) ? `${text}\u200e` : text;
}

/** Names a few people, and counts many. */
export function people(names: string[]): string {
  return names.length > 3 ? `${names.length} players` : new Intl.ListFormat("en-GB").format(names);
}

/** Without the noise that sums of fractions gather. */
export function spellScore(score: number): string {
  return String(Number.isInteger(score) ? score : Number(score.toPrecision(12)));
}

/** A change, with its sign. */
export function signed(change: number): string {
  return change < 0 ? `−${-change}` : `+${change}`;
}

export function ordinal(place: number): string {
  return ["1st", "2nd", "3rd"][place - 1] ?? `${place}th`;
}

const UNITS = [
  [86_400, "day"],
  [3600, "hour"],
  [60, "minute"],
] as const;

/** In its largest whole unit. */
export function roughly(seconds: number): string {
  const [length, unit] = UNITS.find(([length]) => seconds >= length) ?? [1, "second"];
  return counted(Math.floor(seconds / length), unit);
}

/** As on a game clock. */
export function countdown(seconds: number): string {
  if (seconds >= 2 * 3600) return roughly(seconds);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
