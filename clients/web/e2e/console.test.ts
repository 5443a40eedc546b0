// The console: its key, its players, and its lists.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { encodeEnvelope } from "@connectrpc/connect/protocol";
import type { Locator, Page } from "playwright-core";
import { ExportPlayerRequestSchema, ExportPlayerResponseSchema } from "parlor-client/admin";
import { eventually, KEYS, openBackend, signIn } from "./backend";
import { button, sees } from "./player";

const heading = (page: Page, name: string) => page.getByRole("heading", { name, exact: true });
const rows = (page: Page, name: string) => page.getByRole("table", { name, exact: true }).locator("tbody tr");

async function confirm(page: Page, verb: string): Promise<void> {
  await button(page.getByRole("dialog"), verb).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

async function findPlayer(page: Page, by: string, text: string): Promise<void> {
  const form = page.getByRole("region", { name: "Find a player" });
  await form.getByLabel("By").selectOption({ label: by });
  await form.getByLabel(by, { exact: true }).fill(text);
  await button(form, "Find").click();
}

async function leftOf(locator: Locator): Promise<number> {
  return (await locator.boundingBox())?.x ?? NaN;
}

test("the key lasts as long as the tab, until sign-out, or until the server drops it", async (t) => {
  const { server, visit, keyFile } = await openBackend(t);
  const page = await visit("", { url: `${server.adminUrl}/#/audit`, paced: true });
  const requests = new Set<string>();
  page.on("request", (request) => requests.add(request.url()));
  const stores = () => page.evaluate(() => [sessionStorage.length, localStorage.length, document.cookie.length]);
  await signIn(page, "ключ");
  await sees(page, "A key has only plain letters");
  await signIn(page, `support:${KEYS.staff}`);
  await sees(page, "The server does not know this key.");
  assert.deepEqual(await stores(), [0, 0, 0]);

  await signIn(page, KEYS.staff);
  await heading(page, "Audit log").waitFor();
  await page.reload();
  await sees(page, "support staff key");
  assert.deepEqual(await stores(), [1, 0, 0]);
  assert.equal(page.url(), `${server.adminUrl}/#/audit`);
  const allowed = /^\/(console\.(js|css)|icon\.svg|parlor\.admin\.v1\.AdminService\/\w+)?$/;
  for (const url of requests) assert.match(url.replace(server.adminUrl, ""), allowed);

  const otherTab = await page.context().newPage();
  await otherTab.goto(page.url());
  await signIn(otherTab, KEYS.full);
  await button(otherTab, "Sign out").click();
  await otherTab.reload();
  await otherTab.getByLabel("Admin key").waitFor();

  await server.kill();
  writeFileSync(keyFile, `backend:${KEYS.full}\n`);
  await server.start();
  await button(page, "Refresh").click();
  await sees(page, "The server no longer takes your key.");
  assert.deepEqual(await stores(), [0, 0, 0]);
});

test("an account is found, edited, banned, let back in and erased, and the audit log says so", async (t) => {
  const { admin, players, openConsole } = await openBackend(t);
  const playerId = (await players.createAccount({ username: "ada", password: "the old password" })).player?.id ?? "";
  await admin.editPlayer({ playerId, metadata: { avatar: "owl", club: "north" } });
  const inspect = () => admin.inspectPlayer({ playerId });
  const page = await openConsole(KEYS.full);
  await findPlayer(page, "Username", "nobody");
  await sees(page, "No such player was found.");
  await findPlayer(page, "Username", "ADA");

  await button(page, "Edit name").click();
  await page.getByLabel("Name that others see").fill("Ada L.");
  await confirm(page, "Save");
  await heading(page, "Ada L.").waitFor();

  await button(page, "Edit metadata").click();
  await admin.editPlayer({ playerId, metadata: { club: "south" } });
  await page.getByLabel("Value").first().clear();
  await page.getByLabel("Key").nth(2).fill("title");
  await page.getByLabel("Value").nth(2).fill("countess");
  await confirm(page, "Save");
  assert.deepEqual((await inspect()).player?.metadata, { club: "south", title: "countess" });

  await button(page, "Set password").click();
  await page.getByRole("textbox", { name: "New password" }).fill("the new password");
  await confirm(page, "Set the password");
  await players.signIn({ username: "ada", password: "the new password" });

  await button(page, "Ban").click();
  await page.getByLabel("Reason").fill("Stalling");
  await page.getByLabel("How long").selectOption({ label: "7 days" });
  await confirm(page, "Ban");
  await sees(page.getByRole("region", { name: "Ban" }), "Stalling");
  const { ban } = await inspect();
  assert.equal(Number(ban?.expireTime?.seconds) - Number(ban?.createTime?.seconds), 7 * 86_400);
  await button(page, "Lift the ban").click();
  await button(page, "Ban").waitFor();
  assert.equal((await inspect()).ban, undefined);

  await button(page, "Erase").click();
  await confirm(page, "Cancel");
  await inspect();
  await button(page, "Erase").click();
  await confirm(page, "Erase for good");
  await assert.rejects(inspect(), { reason: "PLAYER_NOT_FOUND" });

  await page.getByRole("link", { name: "Audit log" }).click();
  await rows(page, "Audit log").first().waitFor();
  const deeds = await page.locator('td[data-heading="Action"]').allInnerTexts();
  assert.deepEqual(deeds.slice(0, 4), ["Erase a player", "Lift a ban", "Ban a player", "Edit a player"]);
  await page.getByRole("link", { name: playerId }).first().click();
  await sees(page, "The player may have been erased.");
});

test("users' text stays text and in its place, on a narrow screen and by keyboard alone", async (t) => {
  const { admin, user, arrange, openConsole } = await openBackend(t);
  const markup = "<img src=x onerror=alert(1)>";
  const playerId = await user(markup, `${markup}/#?\u2069\u202e`, markup);
  await admin.editPlayer({ playerId, metadata: { [markup]: "w".repeat(500) } });
  await arrange("pachisi", [await user("שלום"), await user("سلام"), playerId], { labels: { [markup]: markup } });
  const page = await openConsole(KEYS.staff, "", { viewport: { width: 340, height: 700 } });
  const check = async () => {
    assert.equal(await page.locator('img[src="x"]').count(), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);
  };
  const focused = () => page.evaluate(() => document.activeElement?.textContent);
  const press = async (text: string) => {
    for (let presses = 0; (await focused()) !== text; presses++) {
      assert.ok(presses < 60, `Tab does not reach ${text}`);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  };
  await rows(page, "Matches").waitFor();
  assert.ok((await leftOf(page.getByText("שלום"))) < (await leftOf(page.getByText("سلام"))));
  await check();

  await press("Pachisi");
  await sees(page, "Opening rolls: שלום\u200e ");
  await check();

  await press(markup);
  await sees(page, `${markup}/#?<U+2069><U+202E>`);
  await press("Ban");
  await page.getByRole("dialog").waitFor();
  await page.keyboard.insertText(markup);
  await page.keyboard.press("Enter");
  await sees(page.getByRole("region", { name: "Ban" }), markup);
  await eventually("the focus on the button", async () => (await focused()) === "Change the ban");
  await check();

  await press("Overview");
  await page.getByLabel("By").selectOption({ label: "Subject" });
  await page.getByLabel("Issuer").fill(markup);
  await findPlayer(page, "Subject", `${markup}/#?\u2069\u202e`);
  await heading(page, markup).waitFor();
});

test("matches are listed a page at a time by the address's filters, and an export has all its pages", async (t) => {
  const { admin, user, arrange, openConsole } = await openBackend(t);
  const playerId = await user("Ada");
  const [ended] = await Promise.all(Array.from({ length: 22 }, () => arrange("battle_sheep", [playerId, ""])));
  await admin.endMatch({ matchId: ended, places: [1, 2] });
  const page = await openConsole(KEYS.staff);
  await page.getByRole("link", { name: "21 running in Battle Sheep" }).click();
  await page.waitForURL(/state=running/);
  await page.reload();
  await button(page, "Show more").click();
  await button(page, "Show more").waitFor({ state: "detached" });
  assert.equal(await rows(page, "Matches").count(), 21);

  await findPlayer(page, "Player id", ` ${playerId} `);
  await page.getByRole("region", { name: "History" }).getByLabel("State").selectOption({ label: "Finished" });
  await button(page, "Show more").waitFor({ state: "detached" });
  await sees(rows(page, "Matches"), "1st");

  // A second page takes 1,000 matches, so the browser's interception cuts the server's answer into smaller ones.
  const whole = await admin.exportPlayer({ playerId });
  await page.route("**/ExportPlayer", (route) => {
    const request = fromBinary(ExportPlayerRequestSchema, route.request().postDataBuffer()?.subarray(5) ?? Buffer.of());
    const [from, to] = [Number(request.pageToken), Number(request.pageToken) + 10];
    const nextPageToken = to < whole.matches.length ? String(to) : "";
    const part = create(ExportPlayerResponseSchema, {
      ...whole,
      matches: whole.matches.slice(from, to),
      nextPageToken,
    });
    const frames = [
      encodeEnvelope(0, toBinary(ExportPlayerResponseSchema, part)),
      encodeEnvelope(0x80, Buffer.from("grpc-status: 0\r\n")),
    ];
    return route.fulfill({ contentType: "application/grpc-web+proto", body: Buffer.concat(frames) });
  });
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, "Export").click()]);
  const saved = JSON.parse(readFileSync(await file.path(), "utf8")) as { subject: string; matches: { id: string }[] };
  assert.equal(saved.subject, "ada");
  assert.equal(new Set(saved.matches.map(({ id }) => id)).size, 22);
});

