// A table's settings in words.

import { gameById } from "../api/catalog";
import { Access, BotLevel, type Match, type TableSettings } from "parlor-client";
import { uiFor } from "../games";
import { chosenOptions } from "../games/options";
import { summarize } from "../games/plain/options";
import { roughly } from "../ui/words";

export const BOT_LEVELS = [
  [BotLevel.EASY, "Easy"],
  [BotLevel.MEDIUM, "Medium"],
  [BotLevel.HARD, "Hard"],
] as const;

export type Clock = Partial<Record<"turnTimeout" | "timeBank" | "increment", { seconds: bigint }>>;

export function clockOf({ turnTimeout, timeBank, increment }: Clock): string {
  const spelt = (time?: { seconds: bigint }) => (time?.seconds ? roughly(Number(time.seconds)) : "");
  const [move, bank, added] = [spelt(turnTimeout), spelt(timeBank), spelt(increment)];
  const parts = [bank && `${bank} each${added && `, plus ${added} a turn`}`, move && `${move} a move`];
  return parts.filter(Boolean).join(" · ") || "No clock";
}

export function termsOf({ gameId, options, settings }: Match): string {
  const chosen = chosenOptions(options);
  return [
    clockOf(settings ?? {}),
    settings?.rated && "Rated",
    settings?.access === Access.FRIENDS && "Friends only",
    settings?.access === Access.INVITED && "Private",
    settings && ratingRange(settings),
    ...uiFor(gameId).options.map(({ field, on, off }) => (chosen[field] ? on : off)?.label),
    summarize(options, gameById(gameId)),
  ]
    .filter(Boolean)
    .join(" · ");
}

function ratingRange({ minRating, maxRating }: TableSettings): string | undefined {
  if (minRating === undefined) return maxRating === undefined ? undefined : `Ratings up to ${maxRating}`;
  return maxRating === undefined ? `Ratings from ${minRating}` : `Ratings ${minRating} to ${maxRating}`;
}
