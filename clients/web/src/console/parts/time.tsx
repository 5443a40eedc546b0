// A moment, in the browser's time zone.

import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";

const FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });

export const TIME_ZONE = FORMAT.resolvedOptions().timeZone;

export function Time({ time }: { time: Timestamp | undefined }) {
  if (!time) return null;
  const date = timestampDate(time);
  return (
    <time dateTime={date.toISOString()} title={date.toISOString()}>
      {FORMAT.format(date)}
    </time>
  );
}
