// The ways to get a seat. Each makes the visitor a guest if need be, adds entropy, and is safe to retry.

import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";
import { bytesToHex } from "@noble/hashes/utils.js";
import { matches } from "./clients";
import { keepReceipt, randomBytes } from "./fairness";
import type {
  BotLevel,
  CreateMatchRequestSchema,
  JoinMatchRequestSchema,
  Match,
  QuickMatchRequestSchema,
} from "./proto";
import { refusedFor } from "./refusal";
import { retrying } from "./retry";
import { ensurePlayer } from "./session";

type Fields<Schema extends DescMessage> = Extract<MessageInitShape<Schema>, { $typeName?: undefined }>;

async function sitDown(call: (entropy: Uint8Array, requestId: string) => Promise<{ match?: Match }>): Promise<Match> {
  await ensurePlayer();
  const [entropy, requestId] = [randomBytes(), bytesToHex(randomBytes())];
  const { match } = await retrying(() => call(entropy, requestId));
  if (!match) throw new Error("The server sent no match.");
  keepReceipt(match, entropy);
  return match;
}

export function join(request: Fields<typeof JoinMatchRequestSchema>): Promise<Match> {
  return sitDown((entropy) => matches.joinMatch({ ...request, entropy }));
}

/** Opens a table, with bots in its last seats. */
export async function openTable(request: Fields<typeof CreateMatchRequestSchema>, bots: BotLevel[]): Promise<Match> {
  const opened = await sitDown((entropy, requestId) => matches.createMatch({ ...request, entropy, requestId }));
  // A table of one seat starts at once.
  if (opened.seats.length === 1) return opened;
  const matchId = opened.id;
  // Entropy given after the commitment is one that the server could not pick its seed to suit.
  const match = await join({ matchId });
  try {
    for (const [index, level] of bots.entries()) {
      await retrying(() => matches.addBot({ matchId, level, seat: match.seats.length - 1 - index }));
    }
  } catch (error) {
    // A game that cannot start would leave the player with a table that waits for ever.
    if (refusedFor(error, "GAME_FAULT")) await retrying(() => matches.leaveMatch({ matchId }));
    throw error;
  }
  return match;
}

export function quickMatch(request: Fields<typeof QuickMatchRequestSchema>): Promise<Match> {
  return sitDown((entropy, requestId) => matches.quickMatch({ ...request, entropy, requestId }));
}

export function rematch(matchId: string): Promise<Match> {
  return sitDown((entropy) => matches.rematch({ matchId, entropy }));
}
