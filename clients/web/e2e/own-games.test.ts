// A studio's own games, of which the page knows nothing.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { openStudio } from "./own-games";
import { acceptLink, button, gameCard, newGame, nextTurn, play, resign, rested, sees, spots } from "./player";
import { BINARY } from "../../typescript/test/server";

async function start(page: Page, title: string, how = "Play"): Promise<void> {
  await page.getByRole("link", { name: "Play", exact: true }).click();
  await button(gameCard(page, title), how).click();
  await nextTurn(page);
}

function row(page: Page, label: string) {
  return page.locator(`.json > dl > div:has(> dt:text-is("${label}")) > dd`);
}

test("a game is set up from its options, played with secrets, scored and replayed", async (t) => {
  const { visit, folder } = await openStudio(t, {
    duel: `seats: [2, 2],
      options: { heapSize: 21, jokers: false, motto: "hi", deck: [1, 2], extra: null, ["__proto__"]: 1 },
      checkOptions: ({ heapSize }) => (heapSize < 5 ? "the heap needs five sticks!" : undefined),
      isSecret: (state) => state.made.length === 0,
      apply(state, seat, move, ctx) { if (state.made.push(move) === 2) ctx.announce({ winner: seat, points: 3 }); },`,
  });
  const [ada, bo] = [await visit("Ada"), await visit()];
  await button(gameCard(ada, "DUEL"), "New game").click();
  await ada.getByLabel("Heap size").fill("2");
  await ada.getByLabel("Deck").fill("{}");
  await button(ada, "Open table").click();
  await sees(ada, "Deck must be a JSON list, such as [1,2].");
  await ada.getByLabel("Deck").fill("[3, 4]");
  await button(ada.getByRole("dialog"), "Quick match").click();
  await sees(ada, "The heap needs five sticks!", { exact: true });
  await ada.getByLabel("Heap size").fill("9");
  await ada.getByLabel("Jokers").check();
  await ada.getByLabel("Motto").fill("12");
  await ada.getByLabel("Extra").fill("wild");
  await ada.getByLabel("__proto__").fill("2");
  await button(ada, "Open table").click();
  assert.equal(await row(ada, "heap size").innerText(), "9");
  await bo.reload();
  await bo.getByLabel("Your name").fill("Bo");
  await sees(bo.getByRole("region", { name: "Open tables" }), "Heap size: 9");

  await acceptLink(ada, bo);
  await Promise.all([ada, bo].map((page) => play(page, () => button(page, "take 2").click())));
  assert.equal(await ada.getByLabel("Your own move").count(), 0);
  assert.deepEqual((await bo.locator(".story li").allInnerTexts()).slice(0, 5), [
    "Ada wins.",
    "Bo chose “take 2”.",
    "Ada chose “take 2”.",
    "Bo chose “take 2” → winner Bo, points 3.",
    "Ada moved in secret.",
  ]);
  assert.deepEqual(await bo.locator(".seats small").allInnerTexts(), ["score 7.5", "score 6.5"]);

  await bo.getByRole("link", { name: "Replay" }).click();
  const audit = await bo.getByRole("region", { name: "Fair chance" }).innerText();
  assert.match(audit, /^Seed checked in your browser.*draws are not checked here/s);
  await button(bo, "Next").click();
  await sees(bo, "Ada chose “take 2”.");
  assert.match(await row(bo, "options").innerText(), /heap size\s+9/);
  const [download] = await Promise.all([bo.waitForEvent("download"), button(bo, "Save the record").click()]);
  const path = await download.path();
  const record = JSON.parse(readFileSync(path, "utf8")) as { match: { options: { json: string } } };
  const options = '{"__proto__":2,"deck":[3,4],"extra":"wild","heapSize":9,"jokers":true,"motto":"12"}';
  assert.equal(record.match.options.json, options);
  execFileSync(BINARY, ["verify", "--games-dir", folder, path]);
});

test("any view is drawn as text, in a shape that suits it, and within bounds", async (t) => {
  const { visit } = await openStudio(t, {
    bare: `view: () => null, legalMoves: () => [null, 1, "1", "", {}, { type: "ask", rank: 7, loud: true }]`,
    shapes: `view: () => ({
      huge: Array.from({ length: 300 }, () => Array(300).fill(0)),
      deep: Array.from({ length: 90 }).reduce((inner) => ({ inner }), "bottom"),
      board: ["X", null, null, null, "O", null, null, null, null],
      rows: [[1, 2], [3, 4], [5, 6]],
      hand: ["10♥", "A♠"],
      trick: [{ seat: 0, card: "2♣" }, { seat: 0, constructor: 1 }],
      pile: [],
      ["__proto__"]: "<img src=x onerror=alert(1)>" + "w".repeat(5000),
    })`,
  });
  const page = await visit("Ada", { viewport: { width: 360, height: 740 } });
  await start(page, "BARE");
  assert.equal(await page.getByLabel("Position").innerText(), "–");
  assert.deepEqual(await spots(page).allInnerTexts(), ["none", "1", '"1"', "“”", "nothing", "ask: loud, rank 7"]);

  await start(page, "SHAPES");
  const cells = (label: string) =>
    row(page, label)
      .locator("tr")
      .evaluateAll((rows) => rows.map(({ children }) => [...children].map((cell) => cell.textContent).join("|")));
  assert.deepEqual(await cells("board"), ["X||", "|O|", "||"]);
  assert.deepEqual(await cells("rows"), ["1|2", "3|4", "5|6"]);
  assert.deepEqual(await cells("trick"), ["seat|card|constructor", "Ada|2♣|–", "Ada|–|1"]);
  assert.deepEqual(await row(page, "hand").locator(".playing-card").allInnerTexts(), ["10♥", "A♠"]);
  assert.equal(await row(page, "pile").innerText(), "empty");
  assert.match(await row(page, "__proto__").innerText(), /^<img src=x onerror=alert\(1\)>w{300,400}…/);
  assert.ok((await page.locator(".json *").count()) < 5000);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const levels = await row(page, "deep").locator("dl").count();
  await button(row(page, "deep"), /^Show more/).click();
  await row(page, "deep").locator("dl").nth(levels).waitFor();
});

