// The pasture with its sheep, under whatever the phase lets the player pick.

import type { ComponentChildren } from "preact";
import { Phase, type View } from "parlor-client/games/battle_sheep";
import type { BoardProps } from "../game";
import { type Journey, Travel } from "../travel";
import { ZoomingBoard } from "../zoom";
import { Flock, Pasture } from "./art";
import { centreOf, fit, nameOf, type Place, same } from "./hexes";
import { actionOf, effectOf } from "./messages";

export type PhaseProps = Omit<BoardProps, "view"> & { view: View };

export interface Herd {
  hex?: Place;
  seat: number;
  count: number;
}

const [WIDTH, HEIGHT] = [760, 680];

/** `stacks` replaces the view's own, to show a split before it is sent. */
export function Field(props: PhaseProps & { stacks?: Herd[]; children?: ComponentChildren }) {
  const { view, last, name, stacks = view.stacks } = props;
  const action = actionOf(last?.moved.move);
  const split = action?.case === "split" ? action.value : undefined;
  const arrival = action?.case === "placeHerd" ? action.value : split?.target;
  const [from, to] = [centreOf(split?.origin ?? arrival), centreOf(arrival)];
  const journey: Journey | undefined = last && {
    id: last.sequence,
    via: [split ? from : { ...to, y: to.y - 70 }],
    ms: 450,
  };
  // The stack that slides is drawn last, above the others.
  const ordered = [...stacks].sort((one, other) => Number(same(one.hex, arrival)) - Number(same(other.hex, arrival)));
  // While tiles are being laid, leave room for one more on every side.
  const transform = fit(view.pasture, view.phase === Phase.TILES ? 215 : 62, WIDTH, HEIGHT);
  return (
    <ZoomingBoard class="board sheep" label="Pasture" width={WIDTH} height={HEIGHT}>
      <g class="camera" style={{ transform }}>
        <Pasture hexes={view.pasture} fresh={effectOf(last?.moved)?.laid} />
        {split && <path class="trail" d={`M${from.x} ${from.y}L${to.x} ${to.y}`} />}
        {ordered.map(({ hex, seat, count }) => (
          <g key={nameOf(hex)} role="img" aria-label={`${count} sheep of ${name(seat)} on ${nameOf(hex)}`}>
            <Travel to={centreOf(hex)} journey={same(hex, arrival) ? journey : undefined}>
              <Flock seat={seat} count={count} />
            </Travel>
          </g>
        ))}
        {props.children}
      </g>
    </ZoomingBoard>
  );
}
