// The ways of making a move, and how moves are shown.

import assert from "node:assert/strict";
import { cpSync, renameSync, rmSync } from "node:fs";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { button, centreOf, DECISIONS, focused, newGame, nextTurn, pieces, play, playBot, sees, spots } from "./player";
import { openSite } from "./site";

test("a Pachisi piece moves when dropped on its landing, and nowhere else", async (t) => {
  const page = await (await openSite(t)).visit("Ada");
  await playBot(page, "Pachisi");
  while ((await nextTurn(page)) && (await spots(page).count()) === 0) await play(page, DECISIONS.Pachisi, 1);
  const sequence = await nextTurn(page);
  const dragTo = async (target: Locator) => {
    await page.mouse.move(...(await centreOf(spots(page).first())));
    await page.mouse.down();
    await page.mouse.move(...(await centreOf(target)), { steps: 3 });
    await page.mouse.up();
  };
  await dragTo(page.locator(".die"));
  assert.equal(await nextTurn(page), sequence);
  await dragTo(page.locator(".landing"));
  await page.getByRole("img", { name: "A piece of Ada at step 1" }).waitFor();
});

test("a split starts in halves, and a click on either hex adds a sheep to it", async (t) => {
  const page = await (await openSite(t)).visit("Ada");
  await playBot(page, "Battle Sheep");
  await play(page, DECISIONS["Battle Sheep"], 5);
  await nextTurn(page);
  await spots(page, "Split the 16").click();
  await spots(page, "Send sheep").first().click();
  await sees(page, "Send 8, keep 8");
  await spots(page, "Send one more").click({ clickCount: 3 });
  await spots(page, "Keep one more").click();
  await sees(page, "Send 10, keep 6");
  await button(page, "Validate").click();
  await sees(page, "Ada sent 10 sheep");
});

test("droids stand where they were placed by hand, with the own camp at the bottom", async (t) => {
  const { visit } = await openSite(t);
  const [ada, bo] = [await visit("Ada"), await visit("Bo")];
  await newGame(ada, "Droid RPS");
  await bo.reload();
  await button(bo.getByRole("region", { name: "Open tables" }), "Join").click();
  await spots(bo, "Place the flag").nth(9).click();
  await spots(bo, "Place the trap").nth(3).click();
  await button(bo, "scissors, 4 left").click();
  // The other side's deployment, in the middle of this one, must not disturb it.
  await play(ada, DECISIONS["Droid RPS"], 1);
  await sees(bo, "Ada set up camp");
  for (let droid = 0; droid < 12; droid++)
    await spots(bo, "Place")
      .nth(droid < 6 ? 3 : 0)
      .click();
  const placed = await pieces(bo);
  await button(bo, "Start").click();
  await sees(bo, "Ada to move");
  assert.deepEqual(await pieces(bo), placed);

  for (const page of [ada, bo]) {
    const [, flag] = await centreOf(page.getByRole("img", { name: "flag of" }));
    const [, middle] = await centreOf(page.locator(".board"));
    assert.ok(flag > middle);
  }
});

test("the keyboard alone plays Battle Sheep from the lobby to a split", async (t) => {
  const page = await (await openSite(t)).visit();
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
    return focused(page);
  };
  const tabTo = async (label: RegExp, most: number) => {
    for (let presses = 0; !label.test(await focused(page)); presses++) {
      assert.ok(presses < most, `${most} Tabs do not reach ${label.source}`);
      await press("Tab");
    }
  };
  const pickAndConfirm = async () => {
    await press("Enter");
    await tabTo(/^(Lay it|Place it|Validate)$/, 4);
    await press("Enter");
  };
  await button(page, "Play a bot").first().waitFor();
  await tabTo(/^Play a bot$/, 10);
  await press("Enter");
  await nextTurn(page);
  await tabTo(/^Try the tile/, 10);
  await play(page, pickAndConfirm, 1);

  // The focus comes back to the board by itself. The arrows move it, and Page Down reaches every spot.
  await nextTurn(page);
  const visited = new Set<string>();
  for (const arrow of ["ArrowDown", "ArrowRight", "ArrowUp", "ArrowLeft"]) visited.add(await press(arrow));
  assert.ok(visited.size > 1);
  const count = await spots(page).count();
  for (let spot = 0; spot < count; spot++) visited.add(await press("PageDown"));
  assert.equal(visited.size, count);
  assert.equal(await press("Tab"), "Turn the tile");
  assert.match(await press("Shift+Tab"), /^Try the tile/);
  await play(page, pickAndConfirm, 4);

  await nextTurn(page);
  assert.match(await press("Enter", "PageDown"), /^Send sheep/);
  await pickAndConfirm();
  await sees(page, /^Guest \d+ sent 8 sheep/);
});

test("the instant moves of bots are shown one at a time", async (t) => {
  const { visit } = await openSite(t);
  const page = await visit("Ada", { paced: true });
  await page.clock.install();
  await newGame(page, "Battle Sheep", {
    Seats: "4",
    Bots: "3",
    "Level of the bots": "Easy",
    Clock: "No clock",
  });
  await nextTurn(page);
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 20_000));
  await button(page, "Lay it").click();
  const laid = page.getByText("laid a tile");
  await laid.first().waitFor();
  // A spectator without pauses shows when all three bots have moved.
  const watcher = await visit();
  await watcher.goto(page.url());
  await watcher.getByText("laid a tile").nth(3).waitFor();
  for (const tiles of [2, 3, 4]) {
    assert.equal(await laid.count(), tiles - 1);
    await page.clock.runFor(600);
    await laid.nth(tiles - 1).waitFor();
  }
  await sees(page, "Your turn");
});

test("when the server loses the newest moves, the page goes back with it and plays on", async (t) => {
  const { server, visit } = await openSite(t);
  const page = await visit("Ada");
  await playBot(page, "Battle Sheep");
  const first = await nextTurn(page);
  const backup = `${server.dataDir}.backup`;
  await server.kill();
  cpSync(server.dataDir, backup, { recursive: true });
  await server.start();
  await play(page, DECISIONS["Battle Sheep"], 2);

  await server.kill();
  rmSync(server.dataDir, { recursive: true });
  renameSync(backup, server.dataDir);
  await server.start();
  await page.locator(`.table[data-sequence="${first ?? ""}"]`).waitFor();
  await play(page, DECISIONS["Battle Sheep"], 1);
  assert.equal(await page.getByText("Ada laid a tile").count(), 1);
});
