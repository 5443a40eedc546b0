// The transport under every service client. It adds the token, renews it, retries, and fails with a `ParlorError`.

import type { DescMessage, DescMethodStreaming, DescMethodUnary, MessageInitShape } from "@bufbuild/protobuf";
import type { ContextValues, StreamResponse, Transport, UnaryResponse } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { ParlorError, refusedFor } from "./errors.js";
import { completed, isRepeatable } from "./requests.js";
import { Attempts } from "./retry.js";

export interface ConnectionOptions {
  /** How long a call is retried through an outage. The default, 45 s, outlasts a restart or a failover; 0 is never. */
  patienceMs?: number;
  /** The limit on one attempt at a call: 15 s by default. */
  callTimeoutMs?: number;
  /** A stream that is silent for so long is opened anew. The default, 50 s, is three missed heartbeats. */
  silenceMs?: number;
  /** Sees each failed attempt, such as to notice a ban whichever call meets it. */
  onError?: (error: ParlorError) => void;
}

/** Who is calling. */
export interface Identity {
  token(): string | undefined | Promise<string | undefined>;
  /** Replaces a token that the server refused. False if there is no other. */
  renew?(refused: string): Promise<boolean>;
}

/** A server that has never answered is more likely mistyped than restarting. */
const FIRST_CONTACT_MS = 3000;
/** These start and end sessions, or need none, so a stale token must not spoil them. */
const ANONYMOUS = ["CreateGuest", "SignIn", "RefreshSession", "SignOut", "ListGames"];

export class Connection implements Transport {
  private readonly transport: Transport;
  private reached = false;

  constructor(
    server: string | Transport,
    private readonly identity: Identity,
    readonly options: ConnectionOptions,
  ) {
    this.transport = typeof server === "string" ? createGrpcWebTransport({ baseUrl: addressOf(server) }) : server;
  }

  attempts(patienceMs = this.options.patienceMs ?? 45_000): Attempts {
    return new Attempts(() => (this.reached ? patienceMs : Math.min(patienceMs, FIRST_CONTACT_MS)));
  }

  async unary<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    signal: AbortSignal | undefined,
    timeoutMs: number | undefined,
    header: HeadersInit | undefined,
    input: MessageInitShape<I>,
    context?: ContextValues,
  ): Promise<UnaryResponse<I, O>> {
    const request = completed(method.input, input);
    const limit = timeoutMs ?? this.options.callTimeoutMs ?? 15_000;
    const send = (headers: Headers) => this.transport.unary(method, signal, limit, headers, request, context);
    const attempts = this.attempts();
    for (;;) {
      signal?.throwIfAborted();
      try {
        return await this.authorized(method.name, signal, header, send);
      } catch (error) {
        await attempts.recover(error, isRepeatable(method.name, request), signal);
      }
    }
  }

  /** Opens a stream once. Only its reader knows where to resume it. */
  async stream<I extends DescMessage, O extends DescMessage>(
    method: DescMethodStreaming<I, O>,
    signal: AbortSignal | undefined,
    timeoutMs: number | undefined,
    header: HeadersInit | undefined,
    input: AsyncIterable<MessageInitShape<I>>,
    context?: ContextValues,
  ): Promise<StreamResponse<I, O>> {
    // An attempt with a renewed token would find the iterator used up.
    const requests: MessageInitShape<I>[] = [];
    for await (const request of input) requests.push(request);
    const send = (headers: Headers) =>
      this.transport.stream(method, signal, timeoutMs, headers, each(requests), context);
    const response = await this.authorized(method.name, signal, header, send);
    return { ...response, message: this.reading(method.name, signal, response.message) };
  }

  private async *reading<T>(method: string, signal: AbortSignal | undefined, messages: AsyncIterable<T>) {
    try {
      yield* messages;
    } catch (cause) {
      this.fail(method, signal, cause);
    }
  }

  private async authorized<T>(
    method: string,
    signal: AbortSignal | undefined,
    given: HeadersInit | undefined,
    send: (headers: Headers) => Promise<T>,
  ): Promise<T> {
    const ours = !ANONYMOUS.includes(method) && !new Headers(given).has("authorization");
    for (let renewed = false; ; renewed = true) {
      const [headers, token] = [new Headers(given), ours ? await this.identity.token() : undefined];
      // The error of `Headers` itself would quote the token.
      if (token && !/^[ -~]+$/.test(token)) throw new TypeError("The token holds a character that no header can.");
      if (token) headers.set("authorization", `Bearer ${token}`);
      try {
        const response = await send(headers).catch((cause: unknown) => this.fail(method, signal, cause));
        this.reached = true;
        return response;
      } catch (error) {
        // An invalid token may only have been signed with a key that has since been retired.
        const stale = token && !renewed && refusedFor(error, "TOKEN_EXPIRED", "TOKEN_INVALID");
        if (!stale || !(await this.identity.renew?.(token))) throw error;
      }
    }
  }

  private fail(method: string, signal: AbortSignal | undefined, cause: unknown): never {
    signal?.throwIfAborted();
    const error = new ParlorError(method, cause);
    this.reached ||= error.reason !== undefined;
    this.options.onError?.(error);
    throw error;
  }
}

function addressOf(server: string): string {
  const address = server.trim();
  if (/^https?:\/\/[^/?#\s]+[^?#\s]*$/i.test(address)) return address;
  throw new TypeError(`"${server}" is not a server's address: give one like http://127.0.0.1:50051`);
}

// eslint-disable-next-line @typescript-eslint/require-await -- Connect asks for an asynchronous iterator.
async function* each<T>(items: T[]): AsyncIterable<T> {
  yield* items;
}
