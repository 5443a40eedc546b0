// What the page needs in order to show a game. None of it decides what is legal: a board offers only the moves that
// the server has listed, and draws only what views and effects say.

import type { FunctionComponent } from "preact";
import type { Draw, Event, GameView, Move, Moved } from "parlor-client";

export type NameOf = (seat: number) => string;

export interface LastMove {
  sequence: number;
  moved: Moved;
}

/** Keeps a half-made move, as JSON, across a reload. */
export interface SavedDraft {
  read(): unknown;
  save(draft: unknown): void;
}

/** Of a seat that has nothing left to play, while others do. */
export interface Finish {
  /** Tells its player why. */
  text: string;
  /** Set if its place is settled. */
  place?: number;
}

export interface BoardProps {
  view: GameView;
  /** Empty unless the viewer may move now. */
  legalMoves: Move[];
  seatsToMove: number[];
  yourSeat: number | undefined;
  /** The move that led here, to be animated once. Unset after a snapshot. */
  last: LastMove | undefined;
  name: NameOf;
  /** Of all seats. */
  names: string[];
  play: (move: Move) => void;
  /** Set if the game may take moves that it does not list. Throws the refusal. */
  playTyped?: (move: Move) => Promise<void>;
  savedDraft?: SavedDraft;
}

interface Wording {
  label: string;
  hint: string;
}

/** A `bool` of the game's `Options`. With `off`, the form offers both values as equals. */
export interface GameOption {
  /** As the .proto file spells it. */
  field: string;
  on: Wording;
  off?: Wording;
}

export interface GameUi {
  blurb: string;
  Cover: FunctionComponent<{ title: string }>;
  rules: [topic: string, text: string][];
  options: GameOption[];
  Board: FunctionComponent<BoardProps>;
  /** Completes a sentence that begins with the mover's name. `view` is the one after the move. */
  narrate(moved: Moved, view: GameView | undefined, name: NameOf, names: string[]): string;
  narrateStart?(view: GameView | undefined, name: NameOf): string;
  /** Why a game that was played out ended, and what decided it. */
  narrateEnd?(view: GameView, places: number[], name: NameOf): string;
  finish?(view: GameView, seat: number): Finish | undefined;
  /** How many milliseconds it takes to follow the move. */
  duration(moved: Moved): number;
  /** A few words on how a seat is doing. */
  standing(view: GameView, seat: number): string;
  /** For a game with chance: whether each random result in the record is what the draws give. */
  chance?: { noun: string; check(events: Event[], draw: Draw): boolean[] };
}
