// Small screens, and the keyboard's focus.

import assert from "node:assert/strict";
import { test } from "node:test";
import { boxOf, button, centreOf, DECISIONS, focused, newGame, nextTurn, play, playBot, spots } from "./player";
import { openSite, PHONE } from "./site";

test("four-seat Battle Sheep fits a phone, and can be zoomed and dragged", async (t) => {
  const page = await (await openSite(t)).visit("Ada", PHONE);
  await newGame(page, "Battle Sheep", { Seats: "4", Bots: "3", "Level of the bots": "Easy" });
  await play(page, () => button(page, "Lay it").tap(), 4);
  await nextTurn(page);
  const hex = () => boxOf(page.locator(".turf").first());
  const whole = await hex();
  assert.ok(whole.width > 24, `a hex is ${whole.width} pixels wide`);

  const touch = await page.context().newCDPSession(page);
  const swipe = async (...steps: [number, number][][]) => {
    for (const [at, fingers] of steps.entries()) {
      const touchPoints = fingers.map(([x, y], id) => ({ x, y, id }));
      await touch.send("Input.dispatchTouchEvent", { type: at === 0 ? "touchStart" : "touchMove", touchPoints });
    }
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  const [x, y] = await centreOf(page.locator(".board"));
  await swipe(
    ...[30, 45, 60].map((gap): [number, number][] => [
      [x - gap, y],
      [x + gap, y],
    ]),
  );
  const zoomed = await hex();
  assert.ok(Math.abs(zoomed.width / whole.width - 2) < 0.1);
  await swipe([[x, y]], [[x + 30, y]], [[x + 60, y]]);
  assert.ok(Math.abs((await hex()).x - zoomed.x - 60) < 2);
  assert.equal(await page.locator('.board [aria-pressed="true"]').count(), 0);
  await button(page, "Zoom out").click({ clickCount: 2 });
  assert.deepEqual(await hex(), whole);
});

test("a phone on its side shows each board with its buttons", async (t) => {
  const page = await (await openSite(t)).visit("Ada", { ...PHONE, viewport: { width: 740, height: 360 } });
  const lobby = page.url();
  for (const title of ["Droid RPS", "Battle Sheep", "Pachisi"] as const) {
    await page.goto(`${lobby}#/`);
    await playBot(page, title);
    await nextTurn(page);
    if (title === "Droid RPS")
      for (const piece of ["flag", "trap"]) await spots(page, `Place the ${piece}`).first().tap();
    for (const part of await page.locator(".board, .status, .under-board button").all()) {
      const { x, y, width, height } = await boxOf(part);
      assert.ok(
        x >= 0 && y >= 0 && x + width <= 740 && y + height <= 360,
        `${title}: ${await part.innerHTML()}`.slice(0, 99),
      );
    }
    assert.ok((await boxOf(page.locator(".board"))).height > 300);
  }
});

test("the focus comes back to the droid that moved", async (t) => {
  const page = await (await openSite(t)).visit("Ada");
  await playBot(page, "Droid RPS");
  await play(page, DECISIONS["Droid RPS"], 1);
  let target = "";
  const stepByKeyboard = async () => {
    await spots(page, "Move").last().press("Enter");
    target = ((await spots(page, "Step").first().getAttribute("aria-label")) ?? "").slice(-2);
    await spots(page, "Step").first().press("Enter");
  };
  await play(page, stepByKeyboard, 1);
  await nextTurn(page);
  assert.match(await focused(page), new RegExp(`^Move the .* on ${target}$`));
});
