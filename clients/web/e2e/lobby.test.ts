// Finding each other, and being somebody.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { button, createAccount, DECISIONS, gameCard, newGame, play, playBot, resign, sees } from "./player";
import { openSite } from "./site";

test("a name that looks like markup is shown as text", async (t) => {
  const name = "<img src=x onerror=alert(1)>";
  const { visit } = await openSite(t, []);
  const odd = await visit(name);
  await newGame(odd, "Pachisi");
  const other = await visit();
  const tables = other.getByRole("region", { name: "Open tables" });
  await sees(tables, name);
  await button(tables, "Join").click();
  await sees(other.getByRole("list", { name: "Seats" }), name);
  await sees(other, `Opening rolls: ${name}`);
  await other.getByRole("timer").waitFor();
  for (const page of [odd, other]) assert.equal(await page.locator('img[src="x"]').count(), 0);
});

test("friends invite each other to a rated match, which puts them among the leaders", async (t) => {
  const { visit } = await openSite(t);
  const [ada, bo] = [await visit(), await visit()];
  await createAccount(ada, "ada");
  await createAccount(bo, "bo");
  await ada.getByRole("link", { name: "Friends" }).click();
  await ada.getByLabel("Their username").fill("nobody");
  await button(ada, "Add friend").click();
  await ada.locator("form .problem").waitFor();
  await ada.getByLabel("Their username").fill("BO");
  await button(ada, "Add friend").click();
  await button(bo.getByRole("list", { name: "Waiting for you" }), "Accept").click();
  await button(ada, "Remove").waitFor();

  await ada.getByRole("link", { name: "Play", exact: true }).click();
  await newGame(ada, "Battle Sheep", { "Who may join": "Invited only", Rated: true });
  await button(ada, "Invite bo").click();
  await sees(bo, "ada invites you to Battle Sheep");
  await button(bo, "Join").click();
  await sees(bo, "ada to move");
  await bo.getByRole("link", { name: "Leaders" }).click();
  await play(ada, DECISIONS["Battle Sheep"], 1);
  await bo.getByRole("link", { name: "Go there" }).click();
  await resign(bo);
  await sees(ada, "You win!");

  // Ratings follow a moment after the match.
  await ada.getByRole("link", { name: "Leaders" }).click();
  for (let reloads = 0; reloads < 100 && (await ada.locator("tbody tr").count()) < 2; reloads++) {
    await ada.reload();
    await ada.getByRole("table").or(ada.getByText("Nobody has finished")).waitFor();
  }
  assert.deepEqual(await ada.locator("tbody .name").allInnerTexts(), ["ada", "bo"]);
});

test("quick match pairs two visitors, and a third watches and takes over a seat that is left", async (t) => {
  const { visit } = await openSite(t);
  const [ada, bo] = [await visit("Ada"), await visit("Bo")];
  await button(gameCard(ada, "Battle Sheep"), "Quick match").click();
  await sees(ada, "Looking for players");
  await button(gameCard(bo, "Battle Sheep"), "Quick match").click();
  await play(ada, DECISIONS["Battle Sheep"], 1);

  const cy = await visit("Cy");
  await cy.getByRole("link", { name: "Watch" }).click();
  await sees(cy, "Bo to move");
  await button(ada, "Leave").click();
  await button(ada.getByRole("dialog"), "Leave").click();
  await button(cy, "Take over").click();
  await sees(bo, /^Cy (took|is the host, in) seat 1/);
  await play(bo, DECISIONS["Battle Sheep"], 1);
  await play(cy, DECISIONS["Battle Sheep"], 1);
  await sees(bo, "Cy laid a tile");
});

test("a private table is found by its code alone, and its host can start early", async (t) => {
  const { visit } = await openSite(t);
  const [ada, bo] = [await visit("Ada"), await visit("Bo")];
  await newGame(ada, "Pachisi", { Seats: "4", "Who may join": "Invited only" });
  await bo.goto(ada.url());
  await sees(bo, "This table cannot be shown");
  await bo.getByRole("link", { name: "Back to the lobby" }).click();
  await bo.getByLabel("Invite code").fill((await ada.locator("code").innerText()).toLowerCase());
  await button(bo, "Find the table").click();
  await button(bo, "Take a seat").click();
  await button(ada, "Start with 2 players").waitFor();
  await button(ada, "Add bot").click();
  await button(ada, "Start with 3 players").click();
  await bo.locator(".board").waitFor();
  assert.equal(await bo.locator(".seats li").count(), 3);
});

test("without guests, the page asks for an account, which can sign out and in again", async (t) => {
  const page = await (await openSite(t, ["--guests", "off"])).visit();
  await button(page, "Sign in to play").waitFor();
  await createAccount(page, "ada");
  await playBot(page, "Pachisi");
  await page.getByRole("link", { name: "Play", exact: true }).click();
  await button(page, "ada").click();
  await button(page, "Sign out").click();
  await button(page, "Sign in to play").click();
  await page.getByLabel("Username").fill("ada");
  await page.getByLabel("Password").fill("a long password");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "Resume" }).waitFor();
});

test("without accounts, the page offers none", async (t) => {
  const page = await (await openSite(t, ["--accounts", "off"])).visit("Ada");
  await gameCard(page, "Pachisi").waitFor();
  assert.equal(await button(page, /^Sign in/).count(), 0);
  await playBot(page, "Pachisi");
});

test("a token that the server no longer takes is renewed unnoticed", async (t) => {
  const page = await (await openSite(t)).visit("Ada");
  await playBot(page, "Battle Sheep");
  await page.evaluate(() => {
    const saved = JSON.parse(localStorage.getItem("parlor.credentials") ?? "") as object;
    localStorage.setItem("parlor.credentials", JSON.stringify({ ...saved, accessToken: "spoiled" }));
  });
  await page.reload();
  assert.equal(await play(page, DECISIONS["Battle Sheep"], 2), 2);
});

test("eight tabs share the browser's six connections", async (t) => {
  const first = await (await openSite(t)).visit("Ada");
  await playBot(first, "Battle Sheep");
  let front = first;
  for (let tabs = 1; tabs < 8; tabs++) {
    // Headless tabs all count as visible, so the test has to hide them.
    await front.evaluate(() => {
      Object.defineProperty(document, "hidden", { value: true, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    });
    front = await first.context().newPage();
    await front.goto(first.url());
    await front.locator(".board").waitFor();
  }
  await play(front, DECISIONS["Battle Sheep"], 1);

  await first.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: false });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await sees(first, "Ada laid a tile");
});

test("players whose ratings keep them at two quick tables at first end up at one", async (t) => {
  const { visit } = await openSite(t);
  const [ada, bo] = [await visit(), await visit()];
  await createAccount(ada, "ada");
  await createAccount(bo, "bo");
  const ask = async (page: Page) => {
    await page.getByRole("link", { name: "Play", exact: true }).click();
    await button(gameCard(page, "Pachisi"), "New game").click();
    await page.getByLabel(/^Rated/).check();
    await button(page.getByRole("dialog"), "Quick match").click();
    await page.waitForURL(/match/);
    return page.url();
  };
  // Each loss widens the gap, until the server opens a second table, and later merges the two.
  for (let apart = false, losses = 0; !apart; losses++) {
    assert.ok(losses < 12, "the two were never kept apart");
    const [one, other] = await Promise.all([ask(ada), ask(bo)]);
    apart = one !== other;
    await Promise.all([ada, bo].map((page) => page.locator(".board").waitFor()));
    assert.equal(ada.url(), bo.url());
    await resign(bo);
  }
});
