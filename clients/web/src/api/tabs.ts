// Shares out the six connections that a browser opens to one HTTP/1.1 origin, which all its tabs have in common.
// Each stream takes one, so only the tab that was used last streams notices, and other hidden tabs stream nothing.

import { signal } from "@preact/signals";

export const isVisible = signal(!document.hidden);
/** Whether this is the tab that was used last. */
export const isFront = signal(false);

type Message = { claim: number } | { claim?: undefined };

// Web Locks would be simpler, but pages on plain HTTP do not get them.
const channel = new BroadcastChannel("parlor.tabs");
let latestClaim = 0;

function claim(): void {
  if (isFront.peek()) return;
  // The fraction settles a tie between tabs that claim at once.
  latestClaim = Math.max(Date.now(), Math.ceil(latestClaim)) + Math.random();
  isFront.value = true;
  channel.postMessage({ claim: latestClaim } satisfies Message);
}

channel.onmessage = ({ data }: MessageEvent<Message>) => {
  if (data.claim === undefined) {
    claim();
  } else if (data.claim > latestClaim) {
    latestClaim = data.claim;
    isFront.value = false;
  }
};

document.addEventListener("visibilitychange", () => {
  isVisible.value = !document.hidden;
  if (!document.hidden) claim();
});
addEventListener("focus", claim);
addEventListener("pageshow", claim);
addEventListener("pagehide", () => {
  if (isFront.peek()) channel.postMessage({} satisfies Message);
  isFront.value = false;
});
