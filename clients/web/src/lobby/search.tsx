// Keeps a quick match going while the player is on another screen, and says how it stands.

import { isOver, type Match, MatchState, mergedInto } from "parlor-client";
import { useEffect, useState } from "preact/hooks";
import { titleOf } from "../api/catalog";
import { matches, parlor } from "../api/clients";
import { endSearch, settleSearch } from "../api/searches";
import { isFront } from "../api/tabs";
import { linkTo } from "../route";
import { Action } from "../ui/action";
import { tell } from "../ui/toast";

function giveUp(matchId: string): void {
  endSearch(matchId);
  tell("Your quick match was called off, as nobody came while the page was open.");
}

export function Search({ matchId }: { matchId: string }) {
  const [match, setMatch] = useState<Match | undefined>(undefined);
  useEffect(() => {
    if (!isFront.value) return;
    const stop = new AbortController();
    const follow = async () => {
      for await (const { match } of parlor.follow({ matchId }, { signal: stop.signal })) {
        setMatch(match);
        const started = Boolean(match.position?.view);
        if (mergedInto(match) || (started && isOver(match))) settleSearch(match);
        else if (!started && (isOver(match) || match.yourSeat === undefined)) giveUp(matchId);
        if (match.state !== MatchState.WAITING) return;
      }
    };
    follow().catch(() => giveUp(matchId));
    return () => stop.abort();
  }, [isFront.value]);

  if (!match) return null;
  const waiting = match.state === MatchState.WAITING;
  const cancel = async () => {
    endSearch(matchId);
    await matches.leaveMatch({ matchId });
  };
  return (
    <li>
      <p>
        {waiting
          ? `Looking for players of ${titleOf(match.gameId)}…`
          : `Your match of ${titleOf(match.gameId)} has begun.`}
      </p>
      <a class="button" href={linkTo("match", matchId)}>
        Go there
      </a>
      {waiting && <Action run={cancel}>Stop looking</Action>}
    </li>
  );
}
