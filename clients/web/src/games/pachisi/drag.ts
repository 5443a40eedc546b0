// Dragging a piece across an SVG board, with a mouse or a finger.

import type { TargetedPointerEvent } from "preact";
import { useRef, useState } from "preact/hooks";
import { distance, onBoard, type Point, SLOP } from "../points";

type Pointing = TargetedPointerEvent<SVGGElement>;

export function useDrag(onDrop: (at: Point) => void) {
  const press = useRef<{ x: number; y: number; strayed: boolean } | undefined>(undefined);
  const [at, setAt] = useState<Point | undefined>(undefined);
  return {
    /** Where the piece is held, during a drag. */
    at,
    /** A drag ends with a click event too, which this tells apart. Call it once for each click. */
    endsDrag() {
      const strayed = press.current?.strayed ?? false;
      press.current = undefined;
      return strayed;
    },
    handlers: {
      onPointerDown(event: Pointing) {
        if (event.button !== 0) return;
        press.current = { x: event.clientX, y: event.clientY, strayed: false };
        event.currentTarget.setPointerCapture(event.pointerId);
      },
      onPointerMove(event: Pointing) {
        if (!press.current || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
        press.current.strayed ||= distance(event, press.current) > SLOP;
        if (press.current.strayed) setAt(onBoard(event.currentTarget.ownerSVGElement, event));
      },
      onPointerUp(event: Pointing) {
        if (press.current?.strayed) onDrop(onBoard(event.currentTarget.ownerSVGElement, event));
        setAt(undefined);
      },
      onPointerCancel: () => setAt(undefined),
    },
  };
}
