// No second tap or held key may answer a question that the player has not seen.

import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { stored } from "../api/stored";

/** The usual limit of a double click. */
const doubleTapMs = stored("doubleTapMs", 500);
const DOUBLE_TAP_PIXELS = 32;
/** What is meant to be pressed again and again, and commits to nothing. */
const REPEATABLE = "[data-repeatable], select, textarea";

function swallow(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

function isIn({ target }: Event, selector: string): boolean {
  return target instanceof Element && target.closest(selector) !== null;
}

function presses(event: KeyboardEvent): boolean {
  return event.key === "Enter" || (event.key === " " && !isIn(event, "input"));
}

/** For the whole page: the first tap may have put another button under the finger, or under the focus. */
export function ignoreDoubleTaps(): void {
  let last: MouseEvent | undefined;
  const onClick = (event: MouseEvent) => {
    // Things to pick on a board lie close together, and `Unhurried` guards them.
    if (!isIn(event, "button, a") || isIn(event, REPEATABLE)) return void (last = event);
    const soon = last && event.timeStamp - last.timeStamp < doubleTapMs.peek();
    if (last && soon && Math.hypot(event.x - last.x, event.y - last.y) < DOUBLE_TAP_PIXELS) swallow(event);
    else last = event;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (!presses(event)) last = undefined;
    else if (event.repeat && isIn(event, "button, a, input, [role=button]") && !isIn(event, REPEATABLE)) swallow(event);
  };
  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKeyDown, { capture: true });
}

interface UnhurriedProps {
  /** Tells one question from the next. Empty while nothing is asked. */
  question: string;
  children: ComponentChildren;
}

/** Takes no answer until the question has been on the screen for longer than a double tap takes. */
export function Unhurried({ question, children }: UnhurriedProps) {
  // The same words may be asked twice running, so each asking is an object of its own.
  const asking = useMemo(() => ({}), [question]);
  const [seen, setSeen] = useState<object | undefined>(undefined);
  const pressedEarly = useRef(false);
  useEffect(() => {
    const timer = setTimeout(() => setSeen(asking), doubleTapMs.peek());
    return () => clearTimeout(timer);
  }, [asking]);

  const resting = question !== "" && seen !== asking && doubleTapMs.value > 0;
  const isEarly = (event: Event) => resting && !isIn(event, REPEATABLE);
  return (
    <div
      class="unhurried"
      role="group"
      aria-disabled={resting}
      onPointerDownCapture={(event) => (pressedEarly.current = isEarly(event)) && event.stopPropagation()}
      onClickCapture={(event) => (isEarly(event) || (event.detail > 0 && pressedEarly.current)) && swallow(event)}
      onKeyDownCapture={(event) => presses(event) && isEarly(event) && swallow(event)}
    >
      {children}
    </div>
  );
}
