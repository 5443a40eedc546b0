// The server's refusals, in a player's words.

import type { ParlorError, Reason } from "parlor-client";
import { asSent } from "./ui/explain";
import { roughly } from "./ui/words";

type Wording = string | ((refusal: ParlorError) => string);

const FAULT = "Something went wrong on our side. Reload the page, and try again.";
const AWAY = "The server is not ready just now. Try again in a moment.";
const SESSION_OVER = "Your session has ended. Sign in again.";
const MOVED_ON = "The game had moved on, so that was not done.";
const PRIVATE = "This table is private. Ask its host for the invite link.";

/** The type makes sure that a new reason gets its sentence. */
const BY_REASON: Record<Reason, Wording> = {
  UNSPECIFIED: FAULT,
  INVALID_FIELD: "The server could not take that. Check what you entered.",
  // The game words this itself.
  ILLEGAL_MOVE: asSent,
  WRONG_GAME: FAULT,
  UNKNOWN_GAME: "This game is no longer offered here.",
  INVALID_NAME: "A name can have up to 64 characters, and must be one line with something to see.",
  INVALID_PASSWORD: "A password needs at least 8 characters, and at most 1,024 bytes.",
  BAD_PAGE_TOKEN: "The list has changed. Reload the page.",
  NOT_YOUR_TURN: "It is not your turn.",
  MATCH_NOT_RUNNING: "This match is not being played now.",
  MATCH_FULL: "Every seat is taken.",
  SEAT_TAKEN: "Someone else got that seat first.",
  MATCH_OVER: "This match is over.",
  MATCH_NOT_OVER: "This match is still being played.",
  NOT_ENOUGH_PLAYERS: "The game needs more players.",
  NOTHING_TO_FORFEIT: "You have nothing left to play, so your result stands.",
  RATED_TABLE: "A rated table takes no bots.",
  ALREADY_AN_ACCOUNT: "You have an account already.",
  STALE_SEQUENCE: MOVED_ON,
  HISTORY_CHANGED: MOVED_ON,
  TOKEN_MISSING: "Sign in first.",
  TOKEN_INVALID: SESSION_OVER,
  TOKEN_EXPIRED: SESSION_OVER,
  TOKEN_WRONG_AUDIENCE: "That sign-in is meant for another service.",
  WRONG_CREDENTIALS: "The password is wrong.",
  NOT_SEATED: "You have no seat at this table.",
  NOT_HOST: "Only the table’s host can do that.",
  NOT_ADMITTED: PRIVATE,
  RATING_OUT_OF_RANGE: "Your rating is outside this table’s range.",
  ACCOUNT_REQUIRED: "Rated games need an account.",
  HELD_ANOTHER_SEAT: "You have played another seat in this match, so you cannot take this one.",
  GUESTS_DISABLED: "This server takes no guests. Sign in to play.",
  ACCOUNTS_DISABLED: "This server has no accounts.",
  MATCH_NOT_FOUND: "There is no such table. The link or code may be mistyped, or the table has expired.",
  PLAYER_NOT_FOUND: "That player is no longer here.",
  USERNAME_TAKEN: "That username is taken. Try another.",
  RATE_LIMITED: ({ retryAfterMs }) =>
    `That was too often. Try again in ${roughly(Math.ceil(retryAfterMs / 1000) || 1)}.`,
  TOO_MANY_MATCHES: "You are in too many matches. Finish or leave one first.",
  TOO_MANY_STREAMS: "You have too many tabs open. Close some.",
  OVERLOADED: "The server is busy. Try again in a moment.",
  LIMIT_REACHED: "You have reached the limit for that.",
  MESSAGE_TOO_LARGE: "That is too long to send.",
  STORE_UNAVAILABLE: AWAY,
  STORE_FULL: AWAY,
  DRAINING: AWAY,
  NEWER_FORMAT: AWAY,
  ISSUER_UNAVAILABLE: AWAY,
  CALL_TIMED_OUT: AWAY,
  CORRUPT_DATA: "What the server has stored of this is damaged.",
  INTERNAL: FAULT,
  GAME_FAULT: "The game ran into a bug of its own, so nothing was changed.",
  PLAYER_BANNED: banned,
  TABLES_DISABLED: "Players cannot open such a table here.",
  SELF_DELETE_DISABLED: "To delete your profile, ask those who run this server.",
  KEY_NOT_ALLOWED: FAULT,
  DELIVERY_NOT_FOUND: FAULT,
  CHAT_DISABLED: "Chat is turned off here.",
  MATCH_STARTED: "The match has started already.",
  REPORT_NOT_FOUND: FAULT,
  ARCHIVE_UNAVAILABLE: "Past matches cannot be shown just now. Try again later.",
};

/** Where the field, or the call, says more. */
const PARTICULAR: Partial<Record<`${Reason} ${string}`, Wording>> = {
  "INVALID_NAME username": "A username has up to 32 letters or digits, and may also have _, - and a full stop.",
  "INVALID_FIELD settings.min_rating": "The lowest rating must not be above the highest.",
  "INVALID_FIELD seat_count": "The game has changed, and no longer takes this number of players.",
  // A studio's game words these itself.
  "INVALID_FIELD options": asSent,
  "INVALID_FIELD AddFriend": "You cannot be friends with yourself, or with someone whom you block.",
  "INVALID_FIELD InvitePlayer": "You block this player.",
  "INVALID_FIELD SendChat": "A message is one line of up to 500 characters.",
  "INVALID_FIELD ReportPlayer": "Say what happened, in up to 2,000 characters of plain text.",
  "INVALID_FIELD Rematch": "The game has changed since. Open a new table.",
  "INVALID_FIELD SubmitMove": "That move is too long, or nested too deep.",
  "WRONG_CREDENTIALS SignIn": "The username or the password is wrong.",
  "PLAYER_NOT_FOUND GetPlayer": "Nobody has that username.",
  "TOKEN_MISSING StreamEvents": `${PRIVATE} If you have a seat here, sign in.`,
  "TOKEN_MISSING GetMatch": PRIVATE,
  "TOKEN_MISSING ExportMatch": "This match is private. If you played in it, sign in.",
  "NOT_ADMITTED JoinMatch": "You cannot sit down at this table. Ask its host for an invitation.",
  "NOT_ENOUGH_PLAYERS OfferDraw": "This match cannot be drawn.",
  "LIMIT_REACHED OfferDraw": "You can offer a draw again after your next move.",
  "LIMIT_REACHED AddFriend": "One of you has too many friends or open requests.",
  "LIMIT_REACHED InvitePlayer": "No more players can be invited. Pass on the invite link instead.",
  "LIMIT_REACHED JoinMatch": "There has been too much coming and going at this table.",
  "LIMIT_REACHED Rematch": "This rematch was offered too often. Open a new table.",
  "LIMIT_REACHED SendChat": "This table’s chat is full.",
  "LIMIT_REACHED ExportMatch": "This match is too long to be replayed.",
};

function banned({ message }: ParlorError): string {
  const until = /until (\S+Z)/.exec(message)?.[1];
  if (!until) return "The ban has no end date.";
  return `The ban ends on ${new Date(until).toLocaleString(undefined, { dateStyle: "long", timeStyle: "short" })}.`;
}

export function forPlayers(refusal: ParlorError): string {
  const { reason = "UNSPECIFIED", field = "", method } = refusal;
  const particular = PARTICULAR[`${reason} ${field}`] ?? PARTICULAR[`${reason} ${method}`];
  const wording = particular ?? (reason in BY_REASON ? BY_REASON[reason] : FAULT);
  return typeof wording === "string" ? wording : wording(refusal);
}
