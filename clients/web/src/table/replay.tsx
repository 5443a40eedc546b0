// Steps through a match that is over, with nothing hidden.

import { toJsonString } from "@bufbuild/protobuf";
import { useEffect, useState } from "preact/hooks";
import { matches, parlor } from "../api/clients";
import { type ExportMatchResponse, ExportMatchResponseSchema, type Match, type Ticket } from "parlor-client";
import { explain } from "../ui/explain";
import { linkTo } from "../route";
import { download } from "../ui/download";
import { Audit } from "./audit";
import { Absent, Heading, Story } from "./frame";
import { type Frame, framesOf, linesUpTo, Playback } from "./playback";
import { Seats } from "./seats";

interface Recording {
  record: ExportMatchResponse;
  final: Match;
  /** From the start of the game on. */
  frames: Frame[];
}

async function load(ticket: Ticket): Promise<Recording> {
  const record = await matches.exportMatch(ticket);
  const start = record.events.findIndex(({ kind }) => kind.case === "started");
  const final = record.match;
  if (!final || start < 0) throw new Error("This match ended before its game began.");
  let events = record.events.slice(start);
  if (!events[0]?.position?.view) {
    // The record of a very long match leaves the views out. The stream has them, as this viewer saw them.
    const seen = await parlor.history(ticket, start, final.sequence);
    events = events.map((event, index) => ({ ...event, position: seen[index]?.position }));
  }
  return { record, final, frames: framesOf(final, events) };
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
  const frame = frames[at];
  if (!frame?.match.position?.view) return <Absent problem="The record has no position for this step." />;
  // The file that `parlor verify` reads.
  const save = () => download(`parlor-${final.id}.json`, toJsonString(ExportMatchResponseSchema, record));

  return (
    <div class="table">
      <Heading match={final} />
      <Playback frames={frames} at={at} onStep={setAt} caption={`Replay: step ${at} of ${frames.length - 1}`} />
      <Seats match={frame.match} />
      <aside class="side">
        <Audit match={final} events={frames.map(({ event }) => event)} />
        <Story lines={linesUpTo(frames, at)} />
        <div class="actions">
          <button type="button" onClick={save}>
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
