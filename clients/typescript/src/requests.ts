// What is filled into a request before it is first sent, and whether it is then safe to send twice.

import { create, type DescMessage, type MessageInitShape, type MessageShape } from "@bufbuild/protobuf";
import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";

/** The fields that matter here, of whichever request has them. */
interface Fields {
  requestId?: string;
  entropy?: Uint8Array;
  expectedSequence?: number;
  seat?: number;
}

/** A copy with a request id and entropy, where the message has such fields and the caller left them empty. */
export function completed<I extends DescMessage>(schema: I, given: MessageInitShape<I>): MessageShape<I> {
  const request = { ...create(schema, given) };
  const fields = request as Fields;
  if (fields.requestId === "") fields.requestId = bytesToHex(randomBytes(16));
  if (fields.entropy?.length === 0) fields.entropy = randomBytes(16);
  return request;
}

export function isRepeatable(method: string, request: object): boolean {
  const { expectedSequence, seat } = request as Fields;
  if (method === "AddBot") return seat !== undefined;
  return expectedSequence !== 0 && !["CreateAccount", "ChangePassword", "DeleteAccount"].includes(method);
}
