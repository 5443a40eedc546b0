// What a person does on the page, by clicking what it highlights.

import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";

export type Title = "Battle Sheep" | "Pachisi" | "Droid RPS";

export function button(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole("button", { name, exact: true });
}

/** The things to pick on the board, by the start of their label. */
export function spots(page: Page, label = ""): Locator {
  return page.locator(label ? `[data-spot][aria-label^="${label}"]` : "[data-spot]");
}

export function link(within: Page | Locator, name: string): Locator {
  return within.getByRole("link", { name, exact: true });
}

export function region(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

export function notices(page: Page): Locator {
  return page.getByRole("list", { name: "Waiting for you" });
}

/** Waits until the text shows. Once is enough: the dice may put it in both the status and the list of moves. */
export function sees(within: Page | Locator, text: string | RegExp, options?: { exact: boolean }): Promise<void> {
  return within.getByText(text, options).filter({ visible: true }).first().waitFor();
}

export async function boxOf(locator: Locator): Promise<{ x: number; y: number; width: number; height: number }> {
  const box = await locator.boundingBox();
  assert.ok(box);
  return box;
}

export async function centreOf(locator: Locator): Promise<[number, number]> {
  const { x, y, width, height } = await boxOf(locator);
  return [x + width / 2, y + height / 2];
}

/** The label of what has the focus. */
export function focused(page: Page): Promise<string> {
  return page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.textContent ?? "");
}

/** Collects the page's calls of a method, from now on. */
export function callsOf(page: Page, method: string): string[] {
  const calls: string[] = [];
  page.on("request", (request) => request.url().endsWith(`/${method}`) && calls.push(method));
  return calls;
}

export function gameCard(page: Page, title: string): Locator {
  return page.getByRole("listitem", { name: title });
}

export async function playBot(page: Page, title: Title): Promise<void> {
  await button(gameCard(page, title), "Play a bot").click();
  await page.locator(".board").waitFor();
}

/** Opens a table through the form, picking each labelled choice. */
export async function newGame(page: Page, title: string, choices: Record<string, string | true> = {}): Promise<void> {
  await button(gameCard(page, title), "New game").click();
  for (const [label, choice] of Object.entries(choices)) {
    if (choice === true) await page.getByLabel(new RegExp(`^${label}`)).check();
    else await page.getByLabel(label, { exact: true }).selectOption({ label: choice });
  }
  await button(page, "Open table").click();
  await page.locator(".table").waitFor();
}

export async function acceptLink(host: Page, guest: Page): Promise<void> {
  await guest.goto(await host.getByLabel("Invite link").inputValue());
  await button(guest, "Take a seat").click();
}

export async function createAccount(page: Page, username: string): Promise<void> {
  await page.locator(".account > button").click();
  await button(page, "Create an account").click();
  await page.getByLabel("Username", { exact: true }).fill(username);
  await page.getByLabel("Password, of 8").fill("a long password");
  await button(page, "Create the account").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

export async function resign(page: Page): Promise<void> {
  await button(page, "Resign").click();
  await button(page.getByRole("dialog"), "Resign").click();
  await page.locator(".status.over").waitFor();
}

export const DECISIONS: Record<Title, (page: Page) => Promise<void>> = {
  async "Battle Sheep"(page) {
    const label = await spots(page).first().getAttribute("aria-label");
    if (label?.startsWith("Try the tile")) await button(page, "Turn the tile").click();
    await anyOf(spots(page));
    if (label?.startsWith("Split")) await anyOf(spots(page, "Send sheep"));
    await button(page, /^(Lay it|Place it|Validate)$/).click();
  },

  async Pachisi(page) {
    await page.locator("[data-spot], [data-next]").last().click();
  },

  async "Droid RPS"(page) {
    const label = (await spots(page).first().getAttribute("aria-label")) ?? "";
    if (label.startsWith("Place")) {
      await spots(page, "Place the flag").first().click();
      await spots(page, "Place the trap").first().click();
      await button(page, "Shuffle").click();
      await button(page, "Start").click();
    } else if (label.startsWith("Move")) {
      // The foremost droid attacks or advances, so that the game comes to an end soon.
      await (await topmost(spots(page))).click();
      const attacks = spots(page, "Attack");
      await (await topmost((await attacks.count()) > 0 ? attacks : spots(page, "Step"))).click();
    } else {
      await anyOf(spots(page));
    }
  },
};

async function anyOf(choices: Locator): Promise<void> {
  await choices.nth(Math.floor(Math.random() * (await choices.count()))).click();
}

async function topmost(choices: Locator): Promise<Locator> {
  const tops = await choices.evaluateAll((all) => all.map((one) => one.getBoundingClientRect().y + Math.random() * 20));
  return choices.nth(tops.indexOf(Math.min(...tops)));
}

/** Waits until the page may move, and gives the position's sequence; or until the match is over. */
export async function nextTurn(page: Page): Promise<string | undefined> {
  const table = page.locator('.table[aria-busy="false"]:has(.status.yours, .status.over)');
  return table.evaluate((ready) => (ready.querySelector(".over") ? undefined : ready.dataset.sequence));
}

/** Makes decisions until the match is over, or `limit` are made. Returns how many it made. */
export async function play(page: Page, decide: (page: Page) => Promise<void>, limit = Infinity): Promise<number> {
  let made = 0;
  for (let sequence; made < limit && (sequence = await nextTurn(page)); made++) {
    await decide(page);
    await page.locator(`.table:not([data-sequence="${sequence}"])`).waitFor();
  }
  return made;
}

/** Every piece on the board, as a screen reader would name it. */
export async function pieces(page: Page): Promise<string[]> {
  const labels = await page.locator('.board [role="img"]').evaluateAll((all) => all.map((one) => one.ariaLabel ?? ""));
  return labels.sort();
}

/** Waits until the board has shown its question for long enough to take an answer. */
export async function rested(page: Page): Promise<void> {
  await page.locator('.table[aria-busy="false"] [aria-disabled="false"] [data-spot]').first().waitFor();
}
