// Everyone bids in secret for a lot, and scores the bid. The game fails on a bid of 13.
export default {
  id: "auction",
  title: "Auction",
  seats: [1, 16],
  options: { most: 100, lot: "vase" },
  start: ({ seats, options }, ctx) => ({ ...options, worth: ctx.random(50), bids: Array(seats).fill(null) }),
  toMove: ({ bids }) => [...bids.keys()].filter((seat) => bids[seat] === null),
  legalMoves: () => [{ bid: 5 }, { bid: 6 }],
  check: ({ most }, _seat, move) => (move?.bid <= most ? undefined : `Bid a number up to ${most}.`),
  apply(state, seat, { bid }, ctx) {
    if (bid === 13) throw new Error("unlucky");
    console.log(`a bid for the ${state.lot}`);
    state.bids[seat] = bid;
    if (bid > 10) ctx.announce({ gasp: state.lot });
  },
  forfeit(state, seat) {
    state.bids[seat] = 0;
  },
  view: ({ lot, bids }, seat) => ({ lot, yourBid: bids[seat] ?? null }),
  scores: ({ bids }) => bids,
};
