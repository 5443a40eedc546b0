// Checks, in the browser, that a finished match's chance was fixed before it began.

import { bytesToHex } from "@noble/hashes/utils.js";
import { useMemo } from "preact/hooks";
import { drawsOf, type Event, type Match, seedFitsCommitment } from "parlor-client";
import { fitsReceipt } from "../api/receipts";
import { uiFor } from "../games";
import { counted } from "../ui/words";

type Finding = [holds: boolean, claim: string];

function examine(match: Match, events: Event[]): Finding[] {
  if (!match.fairness) return [[false, "The record gives the server's seed"]];
  const findings: Finding[] = [
    [seedFitsCommitment(match.fairness), "The seed is the one that the server committed to"],
  ];
  const receipt = fitsReceipt(match);
  if (receipt !== undefined) findings.push([receipt, "This browser saw that commitment, and its random bytes went in"]);
  const { chance } = uiFor(match.gameId);
  const results = chance?.check(events, drawsOf(match.fairness)) ?? [];
  if (chance && results.length > 0) {
    const good = results.filter(Boolean).length;
    findings.push([good === results.length, `${good} of ${counted(results.length, chance.noun)} came from the seed`]);
  }
  return findings;
}

export function Audit({ match, events }: { match: Match; events: Event[] }) {
  const findings = useMemo(() => examine(match, events), [match]);
  const passed = match.gameVersion ? "Seed checked in your browser" : "Checked in your browser";
  return (
    <section class="card audit" aria-label="Fair chance">
      <h2>{findings.every(([holds]) => holds) ? passed : "The check failed"}</h2>
      <ul>
        {findings.map(([holds, claim]) => (
          <li key={claim} class={holds ? "holds" : "fails"}>
            <b>{holds ? "✓" : "✗ Failed:"}</b> {claim}.
          </li>
        ))}
      </ul>
      {match.gameVersion && (
        <p>
          The moves and draws are not checked here, as that takes the game's code. Save the record, and give it to{" "}
          <code>parlor verify</code>.
        </p>
      )}
      {match.fairness && (
        <details>
          <summary>Seed and commitment</summary>
          <code>{bytesToHex(match.fairness.seed)}</code>
          <code>{bytesToHex(match.fairness.commitment)}</code>
        </details>
      )}
    </section>
  );
}
