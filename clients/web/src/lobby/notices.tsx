// Shows, on every screen, what waits for the player elsewhere.

import { useState } from "preact/hooks";
import { titleOf } from "../api/catalog";
import { type Notice, notices } from "../api/notices";
import { join, rematch } from "../api/seating";
import { goToMatch, linkTo, route } from "../route";
import { Action } from "../ui/action";
import { holderName } from "../ui/seat";
import { addFriend, removeFriend } from "./friends";

const MOST_SHOWN = 3;

/** A turn's key changes with each decision, so that hiding one does not hide the next. */
function keyOf(notice: Notice): string {
  if (notice.kind === "friend") return notice.player.id;
  return notice.kind === "turn" ? `${notice.match.id} ${notice.match.sequence}` : notice.match.id;
}

function isOnScreen(notice: Notice): boolean {
  const { screen, ticket } = route.value;
  if (notice.kind === "friend") return screen === "friends";
  const matchId = notice.kind === "rematch" ? notice.previousMatchId : notice.match.id;
  return screen === "match" && ticket.matchId.toLowerCase() === matchId.toLowerCase();
}

export function Notices() {
  const [hidden, setHidden] = useState<string[]>([]);
  const shown = notices.value.filter((notice) => !isOnScreen(notice) && !hidden.includes(keyOf(notice)));
  // Turns come last, because "My matches" shows them too.
  shown.sort((one, other) => Number(one.kind === "turn") - Number(other.kind === "turn"));
  return (
    <ul class="notices" aria-label="Waiting for you" aria-live="polite">
      {shown.slice(0, MOST_SHOWN).map((notice) => (
        <li key={keyOf(notice)}>
          <Content notice={notice} />
          <button type="button" class="quiet" aria-label="Hide" onClick={() => setHidden([...hidden, keyOf(notice)])}>
            ×
          </button>
        </li>
      ))}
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
            {host} invites you to {titleOf(gameId)}.
          </p>
          <Action run={() => join({ matchId: id }).then(goToMatch)}>Join</Action>
        </>
      );
    case "rematch":
      return (
        <>
          <p>
            {host} offers a rematch at {titleOf(gameId)}.
          </p>
          <Action run={() => rematch(notice.previousMatchId).then(goToMatch)}>Accept</Action>
        </>
      );
  }
}
