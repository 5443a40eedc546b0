// Lost answers, refusals and bad input.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, Code, Listing } from "parlor-client";
import { againstBot, anyMove, lossy, serve } from "./setup.js";

test("a call whose answer is lost happens once", async (t) => {
  const { client, lose, sent } = lossy(await serve(t));
  await client.session.createGuest();
  const methods = ["CreateMatch", "AddBot", "SubmitMove", "SendChat"];
  methods.forEach(lose);
  const match = await againstBot(client);
  assert.equal((await client.submitMove(match, anyMove(match))).sequence, match.sequence + 1);
  await client.matches.sendChat({ matchId: match.id, text: "hello" });
  assert.deepEqual(
    sent.slice(1),
    methods.flatMap((method) => [method, method]),
  );
  assert.equal((await client.matches.listMatches({ listing: Listing.MINE })).matches.length, 1);
  assert.equal((await client.matches.listChat({ matchId: match.id })).messages.length, 1);
});

test("a call that might happen twice is not sent again", async (t) => {
  const { client, lose, sent } = lossy(await serve(t));
  await client.session.createGuest();
  const matchId = (await client.matches.createMatch({ gameId: "battle_sheep" })).match?.id;
  ["AddBot", "SubmitMove"].forEach(lose);
  await assert.rejects(client.matches.addBot({ matchId }), { mayHaveHappened: true, reason: undefined });
  const move = (await client.matches.getMatch({ matchId })).match?.position?.legalMoves[0];
  await assert.rejects(client.matches.submitMove({ matchId, move }), { mayHaveHappened: true });
  assert.deepEqual(sent.slice(2), ["AddBot", "GetMatch", "SubmitMove"]);
});

test("a refusal names its reason, field and method, in a call and in a stream", async (t) => {
  const client = new Client((await serve(t)).url);
  await assert.rejects(client.session.createAccount("a@b", "a long password"), {
    name: "ParlorError",
    code: Code.InvalidArgument,
    reason: "INVALID_NAME",
    field: "username",
    method: "CreateAccount",
    mayHaveHappened: false,
  });
  await assert.rejects(client.follow({ matchId: "none" }).next(), { reason: "MATCH_NOT_FOUND" });
});

test("a long rate limit is thrown, with its wait", async (t) => {
  const client = new Client((await serve(t, ["--chat-rate", "1/1h"])).url);
  await client.session.createGuest();
  const request = { matchId: (await againstBot(client)).id, text: "hello" };
  await client.matches.sendChat(request);
  await assert.rejects(client.matches.sendChat(request), (error: { reason: string; retryAfterMs: number }) => {
    return error.reason === "RATE_LIMITED" && error.retryAfterMs > 60_000;
  });
});

test("a wrong address or token gets an error that says so", async (t) => {
  assert.throws(() => new Client("localhost:50051"), /is not a server's address/);
  const server = await serve(t);
  const spoilt = new Client(server.url, { token: () => "secret\n" });
  await assert.rejects(spoilt.players.getPlayer({}), { message: "The token holds a character that no header can." });
  await server.kill();
  const client = new Client(server.url);
  const failures = [client.games.listGames({}), client.follow({ matchId: "any" }).next()];
  await Promise.all(failures.map((failure) => assert.rejects(failure, /got no answer from Parlor.*check the address/)));
  await assert.rejects(client.games.listGames({}, { signal: AbortSignal.abort() }), { name: "AbortError" });
});
