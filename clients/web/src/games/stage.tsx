// Makes a board work by keyboard. Whatever can be picked is a spot: the arrow keys go from spot to spot, Page Up and
// Page Down through them all, and Enter or Space picks one. The board is a single stop for Tab.

import type { ComponentChildren, SVGAttributes } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { LastMove } from "./game";

const ARROWS: Partial<Record<string, [x: number, y: number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const PAGES: Partial<Record<string, number>> = { PageUp: -1, PageDown: 1 };

let byKeyboard = false;
addEventListener("keydown", () => (byKeyboard = true), { capture: true });
addEventListener("pointerdown", () => (byKeyboard = false), { capture: true });

function spotsIn(stage: HTMLElement): SVGElement[] {
  return [...stage.querySelectorAll<SVGElement>("[data-spot]")];
}

function centreOf(element: Element): [number, number] {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

/** The nearest spot that lies ahead, where a step aside counts double. */
function spotToward([x, y]: [number, number], from: Element, spots: SVGElement[]): SVGElement | undefined {
  const [fromX, fromY] = centreOf(from);
  const ahead = spots.flatMap((spot) => {
    const [toX, toY] = centreOf(spot);
    const along = (toX - fromX) * x + (toY - fromY) * y;
    const aside = Math.abs((toX - fromX) * y + (toY - fromY) * x);
    return along > 4 ? { spot, distance: along + 2 * aside } : [];
  });
  return ahead.sort((one, other) => one.distance - other.distance)[0]?.spot;
}

function moveTabStop(stage: HTMLElement | null): void {
  const spots = [...(stage?.querySelectorAll<SVGElement>(".board [data-spot]") ?? [])];
  const firstOf = (selector: string) => spots.find((spot) => spot.matches(selector));
  const stop = firstOf(":focus") ?? firstOf('[tabindex="0"]') ?? firstOf("[data-next]") ?? spots[0];
  for (const spot of spots) spot.tabIndex = spot === stop ? 0 : -1;
}

/** Wraps a board and its buttons. `onEscape` should take back a half-made move. */
export function Stage({ onEscape, children }: { onEscape?: () => void; children: ComponentChildren }) {
  const stage = useRef<HTMLDivElement>(null);

  // Spots come and go with every move, and take the focus with them. Hand it to the next thing to pick.
  useLayoutEffect(() => {
    moveTabStop(stage.current);
    if (!stage.current || !byKeyboard || document.activeElement !== document.body) return;
    const next = stage.current.querySelector<HTMLElement>("[data-next]") ?? spotsIn(stage.current)[0];
    next?.focus({ preventScroll: true });
  });

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") onEscape?.();
    const [arrow, page] = [ARROWS[event.key], PAGES[event.key]];
    // A field, or a view that scrolls, has its own use for the arrows.
    if (!(arrow ?? page) || !stage.current || (event.target as Element).closest("input, .plain-view")) return;
    event.preventDefault();
    const [from, spots] = [event.target as SVGElement, spotsIn(stage.current)];
    (arrow ? spotToward(arrow, from, spots) : spots.at((spots.indexOf(from) + (page ?? 0)) % spots.length))?.focus();
  };
  return (
    <div class="stage" ref={stage} onKeyDown={onKeyDown} onFocusIn={() => moveTabStop(stage.current)}>
      {children}
    </div>
  );
}

interface SpotProps extends SVGAttributes<SVGGElement> {
  label: string;
  onPick: () => void;
  /** The likeliest thing to pick, which gets the focus first. */
  next?: boolean;
}

export function Spot({ label, onPick, next, ...rest }: SpotProps) {
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    if (!event.repeat) onPick();
  };
  return (
    <g
      {...rest}
      data-spot
      data-next={next ? "" : undefined}
      role="button"
      tabindex={-1}
      aria-label={label}
      onClick={onPick}
      onKeyDown={onKeyDown}
    />
  );
}

/** What to do next, and the buttons for it. It keeps its height, so that the board does not jump. */
export function Controls({ prompt, children }: { prompt: string; children?: ComponentChildren }) {
  return (
    <div class="controls under-board">
      <p aria-live="polite">{prompt}</p>
      {children}
    </div>
  );
}

/** A half-made move, which is forgotten once any move has been made. */
export function useDraft<T>(last: LastMove | undefined): [T | undefined, (draft: T | undefined) => void] {
  const [held, hold] = useState<{ after?: number; draft?: T }>({});
  return [held.after === last?.sequence ? held.draft : undefined, (draft) => hold({ after: last?.sequence, draft })];
}
