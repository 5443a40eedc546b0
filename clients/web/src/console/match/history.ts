// Reads a match with all its events, and turns them into steps.

import type { Event, Match } from "parlor-client";
import { type Frame, framesOf } from "../../table/playback";
import { seatName } from "../../ui/seat";
import { admin } from "../admin";

export interface History {
  match: Match;
  /** From the start of the game on or, if it never started, from the opening of the table. */
  frames: Frame[];
  started: boolean;
  revealed: boolean;
  gameError: string;
  /** The names of those who once sat here and no longer do, by id. */
  leavers: Map<string, string>;
}

export async function readHistory(matchId: string, reveal: boolean): Promise<History> {
  const events: Event[] = [];
  let [pageToken, gameError] = ["", ""];
  let match: Match | undefined;
  do {
    const page = await admin.inspectMatch({ matchId, reveal, pageToken });
    events.push(...page.events);
    match = page.match ?? match;
    gameError ||= page.gameError;
    pageToken = page.nextPageToken;
  } while (pageToken);
  if (!match) throw new Error("The server sent no match.");

  const start = events.findIndex(({ kind }) => kind.case === "started");
  const frames = framesOf(match, events.slice(Math.max(start, 0)));
  return {
    match,
    frames: gameError ? frames.map(withoutMove) : frames,
    started: start >= 0,
    revealed: reveal,
    gameError,
    leavers: leaversOf(match, events),
  };
}

/** Without the game's code, nothing is known of a move but who made it. */
function withoutMove(frame: Frame): Frame {
  const { sequence, kind } = frame.event;
  if (kind.case !== "moved") return frame;
  const { seat } = kind.value;
  return { ...frame, line: { sequence, seat, text: `${seatName(frame.match.seats, seat)} moved.` } };
}

function leaversOf({ seats }: Match, events: Event[]): Map<string, string> {
  const holders = events.flatMap(({ kind }) => {
    if (kind.case === "started") return kind.value.seats;
    return kind.case === "seatChanged" ? (kind.value.holder ?? []) : [];
  });
  const gone = holders.filter(({ playerId }) => playerId && !seats.some((seat) => seat.playerId === playerId));
  return new Map(gone.map(({ playerId, displayName }) => [playerId, displayName]));
}
