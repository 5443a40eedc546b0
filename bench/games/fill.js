// The peers' game: two seats take turns to mark a free cell of 200, for 60 moves.
export default {
  id: "fill",
  title: "Fill",
  seats: [2, 2],
  // How many free cells to offer as legal moves, and whether a move runs into a loop.
  options: { listed: 1, loop: false },
  start: ({ options }) => ({ board: ".".repeat(200), count: 0, ...options }),
  toMove: ({ count }) => (count < 60 ? [count % 2] : []),
  legalMoves({ board, listed }) {
    const free = [];
    for (let cell = board.indexOf("."); cell >= 0 && free.length < listed; cell = board.indexOf(".", cell + 1)) {
      free.push(cell);
    }
    return free;
  },
  check: ({ board }, seat, cell) => (Number.isInteger(cell) && board[cell] === "." ? null : "choose a free cell"),
  apply(state, seat, cell) {
    while (state.loop);
    state.board = state.board.slice(0, cell) + seat + state.board.slice(cell + 1);
    state.count += 1;
  },
  view: ({ board, count }) => ({ board, count }),
  scores: () => [0, 0],
};
