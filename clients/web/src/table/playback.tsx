// A match's board at any step of its history, with the buttons to go through it.

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { afterEvent, type Event, type Match } from "parlor-client";
import { uiFor } from "../games";
import { seatName, seatNames } from "../ui/seat";
import { type Line, lineFor } from "./story";

export interface Frame {
  event: Event;
  /** Just after the event. */
  match: Match;
  line?: Line;
}

const LINES_SHOWN = 30;
const SHORTEST_STEP_MS = 400;

/** `final` is the match after the last of the events. */
export function framesOf(final: Match, events: Event[]): Frame[] {
  let match: Match = { ...final, outcome: undefined };
  return events.map((event) => {
    const before = match;
    match = { ...afterEvent(match, event), yourSeat: final.yourSeat };
    return { event, match, line: lineFor(event, match, before) };
  });
}

export function linesUpTo(frames: Frame[], at: number): Line[] {
  return frames.slice(Math.max(0, at - LINES_SHOWN), at + 1).flatMap(({ line }) => line ?? []);
}

interface PlaybackProps {
  frames: Frame[];
  at: number;
  onStep: (at: number) => void;
  caption: ComponentChildren;
}

export function Playback({ frames, at, onStep, caption }: PlaybackProps) {
  const [playing, setPlaying] = useState(false);
  const end = frames.length - 1;
  const frame = frames[at];
  const ui = uiFor(frame?.match.gameId ?? "");
  const moved = frame?.event.kind.case === "moved" ? frame.event.kind.value : undefined;
  const running = playing && at < end;
  useEffect(() => {
    if (!running) return;
    const timer = setTimeout(() => onStep(at + 1), Math.max(moved ? ui.duration(moved) : 0, SHORTEST_STEP_MS));
    return () => clearTimeout(timer);
  }, [running, at]);

  if (!frame) return null;
  const view = frame.match.position?.view;
  const seek = (to: number) => {
    setPlaying(false);
    onStep(Math.max(0, Math.min(end, to)));
  };
  const toggle = () => {
    if (at === end) onStep(0);
    setPlaying(!running);
  };

  return (
    <section class="felt" aria-label="Replay">
      <div class="status">
        <p>{caption}</p>
      </div>
      {view && (
        <ui.Board
          view={view}
          legalMoves={[]}
          seatsToMove={frame.match.position?.seatsToMove ?? []}
          yourSeat={frame.match.yourSeat}
          last={moved && { sequence: frame.event.sequence, moved }}
          name={(seat) => seatName(frame.match.seats, seat)}
          names={seatNames(frame.match.seats)}
          play={() => undefined}
        />
      )}
      <div class="controls transport">
        <button type="button" data-repeatable onClick={() => seek(at - 1)}>
          Back
        </button>
        <button type="button" class="primary" onClick={toggle}>
          {running ? "Pause" : "Play"}
        </button>
        <button type="button" data-repeatable onClick={() => seek(at + 1)}>
          Next
        </button>
        <input
          type="range"
          aria-label="Step"
          max={end}
          value={at}
          onInput={(event) => seek(event.currentTarget.valueAsNumber)}
        />
      </div>
    </section>
  );
}
