// @ts-check
// Crazy Eights. Be the first to get rid of your cards.
//
// On your turn, play a card of the top card's rank or of the suit to follow. An eight goes on anything, and names the
// next suit. You may draw as often as you like before you play. Once the stock is empty, pass if you cannot play.
//
// A deal ends when a hand is empty, or when everyone has passed in a row. The cheapest hand then scores what the
// others are worth, and the cards are dealt again, until someone has reached the target.

/**
 * @typedef {object} State
 * @property {number} target
 * @property {number[]} points By seat.
 * @property {number[]} playing The seats that have not forfeited.
 * @property {number} deal Counted from 1.
 * @property {number} turn
 * @property {number} passes In a row.
 * @property {string} suit The suit to follow.
 * @property {string[][]} hands By seat.
 * @property {string[]} stock Face down. Cards are drawn from its end.
 * @property {string[]} pile Face up. Its last card is on top.
 *
 * @typedef {{ play: string, suit?: string } | "draw" | "pass"} Move
 * @typedef {ReturnType<typeof view>} View
 */

const SUITS = ["♣", "♦", "♥", "♠"];
const RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];
const DECK = SUITS.flatMap((suit) => RANKS.map((rank) => rank + suit));

/** @type {(card: string) => string} */
const rankOf = (card) => card.slice(0, -1);

/** @type {(card: string) => string} */
const suitOf = (card) => card.slice(-1);

/** An eight is worth 50, a court card 10, and any other its number. @type {(card: string) => number} */
const worth = (card) => (rankOf(card) === "8" ? 50 : Math.min(RANKS.indexOf(rankOf(card)) + 1, 10));

/** @type {(numbers: number[]) => number} */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @type {(state: State) => boolean} */
const isOver = (state) => Math.max(...state.points) >= state.target;

/** @type {(state: State) => number} */
const nextSeat = (state) => state.playing.find((seat) => seat > state.turn) ?? state.playing[0];

/** @type {(state: State, ctx: import("./parlor").Context) => void} */
function deal(state, ctx) {
  const stock = ctx.shuffle([...DECK]);
  const size = state.playing.length === 2 ? 7 : 5;
  state.hands = state.points.map((_, seat) => (state.playing.includes(seat) ? stock.splice(-size) : []));
  state.pile = stock.splice(-1);
  state.stock = stock;
  state.suit = suitOf(state.pile[0]);
  state.passes = 0;
  state.deal += 1;
}

/** @type {(state: State, ctx: import("./parlor").Context) => void} */
function endDeal(state, ctx) {
  const held = state.hands.map((hand) => sum(hand.map(worth)));
  const winner = state.playing.reduce((best, seat) => (held[seat] < held[best] ? seat : best));
  const points = sum(held) - held[winner];
  state.points[winner] += points;
  ctx.announce({ dealWonBy: winner, points });
  if (!isOver(state)) deal(state, ctx);
}

/**
 * Everyone sees the pile and how many cards each seat holds. Only its owner sees a hand, and nobody sees the stock.
 * @param {State} state
 * @param {number | null} seat
 */
function view(state, seat) {
  const { suit, pile, points, target, deal, turn, passes, playing } = state;
  return {
    topCard: pile[pile.length - 1],
    suit,
    hand: seat === null ? undefined : state.hands[seat],
    cardsHeld: state.hands.map((hand) => hand.length),
    cardsInStock: state.stock.length,
    points,
    target,
    deal,
    turn,
    passes,
    playing,
    pile,
  };
}

/** @type {import("./parlor").Game<State, Move, View, { target: number }>} */
export default {
  id: "crazy_eights",
  title: "Crazy Eights",
  seats: [2, 5],
  options: { target: 100 },

  checkOptions({ target }) {
    if (!Number.isInteger(target) || target < 1 || target > 2000) return "target must be a whole number from 1 to 2000";
  },

  start({ seats, options: { target } }, ctx) {
    const playing = [...Array(seats).keys()];
    const points = playing.map(() => 0);
    const turn = ctx.random(seats);
    const state = { target, points, playing, deal: 0, turn, passes: 0, suit: "", hands: [], stock: [], pile: [] };
    deal(state, ctx);
    return state;
  },

  toMove: (state) => (isOver(state) ? [] : [state.turn]),

  legalMoves({ hands, pile, stock, suit }, seat) {
    const rank = rankOf(pile[pile.length - 1]);
    /** @type {Move[]} */
    const moves = [];
    for (const card of hands[seat]) {
      if (card.startsWith("8")) moves.push(...SUITS.map((suit) => ({ play: card, suit })));
      else if (card.startsWith(rank) || card.endsWith(suit)) moves.push({ play: card });
    }
    if (stock.length > 0) moves.push("draw");
    return moves.length > 0 ? moves : ["pass"];
  },

  apply(state, seat, move, ctx) {
    const hand = state.hands[seat];
    if (move === "draw") {
      hand.push(...state.stock.splice(-1));
      return;
    }
    if (move === "pass") {
      state.passes += 1;
    } else {
      hand.splice(hand.indexOf(move.play), 1);
      state.pile.push(move.play);
      state.suit = move.suit ?? suitOf(move.play);
      state.passes = 0;
    }
    state.turn = nextSeat(state);
    if (hand.length === 0 || state.passes === state.playing.length) endDeal(state, ctx);
  },

  // Only a draw leaves the turn where it was.
  turnGoesOn: (state, seat) => state.turn === seat,

  // The hand goes under the stock, unseen.
  forfeit(state, seat) {
    state.stock.unshift(...state.hands[seat].splice(0));
    state.playing = state.playing.filter((other) => other !== seat);
    state.passes = 0;
    if (state.turn === seat && state.playing.length > 0) state.turn = nextSeat(state);
  },

  view,

  scores: (state) => state.points,

  // Deals the cards that this seat has not seen to the other hands and the stock.
  imagine({ hand = [], cardsHeld, pile, suit, points, target, deal, turn, passes, playing }, seat, ctx) {
    const seen = new Set([...hand, ...pile]);
    const stock = ctx.shuffle(DECK.filter((card) => !seen.has(card)));
    const hands = cardsHeld.map((count, holder) => (holder === seat ? hand : stock.splice(0, count)));
    return { target, points, playing, deal, turn, passes, suit, hands, stock, pile };
  },
};
