// How a rated match changed its players' ratings. They are counted a moment after the end, which no event tells.

import { useEffect, useState } from "preact/hooks";
import { matches } from "../api/clients";
import type { Ticket } from "../api/events";
import { type Match, MatchState } from "../api/proto";
import { sleep } from "../api/retry";

/** After these, the page does without. */
const WAITS_MS = [200, 500, 1000, 2000, 4000, 8000];

export function useRatingChanges(match: Match | undefined, ticket: Ticket): number[] {
  const [fetched, setFetched] = useState<number[]>([]);
  const awaited = match?.state === MatchState.FINISHED && match.settings?.rated && match.ratingChanges.length === 0;
  useEffect(() => {
    if (!awaited) return;
    const stop = new AbortController();
    const ask = async () => {
      for (const ms of WAITS_MS) {
        await sleep(ms);
        const changes = (await matches.getMatch(ticket, { signal: stop.signal })).match?.ratingChanges ?? [];
        setFetched(changes);
        if (changes.length > 0) return;
      }
    };
    ask().catch(() => undefined);
    return () => stop.abort();
  }, [awaited]);
  return awaited ? fetched : (match?.ratingChanges ?? []);
}
