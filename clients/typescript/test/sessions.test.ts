// Starting, keeping and ending sessions.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { Client, type Credentials } from "parlor-client";
import { createAdminClient } from "parlor-client/admin";
import { lossy, serve } from "./setup.js";

test("calls that meet a stale token share one renewal, and an ended session empties the store", async (t) => {
  const server = await serve(t);
  let kept: Credentials | undefined;
  const { client, sent } = lossy(server, { store: { get: () => kept, set: (credentials) => (kept = credentials) } });
  const spoil = () => (kept = kept && { ...kept, accessToken: "spoiled" });
  const { id } = await client.session.createGuest();
  spoil();
  const notices = client.notices();
  const [one, other] = await Promise.all([client.session.profile(), client.session.profile(), notices.next()]);
  await notices.return();
  assert.deepEqual([one.id, other.id, sent.filter((method) => method === "RefreshSession").length], [id, id, 1]);

  await client.players.signOut({ refreshToken: kept?.refreshToken });
  spoil();
  await assert.rejects(client.session.profile(), { reason: "TOKEN_INVALID" });
  assert.equal(kept, undefined);
});

test("making an account, changing its password and deleting it each survive a lost answer", async (t) => {
  const server = await serve(t);
  const { client, lose } = lossy(server);
  ["CreateAccount", "ChangePassword", "DeleteAccount"].forEach(lose);
  const { id } = await client.session.createGuest();
  await client.session.createAccount("ada", "a long password");
  assert.deepEqual([client.session.credentials?.playerId, client.session.credentials?.username], [id, "ada"]);
  await client.session.changePassword("a long password", "another password");
  await client.session.updateProfile({ displayName: "Ada L." });
  assert.equal(client.session.credentials?.displayName, "Ada L.");
  await client.session.deleteAccount("another password");
  assert.equal(client.session.credentials, undefined);
  await assert.rejects(client.session.signIn("ada", "another password"), { reason: "WRONG_CREDENTIALS" });
});

test("a lost refusal is not taken for success", async (t) => {
  const server = await serve(t);
  await new Client(server.url).session.createAccount("ada", "a long password");
  const { client, lose } = lossy(server);
  const { id } = await client.session.createGuest();
  ["CreateAccount", "DeleteAccount"].forEach(lose);
  await assert.rejects(client.session.createAccount("ada", "a long password"), { mayHaveHappened: true });
  assert.equal(client.session.credentials?.playerId, id);
  await client.session.signIn("ada", "a long password");
  await assert.rejects(client.session.deleteAccount("a wrong password"), { mayHaveHappened: true });
  assert.equal((await client.session.profile()).username, "ada");
});

test("a backend issues a session, which a client resumes or uses as a bare token", async (t) => {
  const key = "k".repeat(32);
  writeFileSync("keys", `backend:${key}\n`);
  const server = await serve(t, ["--admin-key-file", "keys"]);
  const admin = createAdminClient(server.adminUrl, { key: `${key}\n` });
  const { player } = await admin.ensurePlayer({ subject: "user-42", displayName: "Ada" });
  const { session } = await admin.issueSession({ playerId: player?.id });
  assert.equal((await new Client(server.url).session.resume(session?.refreshToken ?? "")).displayName, "Ada");
  assert.equal((await new Client(server.url, { token: () => session?.accessToken }).session.profile()).id, player?.id);
  await assert.rejects(createAdminClient(server.adminUrl, { key: "wrong" }).getOverview({}), {
    reason: "TOKEN_INVALID",
  });
});
