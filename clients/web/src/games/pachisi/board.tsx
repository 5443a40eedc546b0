// The Pachisi board, turned so that the viewer's yard is at the bottom left.

import { useRef, useState } from "preact/hooks";
import type { Landing, View } from "parlor-client/games/pachisi";
import { counted } from "../../ui/words";
import type { BoardProps, LastMove } from "../game";
import { distance, type Point } from "../points";
import { Controls, Spot, Stage } from "../stage";
import { type Journey, translate, Travel } from "../travel";
import { Cross, Die, Pawn } from "./art";
import { useDrag } from "./drag";
import { ARM_LENGTH, CELL, FOUR, nameOf, pointOf } from "./layout";
import { actionOf, effectOf, passesTurn, TRIES, viewOf } from "./messages";

export const HOP_MS = 110;

interface Piece {
  seat: number;
  progress: number;
  /** Its index in the team, which for a piece in the yard is its slot there. */
  slot: number;
  at: Point;
}

export function Board({ view: envelope, legalMoves, seatsToMove, yourSeat, last, name, play }: BoardProps) {
  // A piece that was dropped on its landing waits there for the server's answer, and has no way left to go.
  const [drop, setDrop] = useState<{ after: number; origin: Piece; target: Point } | undefined>(undefined);
  // What became of the player's last roll stays up while the others play.
  const ownRoll = useRef("");
  const view = viewOf(envelope);
  if (!view) return null;

  const nearField = view.teams[yourSeat ?? 0]?.startField ?? 0;
  const armOf = (seat: number) => (((view.teams[seat]?.startField ?? 0) - nearField) / ARM_LENGTH + 7) % 4;
  const pieces = view.teams.flatMap(({ pieces }, seat) =>
    pieces.map((progress, slot): Piece => ({ seat, progress, slot, at: pointOf(armOf(seat), progress, slot) })),
  );
  const moveOf = (kind: string) => legalMoves.find((move) => actionOf(move)?.case === kind);
  const [roll, decline] = [moveOf("roll"), moveOf("declineHit")];
  const choices = view.landings.flatMap((landing) => {
    const move = legalMoves.find((move) => {
      const action = actionOf(move);
      return action?.case === "advance" && action.value.origin === landing.origin;
    });
    return move && yourSeat !== undefined ? { move, landing, target: pointOf(armOf(yourSeat), landing.target) } : [];
  });
  const choiceFor = ({ seat, progress }: Piece) =>
    seat === yourSeat ? choices.find(({ landing }) => landing.origin === progress) : undefined;
  const inFlight = drop?.after === last?.sequence && legalMoves.length === 0 ? drop : undefined;
  const restingPlace = (piece: Piece) =>
    inFlight && keyOf(inFlight.origin) === keyOf(piece) ? inFlight.target : piece.at;
  const dropped = drop !== undefined && last?.sequence === drop.after + 1;
  const thrown = effectOf(last?.moved)?.die ?? 0;
  const face = view.die || thrown;
  if (last && last.moved.seat === yourSeat) {
    const passed = passesTurn(last.moved, view) ? ", so your turn passes" : "";
    ownRoll.current = thrown && !view.die ? `You rolled ${thrown} and cannot move${passed}.` : "";
  }

  return (
    <Stage>
      <svg
        class={choices.length > 0 ? "board pachisi choosing" : "board pachisi"}
        viewBox="-350 -350 700 700"
        role="group"
        aria-label="Board"
      >
        <Cross seats={FOUR.map((arm) => view.teams.findIndex((_, seat) => armOf(seat) === arm))} />
        <g
          role="img"
          aria-label={face ? `The die shows ${face}` : "The die"}
          class={roll && "clickable"}
          onClick={() => roll && play(roll)}
        >
          <g key={thrown && last?.sequence} class={thrown ? "tumbling" : undefined}>
            <Die face={face} />
          </g>
        </g>
        {pieces
          .filter((piece) => !choiceFor(piece))
          .sort((one, other) => one.at.y - other.at.y)
          .map((piece) => (
            <g key={keyOf(piece)} role="img" aria-label={`A piece of ${name(piece.seat)} at ${nameOf(piece.progress)}`}>
              <Travel to={restingPlace(piece)} journey={last && journeyOf(piece, view, last, armOf, dropped)}>
                <Pawn seat={piece.seat} />
              </Travel>
            </g>
          ))}
        {choices.map(({ move, landing, target }) => (
          <circle
            key={landing.origin}
            class="landing"
            r={27}
            transform={translate(target)}
            onClick={() => play(move)}
          />
        ))}
        {pieces.map((piece) => {
          const choice = choiceFor(piece);
          return (
            choice && (
              <Movable
                key={`movable ${keyOf(piece)}`}
                piece={piece}
                target={choice.target}
                label={labelOf(choice.landing, name)}
                onMove={(byDrag) => {
                  setDrop(byDrag && last ? { after: last.sequence, origin: piece, target: choice.target } : undefined);
                  play(choice.move);
                }}
              />
            )
          );
        })}
      </svg>
      <Controls prompt={promptFor(view, Boolean(roll), choices.length > 0, ownRoll.current)}>
        {roll && (
          <button type="button" class="primary wide" data-next onClick={() => play(roll)}>
            Dice
          </button>
        )}
        {/* It keeps its place, so that "Do not hit" never turns up there. */}
        {!roll && yourSeat !== undefined && seatsToMove.length > 0 && (
          <button key="idle" type="button" class="primary wide" disabled>
            Dice
          </button>
        )}
        {decline && (
          <button key="decline" type="button" class="aside" onClick={() => play(decline)}>
            Do not hit
          </button>
        )}
      </Controls>
    </Stage>
  );
}

