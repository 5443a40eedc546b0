// The parts that a live table and a replay have in common.

import { useState } from "preact/hooks";
import { fateOf, titleOf } from "../api/catalog";
import type { Match } from "parlor-client";
import { uiFor } from "../games";
import { optionsIn } from "../games/plain/json";
import { TableOptions } from "../games/plain/options";
import { termsOf } from "../lobby/terms";
import { Dialog } from "../ui/dialog";
import { SeatMark } from "../ui/seat";
import { sentence } from "../ui/words";
import type { Line } from "./story";

const FATES = {
  same: "",
  changed: "The game has been changed since this table was opened. The table keeps its rules.",
  gone: "The server no longer offers this game. The table keeps its rules.",
};

export function Heading({ match }: { match: Match }) {
  const [open, setOpen] = useState(false);
  const { rules } = uiFor(match.gameId);
  const title = titleOf(match.gameId);
  const fate = FATES[fateOf(match)];
  return (
    <header class="heading">
      <div>
        <h1>{title}</h1>
        <p class="terms">{termsOf(match)}</p>
        {fate && <p class="terms">{fate}</p>}
      </div>
      {(rules.length > 0 || optionsIn(match.options).length > 0) && (
        <button type="button" onClick={() => setOpen(true)}>
          Rules
        </button>
      )}
      {open && (
        <Dialog title={`How to play ${title}`} onClose={() => setOpen(false)}>
          <dl class="rules">
            {[...rules, ["At this table", sentence(termsOf(match))]].map(([topic, text]) => (
              <div key={topic}>
                <dt>{topic}</dt>
                <dd>{text}</dd>
              </div>
            ))}
          </dl>
          <TableOptions options={match.options} />
        </Dialog>
      )}
    </header>
  );
}

/** What just happened, newest first. */
export function Story({ lines }: { lines: Line[] }) {
  return (
    <section class="card story">
      <h2>What happened</h2>
      <ol aria-live="polite" aria-label="What happened" tabIndex={0}>
        {[...lines].reverse().map(({ sequence, seat, text }) => (
          <li key={sequence}>
            <span aria-hidden="true">{seat !== undefined && <SeatMark seat={seat} />}</span>
            {text}
          </li>
        ))}
      </ol>
    </section>
  );
}

/** Stands in for a match that is still loading, or cannot be shown. */
export function Absent({ problem }: { problem: string }) {
  if (!problem) return <p class="empty">Finding the table…</p>;
  return (
    <section class="card narrow stack">
      <h1>This table cannot be shown</h1>
      <p role="alert">{problem}</p>
      <a class="button primary" href="#/">
        Back to the lobby
      </a>
    </section>
  );
}
