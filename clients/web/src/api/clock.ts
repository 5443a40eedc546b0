// The server's time. Deadlines are compared with it, because the device's own clock may be wrong.

import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";

let skew = 0;

export function setServerTime(time: Timestamp | undefined): void {
  if (time) skew = timestampMs(time) - Date.now();
}

/** Milliseconds from now until `time`; negative once it has passed. */
export function timeUntil(time: Timestamp): number {
  return timestampMs(time) - (Date.now() + skew);
}
