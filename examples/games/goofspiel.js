// @ts-check
// Goofspiel. Everyone holds the cards 1 to 13, and a shuffled pile has prizes worth 1 to 13 points.
//
// In each round one prize is turned up, and all bid a card for it, at once and in secret. The highest bid takes the
// prize; if it is tied, nobody does. A card can be bid only once. The most points win.

/**
 * @typedef {object} State
 * @property {number[]} prizes The first is turned up.
 * @property {number[][]} hands By seat. A bid stays in its hand until all are shown, so hands are no secret.
 * @property {(number | null)[]} bids By seat, in this round.
 * @property {number[]} points By seat.
 *
 * @typedef {ReturnType<typeof view>} View
 */

/** Several seats are to move at once, so Parlor keeps their moves secret. @type {(state: State) => number[]} */
const toMove = ({ hands, bids }) => [...hands.keys()].filter((seat) => hands[seat].length > 0 && bids[seat] === null);

/**
 * Shows the bids and gives the prize away, once all have bid.
 * @type {(state: State, ctx: import("./parlor").Context) => void}
 */
function settle(state, ctx) {
  if (toMove(state).length > 0) return;
  const { bids } = state;
  const prize = state.prizes.shift() ?? 0;
  const highest = Math.max(...bids.map((bid) => bid ?? 0));
  const wonBy = bids.indexOf(highest) === bids.lastIndexOf(highest) ? bids.indexOf(highest) : null;
  if (wonBy !== null) state.points[wonBy] += prize;
  ctx.announce({ prize, bids, wonBy });
  state.hands = state.hands.map((hand, seat) => hand.filter((card) => card !== bids[seat]));
  state.bids = bids.map(() => null);
}

/**
 * The prizes to come are sorted, as their order is a secret.
 * @param {State} state
 * @param {number | null} seat
 */
function view(state, seat) {
  return {
    prize: state.prizes[0],
    yourBid: seat === null ? undefined : (state.bids[seat] ?? undefined),
    waitingFor: toMove(state),
    points: state.points,
    prizesToCome: state.prizes.slice(1).sort((a, b) => a - b),
    hands: state.hands,
  };
}

/** @type {import("./parlor").Game<State, { bid: number }, View, { cards: number }>} */
export default {
  id: "goofspiel",
  title: "Goofspiel",
  seats: [2, 6],
  options: { cards: 13 },

  checkOptions({ cards }) {
    if (!Number.isInteger(cards) || cards < 2 || cards > 30) return "cards must be a whole number from 2 to 30";
  },

  start({ seats, options }, ctx) {
    const suit = () => Array.from({ length: options.cards }, (_, i) => i + 1);
    const hands = Array.from({ length: seats }, suit);
    return { prizes: ctx.shuffle(suit()), hands, bids: hands.map(() => null), points: hands.map(() => 0) };
  },

  toMove,

  legalMoves: (state, seat) => state.hands[seat].map((bid) => ({ bid })),

  apply(state, seat, { bid }, ctx) {
    state.bids[seat] = bid;
    settle(state, ctx);
  },

  // The others may have been waiting for this seat alone.
  forfeit(state, seat, ctx) {
    state.hands[seat] = [];
    state.bids[seat] = null;
    settle(state, ctx);
  },

  view,

  scores: (state) => state.points,

  // Guesses the order of the prizes, and the bids that lie face down.
  imagine({ prize, waitingFor, points, prizesToCome, hands }, _seat, ctx) {
    const hasBid = hands.map((hand, seat) => hand.length > 0 && !waitingFor.includes(seat));
    const bids = hands.map((hand, seat) => (hasBid[seat] ? hand[ctx.random(hand.length)] : null));
    return { prizes: [prize, ...ctx.shuffle(prizesToCome)], hands, bids, points };
  },
};
