// Turns a failure into a sentence. The server words its refusals for programmers, so each page brings its own words.

import { ParlorError } from "parlor-client";
import { sentence } from "./words";

let wording = asSent;

export function wordRefusals(by: (refusal: ParlorError) => string): void {
  wording = by;
}

/** The server's own sentence. */
export function asSent({ message }: ParlorError): string {
  return sentence(message.replace(/^./, (first) => first.toUpperCase()));
}

export function explain(error: unknown): string {
  if (!(error instanceof ParlorError)) return error instanceof Error ? error.message : "Something went wrong.";
  return error.reason ? wording(error) : "The server cannot be reached. Try again in a moment.";
}
