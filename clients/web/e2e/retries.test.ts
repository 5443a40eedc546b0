// Which failures the page tries again. The browser's own interception plays a proxy that fails.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Code } from "@connectrpc/connect";
import type { Page } from "playwright-core";
import { button, DECISIONS, play, playBot, sees } from "./player";
import { openSite } from "./site";

/** Fails the next calls of a method, one for each code. The list that it returns holds those still to come. */
async function fail(page: Page, method: string, codes: Code[], trailers = {}): Promise<Code[]> {
  const left = [...codes];
  await page.route(`**/${method}`, (route) => {
    const code = left.shift();
    if (code === undefined) return route.fallback();
    const status = { "grpc-status": String(code), "grpc-message": "failed on the way", ...trailers };
    return route.fulfill({ contentType: "application/grpc-web+proto", headers: status });
  });
  return left;
}

test("a stream and a move that are cut with no reason are tried again", async (t) => {
  const page = await (await openSite(t)).visit("Ada");
  const cuts = [Code.Canceled, Code.Internal, Code.Unknown];
  const left = [await fail(page, "StreamEvents", cuts), await fail(page, "SubmitMove", cuts)];
  await playBot(page, "Battle Sheep");
  await play(page, DECISIONS["Battle Sheep"], 1);
  await sees(page, "Ada laid a tile");
  assert.deepEqual(left, [[], []]);
});

test("a refusal with a negative pushback is shown, and not tried again", async (t) => {
  const page = await (await openSite(t)).visit("Ada");
  const trailers = { "parlor-reason": "OVERLOADED", "grpc-retry-pushback-ms": "-1" };
  const left = await fail(page, "CreateMatch", [Code.ResourceExhausted, Code.ResourceExhausted], trailers);
  await button(page, "Play a bot").first().click();
  await sees(page, "The server is busy.");
  assert.equal(left.length, 1);
});
