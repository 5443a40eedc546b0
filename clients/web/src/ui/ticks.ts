// Redraws a component at intervals.

import { useEffect, useState } from "preact/hooks";

/** A number that grows every `ms` while the page can be seen. */
export function useTicks(ms: number): number {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTicks((before) => before + 1), ms);
    return () => clearInterval(timer);
  }, [ms]);
  return ticks;
}
