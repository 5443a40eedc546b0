// Droid RPS, in words, and the check of its shuffles.

import type { Draw } from "parlor-client";
import { Kind, Phase, type Weapon } from "parlor-client/games/droid_rps";
import { counted } from "../../ui/words";
import type { GameUi } from "../game";
import { headline } from "./arena";
import { Cover } from "./art";
import { Board } from "./board";
import { actionOf, encounterOf, viewOf } from "./messages";
import { nameOf, WEAPONS } from "./squares";

/** The server's shuffle, repeated here only to check it. */
function shuffle(draw: Draw): (Weapon | undefined)[] {
  const weapons: (Weapon | undefined)[] = WEAPONS.flatMap((weapon) => Array<Weapon>(4).fill(weapon));
  for (let index = weapons.length - 1; index > 0; index--) {
    const other = draw(index + 1);
    [weapons[index], weapons[other]] = [weapons[other], weapons[index]];
  }
  return weapons;
}

export const droidRpsUi: GameUi = {
  blurb: "Rock, paper, scissors with hidden armies. Find their flag, and mind the trap.",
  Cover,
  Board,
  rules: [
    ["The aim", "Take the other side's flag, or destroy all its droids."],
    [
      "Setting up",
      "Both sides place, in secret, a flag, a trap (the Bug) and twelve droids: four each with rock, paper and scissors.",
    ],
    [
      "A turn",
      "Step one droid onto a neighbouring square, diagonals included unless the table says otherwise. The flag and the trap never move.",
    ],
    [
      "Fights",
      "Step onto a piece to attack it. Rock beats scissors, scissors beat paper, and paper beats rock. The trap destroys any droid.",
    ],
    [
      "Shootouts",
      "With equal weapons, both sides pick a new one in secret, until one wins. The winner keeps its new weapon.",
    ],
    [
      "Signs",
      "An eye marks a piece that both sides have seen. Wheels mark one that has moved, and so must be a droid.",
    ],
    ["The end", "You also lose if you cannot move. After 100 steps in a row without a fight, it is a draw."],
  ],
  options: [
    {
      field: "orthogonal_only",
      on: { label: "No diagonal steps", hint: "Droids step in four directions, not eight." },
    },
  ],
  narrate(moved, view) {
    const [action, encounter] = [actionOf(moved.move), encounterOf(moved)];
    if (action?.case === "step") {
      const [origin, target] = [nameOf(action.value.origin), nameOf(action.value.target)];
      return encounter
        ? `attacked ${target} from ${origin}: ${headline(encounter)}`
        : `stepped from ${origin} to ${target}`;
    }
    if (encounter) return `picked a weapon. The attacker's ${headline(encounter)}`;
    // The move itself is secret, so the phase has to tell which it was.
    return viewOf(view)?.phase === Phase.SHOOTOUT ? "picked a weapon" : "set up camp";
  },
  narrateEnd(envelope, places, name) {
    const loser = places.indexOf(2);
    if (loser < 0) return "There were 100 steps in a row without a fight.";
    const has = (kind: Kind) => viewOf(envelope)?.pieces.some((piece) => piece.seat === loser && piece.kind === kind);
    if (!has(Kind.FLAG)) return `The flag of ${name(loser)} was taken.`;
    return `${name(loser)} has no droid ${has(Kind.DROID) ? "that can move" : "left"}.`;
  },
  duration: (moved) => (encounterOf(moved) ? 1800 : actionOf(moved.move)?.case === "step" ? 550 : 200),
  standing(envelope, seat) {
    const view = viewOf(envelope);
    const pieces = view?.pieces.filter((piece) => piece.seat === seat).length ?? 0;
    return pieces === 0 && view?.phase === Phase.DEPLOY ? "setting up" : counted(pieces, "piece");
  },
  chance: {
    noun: "shuffled camp",
    check: (events, draw) =>
      events.flatMap(({ kind, position }) => {
        if (kind.case !== "moved") return [];
        const action = actionOf(kind.value.move);
        if (action?.case !== "deploy" || action.value.weapons.length > 0) return [];
        const camp = viewOf(position?.view)?.pieces.filter(({ seat, weapon }) => seat === kind.value.seat && weapon);
        const expected = shuffle(draw);
        // A record too long to carry views does not show the other side's weapons.
        return camp?.length ? [camp.map(({ weapon }) => weapon).join() === expected.join()] : [];
      }),
  },
};
