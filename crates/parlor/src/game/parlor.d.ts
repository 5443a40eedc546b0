// The types of a Parlor game, for an editor. `parlor game new` writes this file, and Parlor does not read it.
//
// Put this line above `export default`, and `// @ts-check` at the top of the file:
//
//     /** @type {import("./parlor").Game<State, Move>} */
//
// States, options, moves, views and effects are JSON values: no Map, Set, class instance, NaN or cycle. A game has no
// clock, network, files or imports, and keeps all that changes in its state. `Math.random` and `Date` throw.

/** A place at the table, counted from 0. */
export type Seat = number;

/** A sentence that refuses something, and that the player sees. Nothing at all accepts it. */
export type Refusal = string | undefined | null | false | void;

/** Chance, and what everyone is told. Use it only during the call that it was given to. */
export interface Context {
  /** The match's next draw: a whole number from 0 to `n - 1`. Players can check every draw after the match. */
  random(n: number): number;
  /** Shuffles in place, and returns the list. Copy a constant first: `ctx.shuffle([...DECK])`. */
  shuffle<T>(list: T[]): T[];
  /** Sets the move's effect, which everyone sees: a roll, or bids that are now shown. The last call counts. */
  announce(effect: unknown): void;
}

/** The default export of a game's file. Only `start`, `apply` and `forfeit` may change a state. */
export interface Game<State = any, Move = any, View = State, Options = Record<string, any>> {
  /** Up to 40 lower-case letters, digits, `_` or `-`. It may not be a built-in game's. */
  id: string;
  /** The name for people. */
  title: string;
  /** The fewest and the most seats, from 1 to 16. */
  seats: [number, number];
  /** The defaults. A table may set any of them to another value of the same type. */
  options?: Options;

  /** Refuses a table's options. It is asked again if the match starts with fewer seats. */
  checkOptions?(options: Options, seats: number): Refusal;

  /** Returns the first state. */
  start(table: { seats: number; options: Options }, ctx: Context): State;

  /** The seats that may move: several in a simultaneous step, and none exactly when the game is over. */
  toMove(state: State): Seat[];

  /** At least one move, for a seat that is to move. The seat sees them, so they must not depend on a secret. */
  legalMoves(state: State, seat: Seat): Move[];

  /**
   * Refuses a move. Without it, a move is legal if it is listed. With it, it alone judges, so a game can take bids or
   * words, and `legalMoves` need offer only some. `move` is whatever a player sent: any JSON value, even `null`.
   */
  check?(state: State, seat: Seat, move: any): Refusal;

  /** Makes a legal move, by changing `state` in place. What it returns is ignored. */
  apply(state: State, seat: Seat, move: Move, ctx: Context): void;

  /** What a seat may see. `seat` is `null` for a spectator. Once the match is over, its export shows everything. */
  view(state: State, seat: Seat | null): View;

  /**
   * At the end, a number for each seat, higher being better. Places follow from them, with forfeits last.
   * A bot that cannot look as far as the end also asks earlier, so give the points so far if there are any.
   */
  scores(state: State): number[];

  /**
   * Asked before a move: whether only the mover sees it. Without it, a move is secret if another seat was to move at
   * any time during this decision, so the last of several bids is secret too.
   */
  isSecret?(state: State, seat: Seat, move: Move): boolean;

  /** Asked after a move: whether the seat's next decision belongs to the same turn. By default, no. */
  turnGoesOn?(state: State, seat: Seat): boolean;

  /** Whether the seat has something left to play. By default, yes. */
  canForfeit?(state: State, seat: Seat): boolean;

  /**
   * Takes the seat out, and play goes on while two are left. `toMove` may not name it again. Without this, a forfeit
   * ends the game, and the others share first place.
   */
  forfeit?(state: State, seat: Seat, ctx: Context): void;

  /**
   * A whole state that fits the view of a seat that is to move, with the secrets drawn at random. The draws are the
   * bot's own. With it, bots search. Without it, they pick at random.
   */
  imagine?(view: View, seat: Seat, ctx: Context): State;
}
