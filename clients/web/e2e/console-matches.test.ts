// A match in the console.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { MatchState } from "parlor-client";
import { KEYS, openBackend } from "./backend";
import { button, pieces, sees } from "./player";

async function reveal(page: Page): Promise<void> {
  await button(page, "Reveal secrets").click();
  await button(page.getByRole("dialog"), "Reveal").click();
  await sees(page, "Secrets shown");
}

test("each built-in game is shown move by move, and the address keeps the step", async (t) => {
  const { user, arrange, playOn, openConsole } = await openBackend(t);
  const seats = [await user("Ada"), await user("Bo")];
  const page = await openConsole(KEYS.staff);
  for (const gameId of ["battle_sheep", "pachisi", "droid_rps"]) {
    const matchId = await arrange(gameId, seats);
    await playOn(matchId, seats, 3);
    await page.getByRole("link", { name: "Overview" }).click();
    await page.getByLabel("Match id").fill(matchId);
    await page.keyboard.press("Enter");
    await sees(page, "Step 3 of 3");
    await page.locator(".board").waitFor();
    assert.equal(await page.locator(".story li").count(), 4);
  }
  const last = await pieces(page);
  await button(page, "Back").click();
  await page.waitForURL(/step=2/);
  await page.reload();
  await sees(page, "Step 2 of 3");
  assert.notDeepEqual(await pieces(page), last);
  await page.getByRole("list", { name: "Seats" }).getByRole("link", { name: "Bo" }).click();
  await page.getByRole("heading", { name: "Bo", exact: true }).waitFor();
});

test("a staff key ends a match with places, and is offered its secrets only then, and no password", async (t) => {
  const { admin, players, user, arrange, playOn, openConsole } = await openBackend(t);
  const bo = (await players.createAccount({ username: "bo", password: "a long password" })).player?.id ?? "";
  const seats = [await user("Ada"), bo];
  const matchId = await arrange("droid_rps", seats, { rated: true, labels: { round: "final" } });
  await playOn(matchId, seats, 2);
  const page = await openConsole(KEYS.staff, `#/match/${matchId}`);
  await sees(page, "round final");
  assert.equal(await button(page, "Reveal secrets").count(), 0);

  await button(page, "End the match").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("With places").check();
  await dialog.getByLabel("Ada").selectOption({ label: "2nd" });
  await button(dialog, "End the match").click();
  await sees(dialog, "Give every seat a place.");
  await dialog.getByLabel("bo", { exact: true }).selectOption({ label: "1st" });
  await button(dialog, "End the match").click();
  await sees(page.getByRole("region", { name: "Details" }), "The operator ended this match. bo wins.");
  assert.deepEqual((await admin.inspectMatch({ matchId })).match?.outcome?.places, [2, 1]);

  await button(page, "Back").click();
  assert.equal(await page.getByRole("img", { name: "flag of" }).count(), 0);
  await reveal(page);
  assert.equal(await page.getByRole("img", { name: "flag of" }).count(), 2);

  await page.getByRole("link", { name: "bo", exact: true }).click();
  await button(page, "Edit name").waitFor();
  assert.equal(await button(page, "Set password").count(), 0);
});

test("a studio's game is shown across pages of events, and can be ended when its code is broken", async (t) => {
  // The views of the moves fill more than one answer, and fail once the server has been started again.
  const members = `toMove: () => [0],
    view: ({ made }) => ({ moves: made.length, filler: "x".repeat(400_000) }),`;
  const { admin, user, arrange, playOn, openConsole } = await openBackend(t, [], { heap: members });
  const seats = [await user("Ada")];
  const matchId = await arrange("heap", seats);
  await playOn(matchId, seats, 10);
  assert.ok((await admin.inspectMatch({ matchId })).nextPageToken);
  const page = await openConsole(KEYS.full, `#/match/${matchId}`);
  await sees(page, "Step 10 of 10");
  await page.getByLabel("Step").fill("7");
  assert.match(await page.getByLabel("Position").innerText(), /^moves\s+7\s/);
  await reveal(page);
  await sees(page.getByLabel("Position"), "made");

  await button(page, "End the match").click();
  await button(page.getByRole("dialog"), "End the match").click();
  await sees(page.getByRole("region", { name: "Details" }), "It does not count.");
  assert.equal((await admin.inspectMatch({ matchId })).match?.state, MatchState.ABORTED);
});
