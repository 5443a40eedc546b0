// Numbers and times as people say them.

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** Ends the text with a full stop, unless it has an end. */
export function sentence(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}

/** Names a few people, and counts many. */
export function people(names: string[]): string {
  return names.length > 3 ? `${names.length} players` : new Intl.ListFormat("en-GB").format(names);
}

/** Without the noise that sums of fractions gather. */
export function spellScore(score: number): string {
  return String(Number.isInteger(score) ? score : Number(score.toPrecision(12)));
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
