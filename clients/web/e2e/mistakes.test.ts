// The page makes no move that the player did not mean.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Client, Listing } from "parlor-client";
import { Weapon } from "parlor-client/games/droid_rps";
import { befriend, openBackend, openTable } from "./backend";
import { button, callsOf, centreOf, focused, gameCard, nextTurn, pieces, playBot, rested, sees, spots } from "./player";
import { openSite, PHONE } from "./site";

type DroidMove = Extract<NonNullable<Parameters<Client["submitMove"]>[1]["game"]>, { case: "droidRps" }>["value"];

test("neither a second tap nor a held key picks for a shootout's next round", async (t) => {
  const { person, arrange, visitAs } = await openBackend(t);
  const [ada, bo] = [await person("Ada"), await person("Bo")];
  const matchId = await arrange("droid_rps", [ada.id, bo.id]);
  const move = ({ matches }: Client, value: DroidMove) =>
    matches.submitMove({ matchId, move: { game: { case: "droidRps", value } } });
  const deploy = (who: Client, row: number, order: Weapon[]) => {
    const weapons = order.flatMap((weapon) => Array<Weapon>(4).fill(weapon));
    return move(who, { action: { case: "deploy", value: { flag: { row }, trap: { row, column: 1 }, weapons } } });
  };
  const step = (who: Client, from: number, to: number) =>
    move(who, {
      action: { case: "step", value: { origin: { column: 3, row: from }, target: { column: 3, row: to } } },
    });
  const boPicksRock = () => move(bo, { action: { case: "shoot", value: Weapon.ROCK } });
  await deploy(ada, 0, [Weapon.ROCK, Weapon.PAPER, Weapon.SCISSORS]);
  await deploy(bo, 5, [Weapon.SCISSORS, Weapon.PAPER, Weapon.ROCK]);
  await step(ada, 1, 2);
  await step(bo, 4, 3);
  await step(ada, 2, 3);
  await boPicksRock();

  const page = await visitAs(ada, `/match/${matchId}`, { doubleTapMs: 500 });
  const sent = callsOf(page, "SubmitMove");
  const ties = page.getByRole("list", { name: "What happened" }).getByText("rock meets rock");
  await page.clock.install();
  await rested(page);
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 10_000));
  await button(page, "rock").click();
  await ties.waitFor();
  await button(page, "paper").click({ force: true });
  await page.clock.resume();

  await boPicksRock();
  await rested(page);
  await button(page, "rock").focus();
  await page.keyboard.down("Enter");
  await ties.nth(1).waitFor();
  await rested(page);
  assert.equal(await focused(page), "rock");
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await rested(page);
  assert.equal(sent.length, 2);
});

test("a second tap does not press the button that the first one brought up", async (t) => {
  const { person, visitAs } = await openBackend(t);
  const [ada, bo] = [await person("Ada"), await person("Bo")];
  await befriend(ada, bo);
  const page = await visitAs(ada, `/match/${await openTable(ada, { gameId: "pachisi" })}`, { doubleTapMs: 600_000 });
  const withdrawals = callsOf(page, "WithdrawInvitation");
  await button(page, "Invite Bo").scrollIntoViewIfNeeded();
  const place = await centreOf(button(page, "Invite Bo"));
  await page.mouse.click(...place);
  await button(page, "Withdraw the invitation of Bo").waitFor();
  await page.mouse.click(...place);
  await page.reload();
  await button(page, "Withdraw the invitation of Bo").waitFor();
  assert.deepEqual(withdrawals, []);
});

test("a tile or a herd stays where it was picked, and only its button makes the move", async (t) => {
  const page = await (await openSite(t)).visit("Ada", PHONE);
  await playBot(page, "Battle Sheep");
  const sent = callsOf(page, "SubmitMove");
  const picked = () => page.locator('.board [aria-pressed="true"]').getAttribute("aria-label");
  for (let made = 0; made < 5; made++) {
    const sequence = await nextTurn(page);
    const spot = spots(page).last();
    await spot.tap();
    await spot.tap();
    await page.mouse.move(...(await centreOf(spots(page).first())), { steps: 3 });
    await spots(page).first().focus();
    assert.equal(await picked(), await spot.getAttribute("aria-label"));
    assert.equal(sent.length, made);
    const [, hex = ""] = /(\(.*\))/.exec((await picked()) ?? "") ?? [];
    await button(page, made < 4 ? "Lay it" : "Place it").tap();
    await page.locator(`.table:not([data-sequence="${sequence ?? ""}"])`).waitFor();
    if (made === 4) await page.getByRole("img", { name: `16 sheep of Ada on ${hex}` }).waitFor();
  }
});

test("a shuffle fills only what is empty and sends nothing, and a reload keeps the camp", async (t) => {
  const page = await (await openSite(t)).visit("Ada");
  await playBot(page, "Droid RPS");
  const sent = callsOf(page, "SubmitMove");
  const camp = async () => (await pieces(page)).filter((piece) => piece.endsWith("of Ada"));
  for (let piece = 0; piece < 6; piece++) await spots(page, "Place").first().click();
  const byHand = await camp();
  await button(page, "Shuffle").click({ clickCount: 2 });
  const whole = await camp();
  assert.equal(whole.length, 14);
  assert.deepEqual(
    whole.filter((piece) => byHand.includes(piece)),
    byHand,
  );

  await page.reload();
  await nextTurn(page);
  assert.deepEqual([await camp(), sent], [whole, []]);
  await button(page, "Start").click();
  await sees(page, "Ada set up camp");
  assert.deepEqual(await camp(), whole);
});

test("quick match keeps the form's clock, and says which wishes it cannot keep", async (t) => {
  const { person, visitAs } = await openBackend(t);
  const ada = await person("Ada");
  const page = await visitAs(ada);
  await button(gameCard(page, "Pachisi"), "New game").click();
  const quick = button(page.getByRole("dialog"), "Quick match");
  await page.getByLabel("Who may join").selectOption({ label: "Invited only" });
  await page.getByLabel("Clock").selectOption({ label: "1 day a move" });
  await page.getByLabel("Lowest rating").fill("1400");
  await sees(page, "it cannot do a closed table or a rating range");
  assert.ok(await quick.isDisabled());

  await page.getByLabel("Who may join").selectOption({ label: "Everyone" });
  await page.getByLabel("Lowest rating").fill("");
  await quick.click();
  await sees(page, "Looking for players");
  const [match] = (await ada.matches.listMatches({ listing: Listing.MINE })).matches;
  assert.equal(match?.settings?.turnTimeout?.seconds, 86_400n);
});
