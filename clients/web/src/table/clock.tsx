// The time left for the decision at hand.

import type { Timestamp } from "@bufbuild/protobuf/wkt";
import { timeUntil } from "../api/clock";
import { useTicks } from "../ui/ticks";
import { countdown } from "../ui/words";

export function Clock({ deadline }: { deadline: Timestamp }) {
  useTicks(250);
  const seconds = Math.max(0, Math.ceil(timeUntil(deadline) / 1000));
  return (
    <span class={seconds <= 10 ? "clock urgent" : "clock"} role="timer" aria-label="Time left">
      {countdown(seconds)}
    </span>
  );
}
