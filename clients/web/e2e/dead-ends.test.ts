// From wherever a player is, there is a way on.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Access } from "parlor-client";
import { befriend, eventually, openBackend, openTable } from "./backend";
import { button, link, notices, region, sees } from "./player";

test("a list looks past what it leaves out, and a match that was left can be returned to", async (t) => {
  const { person, arrange, visitAs } = await openBackend(t);
  const [ada, bo, cy] = [await person("Ada"), await person("Bo"), await person("Cy")];
  const left = await openTable(bo, { gameId: "battle_sheep" });
  await ada.matches.joinMatch({ matchId: left });
  await ada.matches.leaveMatch({ matchId: left });
  const page = await visitAs(ada);
  await sees(region(page, "My matches"), "You left");

  for (let table = 0; table < 21; table++) await openTable(cy, { gameId: "droid_rps" });
  for (let table = 0; table < 21; table++) await openTable(ada, { gameId: "pachisi" });
  for (let own = 0; own < 8; own++) await arrange("droid_rps", [ada.id, cy.id]);
  await page.reload();
  await link(region(page, "Being played"), "Watch").waitFor();
  const tables = region(page, "Open tables");
  await button(tables, "Show more").click();
  await button(tables, "Join").nth(20).waitFor();
  await link(region(page, "Seats to take over"), "Look").click();
  await sees(page, "A bot plays it until you take it back.");
  await button(page, "Take it back").click();
  await button(page, "Resign").waitFor();
});

test("a host invites to a running table's open seat, and invitations never hide a turn", async (t) => {
  const { person, arrange, visitAs } = await openBackend(t);
  const [ada, bo, cy] = [await person("Ada"), await person("Bo"), await person("Cy")];
  await befriend(ada, cy);
  const seatBo = async () => {
    const { match } = await ada.matches.createMatch({ gameId: "battle_sheep", settings: { access: Access.INVITED } });
    await bo.matches.joinMatch({ inviteCode: match?.inviteCode });
    return match?.id ?? "";
  };
  for (let full = 0; full < 3; full++) await ada.matches.invitePlayer({ matchId: await seatBo(), playerId: cy.id });
  await arrange("battle_sheep", [cy.id, bo.id]);
  const guest = await visitAs(cy);
  await button(notices(guest), "Show 1 more").waitFor();
  await sees(notices(guest), "It is your turn");
  for (let full = 3; full > 0; full--) {
    const invitations = notices(guest).getByText("Every seat is taken for now.");
    await eventually("the invitations", async () => (await invitations.count()) === Math.min(full, 2));
    await button(notices(guest), "Decline").first().click();
    await button(notices(guest), "Show 1 more").waitFor({ state: "detached" });
  }
  await notices(guest).getByText("invites you").waitFor({ state: "detached" });

  const matchId = await seatBo();
  await bo.matches.leaveMatch({ matchId });
  const host = await visitAs(ada, `/match/${matchId}`);
  await button(host, "Invite").click();
  await button(host, "Invite Cy").click();
  await button(notices(guest), "Join").click();
  await sees(host, "Cy took seat 2");
});

test("a rematch can be withdrawn, offered again, declined and filled with a bot, and a spectator follows", async (t) => {
  const { person, visitAs, visit, server } = await openBackend(t);
  const [ada, bo] = [await person("Ada"), await person("Bo")];
  const matchId = await openTable(ada, { gameId: "battle_sheep" });
  await bo.matches.joinMatch({ matchId });
  await bo.matches.resignMatch({ matchId });
  const [host, other] = [await visitAs(ada, `/match/${matchId}`), await visitAs(bo, `/match/${matchId}`)];
  const address = host.url();

  await button(host, "Rematch").click();
  await button(host, "Add bot").waitFor();
  await button(other, "Accept the rematch").waitFor();
  await button(host, "Leave the table").click();
  await button(other, "Rematch").waitFor();
  const spectator = await visit("", { url: `${server.url}/#/match/${matchId}` });
  await sees(spectator.getByRole("status"), "Ada wins.");

  await host.goto(address);
  await button(host, "Rematch").click();
  await sees(host, "Reserved seat");
  await button(other, "Decline").click();
  await sees(host, "The rematch was declined");
  await button(host, "Add bot").click();
  await link(spectator, "Watch the rematch").click();
  await sees(spectator.getByRole("list", { name: "Seats" }), "Medium bot");
});

test("an invitation is offered only within the rating range, and a pasted link finds its table", async (t) => {
  const { person, visitAs } = await openBackend(t);
  const [ada, bo] = [await person("Ada"), await person("Bo")];
  await befriend(ada, bo);
  const open = (maxRating: number) =>
    openTable(ada, { gameId: "pachisi", seatCount: 3, settings: { access: Access.INVITED, maxRating } });
  const host = await visitAs(ada, `/match/${await open(1499)}`);
  await sees(host, "Outside the rating range");
  assert.equal(await button(host, "Invite Bo").count(), 0);

  await host.goto(host.url().replace(/[^/]*$/, await open(1500)));
  const guest = await visitAs(bo);
  await button(host, "Invite Bo").click();
  await sees(notices(guest), "Ada invites you");
  await button(host, "Withdraw the invitation of Bo").click();
  await notices(guest).getByText("Ada invites you").waitFor({ state: "detached" });

  const invitation = await host.getByLabel("Invite link").inputValue();
  await guest.getByLabel("Invite code or link").fill(` ${invitation} `);
  await button(guest, "Find the table").click();
  await button(guest, "Take a seat").click();
  assert.equal(await guest.getByLabel("Invite link").inputValue(), invitation);
  await button(host, "More about Bo").click();
  await button(host, "Remove from the table").click();
  await button(host, "Invite Bo").waitFor();
  await button(guest, "Leave the table").waitFor({ state: "detached" });
});

test("a deleted opponent is not offered as a friend", async (t) => {
  const { person, arrange, visitAs, admin } = await openBackend(t);
  const people = [await person("Ada"), await person("Bo"), await person("Cy")] as const;
  const matchId = await arrange(
    "pachisi",
    people.map(({ id }) => id),
  );
  await admin.endMatch({ matchId, places: [1, 2, 3] });
  await people[1].session.deleteAccount();
  await eventually(
    "the erasure",
    async () => (await people[0].matches.getMatch({ matchId })).match?.seats[1]?.displayName === "",
  );
  const page = await visitAs(people[0], `/match/${matchId}`);
  await button(page, "Add Cy as a friend").waitFor();
  assert.equal(await button(page, /as a friend|^More about/).count(), 2);
});
