// A table's settings in words.

import { gameById } from "../api/catalog";
import { Access, BotLevel, type Match, type TableSettings } from "../api/proto";
import { uiFor } from "../games";
import { chosenOptions } from "../games/options";
import { summarize } from "../games/plain/options";
import { roughly } from "../ui/words";

export const BOT_LEVELS = [
  [BotLevel.EASY, "Easy"],
  [BotLevel.MEDIUM, "Medium"],
  [BotLevel.HARD, "Hard"],
] as const;

export function termsOf({ gameId, options, settings }: Match): string {
  const seconds = Number(settings?.turnTimeout?.seconds ?? 0);
  const chosen = chosenOptions(options);
  return [
    seconds > 0 ? `${roughly(seconds)} a move` : "No clock",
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
