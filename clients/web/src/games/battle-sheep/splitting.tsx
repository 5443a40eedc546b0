// Choosing a split: a stack, a target, and how many sheep go.

import { Controls, Spot, Stage, useDraft } from "../stage";
import { translate } from "../travel";
import { Field, type Herd, type PhaseProps } from "./field";
import { centreOf, heading, nameOf, outline, type Place, same } from "./hexes";
import { actionOf } from "./messages";

interface Draft {
  origin?: Place;
  target?: Place;
  count?: number;
}

const RING = outline(48);

function distinct(hexes: Place[]): Place[] {
  return [...new Map(hexes.map((hex) => [nameOf(hex), hex])).values()];
}

export function Splitting(props: PhaseProps) {
  const { view, legalMoves, last, play } = props;
  const [draft, setDraft] = useDraft<Draft>(last);
  const splits = legalMoves.flatMap((move) => {
    const action = actionOf(move);
    return action?.case === "split" ? { ...action.value, move } : [];
  });
  const fromOrigin = splits.filter(({ origin }) => same(origin, draft?.origin));
  const toTarget = fromOrigin.filter(({ target }) => same(target, draft?.target));
  const chosen = toTarget.find(({ count }) => count === draft?.count);
  const sizeOf = (hex: Place) => view.stacks.find((stack) => same(stack.hex, hex))?.count ?? 0;

  const adjust = (by: number) => {
    const split = toTarget.find(({ count }) => count === (chosen?.count ?? 0) + by);
    if (split) setDraft(split);
  };
  const pickOrigin = (origin: Place) => {
    if (!same(origin, draft?.origin)) setDraft({ origin });
    else if (chosen) adjust(-1);
    else setDraft(undefined);
  };
  const pickTarget = (target: Place) => {
    if (same(target, draft?.target)) adjust(1);
    else setDraft({ origin: draft?.origin, target, count: Math.floor(sizeOf(draft?.origin) / 2) });
  };

  const stacks = view.stacks.flatMap((stack): Herd[] =>
    chosen && same(stack.hex, chosen.origin)
      ? [
          { ...stack, count: stack.count - chosen.count },
          { hex: chosen.target, seat: stack.seat, count: chosen.count },
        ]
      : [stack],
  );

  return (
    <Stage onEscape={() => setDraft(undefined)}>
      <Field {...props} stacks={stacks}>
        {distinct(splits.map(({ origin }) => origin)).map((hex) => {
          const picked = same(hex, draft?.origin);
          return (
            <Spot
              key={nameOf(hex)}
              label={picked && chosen ? "Keep one more here" : `Split the ${sizeOf(hex)} sheep on ${nameOf(hex)}`}
              aria-pressed={picked}
              transform={translate(centreOf(hex))}
              onPick={() => pickOrigin(hex)}
            >
              <polygon class={picked ? "ring picked" : draft ? "ring faint" : "ring"} points={RING} />
            </Spot>
          );
        })}
        {distinct(fromOrigin.map(({ target }) => target)).map((hex) => {
          const picked = same(hex, draft?.target);
          return (
            <Spot
              key={nameOf(hex)}
              label={picked ? "Send one more here" : `Send sheep ${heading(draft?.origin, hex)} to ${nameOf(hex)}`}
              transform={translate(centreOf(hex))}
              onPick={() => pickTarget(hex)}
            >
              <polygon class={picked ? "ring picked" : "ring lit"} points={RING} />
              {!picked && <circle class="dot" r={9} />}
            </Spot>
          );
        })}
      </Field>
      {chosen ? (
        <Controls
          prompt={`Send ${chosen.count}, keep ${sizeOf(chosen.origin) - chosen.count}. Pick either hex to add one.`}
        >
          <button type="button" data-repeatable aria-label="Send one fewer" onClick={() => adjust(-1)}>
            −
          </button>
          <button type="button" data-repeatable aria-label="Send one more" onClick={() => adjust(1)}>
            +
          </button>
          <button type="button" onClick={() => setDraft(undefined)}>
            Cancel
          </button>
          <button type="button" class="primary" onClick={() => play(chosen.move)}>
            Validate
          </button>
        </Controls>
      ) : (
        <Controls prompt={splits.length === 0 ? "" : draft ? "Pick where the sheep go." : "Pick a stack to split."} />
      )}
    </Stage>
  );
}
