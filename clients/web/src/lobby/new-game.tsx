// The form that opens a table, or looks for one with the same wishes.

import { useEffect, useState } from "preact/hooks";
import { mayOpenTable, refreshOffer } from "../api/offer";
import { Access, BotLevel, type Game, OnTimeout } from "../api/proto";
import { openTable, quickMatch } from "../api/seating";
import { accountsAllowed, hasAccount } from "../api/session";
import { uiFor } from "../games";
import { type Chosen, gameOptions } from "../games/options";
import { enteredOptions, type Entries, OptionFields } from "../games/plain/options";
import { goToMatch } from "../route";
import { Form } from "../ui/action";
import { Dialog } from "../ui/dialog";
import { Choice, Field, Select } from "../ui/fields";
import { roughly } from "../ui/words";
import { BOT_LEVELS } from "./terms";

const ACCESS = [
  [Access.EVERYONE, "Everyone"],
  [Access.FRIENDS, "My friends"],
  [Access.INVITED, "Invited only"],
] as const;
const CLOCKS = [0, 30, 60, 300, 3600, 86_400, 259_200].map(
  (seconds) => [seconds, seconds ? roughly(seconds) : "No clock"] as const,
);
const TIMEOUTS = [
  [OnTimeout.STAND_IN, "A bot plays"],
  [OnTimeout.FORFEIT, "Forfeit"],
] as const;

function numbers(from: number, to: number) {
  return Array.from({ length: to - from + 1 }, (_, index) => [from + index, String(from + index || "None")] as const);
}

export function NewGame({ game, onClose }: { game: Game; onClose: () => void }) {
  const [wantedSeats, setSeatCount] = useState(game.minSeats);
  const [wantedBots, setBots] = useState(0);
  const [level, setLevel] = useState(BotLevel.MEDIUM);
  const [access, setAccess] = useState(Access.EVERYONE);
  const [seconds, setSeconds] = useState(300);
  const [onTimeout, setOnTimeout] = useState(OnTimeout.STAND_IN);
  const [wantsRated, setRated] = useState(false);
  const [chosen, setChosen] = useState<Chosen>({});
  const [entries, setEntries] = useState<Entries>(new Map());
  useEffect(refreshOffer, []);
  // The game may be another version by now.
  const seatCount = Math.min(Math.max(wantedSeats, game.minSeats), game.maxSeats);
  const company = seatCount > 1;
  const ratable = company && accountsAllowed.value && mayOpenTable({ rated: true });
  const rated = wantsRated && ratable;
  const bots = rated ? 0 : Math.min(wantedBots, seatCount - 1);

  const submit = async (field: (name: string) => string) => {
    const options = gameOptions(game.id, chosen) ?? enteredOptions(game, entries);
    const wishes = { gameId: game.id, seatCount, options };
    const rating = (name: string) => (field(name) ? Number(field(name)) : undefined);
    const settings = {
      access,
      rated,
      minRating: rating("minRating"),
      maxRating: rating("maxRating"),
      turnTimeout: { seconds: BigInt(seconds) },
      onTimeout: rated ? OnTimeout.FORFEIT : onTimeout,
    };
    const seated = field("quick")
      ? quickMatch({ ...wishes, rated })
      : openTable({ ...wishes, settings }, Array<BotLevel>(bots).fill(level));
    goToMatch(await seated);
  };

  return (
    <Dialog title={`New game of ${game.title}`} onClose={onClose}>
      <Form submit={submit}>
        <div class="pairs">
          <Select
            label="Seats"
            choices={numbers(game.minSeats, game.maxSeats)}
            value={seatCount}
            onChange={setSeatCount}
          />
          <Select
            label={company ? "Who may join" : "Who may watch"}
            choices={ACCESS}
            value={access}
            onChange={setAccess}
          />
          {company && !rated && (
            <Select label="Bots" choices={numbers(0, seatCount - 1)} value={bots} onChange={setBots} />
          )}
          {company && !rated && (
            <Select label="Level of the bots" choices={BOT_LEVELS} value={level} onChange={setLevel} />
          )}
          <Select label="Time per move" choices={CLOCKS} value={seconds} onChange={setSeconds} />
          {!rated && <Select label="If time runs out" choices={TIMEOUTS} value={onTimeout} onChange={setOnTimeout} />}
        </div>
        {company && (
          <div class="pairs">
            <Field label="Lowest rating">
              <input name="minRating" type="number" min={0} max={9999} placeholder="Any" />
            </Field>
            <Field label="Highest rating">
              <input name="maxRating" type="number" min={0} max={9999} placeholder="Any" />
            </Field>
          </div>
        )}
        <Options gameId={game.id} chosen={chosen} onChange={setChosen} />
        <OptionFields game={game} entries={entries} onChange={setEntries} />
        {ratable && (
          <Choice
            label="Rated"
            hint={
              hasAccount.value ? "Counts for ratings, which start at 1500. No bots or guests." : "Needs an account."
            }
            checked={rated}
            disabled={!hasAccount.value}
            onChange={setRated}
          />
        )}
        <div class="row end reversed">
          <button class="primary">Open table</button>
          {company && bots === 0 && (
            <button name="quick" value="yes" title="Meet others who want these seats and rules">
              Quick match
            </button>
          )}
        </div>
      </Form>
    </Dialog>
  );
}

function Options({ gameId, chosen, onChange }: { gameId: string; chosen: Chosen; onChange: (to: Chosen) => void }) {
  const { options } = uiFor(gameId);
  return (
    options.length > 0 && (
      <fieldset>
        <legend>Rules</legend>
        {options.map(({ field, on, off }) => {
          const checked = Boolean(chosen[field]);
          const flip = () => onChange({ ...chosen, [field]: !checked });
          return [
            off && <Choice key="off" {...off} group={field} checked={!checked} onChange={flip} />,
            <Choice key="on" {...on} group={off && field} checked={checked} onChange={flip} />,
          ];
        })}
      </fieldset>
    )
  );
}
