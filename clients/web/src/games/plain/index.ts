// Plays any game that has no board, a studio's own above all, from its view and its list of legal moves.

import type { GameUi } from "../game";
import { Board } from "./board";
import { Cover } from "./cover";
import { jsonOf } from "./json";
import { spellMove } from "./moves";
import { cut, spell } from "./words";

export const plainUi: GameUi = {
  blurb: "One of this server's own games.",
  Cover,
  rules: [],
  options: [],
  Board,
  narrate({ move, effect }, _view, _name, names) {
    const made = move?.game.case ? `chose “${cut(spellMove(move, names), 120)}”` : move ? "moved" : "moved in secret";
    const announced = jsonOf(effect) ?? null;
    return announced === null ? made : `${made} → ${spell(announced, 300, names)}`;
  },
  duration: ({ effect }) => ((jsonOf(effect) ?? null) === null ? 600 : 1200),
  standing: () => "",
};
