// Where squares lie on the screen, and what things are called.

import { type Square, Weapon } from "parlor-client/games/droid_rps";
import type { Point } from "../points";

/** Optional, like every message field in the stubs. */
export type Place = Pick<Square, "column" | "row"> | undefined;

export const [COLUMNS, ROWS, SIDE] = [7, 6, 100];
export const WEAPONS = [Weapon.ROCK, Weapon.PAPER, Weapon.SCISSORS];

/** The viewer's own camp is at the bottom. A spectator looks on from behind seat 0. */
export function centreOf(square: Place, viewer: number | undefined): Point {
  const { column = 0, row = 0 } = square ?? {};
  const [x, y] = viewer === 1 ? [COLUMNS - 1 - column, row] : [column, ROWS - 1 - row];
  return { x: (x + 0.5) * SIDE, y: (y + 0.5) * SIDE };
}

/** As in chess. Serves as a key too. */
export function nameOf(square: Place): string {
  return square ? `${"abcdefg".charAt(square.column)}${square.row + 1}` : "";
}

export function same(one: Place, other: Place): boolean {
  return one !== undefined && nameOf(one) === nameOf(other);
}

export function weaponName(weapon: Weapon): string {
  return Weapon[weapon].toLowerCase();
}
