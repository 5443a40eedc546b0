// Playing with other people: time banks, draws, chat, presence, blocks, reports and results.

import assert from "node:assert/strict";
import { test } from "node:test";
import { befriend, eventually, openBackend } from "./backend";
import { acceptLink, button, DECISIONS, link, newGame, play, sees } from "./player";

test("a rated match with time banks is watched by its link, drawn, and shows in history and rank", async (t) => {
  const { person, visit, visitAs } = await openBackend(t);
  const [ada, bo] = [await visitAs(await person("Ada")), await visitAs(await person("Bo"))];
  await newGame(ada, "Battle Sheep", {
    "Who may join": "Invited only",
    Clock: "10 minutes each, plus 5 seconds a turn",
    Rated: true,
  });
  await button(ada, "Share").click();
  const spectator = await visit("", { url: await ada.getByLabel("Watch link").inputValue() });
  await ada.keyboard.press("Escape");
  await sees(spectator, "Waiting for players");
  assert.equal(await spectator.locator(".waiting-room :is(button, input)").count(), 0);
  await acceptLink(ada, bo);

  const banks = spectator.getByRole("timer", { name: "Time bank" });
  await sees(banks.first(), /^9:/);
  assert.equal(await banks.last().innerText(), "10:00");
  await button(ada, "Offer a draw").click();
  await button(bo, "Decline").click();
  await button(ada, "Offer a draw").click();
  await sees(ada, "You can offer a draw again after your next move.");
  await play(ada, DECISIONS["Battle Sheep"], 1);
  await button(ada, "Offer a draw").click();
  await sees(spectator, "Ada offers a draw.");
  await button(bo, "Accept the draw").click();
  await sees(spectator.getByRole("status"), "It is a draw, by agreement.");
  await sees(ada, "Your rating: +0.");

  await link(ada, "History").click();
  await ada
    .getByRole("listitem")
    .filter({ hasText: /Battle Sheep Draw rating \+0/ })
    .waitFor();
  await button(ada, "Ada").click();
  await sees(ada, "1 rated match: 0 won, 1 drawn, 0 lost");
  const rank = /\d/.exec(await ada.getByText(/^Rank [12]$/).innerText())?.[0];
  await ada.keyboard.press("Escape");
  await link(ada, "Leaders").click();
  await ada.getByLabel("Start at my rank").check();
  await ada.locator("tbody tr:first-child", { hasText: `${rank ?? ""}Ada0 · 1 · 0` }).waitFor();
});

test("players see who is there, chat in plain text, and report and block", async (t) => {
  const { person, arrange, visitAs, admin } = await openBackend(t);
  const [ada, bo] = [await person("Ada"), await person("Bo")];
  await befriend(ada, bo);
  const matchId = await arrange("battle_sheep", [ada.id, bo.id]);
  const page = await visitAs(ada, `/match/${matchId}`);
  const seats = page.getByRole("list", { name: "Seats" });
  await sees(seats, "away");
  const other = await visitAs(bo, `/match/${matchId}`);
  await seats.getByRole("img", { name: "online" }).waitFor();

  const markup = "<img src=x onerror=alert(1)>";
  await other.getByLabel("Your message").fill(markup);
  await other.keyboard.press("Enter");
  await sees(page.getByRole("log"), `Bo ${markup}`);
  await page.getByLabel("Your message").fill("x".repeat(501));
  await page.keyboard.press("Enter");
  await sees(page, "A message is one line of up to 500 characters.");
  await link(other, "Friends").click();
  await sees(other.getByRole("list", { name: "Friends" }), "online");

  await page.reload();
  await sees(page.getByRole("log"), markup);
  await button(seats, "More about Bo").click();
  await button(page, "Report").click();
  await page.getByLabel("What happened?").fill("Rude");
  await button(page, "Send the report").click();
  const report = await eventually("the report", async () => (await admin.listReports({})).reports[0]);
  assert.deepEqual([report.text, report.chat.map(({ text }) => text)], ["Rude", [markup]]);

  await button(seats, "More about Bo").click();
  await button(page, "Block").click();
  await sees(other, "No friends yet.");
  await link(page, "Friends").click();
  await button(page.getByRole("list", { name: "Blocked" }), "Unblock").click();
  await page.getByRole("list", { name: "Blocked" }).waitFor({ state: "detached" });
  assert.deepEqual((await ada.players.listBlocked({})).players, []);
});

test("where chat is off, or a bot is in play, neither chat nor a draw is offered", async (t) => {
  const { person, user, arrange, visitAs } = await openBackend(t, ["--chat", "off"]);
  const ada = await person("Ada");
  const page = await visitAs(ada, `/match/${await arrange("battle_sheep", [ada.id, await user("Bo"), ""])}`);
  await page.getByRole("heading", { name: "Battle Sheep" }).waitFor();
  await button(page, "Resign").waitFor();
  assert.equal(await page.getByRole("log").or(button(page, "Offer a draw")).count(), 0);
});
