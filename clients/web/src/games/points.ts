// Points on a board and on the screen.

export interface Point {
  x: number;
  y: number;
}

/** A press that strays less than this many pixels is a click. */
export const SLOP = 8;

export function distance(one: Point, other: Point): number {
  return Math.hypot(one.x - other.x, one.y - other.y);
}

/** The origin, if there are no points. */
export function middleOf(points: Point[]): Point {
  const mean = (axis: "x" | "y") => points.reduce((sum, point) => sum + point[axis], 0) / (points.length || 1);
  return { x: mean("x"), y: mean("y") };
}

/** Where a point of the screen lies in the board's view box. */
export function onBoard(board: SVGSVGElement | null, { x, y }: Point): Point {
  return new DOMPoint(x, y).matrixTransform(board?.getScreenCTM()?.inverse());
}
