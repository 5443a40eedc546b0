// Battle Sheep, in words.

import { Phase } from "parlor-client/games/battle_sheep";
import { counted, people } from "../../ui/words";
import type { GameUi } from "../game";
import { Cover } from "./art";
import { Board } from "./board";
import { heading } from "./hexes";
import { actionOf, viewOf } from "./messages";

export const battleSheepUi: GameUi = {
  blurb: "Build a pasture, then spread your flock and fence the others in. No luck at all.",
  Cover,
  Board,
  rules: [
    ["The aim", "Hold the most hexes. In a tie, the largest connected herd wins."],
    ["Tiles", "Take turns to lay four tiles each. A new tile must share a side with the pasture."],
    ["Herds", "Put your stack of 16 sheep on an empty hex of the outer border."],
    [
      "Splits",
      "Take some sheep off one of your stacks, leaving at least one. They slide in a straight line until the edge, a hole or another stack stops them. If you cannot split, you are blocked and are skipped.",
    ],
    [
      "The end",
      "The game ends when at most one player can still split or, if the table plays it out, when nobody can.",
    ],
  ],
  options: [
    {
      field: "play_out",
      off: { label: "Early end", hint: "As online: it stops once at most one player can still split." },
      on: { label: "Played out", hint: "As in the box: the last player goes on splitting until nobody can." },
    },
  ],
  narrate({ move }) {
    const action = actionOf(move);
    if (action?.case !== "split") return action?.case === "placeHerd" ? "placed a herd" : "laid a tile";
    const { origin, target, count } = action.value;
    return `sent ${count} sheep ${heading(origin, target)}`;
  },
  narrateEnd(envelope, places, name) {
    const standings = viewOf(envelope)?.standings ?? [];
    const free = standings.findIndex(({ blocked }) => !blocked);
    const end =
      free < 0 ? "Nobody could split any more." : `Only ${name(free)} could still split, which ends the game.`;
    const best = standings[places.indexOf(1)];
    const level = [...standings.entries()].filter(
      ([seat, one]) => one.hexesHeld === best?.hexesHeld && (places[seat] === 1 || one.largestHerd < best.largestHerd),
    );
    const held = counted(best?.hexesHeld ?? 0, "hex", "hexes");
    if (level.length < 2) return `${end} ${name(places.indexOf(1))} holds the most: ${held}.`;
    const herds = level.map(([, { largestHerd }]) => largestHerd);
    const tieBreak =
      new Set(herds).size > 1
        ? `so the largest herd decides: ${herds.join(" to ")}`
        : "and their largest herds are equal too";
    return `${end} ${people(level.map(([seat]) => name(seat)))} hold ${held} each, ${tieBreak}.`;
  },
  finish: (view, seat) =>
    viewOf(view)?.standings[seat]?.blocked ? { text: "You cannot split any more, but your hexes count." } : undefined,
  duration: ({ move }) => (actionOf(move)?.case === "layTile" ? 550 : 800),
  standing(envelope, seat) {
    const view = viewOf(envelope);
    const standing = view?.standings[seat];
    if (!standing) return "";
    if (view.phase === Phase.TILES) return `${counted(standing.tilesLeft, "tile")} left`;
    if (standing.hexesHeld === 0) return "no herd yet";
    const score = `${counted(standing.hexesHeld, "hex", "hexes")} · herd of ${standing.largestHerd}`;
    return standing.blocked && view.phase !== Phase.OVER ? `blocked · ${score}` : score;
  },
};
