// What becomes of a match after its last event, which no stream tells: its rating changes, and its rematch.

import { isOver, type Match, MatchState, type Ticket } from "parlor-client";
import { useEffect, useState } from "preact/hooks";
import { matches, parlor } from "../api/clients";
import { isVisible } from "../api/tabs";

/** The pause between looks doubles up to the longest. */
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [200, 5000];
/** For how long after the end there may be news. */
const AFTERMATH_MS = 600_000;

/** Players hear of a rematch by a notice, so only a spectator has to ask. An offer can lapse, so it goes on asking. */
function isUnsettled({ state, settings, ratingChanges, yourSeat, position, endTime }: Match): boolean {
  if (!endTime || !position?.view || parlor.timeUntil(endTime) < -AFTERMATH_MS) return false;
  return yourSeat === undefined || (state === MatchState.FINISHED && Boolean(settings?.rated) && !ratingChanges.length);
}

/** The same match, with those two filled in once they are known. */
export function useAftermath(shown: Match | undefined, ticket: Ticket): Match | undefined {
  const [{ looks, later }, setKnown] = useState<{ looks: number; later?: Match }>({ looks: 0 });
  const match =
    shown && later && isOver(shown)
      ? { ...shown, ratingChanges: later.ratingChanges, nextMatchId: later.nextMatchId }
      : shown;
  const wanted = match && isUnsettled(match) && (isVisible.value || match.yourSeat !== undefined);
  useEffect(() => {
    if (!wanted) return;
    const look = async () => {
      const answer = await matches.getMatch(ticket).catch(() => undefined);
      setKnown({ looks: looks + 1, later: answer?.match ?? later });
    };
    const timer = setTimeout(() => void look(), Math.min(FIRST_PAUSE_MS * 2 ** looks, LONGEST_PAUSE_MS));
    return () => clearTimeout(timer);
  }, [wanted, looks]);
  return match;
}
