// Whole games, played by clicking.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { acceptLink, button, DECISIONS, newGame, nextTurn, pieces, play, playBot, resign, sees, spots } from "./player";
import { BINARY } from "../../typescript/test/server";
import { openSite, PLAIN_HOST } from "./site";

async function openReplay(page: Page): Promise<string> {
  await page.getByRole("link", { name: "Replay" }).click();
  return page.getByRole("region", { name: "Fair chance" }).innerText();
}

test("two browsers play Battle Sheep to its end, through a crash of the server and a reload", async (t) => {
  const { server, visit } = await openSite(t);
  const [ada, bo] = [await visit("Ada"), await visit("Bo")];
  await newGame(ada, "Battle Sheep", { "Who may join": "Invited only", "Played out": true });
  await acceptLink(ada, bo);
  const decide = DECISIONS["Battle Sheep"];
  await Promise.all([play(ada, decide, 5), play(bo, decide, 5)]);
  await nextTurn(ada);
  const before = await pieces(ada);
  assert.equal(before.length, 2);

  await ada.reload();
  await nextTurn(ada);
  assert.deepEqual(await pieces(ada), before);
  await sees(ada, "Bo placed a herd");

  // Ada moves while the server is away, and the page delivers the move when it is back.
  await server.kill();
  await sees(bo, "Reconnecting…");
  await decide(ada);
  await sees(ada, "Your move is sent again by itself");
  await server.start();
  await sees(bo, /^Ada sent 8 sheep/);

  await Promise.all([play(ada, decide), play(bo, decide)]);
  assert.deepEqual(await pieces(ada), await pieces(bo));
  const places = await ada.locator(".place").allInnerTexts();
  assert.ok(places.includes("1st"));
  assert.deepEqual(await bo.locator(".place").allInnerTexts(), places);

  await button(ada, "Rematch").click();
  await button(bo, "Accept the rematch").click();
  await spots(bo, "Try the tile").waitFor();
  await sees(ada, "Bo to move");
});

test("Pachisi is played to its end on plain HTTP, and its replay checks every roll", async (t) => {
  const page = await (await openSite(t)).visit("Ada", { host: PLAIN_HOST });
  assert.equal(await page.evaluate(() => isSecureContext), false);
  await playBot(page, "Pachisi");
  assert.equal(await page.getByRole("timer").count(), 0);
  await play(page, DECISIONS.Pachisi);
  await sees(page, "4 of 4 finished");
  const final = await pieces(page);

  const audit = await openReplay(page);
  assert.match(audit, /^Checked in your browser/);
  assert.match(audit, /This browser saw that commitment/);
  assert.match(audit, /✓ (\d{2,}) of \1 rolls came from the seed/);
  assert.equal((await pieces(page)).filter((piece) => piece.endsWith("the yard")).length, 8);
  await button(page, "Next").click();
  await sees(page, /rolled \d/);
  await page.getByRole("slider").press("End");
  assert.deepEqual(await pieces(page), final);

  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save the record").click()]);
  execFileSync(BINARY, ["verify", await download.path()]);
});

test("Droid RPS is played to its end on a phone, with the other army hidden until then", async (t) => {
  const page = await (await openSite(t)).visit("Ada", { viewport: { width: 360, height: 740 } });
  await playBot(page, "Droid RPS");
  await play(page, DECISIONS["Droid RPS"], 1);
  await nextTurn(page);
  assert.equal((await pieces(page)).filter((piece) => piece.includes("unknown")).length, 14);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);

  await play(page, DECISIONS["Droid RPS"]);
  assert.equal((await pieces(page)).filter((piece) => piece.includes("unknown")).length, 0);
  assert.match(await openReplay(page), /✓ 1 of 1 shuffled camp came from the seed/);
});

test("the check fails for a record whose seed was changed", async (t) => {
  const page = await (await openSite(t)).visit();
  await playBot(page, "Pachisi");
  await resign(page);
  await openReplay(page);
  const seed = Buffer.from((await page.locator(".audit code").first().textContent()) ?? "", "hex");

  await page.route("**/ExportMatch", async (route) => {
    const response = await route.fetch();
    const body = await response.body();
    const at = body.indexOf(seed);
    await route.fulfill({ response, body: body.fill(0, at, at + seed.length) });
  });
  await page.reload();
  await sees(page, "The check failed");
});

test("a game without a board plays from its list of legal moves", async (t) => {
  const page = await (await openSite(t)).visit("Ada");
  await playBot(page, "Battle Sheep");
  await page.goto(`${page.url()}?plain`);
  await button(page, "lay tile (anchor (q 0, r 0), orientation ORIENTATION_UPRIGHT)").waitFor();
  assert.ok((await play(page, () => spots(page).last().click())) >= 5);
  assert.match(await page.getByLabel("Position").innerText(), /phase PHASE_OVER/);
});
