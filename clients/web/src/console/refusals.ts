// The server words its refusals for programmers. These are the ones that staff meet, in their words.

import type { ParlorError } from "parlor-client";
import { asSent } from "../ui/explain";

const WORDINGS = [
  ["TOKEN_INVALID", "The server does not know this key. Enter only its secret, without the name before it."],
  ["KEY_NOT_ALLOWED", "A staff key may not do this. Ask someone who has a full key."],
  ["RATE_LIMITED", "There have been too many attempts. Wait a minute, and try again."],
  ["PLAYER_NOT_FOUND", "No such player was found. The player may have been erased."],
  ["MATCH_NOT_FOUND", "No match has this id. It may have expired."],
  ["MATCH_OVER", "This match has ended in the meantime. Refresh it to see how."],
  ["DELIVERY_NOT_FOUND", "This webhook no longer waits. It has probably been delivered."],
  ["REPORT_NOT_FOUND", "This report has expired."],
  ["GAME_FAULT", "The game ran into a bug of its own, so nothing was changed."],
  ["BAD_PAGE_TOKEN", "The list has changed. Reload the page."],
  ["ARCHIVE_UNAVAILABLE", "The server cannot reach its archive of ended matches. Try again later."],
  ["STORE_UNAVAILABLE", "The server cannot reach its database. Try again in a moment: doing it twice does no harm."],
  ["CALL_TIMED_OUT", "The server took too long. Try again: doing it twice does no harm."],
] as const;

export function forStaff(refusal: ParlorError): string {
  return WORDINGS.find(([reason]) => reason === refusal.reason)?.[1] ?? asSent(refusal);
}
