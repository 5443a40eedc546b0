// The ways to get a seat. Each makes the visitor a guest if need be, and keeps a receipt for its entropy.

import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";
import { randomBytes } from "@noble/hashes/utils.js";
import {
  type BotLevel,
  type CreateMatchRequestSchema,
  type JoinMatchRequestSchema,
  type Match,
  type QuickMatchRequestSchema,
  refusedFor,
} from "parlor-client";
import { matches } from "./clients";
import { mayPlay } from "./offer";
import { keepReceipt } from "./receipts";
import { beginSearch } from "./searches";
import { ensurePlayer, mayPlayRated } from "./session";

type Fields<Schema extends DescMessage> = Extract<MessageInitShape<Schema>, { $typeName?: undefined }>;

async function sitDown(call: (entropy: Uint8Array) => Promise<{ match?: Match }>): Promise<Match> {
  await ensurePlayer();
  const entropy = randomBytes(16);
  const { match } = await call(entropy);
  if (!match) throw new Error("The server sent no match.");
  keepReceipt(match, entropy);
  return match;
}

/** As far as the page can tell. The server also looks at ratings and blocks. */
export function maySitAt({ settings }: Match): boolean {
  return settings?.rated ? mayPlayRated.value : mayPlay.value;
}

export function join(request: Fields<typeof JoinMatchRequestSchema>): Promise<Match> {
  return sitDown((entropy) => matches.joinMatch({ ...request, entropy }));
}

/** Opens a table, with bots in its last seats. */
export async function openTable(request: Fields<typeof CreateMatchRequestSchema>, bots: BotLevel[]): Promise<Match> {
  const opened = await sitDown((entropy) => matches.createMatch({ ...request, entropy }));
  // A table of one seat starts at once.
  if (opened.seats.length === 1) return opened;
  const matchId = opened.id;
  // Entropy given after the commitment is one that the server could not pick its seed to suit.
  const match = await join({ matchId });
  try {
    for (const [index, level] of bots.entries()) {
      await matches.addBot({ matchId, level, seat: match.seats.length - 1 - index });
    }
  } catch (error) {
    // A game that cannot start would leave the player with a table that waits for ever.
    if (refusedFor(error, "GAME_FAULT")) await matches.leaveMatch({ matchId });
    throw error;
  }
  return match;
}

export async function quickMatch(request: Fields<typeof QuickMatchRequestSchema>): Promise<Match> {
  const match = await sitDown((entropy) => matches.quickMatch({ ...request, entropy }));
  beginSearch(match);
  return match;
}

export function rematch(matchId: string): Promise<Match> {
  return sitDown((entropy) => matches.rematch({ matchId, entropy }));
}