test("a move is found among thousands, and a double tap makes only one", async (t) => {
  const { visit } = await openStudio(t, {
    many: `legalMoves: () => Array.from({ length: 10000 }, (_, n) => ({ from: 99 - Math.floor(n / 100), to: n % 100 }))`,
    few: "",
  });
  const page = await visit("Ada", { doubleTapMs: 500 });
  await start(page, "MANY");
  await sees(page, "120 of 10,000 moves");
  assert.equal(await spots(page).count(), 120);
  await page.getByLabel("Filter the moves").fill("2 7");
  await spots(page).first().filter({ hasText: "from 2, to 7" }).click();
  await sees(page, "Ada chose “from 2, to 7”.");

  await page.clock.install();
  await start(page, "FEW");
  await rested(page);
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 10_000));
  await button(page, "take 1").click();
  await sees(row(page, "moves"), "1");
  await button(page, "take 1").click({ force: true });
  await page.clock.resume();
  await button(page, "take 2").click();
  await sees(row(page, "moves"), "2");
  assert.deepEqual(await page.getByText("Ada chose").allInnerTexts(), ["Ada chose “take 2”.", "Ada chose “take 1”."]);
});

test("a typed move shows the game's refusal, and a fault is told once", async (t) => {
  const { visit } = await openStudio(t, {
    bids: `legalMoves: () => ["pass", { bid: 1 }],
      check: (state, seat, move) => (move.bid > 50 ? "you have only 50 coins" : undefined),
      apply(state, seat, move) { if (move === "oops") throw new Error("oops"); state.made.push(move); }`,
    broken: `seats: [2, 2], apply(state, seat, move) { if (seat === 1) throw new Error("oops"); state.made.push(move); }`,
  });
  const page = await visit("Ada");
  let sent = 0;
  page.on("request", (request) => (sent += Number(request.url().endsWith("/SubmitMove"))));
  await start(page, "BIDS");
  const field = page.getByLabel("Your own move");
  const send = async (text: string, answer: string) => {
    await field.fill(text);
    await button(page, "Send").click();
    await sees(page, answer);
  };
  await send('{"bid":', "That is not whole JSON");
  await send("51", "You have only 50 coins.");
  assert.equal(await field.inputValue(), "51");
  await send("oops", "The game ran into a bug of its own, so nothing was changed.");
  await send("37", "Ada chose “bid 37”.");
  assert.equal(sent, 3);
  await field.pressSequentially("4");
  await field.press("ArrowLeft");
  await field.pressSequentially("2");
  await sees(page, 'Sends {"bid":24}');

  await start(page, "BROKEN", "Play a bot");
  await button(page, "take 1").click();
  await sees(page.locator(".status"), "A bug in the game stopped this match.");
});

test("sixteen seats all look different, within the default rate limits", async (t) => {
  const page = await (await openStudio(t, { crowd: "seats: [1, 16]" }, [])).visit("Ada");
  await newGame(page, "CROWD", { Seats: "16", Bots: "15" });
  await play(page, () => button(page, "take 1").click());
  const looks = await page.locator(".seats .seat-mark").evaluateAll((all) => all.map((one) => one.ariaLabel));
  assert.equal(new Set(looks).size, 16);
  assert.equal(await page.locator(".place").last().innerText(), "16th");
});

test("the lobby follows the folder, and a match outlives its file", async (t) => {
  const { visit, save, remove } = await openStudio(t, { edited: "", dropped: "" });
  const page = await visit("Ada");
  await start(page, "EDITED");
  const edited = page.url();
  await start(page, "DROPPED");
  const dropped = page.url();
  await page.getByRole("link", { name: "Play", exact: true }).click();
  remove("dropped");
  save("edited", "legalMoves: () => ['other']");
  save("fresh", "");
  await page.evaluate(() => setInterval(() => dispatchEvent(new Event("focus")), 200));
  await gameCard(page, "FRESH").waitFor();
  await gameCard(page, "DROPPED").waitFor({ state: "detached" });

  await page.goto(edited);
  await sees(page, "The game has been changed since this table was opened.");
  await button(page, "take 1").waitFor();
  await page.goto(dropped);
  await sees(page, "The server no longer offers this game.");
  await play(page, () => button(page, "take 1").click(), 1);
  await resign(page);
  assert.equal(await page.getByRole("status").innerText(), "The game is over.");
  assert.equal(await button(page, "Rematch").count(), 0);
  await page.getByRole("link", { name: "Replay" }).click();
  await row(page, "made").waitFor();
});
