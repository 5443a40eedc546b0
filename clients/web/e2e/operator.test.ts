// What players see of a studio's backend and staff.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { openBackend } from "./backend";
import { button, createAccount, gameCard, playBot, sees } from "./player";

function idOf(page: Page): Promise<string> {
  return page.evaluate(
    () => (JSON.parse(localStorage.getItem("parlor.credentials") ?? "") as { playerId: string }).playerId,
  );
}

test("where the backend arranges all matches, they show up unasked, and their ends are told", async (t) => {
  const { visit, admin, user, arrange } = await openBackend(t, ["--client-tables", "none", "--self-delete", "off"]);
  const page = await visit();
  const listening = page.waitForResponse("**/StreamNotices");
  await createAccount(page, "ada");
  await sees(page, "Your matches will be here.");
  await gameCard(page, "Pachisi").waitFor();
  assert.equal(await page.getByRole("list", { name: "Games" }).getByRole("button").count(), 0);
  await button(page, "ada").click();
  await button(page, "Sign out").waitFor();
  assert.equal(await button(page, "Delete").count(), 0);
  await page.keyboard.press("Escape");

  // A hidden lobby does not poll, so it learns of a match only by a notice.
  await page.evaluate(() => Object.defineProperty(document, "hidden", { value: true, configurable: true }));
  await listening;
  const seats = [await user("Bo"), await idOf(page)];
  const rated = await arrange("battle_sheep", seats, { rated: true });
  await page.getByRole("link", { name: "Resume" }).click();
  await sees(page, "Bo to move");
  await admin.endMatch({ matchId: rated, places: [2, 1] });
  await sees(page, "The operator ended this match. You win!");
  await sees(page, "The operator ended this match. ada wins.");
  await sees(page, "rating +79");
  assert.equal(await button(page, "Rematch").count(), 0);

  const matchId = await arrange("battle_sheep", seats);
  await page.goto(page.url().replace(rated, matchId));
  await sees(page, "Bo to move");
  await admin.endMatch({ matchId });
  await sees(page.getByRole("status"), "The operator ended this match. It does not count.");
});

test("where players may open only unrated tables, no rated one is offered", async (t) => {
  const page = await (await openBackend(t, ["--client-tables", "unrated"])).visit();
  await button(gameCard(page, "Pachisi"), "New game").click();
  await button(page, "Open table").waitFor();
  assert.equal(await page.getByLabel(/^Rated/).count(), 0);
});

test("a banned guest is told so, stops calling, and is the same player once the ban is lifted", async (t) => {
  const { visit, admin } = await openBackend(t);
  const page = await visit("Ada");
  await playBot(page, "Battle Sheep");
  const playerId = await idOf(page);
  await admin.banPlayer({ playerId, reason: "for staff alone" });
  const banned = page.getByRole("heading", { name: "You are banned" });
  await banned.waitFor();

  // A token that needs renewing meets the ban there.
  await page.evaluate(() => {
    const saved = JSON.parse(localStorage.getItem("parlor.credentials") ?? "") as object;
    localStorage.setItem("parlor.credentials", JSON.stringify({ ...saved, accessToken: "spoiled" }));
  });
  await page.getByRole("link", { name: "Play", exact: true }).click();
  await page.clock.install();
  await page.reload();
  await banned.waitFor();
  await page.waitForLoadState("networkidle");
  const calls: string[] = [];
  page.on("request", (request) => calls.push(request.url()));
  await page.clock.runFor(60_000);
  await admin.unbanPlayer({ playerId });
  assert.deepEqual(calls, []);

  await button(page, "Check again").click();
  await page.getByRole("link", { name: "Review" }).or(page.getByText("Your matches will be here.")).waitFor();
  assert.equal(await idOf(page), playerId);
});
