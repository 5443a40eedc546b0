// The time left: for the decision at hand, and in each seat's bank.

import { durationMs, type Timestamp } from "@bufbuild/protobuf/wkt";
import type { Match } from "parlor-client";
import { parlor } from "../api/clients";
import { useTicks } from "../ui/ticks";
import { countdown } from "../ui/words";

export function Clock({ deadline }: { deadline: Timestamp }) {
  useTicks(250);
  return <Face ms={parlor.timeUntil(deadline)} label="Time left" />;
}

export function Bank({ match, seat }: { match: Match; seat: number }) {
  useTicks(250);
  const { banks = [], banksTime, seatsToMove = [], deadline } = match.position ?? {};
  const bank = banks[seat];
  if (!bank || !banksTime) return null;
  let ms = durationMs(bank);
  if (seatsToMove.includes(seat) && match.seats[seat]?.playerId && deadline) {
    // After an outage only the deadline is brought up to date, and no bank ends before it.
    ms = Math.max(ms + parlor.timeUntil(banksTime), parlor.timeUntil(deadline));
  }
  return <Face ms={ms} label="Time bank" />;
}

function Face({ ms, label }: { ms: number; label: string }) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  return (
    <span class={seconds <= 10 ? "clock urgent" : "clock"} role="timer" aria-label={label}>
      {countdown(seconds)}
    </span>
  );
}
