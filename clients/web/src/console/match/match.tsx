// One match: what is known of it, and what staff can do about it.

import { titleOf } from "../../api/catalog";
import { isOver } from "parlor-client";
import { termsOf } from "../../lobby/terms";
import { verdict } from "../../table/story";
import { Action } from "../../ui/action";
import { FormDialog, Opener } from "../../ui/dialog";
import { seatName } from "../../ui/seat";
import { people } from "../../ui/words";
import { isFullKey } from "../admin";
import { Entries, Facts } from "../parts/facts";
import { Pending, useLoaded } from "../parts/loading";
import { Id, MatchLink, PlayerLink, Text } from "../parts/text";
import { Time } from "../parts/time";
import { Title } from "../parts/title";
import { EndDialog } from "./end";
import { type History, readHistory } from "./history";
import { StateTag } from "./state";
import { Steps } from "./steps";

export function MatchScreen({ matchId }: { matchId: string }) {
  const loading = useLoaded(() => readHistory(matchId, false));
  const history = loading.value;
  if (!history) return <Pending loading={loading} failure="This match cannot be shown" />;
  const { match, started, revealed, gameError } = history;
  const read = (reveal: boolean) => loading.reload(() => readHistory(matchId, reveal));
  const mayReveal = started && !gameError && (isOver(match) || isFullKey.value);

  const revealDialog = (close: () => void) => (
    <FormDialog title="Reveal every secret?" verb="Reveal" submit={() => read(true)} onClose={close}>
      <p>You will see what each seat hides, such as cards and pieces. That you looked goes into the audit log.</p>
      {!isOver(match) && (
        <p class="note">This match is still being played. Tell its players nothing of what you see.</p>
      )}
    </FormDialog>
  );
  return (
    <>
      <Title
        text={titleOf(match.gameId)}
        tag={
          <>
            <StateTag match={match} />
            {revealed && <span class="tag bad">Secrets shown</span>}
          </>
        }
      >
        <Action run={() => read(revealed)}>Refresh</Action>
        {revealed && <Action run={() => read(false)}>Hide secrets</Action>}
        {!revealed && mayReveal && <Opener text="Reveal secrets" dialog={revealDialog} />}
        {!isOver(match) && (
          <Opener
            text="End the match"
            dialog={(close) => <EndDialog match={match} onDone={() => read(revealed)} onClose={close} />}
          />
        )}
      </Title>
      {gameError && (
        <p class="note bad" role="alert">
          <b>The board and the moves cannot be shown, as the game’s code is broken or gone.</b>{" "}
          <Text text={gameError} />
        </p>
      )}
      <Details {...history} />
      <Steps {...history} />
    </>
  );
}

function Details({ match, leavers }: History) {
  const { id, seats, position, labels, nextMatchId } = match;
  const toMove = position?.seatsToMove.map((seat) => seatName(seats, seat)) ?? [];
  return (
    <section class="card" aria-label="Details">
      <Facts
        facts={{
          "Match id": <Id id={id} />,
          Opened: <Time time={match.createTime} />,
          Ended: match.endTime && <Time time={match.endTime} />,
          Result: isOver(match) && verdict(match),
          "To move": people(toMove),
          "Time runs out": position?.deadline && <Time time={position.deadline} />,
          Table: termsOf(match),
          Labels: Object.keys(labels).length > 0 && <Entries entries={labels} />,
          "Left the table":
            leavers.size > 0 &&
            [...leavers].map(([id, name], index) => [index > 0 && ", ", <PlayerLink key={id} id={id} name={name} />]),
          "Next match": nextMatchId && <MatchLink id={nextMatchId} />,
        }}
      />
    </section>
  );
}
