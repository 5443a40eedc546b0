// Shows, on every screen, what waits for the player elsewhere.

import { useState } from "preact/hooks";
import { titleOf } from "../api/catalog";
import { matches } from "../api/clients";
import { type Notice, notices } from "../api/notices";
import { searches } from "../api/searches";
import { join, rematch } from "../api/seating";
import { goToMatch, isAtTable, linkTo, route } from "../route";
import { Action } from "../ui/action";
import { holderName } from "../ui/seat";
import { addFriend, removeFriend } from "./relations";
import { Search } from "./search";

const MOST_SHOWN = 3;

/** A turn's key changes with each decision, so that hiding one does not hide the next. */
function keyOf(notice: Notice): string {
  if (notice.kind === "friend") return notice.player.id;
  return notice.kind === "turn" ? `${notice.match.id} ${notice.match.sequence}` : notice.match.id;
}

function isOnScreen(notice: Notice): boolean {
  if (notice.kind === "friend") return route.value.screen === "friends";
  return isAtTable(notice.kind === "rematch" ? notice.previousMatchId : notice.match.id);
}

export function Notices() {
  const [hidden, setHidden] = useState<string[]>([]);
  const shown = notices.value.filter((notice) => !isOnScreen(notice) && !hidden.includes(keyOf(notice)));
  // Turns come first, as their clocks run.
  shown.sort((one, other) => Number(other.kind === "turn") - Number(one.kind === "turn"));
  const [most, setMost] = useState(MOST_SHOWN);
  const isTold = (matchId: string) =>
    isAtTable(matchId) || shown.some((one) => one.kind === "turn" && one.match.id === matchId);
  return (
    <ul class="notices" aria-label="Waiting for you" aria-live="polite">
      {searches.value.map((matchId) => !isTold(matchId) && <Search key={matchId} matchId={matchId} />)}
      {shown.slice(0, most).map((notice) => (
        <li key={keyOf(notice)}>
          <Content notice={notice} />
          <button type="button" class="quiet" aria-label="Hide" onClick={() => setHidden([...hidden, keyOf(notice)])}>
            ×
          </button>
        </li>
      ))}
      {shown.length > most && (
        <li class="rest">
          <button type="button" class="quiet" onClick={() => setMost(Infinity)}>
            Show {shown.length - most} more
          </button>
        </li>
      )}
    </ul>
  );
}

function Content({ notice }: { notice: Notice }) {
  if (notice.kind === "friend") {
    const { id, displayName } = notice.player;
    return (
      <>
        <p>
          <bdi>{displayName}</bdi> asks to be your friend.
        </p>
        <Action run={() => addFriend(id)}>Accept</Action>
        <Action run={() => removeFriend(id)}>Decline</Action>
      </>
    );
  }
  const { id, gameId, seats } = notice.match;
  const host = <bdi>{holderName(seats.find((seat) => seat.host))}</bdi>;
  const decline = <Action run={() => matches.declineInvitation({ matchId: id })}>Decline</Action>;
  const full = !seats.some((seat) => seat.open);
  switch (notice.kind) {
    case "turn":
      return (
        <>
          <p>It is your turn in {titleOf(gameId)}.</p>
          <a class="button" href={linkTo("match", id)}>
            Go there
          </a>
        </>
      );
    case "invitation":
      return (
        <>
          <p>
            {host} invites you to {titleOf(gameId)}.{full && " Every seat is taken for now."}
          </p>
          {full ? (
            <a class="button" href={linkTo("match", id)}>
              Watch
            </a>
          ) : (
            <Action run={() => join({ matchId: id }).then(goToMatch)}>Join</Action>
          )}
          {decline}
        </>
      );
    case "rematch":
      return (
        <>
          <p>
            {host} offers a rematch at {titleOf(gameId)}.
          </p>
          <Action run={() => rematch(notice.previousMatchId).then(goToMatch)}>Accept</Action>
          {decline}
        </>
      );
  }
}
