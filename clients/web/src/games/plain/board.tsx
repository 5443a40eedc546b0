// Plays any game without a board: the view as text, and a button for each legal move.

import { type JsonValue, toJson } from "@bufbuild/protobuf";
import { GameViewSchema, type Move, MoveSchema } from "../api/proto";
import type { BoardProps, GameUi } from "./game";
import { Stage } from "./stage";

function spell(json: JsonValue): string {
  if (Array.isArray(json)) return `[${json.map(spell).join("; ")}]`;
  if (json === null || typeof json !== "object") return String(json);
  return `(${fieldsOf(json).join(", ")})`;
}

function fieldsOf(json: JsonValue | undefined): string[] {
  const fields = Object.entries((json ?? {}) as Record<string, JsonValue>);
  return fields.map(([name, value]) => `${name.replaceAll("_", " ")} ${spell(value)}`.replace(" ()", ""));
}

/** The fields of the one game that a message holds. None if the game is newer than this page's stubs. */
function gameFields(json: JsonValue): string[] {
  return fieldsOf(Object.values(json as Record<string, JsonValue>)[0]);
}

const AS_WRITTEN = { useProtoFieldName: true, alwaysEmitImplicit: true };

function spellMove(move: Move): string {
  return gameFields(toJson(MoveSchema, move, AS_WRITTEN)).join(", ");
}

function Board({ view, legalMoves, play }: BoardProps) {
  const lines = gameFields(toJson(GameViewSchema, view, AS_WRITTEN));
  return (
    <Stage>
      <pre class="card plain-view" tabIndex={0} aria-label="Position">
        {lines.join("\n") || "This page is older than this game, and cannot show its position."}
      </pre>
      <div class="controls plain-moves" role="group" aria-label="Legal moves">
        {legalMoves.map((move, index) => (
          <button key={index} type="button" data-spot onClick={() => play(move)}>
            {spellMove(move) || `Move ${index + 1}`}
          </button>
        ))}
      </div>
    </Stage>
  );
}

function Cover() {
  return (
    <svg class="cover plain" viewBox="0 0 400 200" aria-hidden="true">
      <image href="icon.svg" x={150} y={50} width={100} height={100} />
    </svg>
  );
}

export const plainUi: GameUi = {
  blurb: "Played here from a list of its moves.",
  Cover,
  rules: [],
  options: [],
  Board,
  narrate: ({ move }) => (move?.game.case ? `played ${spellMove(move)}` : "moved"),
  duration: () => 400,
  standing: () => "",
};
