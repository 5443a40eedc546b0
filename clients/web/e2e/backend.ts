// A site with an admin port, and a studio's backend that sets the scene through the API.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import type { DescService } from "@bufbuild/protobuf";
import { createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import type { Page } from "playwright-core";
import { BotLevel, MatchService, PlayerService } from "../src/api/proto";
import { AdminService } from "../src/console/proto";
import { openStudio } from "./own-games";
import { button } from "./player";

export const KEYS = { full: "f".repeat(32), staff: "s".repeat(32) };

function connect<Service extends DescService>(service: Service, baseUrl: string, token = "") {
  const authorize: Interceptor = (next) => (request) => {
    if (token) request.header.set("authorization", `Bearer ${token}`);
    return next(request);
  };
  return createClient(service, createGrpcWebTransport({ baseUrl, interceptors: [authorize] }));
}

/** Asks until the answer is set. */
export async function eventually<T>(what: string, ask: () => Promise<T | undefined | false>): Promise<T> {
  for (let tries = 0; tries < 1200; tries++) {
    const answer = await ask();
    if (answer) return answer;
    await setTimeout(50);
  }
  assert.fail(`${what} did not come about`);
}

export async function signIn(page: Page, key: string): Promise<void> {
  await page.getByLabel("Admin key").fill(key);
  await button(page, "Sign in").click();
}

/** `games` are as for `openStudio`. */
export async function openBackend(test: TestContext, flags: string[] = [], games: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "parlor-keys-"));
  test.after(() => rmSync(folder, { recursive: true }));
  const keyFile = join(folder, "keys");
  writeFileSync(keyFile, `backend:${KEYS.full}\nsupport:${KEYS.staff}:staff\n`);
  const site = await openStudio(test, games, ["--rate-limits", "off", "--admin-key-file", keyFile, ...flags]);
  const { server, visit } = site;
  const admin = connect(AdminService, server.adminUrl, KEYS.full);

  return {
    ...site,
    keyFile,
    admin,
    players: connect(PlayerService, server.url),

    /** Opens the console at an address such as `#/audit`, and signs in. */
    openConsole: async (key: string, address = "", options: Parameters<typeof visit>[1] = {}) => {
      const page = await visit("", { url: `${server.adminUrl}/${address}`, paced: true, ...options });
      await signIn(page, key);
      await button(page, "Sign out").waitFor();
      return page;
    },

    /** Makes one of the studio's users, and gives its player's id. */
    user: async (displayName: string, subject = displayName.toLowerCase(), issuer = "") =>
      (await admin.ensurePlayer({ displayName, subject, issuer })).player?.id ?? "",

    /** Starts a match between these players, with a bot for each empty id, and gives its id. */
    arrange: async (gameId: string, playerIds: string[], { rated = false, labels = {} } = {}) => {
      const seats = playerIds.map((id) => ({
        holder: id ? { case: "playerId" as const, value: id } : { case: "bot" as const, value: BotLevel.EASY },
      }));
      return (await admin.arrangeMatch({ gameId, seats, labels, settings: { rated } })).match?.id ?? "";
    },

    /** The services as one player calls them. */
    signedInAs: async (playerId: string) => {
      const token = (await admin.issueSession({ playerId })).session?.accessToken;
      return { matches: connect(MatchService, server.url, token), players: connect(PlayerService, server.url, token) };
    },

    /** Has these players make the first legal move, `count` times in all. */
    playOn: async (matchId: string, playerIds: string[], count: number) => {
      const sessions = await Promise.all(playerIds.map((playerId) => admin.issueSession({ playerId })));
      const clients = sessions.map(({ session }) => connect(MatchService, server.url, session?.accessToken));
      const moveOnce = async () => {
        for (const client of clients) {
          const move = (await client.getMatch({ matchId })).match?.position?.legalMoves[0];
          if (move) return client.submitMove({ matchId, move });
        }
        return undefined;
      };
      for (let made = 0; made < count; made++) await eventually("a turn", moveOnce);
    },
  };
}
