// Fair chance, as parlor.v1.Fairness defines it. SHA-256 comes from a library because pages on plain HTTP have no
// `crypto.subtle`.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes } from "@noble/hashes/utils.js";
import type { Fairness, Match } from "./proto";
import { stored } from "./stored";

/** The match's next draw, of a value below `bound`. */
export type Draw = (bound: number) => number;

export function drawsOf({ seed, entropies }: Fairness): Draw {
  const key = sha256(concatBytes(seed, ...entropies.flatMap((entropy) => [Uint8Array.of(entropy.length), entropy])));
  const counter = new DataView(new ArrayBuffer(8));
  return (bound) => {
    const digest = sha256(concatBytes(key, new Uint8Array(counter.buffer)));
    counter.setBigUint64(0, counter.getBigUint64(0) + 1n);
    return Number(new DataView(digest.buffer, digest.byteOffset).getBigUint64(0) % BigInt(bound));
  };
}

export function randomBytes(): Uint8Array {
  return crypto.getRandomValues(new Uint8Array(16));
}

/** What this browser saw and gave before a match began. The server's own record could not vouch for that. */
interface Receipt {
  matchId: string;
  commitment: string;
  entropy: string;
}

const KEPT_RECEIPTS = 200;
const receipts = stored<Receipt[]>("receipts", []);

/** Notes the match's commitment and the player's entropy, if that went in. */
export function keepReceipt({ id, fairness }: Match, given: Uint8Array): void {
  const entropy = bytesToHex(given);
  const others = receipts.value.filter(({ matchId }) => matchId !== id);
  receipts.value = fairness?.entropies.some((one) => bytesToHex(one) === entropy)
    ? [{ matchId: id, commitment: bytesToHex(fairness.commitment), entropy }, ...others].slice(0, KEPT_RECEIPTS)
    : others;
}

export function seedFitsCommitment({ seed, commitment }: Fairness): boolean {
  return bytesToHex(sha256(seed)) === bytesToHex(commitment);
}

/** Whether the record agrees with this browser's receipt; undefined if it holds none. */
export function fitsReceipt({ id, fairness, yourSeat }: Match): boolean | undefined {
  const receipt = receipts.value.find(({ matchId }) => matchId === id);
  if (!receipt || !fairness || yourSeat === undefined) return undefined;
  const entropies = fairness.entropies.map((entropy) => bytesToHex(entropy));
  return receipt.commitment === bytesToHex(fairness.commitment) && entropies.includes(receipt.entropy);
}
