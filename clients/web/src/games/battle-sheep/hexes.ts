// Where hexes lie on the screen.

import type { Point } from "../points";

/** Optional, like every message field in the stubs. */
export type Place = { q: number; r: number } | undefined;

const RADIUS = 50;
const WIDTH = Math.sqrt(3) * RADIUS;

export function centreOf(hex: Place): Point {
  const { q = 0, r = 0 } = hex ?? {};
  return { x: WIDTH * (q + r / 2), y: 1.5 * RADIUS * r };
}

export function shifted(hex: Place, by: Place): Place {
  return hex && by && { q: hex.q + by.q, r: hex.r + by.r };
}

/** Serves as a key too. */
export function nameOf(hex: Place): string {
  return `(${hex?.q ?? 0}, ${hex?.r ?? 0})`;
}

export function same(one: Place, other: Place): boolean {
  return one !== undefined && one.q === other?.q && one.r === other.r;
}

export function outline(radius: number): string {
  const corners = [0, 1, 2, 3, 4, 5].map((corner) => (corner * Math.PI) / 3);
  return corners
    .map((angle) => `${(radius * Math.sin(angle)).toFixed(1)},${(radius * Math.cos(angle)).toFixed(1)}`)
    .join(" ");
}

/** The CSS transform that fits these hexes, with a margin, into a box centred on the origin. */
export function fit(hexes: Place[], margin: number, width: number, height: number): string {
  const centres = (hexes.length > 0 ? hexes : [{ q: 0, r: 1 }]).map(centreOf);
  const [xs, ys] = [centres.map(({ x }) => x), centres.map(({ y }) => y)];
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const scale = Math.min(1.25, width / (right - left + 2 * margin), height / (bottom - top + 2 * margin));
  return `scale(${scale}) translate(${-(left + right) / 2}px, ${-(top + bottom) / 2}px)`;
}

/** The compass direction of a straight slide. */
export function heading(origin: Place, target: Place): string {
  const [from, to] = [centreOf(origin), centreOf(target)];
  return `${to.y === from.y ? "" : to.y < from.y ? "north-" : "south-"}${to.x < from.x ? "west" : "east"}`;
}
