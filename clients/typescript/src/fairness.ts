// Fair chance, as parlor.v1.Fairness defines it. SHA-256 comes from a library because pages on plain HTTP have no
// `crypto.subtle`.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes } from "@noble/hashes/utils.js";
import type { Fairness } from "./gen/parlor/v1/match_pb.js";

/** The match's next draw, of a value below `bound`. */
export type Draw = (bound: number) => number;

/** Repeats the draws of a match that is over. */
export function drawsOf({ seed, entropies }: Fairness): Draw {
  const key = sha256(concatBytes(seed, ...entropies.flatMap((entropy) => [Uint8Array.of(entropy.length), entropy])));
  const counter = new DataView(new ArrayBuffer(8));
  return (bound) => {
    const digest = sha256(concatBytes(key, new Uint8Array(counter.buffer)));
    counter.setBigUint64(0, counter.getBigUint64(0) + 1n);
    return Number(new DataView(digest.buffer, digest.byteOffset).getBigUint64(0) % BigInt(bound));
  };
}

export function seedFitsCommitment({ seed, commitment }: Fairness): boolean {
  return bytesToHex(sha256(seed)) === bytesToHex(commitment);
}
