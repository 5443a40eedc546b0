// The board, with a way of choosing for each phase. Picking only shows a move, and a button makes it.

import { useState } from "preact/hooks";
import { Phase } from "parlor-client/games/battle_sheep";
import type { BoardProps } from "../game";
import { distance, middleOf } from "../points";
import { Controls, Spot, Stage, useDraft } from "../stage";
import { translate } from "../travel";
import { Field, type PhaseProps } from "./field";
import { centreOf, nameOf, outline, type Place, same, shifted } from "./hexes";
import { actionOf, viewOf } from "./messages";
import { Splitting } from "./splitting";

const HEX = outline(45);
const HERD = 16;

export function Board(props: BoardProps) {
  const view = viewOf(props.view);
  if (!view) return null;
  const Choosing = view.phase === Phase.TILES ? Tiling : view.phase === Phase.HERDS ? Herding : Splitting;
  return <Choosing {...props} view={view} />;
}

function Tiling(props: PhaseProps) {
  const { view, legalMoves, last, play } = props;
  const [turns, setTurns] = useState(0);
  const [preview, setPreview] = useDraft<Place>(last);
  const shape = view.tileShapes[turns % view.tileShapes.length];
  const places = legalMoves.flatMap((move) => {
    const action = actionOf(move);
    if (action?.case !== "layTile" || action.value.orientation !== shape?.orientation) return [];
    const { anchor } = action.value;
    const centres = shape.offsets.map((offset) => centreOf(shifted(anchor, offset)));
    return { move, anchor, centres, middle: middleOf(centres) };
  });
  // There is always a preview, so that the player sees how the tile lies. At first it is close to the middle.
  const aim = preview ? centreOf(preview) : middleOf(view.pasture.map(centreOf));
  const away = ({ anchor }: { anchor: Place }) => distance(centreOf(anchor), aim);
  const shown = [...places].sort((one, other) => away(one) - away(other))[0];

  return (
    <Stage>
      <Field {...props}>
        {shown?.centres.map((centre, index) => (
          <polygon key={index} class="preview" points={HEX} transform={translate(centre)} />
        ))}
        {places.map((place) => (
          <Spot
            key={nameOf(place.anchor)}
            label={`Try the tile at ${nameOf(place.anchor)}`}
            transform={translate(place.middle)}
            aria-pressed={place === shown}
            next={place === shown}
            onPick={() => setPreview(place.anchor)}
          >
            <polygon class="reach" points={outline(50)} />
            <circle class="dot" r={10} />
          </Spot>
        ))}
      </Field>
      <Controls prompt={legalMoves.length > 0 ? "Pick a dot to try your tile there." : ""}>
        {legalMoves.length > 0 && (
          <>
            <button type="button" data-repeatable onClick={() => setTurns(turns + 1)}>
              Turn the tile
            </button>
            <button type="button" class="primary" disabled={!shown} onClick={() => shown && play(shown.move)}>
              Lay it
            </button>
          </>
        )}
      </Controls>
    </Stage>
  );
}

function Herding(props: PhaseProps) {
  const { view, yourSeat = 0, last, play } = props;
  const [picked, pick] = useDraft<Place>(last);
  const places = props.legalMoves.flatMap((move) => {
    const action = actionOf(move);
    return action?.case === "placeHerd" ? { move, hex: action.value } : [];
  });
  const chosen = places.find(({ hex }) => same(hex, picked));
  const stacks = chosen ? [...view.stacks, { hex: chosen.hex, seat: yourSeat, count: HERD }] : view.stacks;
  return (
    <Stage onEscape={() => pick(undefined)}>
      <Field {...props} stacks={stacks}>
        {places.map(({ hex }) => (
          <Spot
            key={nameOf(hex)}
            label={`Try your herd on ${nameOf(hex)}`}
            aria-pressed={hex === chosen?.hex}
            transform={translate(centreOf(hex))}
            onPick={() => pick(hex)}
          >
            <polygon class={hex === chosen?.hex ? "ring picked" : "ring lit"} points={outline(41)} />
            {hex !== chosen?.hex && <circle class="dot" r={9} />}
          </Spot>
        ))}
      </Field>
      <Controls prompt={places.length > 0 ? "Pick a marked hex for your herd." : ""}>
        {places.length > 0 && (
          <button type="button" class="primary" disabled={!chosen} onClick={() => chosen && play(chosen.move)}>
            Place it
          </button>
        )}
      </Controls>
    </Stage>
  );
}
