// What becomes of a match after its last event, which no stream tells: its rating changes, and its rematch.

import { isOver, type Match, MatchState, type Ticket } from "parlor-client";
import { useEffect, useState } from "preact/hooks";
import { matches } from "../api/clients";

/** The pause between looks doubles up to the longest. After about ten minutes, the page does without. */
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS, MOST_LOOKS] = [200, 5000, 120];

/** Players hear of a rematch by a notice, so only a spectator has to ask. */
function isUnsettled({ state, settings, ratingChanges, yourSeat, nextMatchId, position }: Match): boolean {
  const awaitsRatings = state === MatchState.FINISHED && Boolean(settings?.rated) && ratingChanges.length === 0;
  return awaitsRatings || (yourSeat === undefined && Boolean(position?.view) && !nextMatchId);
}

/** The same match, with those two filled in once they are known. */
export function useAftermath(shown: Match | undefined, ticket: Ticket): Match | undefined {
  const [{ looks, later }, setKnown] = useState<{ looks: number; later?: Match }>({ looks: 0 });
  const match =
    shown && later && isOver(shown)
      ? { ...shown, ratingChanges: later.ratingChanges, nextMatchId: later.nextMatchId }
      : shown;
  const wanted = match && isOver(match) && isUnsettled(match) && looks < MOST_LOOKS;
  useEffect(() => {
    if (!wanted) return;
    const look = async () => {
      const answer = document.hidden ? undefined : await matches.getMatch(ticket).catch(() => undefined);
      setKnown({ looks: looks + 1, later: answer?.match ?? later });
    };
    const timer = setTimeout(() => void look(), Math.min(FIRST_PAUSE_MS * 2 ** looks, LONGEST_PAUSE_MS));
    return () => clearTimeout(timer);
  }, [wanted, looks]);
  return match;
}
