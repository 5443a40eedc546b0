// Lets a replay show that this browser's own random bytes went into the match's chance.

import { bytesToHex } from "@noble/hashes/utils.js";
import type { Match } from "parlor-client";
import { stored } from "./stored";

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

/** Whether the record agrees with this browser's receipt; undefined if it holds none. */
export function fitsReceipt({ id, fairness, yourSeat }: Match): boolean | undefined {
  const receipt = receipts.value.find(({ matchId }) => matchId === id);
  if (!receipt || !fairness || yourSeat === undefined) return undefined;
  const entropies = fairness.entropies.map((entropy) => bytesToHex(entropy));
  return receipt.commitment === bytesToHex(fairness.commitment) && entropies.includes(receipt.entropy);
}
