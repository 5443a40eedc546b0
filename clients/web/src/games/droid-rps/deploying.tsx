// Setting up a camp: the flag, then the trap, then the droids. A shuffle fills what is empty.

import { create } from "@bufbuild/protobuf";
import { useState } from "preact/hooks";
import { MoveSchema } from "parlor-client";
import { Kind, Weapon } from "parlor-client/games/droid_rps";
import { Controls, Spot, Stage } from "../stage";
import { translate } from "../travel";
import { Arena, describe, Frame, type PhaseProps, type Placed } from "./arena";
import { actionOf } from "./messages";
import { centreOf, nameOf, type Place, same, WEAPONS } from "./squares";
import { WeaponButton } from "./weapon-button";

/** `dealt` marks what a shuffle placed, and the next one may move. */
type Piece = Placed & { dealt?: boolean };

function shuffled<T>(items: T[]): T[] {
  const keys = crypto.getRandomValues(new Uint32Array(items.length));
  const keyed = items.map((item, index) => ({ item, key: keys[index] ?? 0 }));
  return keyed.sort((one, other) => one.key - other.key).map(({ item }) => item);
}

/** The pieces that are still to be placed, in the order in which a player places them. */
function missingFrom(placed: Piece[], campSize: number): Pick<Piece, "kind" | "weapon">[] {
  const fixed = [Kind.FLAG, Kind.TRAP].filter((kind) => !placed.some((piece) => piece.kind === kind));
  const droids = WEAPONS.flatMap((weapon) => {
    const length = (campSize - 2) / WEAPONS.length - placed.filter((piece) => piece.weapon === weapon).length;
    return Array.from({ length }, () => ({ kind: Kind.DROID, weapon }));
  });
  return [...fixed.map((kind) => ({ kind })), ...droids];
}

export function Deploying(props: PhaseProps) {
  const { legalMoves, yourSeat = 0, play, savedDraft } = props;
  const [placed, show] = useState(() => (savedDraft?.read() ?? []) as Piece[]);
  const setPlaced = (pieces: Piece[]) => {
    show(pieces);
    savedDraft?.save(pieces);
  };
  const [preferred, prefer] = useState(Weapon.ROCK);
  const deploys = legalMoves.flatMap((move) => {
    const action = actionOf(move);
    return action?.case === "deploy" ? action.value : [];
  });
  // The camp is wherever the flag may go. `Deploy.weapons` lists it row by row.
  const camp = [...new Map(deploys.flatMap(({ flag }) => (flag ? [[nameOf(flag), flag] as const] : []))).values()];
  camp.sort((one, other) => one.row - other.row || one.column - other.column);

  const on = (square: Place) => placed.find((piece) => same(piece.square, square));
  const [flag, trap] = [Kind.FLAG, Kind.TRAP].map((kind) => placed.find((piece) => piece.kind === kind)?.square);
  const missing = missingFrom(placed, camp.length);
  const left = (weapon: Weapon) => missing.filter((piece) => piece.weapon === weapon).length;
  const inHand = (flag && trap && missing.find((piece) => piece.weapon === preferred)) ?? missing[0];
  const inHandName = inHand && describe({ ...inHand, seat: yourSeat });

  const toggle = (square: Place) => {
    if (on(square)) setPlaced(placed.filter((piece) => piece !== on(square)));
    else if (inHand) setPlaced([...placed, { ...inHand, square, seat: yourSeat }]);
  };
  const shuffle = () => {
    const kept = placed.filter((piece) => !piece.dealt);
    const empty = shuffled(camp.filter((square) => !kept.some((piece) => same(piece.square, square))));
    const dealt = missingFrom(kept, camp.length).map((piece, at) => ({
      ...piece,
      square: empty[at],
      seat: yourSeat,
      dealt: true,
    }));
    setPlaced([...kept, ...dealt]);
  };
  const send = () => {
    const weapons = camp.flatMap((square) => on(square)?.weapon ?? []);
    play(
      create(MoveSchema, {
        game: { case: "droidRps", value: { action: { case: "deploy", value: { flag, trap, weapons } } } },
      }),
    );
  };

  const prompt = inHandName
    ? `Place your ${inHandName}, or shuffle the rest.`
    : "Pick a piece to take it back, or start.";

  return (
    <Stage onEscape={() => setPlaced(placed.slice(0, -1))}>
      <Arena {...props} extra={placed}>
        {camp.map((square) => {
          const piece = on(square);
          return (
            <Spot
              key={nameOf(square)}
              label={`${piece ? `Take back the ${describe(piece)}` : `Place the ${inHandName || "piece"}`} on ${nameOf(square)}`}
              transform={translate(centreOf(square, yourSeat))}
              onPick={() => toggle(square)}
            >
              <Frame class={piece ? "ring faint" : "ring lit"} />
              {!piece && <circle class="dot" r={9} />}
            </Spot>
          );
        })}
      </Arena>
      <Controls prompt={camp.length > 0 ? prompt : ""}>
        {/* Every button keeps its place, so that "Start" never slides under a finger that shuffles. */}
        {camp.length > 0 &&
          WEAPONS.map((one) => (
            <WeaponButton
              key={one}
              weapon={one}
              left={left(one)}
              pressed={one === inHand?.weapon}
              onClick={() => prefer(one)}
            />
          ))}
        {camp.length > 0 && (
          <>
            <button
              type="button"
              data-repeatable
              disabled={!inHand && !placed.some((piece) => piece.dealt)}
              onClick={shuffle}
            >
              Shuffle
            </button>
            <button type="button" class="primary" disabled={Boolean(inHand)} onClick={send}>
              Start
            </button>
          </>
        )}
      </Controls>
    </Stage>
  );
}
