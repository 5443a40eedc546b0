// Takes Pachisi's messages out of their envelopes.

import type { GameView, Move, Moved } from "../../api/proto";

export function viewOf(view: GameView | undefined) {
  return view?.game.case === "pachisi" ? view.game.value : undefined;
}

export function actionOf(move: Move | undefined) {
  return move?.game.case === "pachisi" ? move.game.value.action : undefined;
}

export function effectOf(moved: Moved | undefined) {
  return moved?.effect?.game.case === "pachisi" ? moved.effect.game.value : undefined;
}
