// Draws any JSON value. What is too long or too deep waits behind a button, so the page stays small.

import { type ComponentChildren, createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import { SeatMark } from "../../ui/seat";
import { isScalar, type Json, type JsonObject, type Scalar } from "./json";
import { isCard, isRed, type Layout, layoutOf, shares } from "./layout";
import { cut, seatIn, spellKey, spellScalar } from "./words";

/** What is drawn at first, and again for each "Show more". */
const MOST_VALUES = 1500;
const MOST_ITEMS = 100;
const MOST_LEVELS = 5;
const MOST_CHARACTERS = 400;

/** The seats' names, and who is to move. */
const Seating = createContext<{ names: string[]; toMove: number[] }>({ names: [], toMove: [] });

export function JsonView({ value, names = [], toMove = [] }: { value: Json; names?: string[]; toMove?: number[] }) {
  return (
    <Seating.Provider value={{ names, toMove }}>
      <div class="json">
        <Value value={value} under="" budget={MOST_VALUES} levels={MOST_LEVELS} />
      </div>
    </Seating.Provider>
  );
}

interface Place {
  /** The key that the value stands under. */
  under?: string;
  /** How many values may be drawn here, and how deep. */
  budget: number;
  levels: number;
}

function Value({ value, ...place }: Place & { value: Json }) {
  const { names, toMove } = useContext(Seating);
  if (!isScalar(value)) return <Collection value={value} {...place} />;
  // `turn` is as often a count as a seat.
  const seat = place.under === "turn" ? toMove.find((one) => one === value) : seatIn(place.under ?? "", value, names);
  return seat === undefined ? <Text value={value} /> : <Seat seat={seat} />;
}

function Seat({ seat }: { seat: number }) {
  return (
    <span class="who" title={`Seat ${seat} in the game's own count, from 0`}>
      <SeatMark seat={seat} />
      <bdi>{useContext(Seating).names[seat]}</bdi>
    </span>
  );
}

function Text({ value }: { value: Scalar }) {
  const [whole, setWhole] = useState(false);
  if (isCard(value)) return <span class={isRed(value) ? "playing-card red" : "playing-card"}>{value}</span>;
  if (value === null) return <span class="none">–</span>;
  const text = spellScalar(value);
  return (
    <bdi class={text.length === 1 && isRed(text) ? "red" : undefined}>
      {whole ? text : cut(text, MOST_CHARACTERS)}
      {!whole && text.length > MOST_CHARACTERS && <More onClick={() => setWhole(true)}>Show all</More>}
    </bdi>
  );
}

function More({ onClick, children }: { onClick: () => void; children: ComponentChildren }) {
  return (
    <button type="button" class="quiet more" onClick={onClick}>
      {children}
    </button>
  );
}

function Collection({ value, under, ...given }: Place & { value: Json[] | JsonObject }) {
  const [asked, setAsked] = useState(0);
  const layout = layoutOf(value, under, useContext(Seating).names.length);
  const { items } = layout;
  if (items.length === 0) return <span class="none">empty</span>;

  const budget = Math.max(0, given.budget - 1) + asked * MOST_VALUES;
  const levels = asked > 0 ? MOST_LEVELS : given.levels;
  const width = layout.kind === "grid" || layout.kind === "table" ? (layout.items[0]?.length ?? 0) + 1 : 1;
  const count = levels > 0 ? Math.min(items.length, MOST_ITEMS * (asked + 1), Math.floor(budget / width)) : 0;
  return (
    <>
      {count > 0 && <Items layout={layout} under={under} count={count} budget={budget} levels={levels - 1} />}
      {count < items.length && <More onClick={() => setAsked(asked + 1)}>Show more ({items.length - count})</More>}
    </>
  );
}

/** The first `count` items of a layout. */
function Items({ layout, count, under, budget, levels }: Place & { layout: Layout; count: number }) {
  const items: Json[] = layout.items.slice(0, count);
  const budgets = shares(items, budget);
  const item = (at: number, key?: string) => (
    <Value value={items[at] ?? null} under={key} budget={budgets[at] ?? 1} levels={levels} />
  );
  switch (layout.kind) {
    case "rows":
      return (
        <dl>
          {layout.keys.slice(0, count).map((key, at) => (
            <div key={key} class={isShort(items[at] ?? null) ? "short" : undefined}>
              <dt>{spellKey(key)}</dt>
              <dd>{item(at, key)}</dd>
            </div>
          ))}
        </dl>
      );
    case "seats":
      return (
        <ul class={items.every(isScalar) ? "chips" : "by-seat"}>
          {items.map((_, seat) => (
            <li key={seat}>
              <Seat seat={seat} />
              <div>{item(seat)}</div>
            </li>
          ))}
        </ul>
      );
    case "chips":
    case "list":
      return (
        <ol class={layout.kind} start={0}>
          {items.map((_, at) => (
            <li key={at}>{item(at, layout.kind === "chips" ? under : undefined)}</li>
          ))}
        </ol>
      );
    case "grid":
      return <Grid rows={layout.items.slice(0, count)} flat={layout.flat} />;
    case "table":
      return <Table {...layout} items={layout.items.slice(0, count)} budgets={budgets} levels={levels} />;
  }
}

function isShort(value: Json): boolean {
  return isScalar(value) && String(value).length <= 10;
}

/** The cells of one list show their index. Rows and columns get no numbers, as games count them from 0 or from 1. */
function Grid({ rows, flat }: { rows: Scalar[][]; flat: boolean }) {
  const width = rows[0]?.length ?? 0;
  const size = Math.max(width, rows.length);
  return (
    <table class={size > 10 ? "grid tight" : size > 4 ? "grid" : "grid roomy"}>
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column} data-number={flat ? row * width + column : undefined}>
                {cell !== null && String(cell).trim() && <Text value={cell} />}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Table(props: Extract<Layout, { kind: "table" }> & { budgets: number[]; levels: number }) {
  const { columns, items, bySeat, budgets, levels } = props;
  return (
    <table class="records">
      <thead>
        <tr>
          {bySeat && <td />}
          {columns.map((column) => (
            <th key={column}>{spellKey(column)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {items.map((cells, row) => (
          <tr key={row}>
            {bySeat && (
              <td>
                <Seat seat={row} />
              </td>
            )}
            {shares(cells, budgets[row] ?? 1).map((budget, at) => (
              <td key={at}>
                <Value value={cells[at] ?? null} under={columns[at]} budget={budget} levels={levels} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
