// Pachisi, in words, and the check of its dice.

import { ordinal } from "../../ui/words";
import type { GameUi } from "../game";
import { Cover } from "./art";
import { Board, HOP_MS } from "./board";
import { nameOf, RING_LENGTH } from "./layout";
import { actionOf, effectOf, passesTurn, viewOf } from "./messages";

export const pachisiUi: GameUi = {
  blurb: "Race four pieces round the cross, and send the others home on the way.",
  Cover,
  Board,
  rules: [
    ["The aim", "Bring your four pieces once round the board, clockwise, and into your own finish."],
    [
      "A turn",
      "Roll, then move one piece by exactly that number. It may pass any piece, but not land on one of your own. If the roll cannot be played, try again: you have three tries.",
    ],
    [
      "Sixes",
      "With a piece in the yard, a 6 must bring it onto your start field, or first clear that field. After a 6 you roll again, unless it took a piece into the finish.",
    ],
    [
      "Hits",
      "Landing on another player's piece sends it back to its yard. Where the choice is yours, you need not hit.",
    ],
    ["The end", "Players take their places as they finish, until one is left."],
  ],
  options: [
    {
      field: "must_hit",
      on: { label: "Hitting is compulsory", hint: "If a move can hit, you must make such a move." },
    },
    {
      field: "must_clear_start",
      on: { label: "Clear the start", hint: "While pieces wait in the yard, the one on your start field moves first." },
    },
  ],
  narrateStart(view, name) {
    const rolls = viewOf(view)?.openingRolls.map(({ seat, die }) => `${name(seat)} ${die}`);
    return rolls ? `Opening rolls: ${rolls.join(", ")}.` : "";
  },
  narrate(moved, view, name) {
    const [action, effect] = [actionOf(moved.move), effectOf(moved)];
    if (action?.case === "declineHit" || !effect) return "chose not to hit";
    if (passesTurn(moved, viewOf(view))) return `rolled ${effect.die}, and could not move, so the turn passes`;
    if (effect.die) return `rolled ${effect.die}${viewOf(view)?.die === 0 ? ", and could not move" : ""}`;
    const entered = action?.case === "advance" && action.value.origin === 0;
    const went = entered ? "brought a piece in" : `moved to ${nameOf(effect.target)}`;
    const place = viewOf(view)?.teams[moved.seat]?.place;
    if (place) return `${went}, and finished ${ordinal(place)}`;
    return effect.hit ? `${went}, and hit ${name(effect.hit.seat)}` : went;
  },
  finish(view, seat) {
    const place = viewOf(view)?.teams[seat]?.place;
    return place ? { place, text: `You finished ${ordinal(place)}.` } : undefined;
  },
  duration(moved) {
    const [action, effect] = [actionOf(moved.move), effectOf(moved)];
    if (action?.case !== "advance" || !effect) return 650;
    return Math.max(effect.target - action.value.origin, 3) * HOP_MS + (effect.hit ? 650 : 200);
  },
  standing(view, seat) {
    const pieces = viewOf(view)?.teams[seat]?.pieces ?? [];
    const finished = pieces.filter((progress) => progress > RING_LENGTH).length;
    return pieces.length > 0 ? `${finished} of ${pieces.length} finished` : "";
  },
  chance: {
    noun: "roll",
    check(events, draw) {
      const dice = events.flatMap(({ kind, position }) => {
        if (kind.case === "started") return viewOf(position?.view)?.openingRolls.map(({ die }) => die) ?? [];
        return kind.case === "moved" && actionOf(kind.value.move)?.case === "roll" ? [effectOf(kind.value)?.die] : [];
      });
      return dice.map((die) => die === draw(6) + 1);
    },
  },
};
