// The stages of a match, as staff read them.

import { type Match, MatchState } from "parlor-client";

/** `word` stands for the state in an address. */
export const STATES = [
  { state: MatchState.WAITING, word: "waiting", text: "Waiting", look: "tag hot" },
  { state: MatchState.RUNNING, word: "running", text: "Running", look: "tag live" },
  { state: MatchState.FINISHED, word: "finished", text: "Finished", look: "tag" },
  { state: MatchState.ABORTED, word: "aborted", text: "Aborted", look: "tag" },
];

export function StateTag({ match }: { match: Match }) {
  const known = STATES.find(({ state }) => state === match.state);
  return known && <span class={known.look}>{known.text}</span>;
}