function Movable(props: { piece: Piece; target: Point; label: string; onMove: (byDrag: boolean) => void }) {
  const { piece, target, label, onMove } = props;
  const drag = useDrag((at) => {
    if (distance(at, target) < CELL * 0.8) onMove(true);
  });
  return (
    <>
      <Spot
        label={label}
        class="grip"
        transform={translate(drag.at ?? piece.at)}
        onPick={() => drag.endsDrag() || onMove(false)}
        {...drag.handlers}
      >
        <circle class="ring halo" r={30} />
        <Pawn seat={piece.seat} />
      </Spot>
      <circle class="aim" r={27} transform={translate(target)} />
    </>
  );
}

function keyOf({ seat, progress, slot }: Piece): string {
  return `${seat} ${progress || `yard ${slot}`}`;
}

/** How the last move brought this piece here, if it did. */
function journeyOf(
  piece: Piece,
  view: View,
  last: LastMove,
  armOf: (seat: number) => number,
  dropped: boolean,
): Journey | undefined {
  const [action, effect, mover] = [actionOf(last.moved.move), effectOf(last.moved), last.moved.seat];
  if (action?.case !== "advance" || !effect) return undefined;
  const inYard = (seat: number) => view.teams[seat]?.pieces.filter((progress) => progress === 0).length ?? 0;
  const { origin } = action.value;
  const via = Array.from({ length: effect.target - origin }, (_, step) =>
    pointOf(armOf(mover), origin + step, inYard(mover)),
  );
  const ms = dropped ? 0 : Math.max(via.length, 3) * HOP_MS;
  if (piece.seat === mover && piece.progress === effect.target) return { id: last.sequence, via, ms };
  if (piece.seat !== effect.hit?.seat || piece.slot !== inYard(piece.seat) - 1) return undefined;
  return { id: last.sequence, via: [pointOf(armOf(mover), effect.target)], ms: 450, delay: ms };
}

function labelOf({ origin, target, hit }: Landing, name: BoardProps["name"]): string {
  return `Move from ${nameOf(origin)} to ${nameOf(target)}${hit ? `, hitting ${name(hit.seat)}` : ""}`;
}

function promptFor({ die, triesLeft }: View, mayRoll: boolean, mayMove: boolean, ownRoll: string): string {
  if (mayRoll)
    return `${triesLeft < TRIES && ownRoll ? ownRoll : "Roll the die."} ${counted(triesLeft, "try", "tries")} left.`;
  return mayMove ? `You rolled ${die}. Pick or drag a piece.` : ownRoll;
}
