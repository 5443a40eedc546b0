// Picks the shape in which a JSON list or object is drawn, and how much of it.

import { isObject, isScalar, type Json, type JsonObject, type Scalar } from "./json";

export type Layout =
  | { kind: "rows"; keys: string[]; items: Json[] }
  | { kind: "seats" | "list"; items: Json[] }
  | { kind: "chips"; items: Scalar[] }
  /** `flat` if it is one list, whose cells have one number each. */
  | { kind: "grid"; items: Scalar[][]; flat: boolean }
  | { kind: "table"; columns: string[]; items: Json[][]; bySeat: boolean };

const WIDEST_GRID = 32;
const WIDEST_TABLE = 10;
const BOARD = /^(board|grid|cells|squares|)$/;
const BY_SEAT = /^(players|seats|hands|scores|points|bids|tricks|hand_?sizes|cards_?held)$|by_?seat$/i;

/** `key` is what the value stands under: empty for a whole view, and undefined in a list. */
export function layoutOf(value: Json[] | JsonObject, key: string | undefined, seatCount: number): Layout {
  if (!Array.isArray(value)) return { kind: "rows", keys: Object.keys(value), items: Object.values(value) };
  const bySeat = value.length === seatCount && BY_SEAT.test(key ?? "");
  const table = tableOf(value);
  if (table) return { kind: "table", ...table, bySeat };
  if (bySeat) return { kind: "seats", items: value };
  if (isGrid(value)) return { kind: "grid", items: value, flat: false };
  if (!value.every(isScalar)) return { kind: "list", items: value };
  const side = Math.sqrt(value.length);
  const square = key !== undefined && BOARD.test(key) && Number.isInteger(side) && side >= 3 && side <= WIDEST_GRID;
  if (!square || value.some(isCard)) return { kind: "chips", items: value };
  const rows = Array.from({ length: side }, (_, row) => value.slice(row * side, (row + 1) * side));
  return { kind: "grid", items: rows, flat: true };
}

/** A rank and a suit's sign, such as "10♥". */
export function isCard(value: Json): value is string {
  return typeof value === "string" && /^(\w{1,2}[♠♥♦♣]|[♠♥♦♣]\w{1,2})$/.test(value);
}

/** Whether it has the sign of a red suit. */
export function isRed(text: string): boolean {
  return /[♥♦]/.test(text);
}

function isGrid(rows: Json[]): rows is Scalar[][] {
  const width = Array.isArray(rows[0]) ? rows[0].length : 0;
  const fits = (row: Json) =>
    Array.isArray(row) && row.length === width && row.every((cell) => isScalar(cell) && !isCard(cell));
  return rows.length >= 2 && width >= 2 && width <= WIDEST_GRID && rows.every(fits);
}

/** Objects are alike if they fill at least half of the table's cells. */
function tableOf(rows: Json[]): { columns: string[]; items: Json[][] } | undefined {
  if (!rows.every(isObject)) return undefined;
  const keys = rows.flatMap((row) => Object.keys(row));
  const columns = [...new Set(keys)];
  if (keys.length === 0 || columns.length > WIDEST_TABLE || 2 * keys.length < rows.length * columns.length) return;
  const cell = (row: JsonObject, column: string) => (Object.hasOwn(row, column) ? (row[column] ?? null) : null);
  return { columns, items: rows.map((row) => columns.map((column) => cell(row, column))) };
}

/** How many values it holds, itself included. */
function sizeOf(value: Json): number {
  return isScalar(value) ? 1 : Object.values(value).reduce((sum: number, item) => sum + sizeOf(item), 1);
}

/** Shares out a number of values to draw. Small items are drawn whole, so a huge one cannot crowd them out. */
export function shares(items: Json[], budget: number): number[] {
  const sizes = items.map(sizeOf);
  const small = sizes.filter((size) => size <= budget / items.length);
  const left = small.reduce((rest, size) => rest - size, budget);
  const each = Math.floor(left / (items.length - small.length));
  return sizes.map((size) => (size <= budget / items.length ? Infinity : each));
}
