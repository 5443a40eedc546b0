// The Connect protocol, as connect-es speaks it.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { MatchService, PlayerService } from "parlor-client";
import { Server } from "../../typescript/test/server";

const server = new Server([]);
before(() => server.start());
after(() => server.remove());

function refusal(code: Code, reason: string): (error: unknown) => boolean {
  return (error) => {
    assert.ok(error instanceof ConnectError);
    assert.deepEqual([error.code, error.metadata.get("parlor-reason")], [code, reason]);
    assert.deepEqual(
      error.details.map((detail) => "type" in detail && detail.type),
      ["google.rpc.ErrorInfo"],
    );
    return true;
  };
}

for (const [format, useBinaryFormat] of Object.entries({ JSON: false, protobuf: true })) {
  const connect = () => {
    const transport = createConnectTransport({ baseUrl: server.url, useBinaryFormat, defaultTimeoutMs: 60_000 });
    return { players: createClient(PlayerService, transport), matches: createClient(MatchService, transport) };
  };

  test(`connect-es moves, and follows a match to its end, in ${format}`, async () => {
    const { players, matches } = connect();
    const { player, session } = await players.createGuest({ displayName: "Zoë" });
    assert.equal(player?.displayName, "Zoë");
    const signedIn = { headers: { authorization: `Bearer ${session?.accessToken ?? ""}` } };
    const { match } = await matches.createMatch({ gameId: "battle_sheep", entropy: Uint8Array.of(255) }, signedIn);
    const matchId = match?.id ?? "";

    const kinds: (string | undefined)[] = [];
    for await (const { item } of matches.streamEvents({ matchId }, signedIn)) {
      if (item.case === "snapshot") await matches.addBot({ matchId }, signedIn);
      if (item.case !== "event") continue;
      const { kind, position, sequence, tag } = item.value;
      kinds.push(kind.case);
      const move = position?.legalMoves[0];
      if (move && kind.case === "started") {
        await matches.submitMove({ matchId, move, expectedSequence: sequence, expectedTag: tag }, signedIn);
      } else if (move) {
        await matches.resignMatch({ matchId }, signedIn);
      }
    }
    assert.deepEqual(kinds, ["seatChanged", "started", "moved", "moved", "forfeited", "ended"]);
  });

  test(`connect-es reads the refusal of a call and of a stream, in ${format}`, async () => {
    const { matches } = connect();
    await assert.rejects(matches.createMatch({ gameId: "pachisi" }), refusal(Code.Unauthenticated, "TOKEN_MISSING"));
    const stream = matches.streamEvents({ matchId: "none" })[Symbol.asyncIterator]();
    await assert.rejects(stream.next(), refusal(Code.NotFound, "MATCH_NOT_FOUND"));
  });
}
