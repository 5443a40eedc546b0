// A site whose server has a folder of game files, and small games to put there.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { openSite } from "./site";

/** Each move goes on a list, and the game ends after four. `members` replace its own. */
function gameFile(id: string, members = ""): string {
  return `export default {
    id: "${id}",
    title: "${id.toUpperCase()}",
    seats: [1, 1],
    start: ({ seats, options }) => ({ seats, options, made: [] }),
    toMove: ({ seats, made }) => (made.length < 4 ? [made.length % seats] : []),
    legalMoves: () => [{ take: 1 }, { take: 2 }],
    apply: (state, seat, move) => void state.made.push(move),
    view: ({ made }) => ({ moves: made.length }),
    scores: ({ seats }) => Array.from({ length: seats }, (_, seat) => 7.5 - seat),
    ${members}
  };`;
}

/** `games` gives each game's members, by its id. */
export async function openStudio(test: TestContext, games: Record<string, string>, flags = ["--rate-limits", "off"]) {
  const folder = mkdtempSync(join(tmpdir(), "parlor-games-"));
  const save = (id: string, members: string) => writeFileSync(join(folder, `${id}.js`), gameFile(id, members));
  const remove = (id: string) => rmSync(join(folder, `${id}.js`));
  for (const [id, members] of Object.entries(games)) save(id, members);
  const site = await openSite(test, ["--games-dir", folder, ...flags]);
  test.after(() => rmSync(folder, { recursive: true }));
  return { ...site, folder, save, remove };
}
