// Takes Droid RPS's messages out of their envelopes.

import type { GameView, Move, Moved } from "parlor-client";

export function viewOf(view: GameView | undefined) {
  return view?.game.case === "droidRps" ? view.game.value : undefined;
}

export function actionOf(move: Move | undefined) {
  return move?.game.case === "droidRps" ? move.game.value.action : undefined;
}

export function encounterOf(moved: Moved | undefined) {
  return moved?.effect?.game.case === "droidRps" ? moved.effect.game.value.encounter : undefined;
}
