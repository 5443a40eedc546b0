// A player's own account, and sessions that a studio hands over.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "parlor-client";
import { openBackend, openTable } from "./backend";
import { button, createAccount, gameCard, link, playBot, region, sees } from "./player";
import { openSite } from "./site";

test("an account whose making went unanswered is found, renamed and given a new password", async (t) => {
  const { visit, server } = await openSite(t);
  const page = await visit("Ada");
  await playBot(page, "Battle Sheep");
  await page.route("**/CreateAccount", async (route) => {
    await route.fetch();
    await route.abort("connectionreset");
  });
  await createAccount(page, "ada");

  await button(page, "Ada").click();
  await sees(page, "with the username ada");
  await button(page, "Change name").click();
  await page.getByLabel("Name to show").fill("Countess");
  await button(page, "Save the name").click();
  await button(page, "Countess").click();
  await button(page, "Change password").click();
  await page.getByLabel("Present password").fill("a wrong password");
  await page.getByLabel("New password").fill("another password");
  await button(page, "Save the password").click();
  await sees(page, "The password is wrong.");
  await page.getByLabel("Present password").fill("a long password");
  await button(page, "Save the password").click();
  await sees(page, "Your password is changed.");
  assert.equal((await new Client(server.url).session.signIn("ada", "another password")).displayName, "Countess");
  await page.reload();
  await button(page, "Resign").waitFor();
});

test("without guests and accounts, a visitor can only watch, and the studio's player can play", async (t) => {
  const { person, visit, visitAs } = await openBackend(t, ["--guests", "off", "--accounts", "off"]);
  await openTable(await person("Bo"), { gameId: "pachisi" });
  const visitor = await visit();
  await link(region(visitor, "Open tables"), "Look").waitFor();
  await gameCard(visitor, "Pachisi").waitFor();
  assert.deepEqual(await visitor.getByRole("button").allInnerTexts(), ["Find the table"]);
  assert.equal(await link(visitor, "Friends").count(), 0);

  const page = await visitAs(await person("Ada"));
  assert.ok(!page.url().includes("session"));
  await button(gameCard(page, "Pachisi"), "New game").click();
  await page.getByLabel(/^Rated/).check();
  await button(page, "Open table").click();
  await sees(page, "Waiting for players");
});

test("a handed session replaces another only if its player agrees, and a spoilt one says so", async (t) => {
  const { user, admin, visit, server } = await openBackend(t);
  const { session } = await admin.issueSession({ playerId: await user("Bo") });
  const page = await visit("Ada");
  await playBot(page, "Pachisi");
  await page.goto(`${server.url}/#/?session=spoilt`);
  await sees(page, "The link is no longer valid.");
  for (const [answer, name] of Object.entries({ "Stay as I am": "Ada", Switch: "Bo" })) {
    await page.goto(`${server.url}/#/?token=${session?.accessToken ?? ""}`);
    await sees(page, "a guest whose matches would be lost");
    await button(page, answer).click();
    await button(page, name).waitFor();
  }
  await playBot(page, "Pachisi");
  await sees(page.getByRole("list", { name: "Seats" }), "Bo", { exact: true });
});
