// Takes Pachisi's messages out of their envelopes.

import type { GameView, Move, Moved } from "parlor-client";
import type { View } from "parlor-client/games/pachisi";

export function viewOf(view: GameView | undefined) {
  return view?.game.case === "pachisi" ? view.game.value : undefined;
}

export function actionOf(move: Move | undefined) {
  return move?.game.case === "pachisi" ? move.game.value.action : undefined;
}

export function effectOf(moved: Moved | undefined) {
  return moved?.effect?.game.case === "pachisi" ? moved.effect.game.value : undefined;
}

export const TRIES = 3;

/** Whether this roll was a turn's last try. `after` is the view after it. */
export function passesTurn(moved: Moved | undefined, after: View | undefined): boolean {
  return Boolean(effectOf(moved)?.die) && after?.die === 0 && after.triesLeft === TRIES;
}
