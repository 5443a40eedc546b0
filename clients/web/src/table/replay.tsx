// Steps through a match that is over, with nothing hidden.

import { toJsonString } from "@bufbuild/protobuf";
import { useEffect, useState } from "preact/hooks";
import { matches } from "../api/clients";
import { afterEvent, history, type Ticket } from "../api/events";
import { type Event, type ExportMatchResponse, ExportMatchResponseSchema, type Match } from "../api/proto";
import { explain } from "../api/refusal";
import { retrying } from "../api/retry";
import { uiFor } from "../games";
import { linkTo } from "../route";
import { seatName, seatNames } from "../ui/seat";
import { Audit } from "./audit";
import { Absent, Heading, Story } from "./frame";
import { Seats } from "./seats";
import { type Line, lineFor } from "./story";

interface Frame {
  event: Event;
  match: Match;
  line?: Line;
}

interface Recording {
  record: ExportMatchResponse;
  final: Match;
  /** From the start of the game on. */
  frames: Frame[];
}

async function load(ticket: Ticket): Promise<Recording> {
  const record = await retrying(() => matches.exportMatch(ticket));
  const start = record.events.findIndex(({ kind }) => kind.case === "started");
  const final = record.match;
  if (!final || start < 0) throw new Error("This match ended before its game began.");
  let events = record.events.slice(start);
  if (!events[0]?.position?.view) {
    // The record of a very long match leaves the views out. The stream has them, as this viewer saw them.
    const seen = await history(ticket, start, final.sequence);
    events = events.map((event, index) => ({ ...event, position: seen[index]?.position }));
  }
  let match: Match = { ...final, outcome: undefined };
  const frames = events.map((event) => {
    match = { ...afterEvent(match, event), yourSeat: final.yourSeat };
    return { event, match, line: lineFor(event, match) };
  });
  return { record, final, frames };
}

export function Replay({ ticket }: { ticket: Ticket }) {
  const [recording, setRecording] = useState<Recording | undefined>(undefined);
  const [problem, setProblem] = useState("");
  useEffect(() => {
    load(ticket).then(setRecording, (error: unknown) => setProblem(explain(error)));
  }, []);
  return recording ? <Player {...recording} ticket={ticket} /> : <Absent problem={problem} />;
}

function Player({ record, final, frames, ticket }: Recording & { ticket: Ticket }) {
  const [at, setAt] = useState(0);
  const [playing, setPlaying] = useState(false);
  const ui = uiFor(final.gameId);
  const end = frames.length - 1;
  const frame = frames[at];
  const moved = frame?.event.kind.case === "moved" ? frame.event.kind.value : undefined;
  const running = playing && at < end;
  useEffect(() => {
    if (!running) return;
    const timer = setTimeout(() => setAt(at + 1), moved ? Math.max(ui.duration(moved), 400) : 400);
    return () => clearTimeout(timer);
  }, [running, at]);

  const view = frame?.match.position?.view;
  if (!frame || !view) return <Absent problem="The record has no position for this step." />;
  const seek = (to: number) => {
    setPlaying(false);
    setAt(Math.max(0, Math.min(end, to)));
  };
  const toggle = () => {
    if (at === end) setAt(0);
    setPlaying(!running);
  };

  return (
    <div class="table">
      <Heading match={final} />
      <section class="felt" aria-label="Replay">
        <div class="status">
          <p>
            Replay: step {at} of {end}
          </p>
        </div>
        <ui.Board
          view={view}
          legalMoves={[]}
          seatsToMove={frame.match.position?.seatsToMove ?? []}
          yourSeat={final.yourSeat}
          last={moved && { sequence: frame.event.sequence, moved }}
          name={(seat) => seatName(frame.match.seats, seat)}
          names={seatNames(frame.match.seats)}
          play={() => undefined}
        />
        <div class="controls transport">
          <button type="button" onClick={() => seek(at - 1)}>
            Back
          </button>
          <button type="button" class="primary" onClick={toggle}>
            {running ? "Pause" : "Play"}
          </button>
          <button type="button" onClick={() => seek(at + 1)}>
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
      <Seats match={frame.match} />
      <aside class="side">
        <Audit match={final} events={frames.map(({ event }) => event)} />
        <Story lines={frames.slice(Math.max(0, at - 30), at + 1).flatMap(({ line }) => line ?? [])} />
        <div class="actions">
          <button type="button" onClick={() => download(record, `parlor-${final.id}.json`)}>
            Save the record
          </button>
          <a class="button" href={linkTo("match", final.id, ticket.inviteCode)}>
            Back to the table
          </a>
        </div>
      </aside>
    </div>
  );
}

/** Saves the file that `parlor verify` reads. */
function download(record: ExportMatchResponse, name: string): void {
  const file = new Blob([toJsonString(ExportMatchResponseSchema, record)], { type: "application/json" });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
