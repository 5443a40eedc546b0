// Where the fields of the cross lie on the screen. The board has four arms, each a quarter turn from the last.

import type { Point } from "../points";

export const CELL = 60;
export const RING_LENGTH = 40;
export const ARM_LENGTH = 10;
export const FOUR = [0, 1, 2, 3];

/** The ring's fields from the start field of arm 0, in cells from the centre. */
const ARM_X = [-5, -4, -3, -2, -1, -1, -1, -1, -1, 0];
const ARM_Y = [-1, -1, -1, -1, -1, -2, -3, -4, -5, -5];

export function onArm(arm: number, x: number, y: number): Point {
  return arm % 4 === 0 ? { x: x * CELL, y: y * CELL } : onArm((arm % 4) - 1, -y, x);
}

/** `slot` tells apart the pieces in the yard, which all have progress 0. */
export function pointOf(arm: number, progress: number, slot = 0): Point {
  if (progress === 0) {
    const { x, y } = yardOf(arm);
    return { x: x + ((slot % 2) - 0.5) * CELL * 1.1, y: y + (Math.floor(slot / 2) - 0.5) * CELL * 1.1 };
  }
  if (progress > RING_LENGTH) return onArm(arm, progress - RING_LENGTH - 5, 0);
  const step = (progress - 1) % ARM_LENGTH;
  return onArm(arm + Math.floor((progress - 1) / ARM_LENGTH), ARM_X[step] ?? 0, ARM_Y[step] ?? 0);
}

export function yardOf(arm: number): Point {
  return onArm(arm, -3.75, -3.75);
}

export function nameOf(progress: number): string {
  if (progress === 0) return "the yard";
  return progress > RING_LENGTH ? `finish ${progress - RING_LENGTH}` : `step ${progress}`;
}
