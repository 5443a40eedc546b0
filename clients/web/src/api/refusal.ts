// Reads the server's refusals.

import { Code, ConnectError } from "@connectrpc/connect";
import type { ErrorReason } from "../gen/parlor/v1/error_pb";
import { sentence } from "../ui/words";

/** Whether the server refused the call for one of these reasons. */
export function refusedFor(error: unknown, ...reasons: (keyof typeof ErrorReason)[]): boolean {
  return reasons.some((reason) => reason === reasonOf(error));
}

function reasonOf(error: unknown): string | null {
  return error instanceof ConnectError ? error.metadata.get("parlor-reason") : null;
}

/** With no reason, these are how a broken connection or a dead replica shows, directly or through a proxy. */
const CUT = [Code.Canceled, Code.Internal, Code.Unknown];

/** Whether the same request may well succeed later. `limits` are further refusals that the caller will wait out. */
export function isPassing(error: unknown, ...limits: (keyof typeof ErrorReason)[]): boolean {
  if (!(error instanceof ConnectError)) return false;
  // A negative wait is gRPC's way to say "do not retry".
  if (error.metadata.get("grpc-retry-pushback-ms")?.startsWith("-")) return false;
  if (error.code === Code.Unavailable || error.code === Code.DeadlineExceeded) return true;
  if (reasonOf(error)) return refusedFor(error, "OVERLOADED", "TOO_MANY_STREAMS", ...limits);
  return CUT.includes(error.code);
}

/** A sentence for the player. */
export function explain(error: unknown): string {
  if (!(error instanceof ConnectError)) return error instanceof Error ? error.message : "Something went wrong.";
  if (!reasonOf(error) && isPassing(error)) return "The server cannot be reached. Try again in a moment.";
  if (refusedFor(error, "GAME_FAULT")) return "The game ran into a bug of its own, so nothing was changed.";
  return sentence(error.rawMessage.replace(/^./, (first) => first.toUpperCase()));
}
