// The page says what happened, in a player's words.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Access, isOver, type Match } from "parlor-client";
import { anyMove, openBackend, openTable, playUntil } from "./backend";
import { boxOf, button, createAccount, gameCard, link, notices, playBot, sees } from "./player";

function pachisi({ position }: Match) {
  return position?.view?.game.case === "pachisi" ? position.view.game.value : undefined;
}

test("Pachisi tells of a turn that passes and of a finish, and keeps 'Do not hit' clear of 'Dice'", async (t) => {
  const { person, arrange, visitAs } = await openBackend(t);
  const people = await Promise.all(["Ada", "Bo", "Cy"].map(person));
  const visitSeat = (seat: number | undefined, { id }: Match) =>
    visitAs(people[seat ?? -1] ?? assert.fail(), `/match/${id}`);
  // Chance decides, so it may take several matches.
  let matchId = "";
  const reach = async (wanted: (match: Match) => boolean): Promise<Match> => {
    matchId ||= await arrange(
      "pachisi",
      people.map(({ id }) => id),
    );
    const match = await playUntil(matchId, people, wanted);
    if (!isOver(match)) return match;
    matchId = "";
    return reach(wanted);
  };

  const lastTry = (match: Match) =>
    pachisi(match)?.triesLeft === 1 && pachisi(match)?.die === 0 && match.position?.legalMoves.length === 1;
  for (let passed = false; !passed;) {
    const match = await reach(lastTry);
    const page = await visitSeat(match.yourSeat, match);
    await button(page, "Dice").click();
    const prompt = await page
      .locator(".under-board")
      .getByText(/so your turn passes|Pick or drag/)
      .innerText();
    passed = prompt.includes("passes");
    if (passed) await sees(page, "and could not move, so the turn passes");
    await page.close();
  }

  const mayDecline = ({ position }: Match) =>
    Boolean(
      position?.legalMoves.some(({ game }) => game.case === "pachisi" && game.value.action.case === "declineHit"),
    );
  const choice = await reach(mayDecline);
  const choosing = await visitSeat(choice.yourSeat, choice);
  for (const width of [1280, 360]) {
    await choosing.setViewportSize({ width, height: 740 });
    const [dice, decline] = [await boxOf(button(choosing, "Dice")), await boxOf(button(choosing, "Do not hit"))];
    assert.ok(decline.x > dice.x + dice.width);
  }
  await choosing.close();

  const finished = await reach((match) => Boolean(pachisi(match)?.teams.some(({ place }) => place)));
  const winner = await visitSeat(
    pachisi(finished)?.teams.findIndex(({ place }) => place),
    finished,
  );
  await sees(winner, "You finished 1st. The others play on.");
  assert.equal(await button(winner, /^(Resign|Leave|Offer a draw)$/).count(), 0);
});

test("Battle Sheep says why it ended, and what broke the tie", async (t) => {
  const { person, arrange, visitAs } = await openBackend(t);
  const [ada, bo] = [await person("Ada"), await person("Bo")];
  for (;;) {
    const { id, position } = await playUntil(await arrange("battle_sheep", [ada.id, bo.id]), [ada, bo], () => false);
    const [one, other] = position?.view?.game.case === "battleSheep" ? position.view.game.value.standings : [];
    assert.ok(one && other);
    if (one.hexesHeld !== other.hexesHeld || one.largestHerd === other.largestHerd) continue;
    const summary = await (await visitAs(ada, `/match/${id}`)).locator(".summary").innerText();
    assert.match(summary, /^(Only (Ada|Bo) could still split|Nobody could split)/);
    const tie = `Ada and Bo hold ${one.hexesHeld} hexes each, so the largest herd decides: ${one.largestHerd} to ${other.largestHerd}.`;
    assert.ok(summary.endsWith(tie), summary);
    return;
  }
});

test("a player who loses the seat by time-outs is told so", async (t) => {
  const { person, visitAs } = await openBackend(t);
  const [ada, bo] = [await person("Ada"), await person("Bo")];
  const matchId = await openTable(ada, { gameId: "battle_sheep", settings: { turnTimeout: { seconds: 1n } } });
  const page = await visitAs(ada, `/match/${matchId}`);
  await sees(page, "Waiting for players");
  await bo.matches.joinMatch({ matchId });
  await bo.play({ matchId }, anyMove);
  await sees(page, "Your time ran out on three turns running, so you lost your seat.");
  await sees(page, "Ada ran out of time too often, and lost seat 1");
});

test("a quick match goes on from another screen, and can be called off there", async (t) => {
  const { person, visit } = await openBackend(t);
  const page = await visit("Ada");
  for (const title of ["Droid RPS", "Battle Sheep"]) {
    await link(page, "Play").click();
    await button(gameCard(page, title), "Quick match").click();
    await sees(page.getByRole("status"), "Looking for players");
  }
  await link(page, "Leaders").click();
  await page.reload();
  await button(
    notices(page).getByRole("listitem").filter({ hasText: "Looking for players of Droid RPS" }),
    "Stop looking",
  ).click();
  await notices(page).getByText("Droid RPS").waitFor({ state: "detached" });
  await (await person("Bo")).matches.quickMatch({ gameId: "battle_sheep" });
  await notices(page)
    .getByText(/Battle Sheep has begun|your turn in Battle Sheep/)
    .waitFor();
  await link(notices(page), "Go there").click();
  await page.locator(".board").waitFor();
});

test("leaving a table of bots is said to end the match", async (t) => {
  const page = await (await openBackend(t)).visit("Ada");
  await playBot(page, "Pachisi");
  await button(page, "Leave").click();
  await sees(page, "No other person is playing, so the match ends");
});

test("refusals are worded for a player, and a deletion shows no error", async (t) => {
  const { person, visit, server } = await openBackend(t);
  const matchId = await openTable(await person("Bo"), { gameId: "pachisi", settings: { access: Access.INVITED } });
  const page = await visit("", { url: `${server.url}/#/match/${matchId}` });
  const told = (text: string) => page.getByRole("alert").getByText(text).waitFor();
  await told("This table is private. Ask its host for the invite link. If you have a seat here, sign in.");

  await link(page, "Play").click();
  await button(gameCard(page, "Pachisi"), "New game").click();
  await page.getByLabel("Lowest rating").fill("1600");
  await page.getByLabel("Highest rating").fill("1400");
  await button(page, "Open table").click();
  await told("The lowest rating must not be above the highest.");
  await page.keyboard.press("Escape");

  await page.locator(".account > button").click();
  await button(page, "Create an account").click();
  await page.getByLabel("Username", { exact: true }).fill("ada@example.com");
  await page.getByLabel("Password, of 8").fill("a long password");
  await button(page, "Create the account").click();
  await told("A username has up to 32 letters or digits");
  await page.keyboard.press("Escape");

  // A name that the page made up gives way to the username.
  await createAccount(page, "ada");
  await link(page, "Friends").click();
  await page.getByLabel("Their username").fill("ada");
  await button(page, "Add friend").click();
  await told("That is your own username.");

  await button(page, "ada").click();
  await button(page, "Delete").click();
  await page.getByLabel("Password").fill("a long password");
  await button(page, "Delete for good").click();
  await sees(page, "Your profile is deleted.");
  await link(page, "Play").click();
  await sees(page, "Nobody is waiting");
  assert.equal(await page.locator(".bad, .problem").count(), 0);
});
