// The games that have a board, by id.

import { battleSheepUi } from "./battle-sheep";
import { droidRpsUi } from "./droid-rps";
import type { GameUi } from "./game";
import { pachisiUi } from "./pachisi";
import { plainUi } from "./plain";

const BOARDS = new Map([
  ["battle_sheep", battleSheepUi],
  ["pachisi", pachisiUi],
  ["droid_rps", droidRpsUi],
]);

export function uiFor(gameId: string): GameUi {
  return BOARDS.get(gameId) ?? plainUi;
}
