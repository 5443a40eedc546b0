// The position, and under it the ways to move.

import { useEffect, useMemo, useState } from "preact/hooks";
import type { BoardProps } from "../game";
import { Stage } from "../stage";
import { jsonOf } from "./json";
import { viewFields } from "./messages";
import { Moves } from "./moves";
import { TypedMove } from "./typed-move";
import { JsonView } from "./view";

/** Buttons can turn up under the finger in mid double tap: after a move, or as the table opens. They rest this long. */
const DOUBLE_TAP_MS = 500;

export function Board({ view, legalMoves, seatsToMove, yourSeat, names, play, playTyped }: BoardProps) {
  const [resting, setResting] = useState(true);
  useEffect(() => {
    if (!resting) return;
    const timer = setTimeout(() => setResting(false), DOUBLE_TAP_MS);
    return () => clearTimeout(timer);
  }, [resting]);

  const json = useMemo(() => jsonOf(view), [view]);
  const yourTurn = yourSeat !== undefined && seatsToMove.includes(yourSeat);
  return (
    <Stage>
      <div class="card plain-view" role="group" tabIndex={0} aria-label="Position">
        {json === undefined ? (
          <pre>{viewFields(view) || "This page is older than this game, and cannot show its position."}</pre>
        ) : (
          <JsonView value={json} names={names} toMove={seatsToMove} />
        )}
      </div>
      {legalMoves.length > 0 && (
        <Moves
          moves={legalMoves}
          names={names}
          disabled={resting}
          play={(move) => {
            setResting(true);
            play(move);
          }}
        />
      )}
      {playTyped && yourTurn && (
        <TypedMove
          listed={legalMoves}
          disabled={resting || legalMoves.length === 0}
          send={(move) => {
            setResting(true);
            return playTyped(move);
          }}
        />
      )}
    </Stage>
  );
}
