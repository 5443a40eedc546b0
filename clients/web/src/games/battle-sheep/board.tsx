// The board, with a way of choosing for each phase.

import { useState } from "preact/hooks";
import { Phase } from "../../gen/parlor/games/battle_sheep/v1/battle_sheep_pb";
import type { BoardProps } from "../game";
import { Controls, Spot, Stage, useDraft } from "../stage";
import { translate } from "../travel";
import { Field, type PhaseProps } from "./field";
import { centreOf, nameOf, outline, type Place, same, shifted } from "./hexes";
import { actionOf, viewOf } from "./messages";
import { Splitting } from "./splitting";

const HEX = outline(45);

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
    const mean = (axis: "x" | "y") => centres.reduce((sum, centre) => sum + centre[axis], 0) / centres.length;
    return { move, anchor, centres, middle: { x: mean("x"), y: mean("y") } };
  });
  // There is always a preview, so that the player sees how the tile lies.
  const chosen = places.find(({ anchor }) => same(anchor, preview));
  const shown = chosen ?? places[0];

  return (
    <Stage>
      <Field {...props}>
        {shown?.centres.map((centre, index) => (
          <polygon key={index} class="preview" points={HEX} transform={translate(centre)} />
        ))}
        {places.map((place) => (
          <Spot
            key={nameOf(place.anchor)}
            label={`Lay the tile at ${nameOf(place.anchor)}`}
            transform={translate(place.middle)}
            // A mouse or the keyboard previews by pointing. A finger cannot, so its first tap does.
            onPointerMove={(event) => event.pointerType === "mouse" && place !== chosen && setPreview(place.anchor)}
            onFocus={(event) => event.currentTarget.matches(":focus-visible") && setPreview(place.anchor)}
            onPick={() => (place === shown ? play(place.move) : setPreview(place.anchor))}
          >
            <polygon class="reach" points={outline(50)} />
            <circle class="dot" r={10} />
          </Spot>
        ))}
      </Field>
      <Controls prompt={legalMoves.length > 0 ? "Pick a dot to lay your tile there." : ""}>
        {legalMoves.length > 0 && (
          <>
            <button type="button" onClick={() => setTurns(turns + 1)}>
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
  const places = props.legalMoves.flatMap((move) => {
    const action = actionOf(move);
    return action?.case === "placeHerd" ? { move, hex: action.value } : [];
  });
  return (
    <Stage>
      <Field {...props}>
        {places.map(({ move, hex }) => (
          <Spot
            key={nameOf(hex)}
            label={`Place your herd on ${nameOf(hex)}`}
            transform={translate(centreOf(hex))}
            onPick={() => props.play(move)}
          >
            <polygon class="ring lit" points={outline(41)} />
            <circle class="dot" r={9} />
          </Spot>
        ))}
      </Field>
      <Controls prompt={places.length > 0 ? "Place your herd on a marked hex." : ""} />
    </Stage>
  );
}
