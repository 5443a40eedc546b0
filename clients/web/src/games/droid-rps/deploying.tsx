// Setting up a camp: the flag, then the trap, then the droids or a shuffle.

import { create } from "@bufbuild/protobuf";
import { useState } from "preact/hooks";
import { MoveSchema } from "../../api/proto";
import { Kind, Weapon } from "../../gen/parlor/games/droid_rps/v1/droid_rps_pb";
import { Controls, Spot, Stage } from "../stage";
import { translate } from "../travel";
import { Arena, describe, Frame, type PhaseProps, type Placed } from "./arena";
import { actionOf } from "./messages";
import { centreOf, nameOf, type Place, same, weaponName, WEAPONS } from "./squares";
import { WeaponButton } from "./weapon-button";

export function Deploying(props: PhaseProps) {
  const { legalMoves, yourSeat = 0, play } = props;
  const [placed, setPlaced] = useState<Placed[]>([]);
  const [preferred, prefer] = useState(Weapon.ROCK);
  const deploys = legalMoves.flatMap((move) => {
    const action = actionOf(move);
    return action?.case === "deploy" ? { ...action.value, move } : [];
  });
  // The camp is wherever the flag may go. `Deploy.weapons` lists it row by row.
  const camp = [...new Map(deploys.flatMap(({ flag }) => (flag ? [[nameOf(flag), flag] as const] : []))).values()];
  camp.sort((one, other) => one.row - other.row || one.column - other.column);

  const on = (square: Place) => placed.find((piece) => same(piece.square, square));
  const [flag, trap] = [Kind.FLAG, Kind.TRAP].map((kind) => placed.find((piece) => piece.kind === kind)?.square);
  const shuffled = deploys.find((deploy) => same(deploy.flag, flag) && same(deploy.trap, trap));
  const left = (weapon: Weapon) =>
    (camp.length - 2) / WEAPONS.length - placed.filter((piece) => piece.weapon === weapon).length;
  const weapon = [preferred, ...WEAPONS].find((one) => left(one) > 0);
  const inHand = !flag ? { kind: Kind.FLAG } : !trap ? { kind: Kind.TRAP } : weapon && { kind: Kind.DROID, weapon };
  const inHandName = inHand && describe({ ...inHand, seat: yourSeat });

  const toggle = (square: Place) => {
    if (on(square)) setPlaced(placed.filter((piece) => piece !== on(square)));
    else if (inHand) setPlaced([...placed, { ...inHand, square, seat: yourSeat }]);
  };
  const send = () => {
    const weapons = camp.flatMap((square) => on(square)?.weapon ?? []);
    play(
      create(MoveSchema, {
        game: { case: "droidRps", value: { action: { case: "deploy", value: { flag, trap, weapons } } } },
      }),
    );
  };

  let prompt = inHandName ? `Place your ${inHandName}.` : "Pick a piece to take it back, or start.";
  if (shuffled && weapon) prompt = `Place ${weaponName(weapon)}, or shuffle.`;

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
        {shuffled &&
          weapon &&
          WEAPONS.map((one) => (
            <WeaponButton
              key={one}
              weapon={one}
              left={left(one)}
              pressed={one === weapon}
              onClick={() => prefer(one)}
            />
          ))}
        {shuffled && (
          <button type="button" class={weapon ? "primary" : undefined} onClick={() => play(shuffled.move)}>
            Shuffle
          </button>
        )}
        {shuffled && !weapon && (
          <button type="button" class="primary" onClick={send}>
            Start
          </button>
        )}
      </Controls>
    </Stage>
  );
}
