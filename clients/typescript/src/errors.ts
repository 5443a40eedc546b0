// Why a call failed.

import { Code, ConnectError } from "@connectrpc/connect";
import type { ErrorReason } from "./gen/parlor/v1/error_pb.js";

/** A newer server may send others. */
export type Reason = keyof typeof ErrorReason;

/** With no reason, these are how a broken connection or a dead replica shows, directly or through a proxy. */
const CUT = [Code.Canceled, Code.Internal, Code.Unknown];

/** A failed call. Branch on `reason`; `message` is a sentence for programmers, and may change. */
export class ParlorError extends Error {
  override readonly name = "ParlorError";
  readonly code: Code;
  /** Unset if no Parlor server answered. */
  readonly reason: Reason | undefined;
  /** The request's field that is at fault, such as `settings.min_rating`, if the refusal is about one. */
  readonly field: string | undefined;
  /** How long the server asks the caller to wait: 0 if it does not say, and Infinity if no wait helps. */
  readonly retryAfterMs: number;
  /** No answer came, or the server could not tell. Otherwise the call changed nothing. */
  readonly mayHaveHappened: boolean;

  constructor(
    /** Such as `CreateMatch`. */
    readonly method: string,
    cause: unknown,
  ) {
    const { code, rawMessage, metadata } = ConnectError.from(cause);
    const reason = metadata.get("parlor-reason") as Reason | null;
    super(reason ? rawMessage : `${method} got no answer from Parlor (${rawMessage}); check the address`, { cause });
    const wait = Number(metadata.get("grpc-retry-pushback-ms")) || 0;
    this.code = code;
    this.reason = reason ?? undefined;
    this.field = metadata.get("parlor-field") ?? undefined;
    this.retryAfterMs = wait < 0 ? Infinity : wait;
    this.mayHaveHappened = [Code.Unavailable, Code.DeadlineExceeded, ...(reason ? [] : CUT)].includes(code);
  }
}

/** Whether the server refused the call for one of these reasons. */
export function refusedFor(error: unknown, ...reasons: Reason[]): boolean {
  return error instanceof ParlorError && reasons.some((reason) => reason === error.reason);
}

export function mayHaveHappened(error: unknown): boolean {
  return error instanceof ParlorError && error.mayHaveHappened;
}
