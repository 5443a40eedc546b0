// The form that opens a table, or looks for one with the same wishes.

import { useEffect, useState } from "preact/hooks";
import { accountsAllowed, mayOpenTable, refreshOffer } from "../api/offer";
import { Access, BotLevel, type Game, OnTimeout } from "parlor-client";
import { openTable, quickMatch } from "../api/seating";
import { mayPlayRated } from "../api/session";
import { uiFor } from "../games";
import { type Chosen, gameOptions } from "../games/options";
import { enteredOptions, type Entries, OptionFields } from "../games/plain/options";
import { goToMatch } from "../route";
import { Form } from "../ui/action";
import { Dialog } from "../ui/dialog";
import { Choice, Field, Select } from "../ui/fields";
import { BOT_LEVELS, type Clock, clockOf } from "./terms";

const ACCESS = [
  [Access.EVERYONE, "Everyone"],
  [Access.FRIENDS, "My friends"],
  [Access.INVITED, "Invited only"],
] as const;
const perMove = (seconds: bigint): Clock => ({ turnTimeout: { seconds } });
const bank = (minutes: bigint, seconds: bigint): Clock => ({
  timeBank: { seconds: minutes * 60n },
  increment: { seconds },
});
const USUAL_CLOCK = perMove(300n);
const CLOCKS = [
  ...[0n, 30n, 60n].map(perMove),
  USUAL_CLOCK,
  ...[3600n, 86_400n, 259_200n].map(perMove),
  ...[bank(3n, 2n), bank(5n, 3n), bank(10n, 5n), bank(30n, 20n)],
].map((clock) => [clock, clockOf(clock)] as const);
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
  const [clock, setClock] = useState(USUAL_CLOCK);
  const [range, setRange] = useState({ min: "", max: "" });
  const [onTimeout, setOnTimeout] = useState(OnTimeout.STAND_IN);
  const [wantsRated, setRated] = useState(false);
  const [chosen, setChosen] = useState<Chosen>({});
  const [entries, setEntries] = useState<Entries>(new Map());
  useEffect(refreshOffer, []);
  // The game may be another version by now.
  const seatCount = Math.min(Math.max(wantedSeats, game.minSeats), game.maxSeats);
  const company = seatCount > 1;
  const ratable = company && (accountsAllowed.value || mayPlayRated.value) && mayOpenTable({ rated: true });
  const rated = wantsRated && ratable;
  const bots = rated ? 0 : Math.min(wantedBots, seatCount - 1);
  const mustForfeit = rated || clock.timeBank !== undefined;
  const rating = (typed: string) => (company && typed ? Number(typed) : undefined);
  const [minRating, maxRating] = [rating(range.min), rating(range.max)];
  const beyondQuickMatch = [
    access !== Access.EVERYONE && "a closed table",
    bots > 0 && "bots",
    (minRating ?? maxRating) !== undefined && "a rating range",
    !mustForfeit && onTimeout === OnTimeout.FORFEIT && "forfeits on time",
  ].filter((wish) => wish !== false);

  const submit = async (field: (name: string) => string) => {
    const options = gameOptions(game.id, chosen) ?? enteredOptions(game, entries);
    const wishes = { gameId: game.id, seatCount, options };
    const settings = {
      ...clock,
      access,
      rated,
      minRating,
      maxRating,
      onTimeout: mustForfeit ? OnTimeout.FORFEIT : onTimeout,
    };
    const seated = field("quick")
      ? quickMatch({ ...wishes, ...clock, rated })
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
          <div class="whole">
            <Select label="Clock" choices={CLOCKS} value={clock} onChange={setClock} />
          </div>
          {!mustForfeit && (
            <Select label="If time runs out" choices={TIMEOUTS} value={onTimeout} onChange={setOnTimeout} />
          )}
        </div>
        {company && (
          <div class="pairs">
            <RatingField label="Lowest rating" value={range.min} onChange={(min) => setRange({ ...range, min })} />
            <RatingField label="Highest rating" value={range.max} onChange={(max) => setRange({ ...range, max })} />
          </div>
        )}
        <Options gameId={game.id} chosen={chosen} onChange={setChosen} />
        <OptionFields game={game} entries={entries} onChange={setEntries} />
        {ratable && (
          <Choice
            label="Rated"
            hint={
              mayPlayRated.value ? "Counts for ratings, which start at 1500. No bots or guests." : "Needs an account."
            }
            checked={rated}
            disabled={!mayPlayRated.value}
            onChange={setRated}
          />
        )}
        {company && beyondQuickMatch.length > 0 && (
          <small>
            Quick match seats you with strangers, so it cannot do{" "}
            {new Intl.ListFormat("en-GB", { type: "disjunction" }).format(beyondQuickMatch)}.
          </small>
        )}
        <div class="row end reversed">
          <button class="primary">Open table</button>
          {company && (
            <button
              name="quick"
              value="yes"
              disabled={beyondQuickMatch.length > 0}
              title="Meet others who want these seats, rules and clock"
            >
              Quick match
            </button>
          )}
        </div>
      </Form>
    </Dialog>
  );
}

function RatingField({ label, value, onChange }: { label: string; value: string; onChange: (typed: string) => void }) {
  return (
    <Field label={label}>
      <input
        type="number"
        min={0}
        max={9999}
        placeholder="Any"
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </Field>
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
