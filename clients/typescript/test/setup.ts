// Gives a test a server, and clients whose connection it can spoil.

import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { Client, type ClientOptions, type Match, type Move } from "parlor-client";
import { Server } from "./server.js";

export async function serve(test: TestContext, flags = ["--rate-limits", "off"]): Promise<Server> {
  const server = new Server(flags);
  test.after(() => server.remove());
  await server.start();
  return server;
}

/** `lose(method)` lets the next such call reach the server, and drops its answer. */
export function lossy(server: Server, options?: ClientOptions) {
  const losing = new Set<string>();
  const sent: string[] = [];
  const lossyFetch: typeof fetch = async (url, init) => {
    const method = (url as string).split("/").at(-1) ?? "";
    sent.push(method);
    const response = await fetch(url, init);
    if (!losing.delete(method)) return response;
    await response.arrayBuffer();
    throw new TypeError("the connection broke");
  };
  const client = new Client(createGrpcWebTransport({ baseUrl: server.url, fetch: lossyFetch }), options);
  return { client, sent, lose: (method: string) => losing.add(method) };
}

/** Starts a match against a bot, in which the client moves first. */
export async function againstBot(client: Client, gameId = "battle_sheep"): Promise<Match> {
  const matchId = (await client.matches.createMatch({ gameId })).match?.id;
  const { match } = await client.matches.addBot({ matchId, seat: 1 });
  assert.ok(match);
  return match;
}

export function anyMove({ position }: Match): Move {
  const moves = position?.legalMoves ?? [];
  return moves[Math.floor(Math.random() * moves.length)];
}
