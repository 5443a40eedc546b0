// @ts-check
// A game for Parlor. It works as it is, so change it step by step into yours. parlor.d.ts describes every member.
//
// The rules: take one to three stones from the heap. Whoever takes the last one wins.

/**
 * All that changes during a match. It is stored as JSON after every move.
 * @typedef {{ seats: number, stones: number, turn: number }} State
 *
 * What a player sends.
 * @typedef {{ take: number }} Move
 */

const TAKES = [1, 2, 3];

/** @type {import("./parlor").Game<State, Move>} */
export default {
  id: "my_game",
  title: "My Game",
  // The fewest and the most seats.
  seats: [2, 4],
  // The defaults, which a table may change.
  options: { stones: 15 },

  // A sentence refuses a table's options.
  checkOptions({ stones }) {
    if (!Number.isInteger(stones) || stones < 1 || stones > 100) return "stones must be a whole number from 1 to 100";
  },

  // The first state. All chance comes from ctx.random(n) and ctx.shuffle(list), so that players can check it.
  start({ seats, options }, ctx) {
    return { seats, stones: options.stones, turn: ctx.random(seats) };
  },

  // The seats that may move, counted from 0. With none, the game is over.
  toMove(state) {
    return state.stones > 0 ? [state.turn] : [];
  },

  // Parlor offers these moves, and refuses any other.
  legalMoves(state) {
    return TAKES.filter((take) => take <= state.stones).map((take) => ({ take }));
  },

  // Makes a move, by changing the state in place.
  apply(state, seat, move) {
    state.stones -= move.take;
    if (state.stones > 0) state.turn = (seat + 1) % state.seats;
  },

  // What a seat may see. A game with secrets takes `seat` too, which is null for a spectator, and leaves them out.
  view(state) {
    return state;
  },

  // At the end, a number for each seat. The highest wins.
  scores(state) {
    return Array.from({ length: state.seats }, (_, seat) => (seat === state.turn ? 1 : 0));
  },

  // A whole state that fits a view, with any secrets guessed. Bots think ahead with it, and play at random without.
  imagine(view) {
    return view;
  },
};
