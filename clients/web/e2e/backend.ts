// A site with an admin port, and a studio's backend that sets the scene through the API.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { BotLevel, Client, isOver, type Match, type Move } from "parlor-client";
import { createAdminClient } from "parlor-client/admin";
import type { Page } from "playwright-core";
import { openStudio } from "./own-games";
import { button } from "./player";
import type { VisitOptions } from "./site";

export const KEYS = { full: "f".repeat(32), staff: "s".repeat(32) };

/** Asks until the answer is set. */
export async function eventually<T>(what: string, ask: () => Promise<T | undefined | false>): Promise<T> {
  for (let tries = 0; tries < 1200; tries++) {
    const answer = await ask();
    if (answer) return answer;
    await setTimeout(50);
  }
  assert.fail(`${what} did not come about`);
}

export type Person = Client & { id: string };

export async function befriend(one: Person, other: Person): Promise<void> {
  await one.players.addFriend({ playerId: other.id });
  await other.players.addFriend({ playerId: one.id });
}

export async function openTable(
  host: Client,
  request: Parameters<Client["matches"]["createMatch"]>[0],
): Promise<string> {
  return (await host.matches.createMatch(request)).match?.id ?? "";
}

export function anyMove({ position }: Match): Move {
  const move = position?.legalMoves[Math.floor(Math.random() * position.legalMoves.length)];
  assert.ok(move);
  return move;
}

/** Has the seats' players move at random, until the mover's view passes the test or the match is over. */
export async function playUntil(matchId: string, seats: Client[], reached: (match: Match) => boolean): Promise<Match> {
  for (let mover = seats[0]; ;) {
    const { match } = (await mover?.matches.getMatch({ matchId })) ?? {};
    assert.ok(match);
    if (isOver(match) || reached(match)) return match;
    const moved = match.position?.legalMoves.length ? await mover?.submitMove(match, anyMove(match)) : match;
    mover = seats[moved?.position?.seatsToMove[0] ?? 0];
  }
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
  const admin = createAdminClient(server.adminUrl, { key: KEYS.full });
  const refreshTokenOf = async (playerId: string) =>
    (await admin.issueSession({ playerId })).session?.refreshToken ?? "";
  const signedInAs = async (playerId: string) => {
    const client = new Client(server.url);
    await client.session.resume(await refreshTokenOf(playerId));
    return client;
  };
  const user = async (displayName: string, subject = displayName.toLowerCase(), issuer = "") =>
    (await admin.ensurePlayer({ displayName, subject, issuer })).player?.id ?? "";

  return {
    ...site,
    keyFile,
    admin,
    players: new Client(server.url).players,

    /** Opens the console at an address such as `#/audit`, and signs in. */
    openConsole: async (key: string, address = "", options: VisitOptions = {}) => {
      const page = await visit("", { url: `${server.adminUrl}/${address}`, paced: true, ...options });
      await signIn(page, key);
      await button(page, "Sign out").waitFor();
      return page;
    },

    /** Makes one of the studio's users, and gives its player's id. */
    user,

    /** The same, with a client that is signed in. */
    person: async (name: string): Promise<Person> => {
      const id = await user(name);
      return Object.assign(await signedInAs(id), { id });
    },

    /** Opens the page at an address such as `/match/ID`, with the player's session handed to it. */
    visitAs: async ({ id }: { id: string }, address = "/", options: VisitOptions = {}) => {
      const page = await visit("", {
        url: `${server.url}/#${address}?session=${await refreshTokenOf(id)}`,
        ...options,
      });
      await page.locator("main:not(:has(> .empty))").waitFor();
      return page;
    },

    /** Starts a match between these players, with a bot for each empty id, and gives its id. */
    arrange: async (gameId: string, playerIds: string[], { rated = false, labels = {} } = {}) => {
      const seats = playerIds.map((id) => ({
        holder: id ? { case: "playerId" as const, value: id } : { case: "bot" as const, value: BotLevel.EASY },
      }));
      return (await admin.arrangeMatch({ gameId, seats, labels, settings: { rated } })).match?.id ?? "";
    },

    signedInAs,

    /** Has these players make the first legal move, `count` times in all. */
    playOn: async (matchId: string, playerIds: string[], count: number) => {
      const clients = await Promise.all(playerIds.map(signedInAs));
      const moveOnce = async () => {
        for (const { matches } of clients) {
          const move = (await matches.getMatch({ matchId })).match?.position?.legalMoves[0];
          if (move) return matches.submitMove({ matchId, move });
        }
        return undefined;
      };
      for (let made = 0; made < count; made++) await eventually("a turn", moveOnce);
    },
  };
}
