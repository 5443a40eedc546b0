// Keeps a stream going across broken connections.

import { type CallOptions, Code, ConnectError } from "@connectrpc/connect";
import type { Connection } from "./connection.js";
import { ParlorError } from "./errors.js";

export interface StreamOptions {
  /** Ends the stream quietly, as leaving the loop does. */
  signal?: AbortSignal;
  /** Told when the stream opens, and when it breaks. */
  onConnected?: (connected: boolean) => void;
}

/** Reads until the server closes with OK. `open` is called for each attempt, to resume from what has arrived. */
export async function* resuming<T>(
  connection: Connection,
  open: (options: CallOptions) => AsyncIterable<T>,
  { signal, onConnected }: StreamOptions,
): AsyncGenerator<T, void> {
  const attempts = connection.attempts(Infinity);
  const stopped = () => Boolean(signal?.aborted);
  while (!stopped()) {
    const attempt = new AbortController();
    const hangUp = () => attempt.abort(new ParlorError("A stream", new ConnectError("silence", Code.Unavailable)));
    const watch = () => setTimeout(hangUp, connection.options.silenceMs ?? 50_000);
    let watchdog = watch();
    let failure: unknown;
    signal?.addEventListener("abort", hangUp);
    try {
      for await (const message of open({ signal: attempt.signal, onHeader: () => onConnected?.(true) })) {
        if (stopped()) return;
        // The time that the reader takes is no silence of the server's.
        clearTimeout(watchdog);
        attempts.reset();
        yield message;
        watchdog = watch();
      }
      return;
    } catch (error) {
      failure = error;
    } finally {
      clearTimeout(watchdog);
      signal?.removeEventListener("abort", hangUp);
      attempt.abort();
    }
    if (stopped()) return;
    onConnected?.(false);
    await attempts.recover(failure, true, signal);
  }
}
