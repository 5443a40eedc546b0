// The position, and under it the ways to move.

import { useMemo } from "preact/hooks";
import type { BoardProps } from "../game";
import { Stage } from "../stage";
import { jsonOf } from "./json";
import { viewFields } from "./messages";
import { Moves } from "./moves";
import { TypedMove } from "./typed-move";
import { JsonView } from "./view";

export function Board({ view, legalMoves, seatsToMove, yourSeat, names, play, playTyped }: BoardProps) {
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
      {legalMoves.length > 0 && <Moves moves={legalMoves} names={names} play={play} />}
      {playTyped && yourTurn && <TypedMove listed={legalMoves} disabled={legalMoves.length === 0} send={playTyped} />}
    </Stage>
  );
}
