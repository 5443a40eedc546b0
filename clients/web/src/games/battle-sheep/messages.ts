// Takes Battle Sheep's messages out of their envelopes.

import type { GameView, Move, Moved } from "parlor-client";

export function viewOf(view: GameView | undefined) {
  return view?.game.case === "battleSheep" ? view.game.value : undefined;
}

export function actionOf(move: Move | undefined) {
  return move?.game.case === "battleSheep" ? move.game.value.action : undefined;
}

export function effectOf(moved: Moved | undefined) {
  return moved?.effect?.game.case === "battleSheep" ? moved.effect.game.value : undefined;
}
