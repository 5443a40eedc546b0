// Asks how a match is to end, and ends it.

import { useState } from "preact/hooks";
import { type Match, MatchState } from "parlor-client";
import { FormDialog } from "../../ui/dialog";
import { Choice, Select } from "../../ui/fields";
import { seatName } from "../../ui/seat";
import { tell } from "../../ui/toast";
import { ordinal } from "../../ui/words";
import { admin } from "../admin";

/** As the server wants them: seats that tie share a place, and leave a gap after it (1, 1, 3). */
function ranked(picks: number[]): number[] {
  return picks.map((pick) => 1 + picks.filter((other) => other < pick).length);
}

export function EndDialog(props: { match: Match; onDone: () => Promise<void>; onClose: () => void }) {
  const { id: matchId, seats, state, settings } = props.match;
  const [placed, setPlaced] = useState(false);
  // No place is preset, so that no seat wins by an oversight.
  const [picks, setPicks] = useState(seats.map(() => 0));
  const choices = [[0, "Choose…"] as const, ...seats.map((_, index) => [index + 1, ordinal(index + 1)] as const)];
  const end = async () => {
    if (placed && picks.includes(0)) throw new Error("Give every seat a place.");
    await admin.endMatch({ matchId, places: placed ? ranked(picks) : [] });
    tell("The match has ended.");
    await props.onDone();
  };
  return (
    <FormDialog title="End this match?" verb="End the match" danger submit={end} onClose={props.onClose}>
      <p>It ends at once for everyone at the table. This cannot be undone.</p>
      {state === MatchState.RUNNING && (
        <fieldset>
          <legend>Result</legend>
          <Choice
            group="result"
            label="No result"
            hint="It counts for nobody."
            checked={!placed}
            onChange={() => setPlaced(false)}
          />
          <Choice
            group="result"
            label="With places"
            hint={`Seats may share a place.${settings?.rated ? " The players’ ratings will change." : ""}`}
            checked={placed}
            onChange={() => setPlaced(true)}
          />
        </fieldset>
      )}
      {placed && (
        <div class="pairs">
          {picks.map((pick, seat) => (
            <Select
              key={seat}
              label={seatName(seats, seat)}
              choices={choices}
              value={pick}
              onChange={(to) => setPicks(picks.with(seat, to))}
            />
          ))}
        </div>
      )}
    </FormDialog>
  );
}
