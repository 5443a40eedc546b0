// Playing and following.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import {
  Client,
  drawsOf,
  isYourTurn,
  jsonMove,
  jsonOptions,
  jsonValue,
  MatchState,
  seedFitsCommitment,
} from "parlor-client";
import { Phase } from "parlor-client/games/droid_rps";
import { BINARY } from "./server.js";
import { againstBot, anyMove, lossy, serve } from "./setup.js";

test("the README's program plays a match", async (t) => {
  const { url } = await serve(t);
  const [, program] = /```js\n(.*?)```/s.exec(readFileSync("node_modules/parlor-client/README.md", "utf8")) ?? [];
  assert.ok(program);
  writeFileSync("bot.mjs", program.replace("http://127.0.0.1:50051", url));
  assert.match(execFileSync(process.execPath, ["bot.mjs"], { encoding: "utf8" }), /^\[ [12], [12] \]/);
});

test("two clients meet by quick match, and play a game with simultaneous steps to its end", async (t) => {
  const { url } = await serve(t);
  const play = async () => {
    const client = new Client(url);
    await client.session.createGuest();
    const { match } = await client.matches.quickMatch({ gameId: "droid_rps" });
    return client.play({ matchId: match?.id ?? "" }, anyMove);
  };
  const [one, other] = await Promise.all([play(), play()]);
  assert.deepEqual([one.id, one.outcome], [other.id, other.outcome]);
  assert.equal(one.position?.view?.game.case === "droidRps" && one.position.view.game.value.phase, Phase.OVER);
});

test("a stream brings each event once through a crash, and the dice can be checked", async (t) => {
  const server = await serve(t);
  const client = new Client(server.url);
  await client.session.createGuest();
  const from = await againstBot(client, "pachisi");
  const connections: boolean[] = [];
  const sequences: number[] = [];
  const watch = async () => {
    const options = { from, onConnected: (connected: boolean) => connections.push(connected) };
    for await (const { match } of client.follow({ matchId: from.id }, options)) sequences.push(match.sequence);
  };
  let decisions = 0;
  const playing = client.play({ matchId: from.id }, async (match) => {
    if (++decisions === 3) await server.kill().then(() => server.start());
    if (decisions === 6) await client.matches.resignMatch({ matchId: match.id });
    return anyMove(match);
  });
  const [ended] = await Promise.all([playing, watch()]);
  const expected = Array.from({ length: ended.sequence - from.sequence }, (_, index) => from.sequence + 1 + index);
  assert.deepEqual(sequences, expected);
  assert.ok(connections.includes(false));

  const view = ended.position?.view?.game;
  assert.ok(ended.fairness && view?.case === "pachisi");
  assert.ok(seedFitsCommitment(ended.fairness));
  assert.equal(ended.fairness.entropies[0].length, 16);
  const draw = drawsOf(ended.fairness);
  for (const { die } of view.value.openingRolls) assert.equal(die, draw(6) + 1);
  assert.deepEqual(
    (await client.history({ matchId: from.id }, 1, 3)).map(({ sequence }) => sequence),
    [2, 3],
  );
});

test("when the server loses the newest events, a new snapshot comes", async (t) => {
  const server = await serve(t);
  const client = new Client(server.url);
  await client.session.createGuest();
  const first = await againstBot(client);
  const copy = `${server.dataDir}.copy`;
  await server.kill();
  cpSync(server.dataDir, copy, { recursive: true });
  await server.start();
  await client.submitMove(first, anyMove(first));
  const { match: from } = await client.matches.getMatch({ matchId: first.id });
  await server.kill();
  rmSync(server.dataDir, { recursive: true });
  renameSync(copy, server.dataDir);
  await server.start();

  const updates = client.follow({ matchId: first.id }, { from });
  const { value } = await updates.next();
  await updates.return();
  assert.deepEqual([value?.kind, value?.match.sequence], ["snapshot", first.sequence]);
});

test("a silent stream is opened anew, and a signal ends it quietly", async (t) => {
  const { client, sent } = lossy(await serve(t), { silenceMs: 200 });
  await client.session.createGuest();
  const stop = new AbortController();
  const told: (string | undefined)[] = [];
  for await (const notice of client.notices({ signal: stop.signal })) {
    if (told.push(notice.case) === 4) stop.abort();
  }
  assert.deepEqual(told, ["reset", "heartbeat", "reset", "heartbeat"]);
  assert.ok(sent.filter((method) => method === "StreamNotices").length >= 2);
});

test("a studio's own game is played in plain values", async (t) => {
  mkdirSync("games");
  execFileSync(BINARY, ["game", "new", "sticks"], { cwd: "games" });
  const client = new Client((await serve(t, ["--games-dir", "games"])).url);
  await client.session.createGuest();
  const { match } = await client.matches.createMatch({ gameId: "sticks", options: jsonOptions({ stones: 9 }) });
  assert.deepEqual(jsonValue(match?.options), { stones: 9 });
  await client.matches.addBot({ matchId: match?.id, seat: 1 });
  const ended = await client.play({ matchId: match?.id ?? "" }, () => jsonMove({ take: 1 }));
  assert.deepEqual([ended.state, isYourTurn(ended)], [MatchState.FINISHED, false]);
  assert.throws(() => jsonMove({ take: NaN }), /JSON cannot hold NaN/);
});