test("a webhook that has failed is listed with its error, and can be sent again", async (t) => {
  let status = 410;
  const delivered: unknown[] = [];
  const receiver = createServer((request, response) => {
    if (status === 200) delivered.push(request.headers["webhook-id"]);
    response.writeHead(status, { connection: "close" }).end();
  }).listen(0, "127.0.0.1");
  t.after(() => receiver.close());
  await once(receiver, "listening");
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
  const flags = ["--webhook-url", url, "--webhook-secret", `whsec_${btoa("w".repeat(32))}`];
  const { admin, user, arrange, openConsole } = await openBackend(t, flags);
  await arrange("battle_sheep", [await user("Ada"), ""]);
  await eventually("the failure", async () => (await admin.getOverview({})).failedDeliveries === 1);

  const page = await openConsole(KEYS.staff);
  await page.getByRole("link", { name: "1 failed webhooks" }).click();
  assert.match(await rows(page, "Deliveries").innerText(), /match\.started[^]*Battle Sheep[^]*Failed[^]*410/);
  const id = await rows(page, "Deliveries").locator(".id").innerText();
  status = 200;
  await button(page, "Redeliver").click();
  await sees(page, "There are none in this state.");
  await eventually("the delivery", () => Promise.resolve(delivered.includes(id)));
});

