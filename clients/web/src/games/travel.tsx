// Puts a piece on a board, and shows how it got there.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Point } from "./points";

export function translate({ x, y }: Point): string {
  return `translate(${x} ${y})`;
}

export interface Journey {
  /** The sequence of the move. Each is played once. */
  id: number;
  /** The points passed before the last. */
  via: Point[];
  ms: number;
  delay?: number;
}

export function Travel({ to, journey, children }: { to: Point; journey?: Journey; children: ComponentChildren }) {
  const piece = useRef<SVGGElement>(null);
  useLayoutEffect(() => {
    if (!journey || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const frames = [...journey.via, to].map(({ x, y }) => ({
      transform: `translate(${x - to.x}px, ${y - to.y}px)`,
      easing: "ease-in-out",
    }));
    const animation = piece.current?.animate(frames, { duration: journey.ms, delay: journey.delay, fill: "backwards" });
    return () => animation?.cancel();
  }, [journey?.id]);
  return (
    <g transform={translate(to)}>
      <g ref={piece}>{children}</g>
    </g>
  );
}
