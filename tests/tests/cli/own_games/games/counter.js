// Seats count up in turn, for ever unless the options say otherwise.
export default {
  id: "counter",
  title: "Counter",
  seats: [2, 3],
  options: { endsAt: -1, failsAt: -1, padding: 0 },
  start: ({ seats, options }) => ({ ...options, seats, count: 0 }),
  toMove: ({ count, endsAt, seats }) => (count === endsAt ? [] : [count % seats]),
  legalMoves: () => ["up", "on"],
  apply(state, _seat, _move, ctx) {
    if (state.count === state.failsAt) throw new Error("lost count");
    if (state.padding > 0) ctx.announce("x".repeat(state.padding));
    state.count += 1;
  },
  view: ({ count }) => ({ count }),
  scores: ({ seats }) => Array(seats).fill(0.5),
};