test("a report shows its chat as text, and staff ban from there or just resolve it", async (t) => {
  const { admin, user, arrange, signedInAs, openConsole } = await openBackend(t);
  const [adaId, eveId, markup] = [await user("Ada"), await user("Eve"), "<img src=x onerror=alert(1)>"];
  const [ada, eve, matchId] = [
    await signedInAs(adaId),
    await signedInAs(eveId),
    await arrange("pachisi", [adaId, eveId]),
  ];
  await ada.matches.sendChat({ matchId, text: "Good luck" });
  await eve.matches.sendChat({ matchId, text: markup });
  await eve.players.reportPlayer({ playerId: adaId, text: "She wins too often" });
  await ada.players.reportPlayer({ playerId: eveId, matchId, text: `Rude\n${markup}` });

  const page = await openConsole(KEYS.staff);
  await page.getByRole("link", { name: "2 open reports" }).click();
  const about = (name: string) => page.getByRole("article").filter({ has: heading(page, name) });
  assert.match(
    await about("Eve").innerText(),
    /Reported by Ada[^]*Rude\n<img[^]*Good luck[^]*Eve \(reported\)[^]*<img/,
  );
  assert.equal(await page.locator('img[src="x"]').count(), 0);
  await button(about("Ada"), "Resolve").click();
  await about("Ada").waitFor({ state: "detached" });
  await button(about("Eve"), "Ban").click();
  await page.getByLabel("Reason").fill("Rude");
  await confirm(page, "Ban");
  await sees(page, "There are no reports in this state.");
  const bans = await Promise.all(
    [adaId, eveId].map(async (playerId) => (await admin.inspectPlayer({ playerId })).ban?.reason),
  );
  assert.deepEqual(bans, [undefined, "Rude"]);

  await admin.erasePlayer({ playerId: eveId });
  await page.getByLabel("State").selectOption({ label: "Resolved" });
  assert.match(await about("an erased player").innerText(), /Resolved by support[^]*Good luck$/);
});
