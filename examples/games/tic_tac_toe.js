// @ts-check
// Tic-tac-toe. Seat 0 is X and begins. Three marks in a row, a column or a diagonal win.

/** @typedef {{ grid: string[][], next: string }} State */

const MARKS = ["X", "O"];
const SIDE = [0, 1, 2];

/** @type {(grid: string[][], mark: string) => boolean} */
function hasLine(grid, mark) {
  const three = (a = "", b = "", c = "") => a === mark && b === mark && c === mark;
  const [top, middle, bottom] = grid;
  if (three(top[0], middle[1], bottom[2]) || three(top[2], middle[1], bottom[0])) return true;
  return SIDE.some((i) => three(...grid[i]) || three(top[i], middle[i], bottom[i]));
}

/** @type {import("./parlor").Game<State, { row: number, column: number }>} */
export default {
  id: "tic_tac_toe",
  title: "Tic-tac-toe",
  seats: [2, 2],
  start: () => ({ grid: SIDE.map(() => ["", "", ""]), next: "X" }),
  toMove: ({ next }) => (next ? [MARKS.indexOf(next)] : []),
  legalMoves: ({ grid }) =>
    SIDE.flatMap((y) => SIDE.filter((x) => !grid[y][x]).map((x) => ({ row: y + 1, column: x + 1 }))),
  apply(state, seat, { row, column }) {
    state.grid[row - 1][column - 1] = MARKS[seat];
    const over = hasLine(state.grid, MARKS[seat]) || !state.grid.flat().includes("");
    state.next = over ? "" : MARKS[1 - seat];
  },
  view: (state) => state,
  scores: ({ grid }) => MARKS.map((mark) => (hasLine(grid, mark) ? 1 : 0)),
  imagine: (view) => view,
};
