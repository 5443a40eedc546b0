// When to try again, and after how long.

import { ParlorError, refusedFor } from "./errors.js";

/** A longer rate limit is the caller's to wait out, or to tell its player of. A stream waits out any. */
const LONGEST_RATE_LIMIT_MS = 5000;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [250, 4000];

/** One run of failures. */
export class Attempts {
  private failures = 0;
  private since: number | undefined;

  constructor(private readonly patienceMs: () => number) {}

  /** Returns when it is time to try again. Throws the error if that would not help, or might do the call twice. */
  async recover(error: unknown, repeatable: boolean, signal: AbortSignal | undefined): Promise<void> {
    if (!(error instanceof ParlorError) || error.retryAfterMs === Infinity) throw error;
    const patienceMs = this.patienceMs();
    const willWait = error.retryAfterMs <= LONGEST_RATE_LIMIT_MS || patienceMs === Infinity;
    const throttled = refusedFor(error, "OVERLOADED", "TOO_MANY_STREAMS", "RATE_LIMITED") && willWait;
    if (!throttled && !(error.mayHaveHappened && repeatable)) throw error;

    // The jitter keeps clients from all coming back at once.
    const backOff = Math.min(FIRST_PAUSE_MS * 2 ** this.failures++, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
    const pause = error.retryAfterMs + backOff;
    this.since ??= performance.now();
    if (performance.now() + pause > this.since + patienceMs) throw error;
    await sleep(pause, signal);
  }

  reset(): void {
    this.failures = 0;
    this.since = undefined;
  }
}

/** Ends early when the signal fires. */
function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", wake);
  });
}
