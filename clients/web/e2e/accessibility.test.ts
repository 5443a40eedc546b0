// Checks each screen with axe: light on a desktop, and dark on a phone. With SCREENSHOTS=folder, it checks the other two
// pairs as well, and saves a picture of each.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { Access, isOver } from "parlor-client";
import type { Page } from "playwright-core";
import { befriend, eventually, KEYS, openBackend, openTable, playUntil } from "./backend";
import { button, gameCard, link, notices, sees } from "./player";

const FOLDER = process.env.SCREENSHOTS;
const SIZES = { desktop: { width: 1280, height: 800 }, phone: { width: 360, height: 740 } };
const LOOKS = [
  ["desktop", "light"],
  ["phone", "dark"],
  ["desktop", "dark"],
  ["phone", "light"],
] as const;

async function faultsOf(page: Page, screen: string): Promise<string[]> {
  const faults: string[] = [];
  if (await page.evaluate(() => !("axe" in window))) await page.evaluate(axe.source);
  for (const [size, colorScheme] of LOOKS.slice(0, FOLDER ? 4 : 2)) {
    await page.setViewportSize(SIZES[size]);
    await page.emulateMedia({ colorScheme });
    const name = `${screen}-${size}-${colorScheme}`;
    const found = await page.evaluate(async () => {
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
        resultTypes: ["violations"],
        preload: false,
      });
      const wide = document.documentElement.scrollWidth > innerWidth ? ["wider than the screen"] : [];
      return [
        ...wide,
        ...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`)),
      ];
    });
    faults.push(...found.map((fault) => `${name}: ${fault}`));
    if (FOLDER)
      await page.screenshot({ path: `${FOLDER}/${name}.png`, fullPage: !(await page.locator("dialog").count()) });
  }
  return faults;
}

test("no screen of the page or the console breaks a rule of axe", async (t) => {
  const { person, arrange, visit, visitAs, openConsole, admin, server } = await openBackend(t, [], {
    own: "seats: [2, 2], options: { heap: 9 }",
  });
  const [ada, bo, cy] = [await person("Ada"), await person("Bo"), await person("Cy")];
  await befriend(ada, bo);
  await cy.players.addFriend({ playerId: ada.id });
  const ended = await arrange("battle_sheep", [ada.id, bo.id], { rated: true });
  await playUntil(ended, [ada, bo], () => false);
  await bo.players.reportPlayer({ playerId: ada.id, matchId: ended, text: "Too good" });
  await eventually("the ratings", async () => (await ada.players.listLeaders({ gameId: "battle_sheep" })).players[1]);
  await bo.matches.invitePlayer({ matchId: await openTable(bo, { gameId: "pachisi" }), playerId: ada.id });

  const faults: string[] = [];
  let page = await visit();
  const check = async (screen: string, ready: string, address?: string) => {
    if (address) await page.goto(new URL(`#${address}`, page.url()).href);
    await page.locator(ready).first().waitFor();
    faults.push(...(await faultsOf(page, screen)));
  };
  const checkDialog = async (screen: string, ...buttons: string[]) => {
    for (const name of buttons) await button(page, name).first().click();
    await check(screen, "dialog :is(input, textarea, .stack, dl)");
    await page.keyboard.press("Escape");
  };
  await check("visitor", ".game");
  await checkDialog("sign-in", "Sign in");
  await checkDialog("create-account", "Sign in", "Create an account");
  await check("no-table", "[role=alert]:has-text('no such table')", "/match/none");
  await page.close();

  page = await visitAs(ada);
  await sees(notices(page), "invites you");
  await gameCard(page, "Pachisi").waitFor();
  await check("lobby", ".listings li");
  await checkDialog("new-game", "New game");
  await checkDialog("profile", "Ada");
  await check("history", ".rows li", "/history");
  await check("friends", "[aria-label=Friends] li", "/friends");
  await check("leaders", "tbody tr", "/leaders");
  for (const decline of [2, 1])
    await button(notices(page), "Decline")
      .nth(decline - 1)
      .click();
  await check(
    "waiting",
    ".waiting-room li",
    `/match/${await openTable(ada, { gameId: "pachisi", settings: { access: Access.INVITED } })}`,
  );
  await check("ended", ".summary", `/match/${ended}`);
  await link(page, "Replay").click();
  await check("replay", ".transport");

  /** A match with Ada to move. Random moves may end one before that, and then another is played. */
  const underWay = async (gameId: string): Promise<string> => {
    const matchId = await openTable(ada, { gameId, settings: { timeBank: { seconds: 600n } } });
    await bo.matches.joinMatch({ matchId });
    const reached = await playUntil(
      matchId,
      [ada, bo],
      (match) => match.sequence > (gameId === "own" ? 3 : 16) && Boolean(match.position?.seatsToMove.includes(0)),
    );
    return isOver(reached) ? underWay(gameId) : matchId;
  };
  for (const gameId of ["battle_sheep", "pachisi", "droid_rps", "own"]) {
    const matchId = await underWay(gameId);
    await bo.matches.sendChat({ matchId, text: "Shall we call it a day?" });
    await bo.matches.offerDraw({ matchId });
    await check(gameId, ".table:has(.note):has([role=log] p)", `/match/${matchId}`);
    await admin.endMatch({ matchId });
    await page.locator(".over").waitFor();
  }
  await checkDialog("player-menu", "More about Bo");
  await page.goto(`${server.url}/#/?session=spoilt`);
  await check("handover", "h1:has-text('signed in')");
  await page.close();

  page = await openConsole(KEYS.full);
  await check("console-overview", "h1");
  await check("console-player", "h1:has-text('Ada')", `/player/${ada.id}`);
  await check("console-match", ".board", `/match/${ended}`);
  for (const [screen, title] of Object.entries({
    reports: "Reports",
    deliveries: "Webhooks",
    audit: "Audit",
  })) {
    await check(`console-${screen}`, `main:has(h1:has-text('${title}')):not(:has-text('Loading'))`, `/${screen}`);
  }
  assert.deepEqual(faults, []);
});
