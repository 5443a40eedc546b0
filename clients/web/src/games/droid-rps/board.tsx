// The board, with a way of choosing for each phase.

import { useEffect, useRef } from "preact/hooks";
import { Phase } from "parlor-client/games/droid_rps";
import type { BoardProps } from "../game";
import { Controls, Spot, Stage, useDraft } from "../stage";
import { translate } from "../travel";
import { Arena, describe, Frame, type PhaseProps } from "./arena";
import { Deploying } from "./deploying";
import { actionOf, viewOf } from "./messages";
import { centreOf, nameOf, type Place, same, weaponName } from "./squares";
import { WeaponButton } from "./weapon-button";

export function Board(props: BoardProps) {
  const view = viewOf(props.view);
  if (!view) return null;
  const deploying = view.phase === Phase.DEPLOY && !view.pieces.some(({ seat }) => seat === props.yourSeat);
  return deploying ? <Deploying {...props} view={view} /> : <Playing {...props} view={view} />;
}

function Playing(props: PhaseProps) {
  const { view, legalMoves, yourSeat, last, play, savedDraft } = props;
  const [picked, pick] = useDraft<Place>(last);
  /** Where the player's last step began and ended. The focus comes back there. */
  const lastStep = useRef<Place[]>([]);
  useEffect(() => savedDraft?.save(undefined), []);
  const steps = legalMoves.flatMap((move) => {
    const action = actionOf(move);
    return action?.case === "step" ? { ...action.value, move } : [];
  });
  const shots = legalMoves.flatMap((move) => {
    const action = actionOf(move);
    return action?.case === "shoot" ? { weapon: action.value, move } : [];
  });
  const movable = view.pieces.filter(({ square }) => steps.some(({ origin }) => same(origin, square)));
  const moved = [...lastStep.current].reverse().find((square) => movable.some((piece) => same(piece.square, square)));

  let prompt = "";
  if (steps.length > 0) prompt = picked ? "Pick a square to step to, or a piece to attack." : "Pick a droid.";
  if (shots.length > 0) prompt = "Shootout! Pick a weapon.";
  if (view.shootout?.yourPick) prompt = `You picked ${weaponName(view.shootout.yourPick)}.`;

  return (
    <Stage onEscape={() => pick(undefined)}>
      <Arena {...props}>
        {movable.map((piece) => {
          const held = same(piece.square, picked);
          return (
            <Spot
              key={`from ${nameOf(piece.square)}`}
              label={`Move the ${describe(piece)} on ${nameOf(piece.square)}`}
              aria-pressed={held}
              next={same(piece.square, moved)}
              transform={translate(centreOf(piece.square, yourSeat))}
              onPick={() => pick(held ? undefined : piece.square)}
            >
              <Frame class={held ? "ring picked" : picked ? "ring faint" : "ring"} />
            </Spot>
          );
        })}
        {steps
          .filter(({ origin }) => same(origin, picked))
          .map(({ target, move }) => {
            const foe = view.pieces.find(({ square }) => same(square, target));
            return (
              <Spot
                key={`to ${nameOf(target)}`}
                label={foe ? `Attack the ${describe(foe)} on ${nameOf(target)}` : `Step to ${nameOf(target)}`}
                transform={translate(centreOf(target, yourSeat))}
                onPick={() => {
                  lastStep.current = [picked, target];
                  play(move);
                }}
              >
                <Frame class={foe ? "ring hostile" : "ring lit"} />
                {!foe && <circle class="dot" r={11} />}
              </Spot>
            );
          })}
      </Arena>
      <Controls prompt={prompt}>
        {shots.map(({ weapon, move }) => (
          <WeaponButton key={weapon} weapon={weapon} onClick={() => play(move)} />
        ))}
      </Controls>
    </Stage>
  );
}
