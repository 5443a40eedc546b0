// An SVG board that can be zoomed, by its buttons, a pinch or Ctrl and the wheel, and then dragged about.

import type { ComponentChildren, TargetedFocusEvent, TargetedPointerEvent, TargetedWheelEvent } from "preact";
import { useRef, useState } from "preact/hooks";
import { distance, middleOf, onBoard, type Point, SLOP } from "./points";

const [STEP, LARGEST] = [1.6, 1.6 ** 3];
const CENTRE = { x: 0, y: 0 };

interface Props {
  class: string;
  label: string;
  /** Of the view box, which is centred on the origin. */
  width: number;
  height: number;
  children: ComponentChildren;
}

export function ZoomingBoard({ class: className, label, width, height, children }: Props) {
  const [{ scale, x, y }, setLens] = useState({ scale: 1, ...CENTRE });
  /** Where each pointer that is down was last heeded, on the screen. */
  const pointers = useRef(new Map<number, Point>()).current;
  const dragged = useRef(false);

  /** Zooms by a factor, and brings what lay at `from` to `to`. The board's edge stays outside the view. */
  const move = (factor: number, from: Point, to = from) =>
    setLens((lens) => {
      const scale = Math.min(LARGEST, Math.max(1, lens.scale * factor));
      const shift = (axis: "x" | "y", size: number) => {
        const room = ((scale - 1) * size) / 2;
        return Math.min(room, Math.max(-room, to[axis] - ((from[axis] - lens[axis]) * scale) / lens.scale));
      };
      return { scale, x: shift("x", width), y: shift("y", height) };
    });

  const onPointerDown = (event: PointerEvent) => {
    if (event.isPrimary) pointers.clear();
    pointers.set(event.pointerId, { x: event.x, y: event.y });
    dragged.current = pointers.size > 1;
  };
  const onPointerMove = (event: TargetedPointerEvent<SVGSVGElement>) => {
    const [before, board] = [pointers.get(event.pointerId), event.currentTarget];
    if (!before || event.buttons === 0) return;
    dragged.current ||= scale > 1 && distance(before, event) > SLOP;
    if (!dragged.current) return;
    const from = [...pointers.values()];
    const to = [...pointers.set(event.pointerId, { x: event.x, y: event.y }).values()];
    const spread = ([one, other]: Point[]) => (one && other && distance(one, other)) || 1;
    move(spread(to) / spread(from), onBoard(board, middleOf(from)), onBoard(board, middleOf(to)));
  };
  const onPointerUp = ({ pointerId }: PointerEvent) => pointers.delete(pointerId);
  const onWheel = (event: TargetedWheelEvent<SVGSVGElement>) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    move(Math.exp(-event.deltaY / 200), onBoard(event.currentTarget, event));
  };
  const followFocus = ({ target, currentTarget }: TargetedFocusEvent<HTMLDivElement>) => {
    const board = currentTarget.querySelector("svg");
    if (!board || !(target instanceof SVGElement) || !target.matches(":focus-visible")) return;
    const box = target.getBoundingClientRect();
    const at = onBoard(board, { x: box.x + box.width / 2, y: box.y + box.height / 2 });
    if (Math.abs(at.x) > 0.4 * width || Math.abs(at.y) > 0.4 * height) move(1, at, CENTRE);
  };

  return (
    <div class={scale > 1 ? "zooming zoomed" : "zooming"} onFocusIn={followFocus}>
      <div class="controls zoom">
        <button type="button" data-repeatable aria-label="Zoom in" onClick={() => move(STEP, CENTRE)}>
          +
        </button>
        <button type="button" data-repeatable aria-label="Zoom out" onClick={() => move(1 / STEP, CENTRE)}>
          −
        </button>
      </div>
      <svg
        class={className}
        viewBox={[-width / 2, -height / 2, width, height].join(" ")}
        role="group"
        aria-label={label}
        {...{ onPointerDown, onPointerMove, onPointerUp, onWheel }}
        onPointerCancel={onPointerUp}
        onClickCapture={(event) => dragged.current && event.detail > 0 && event.stopPropagation()}
      >
        <g transform={`translate(${x} ${y}) scale(${scale})`}>{children}</g>
      </svg>
    </div>
  );
}
