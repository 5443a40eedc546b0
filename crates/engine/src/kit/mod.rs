//! The test kit: what must hold for every game, checked by seeded random play at every table size and variant.
//!
//! Each function is one test. It panics with the broken promise and the state that broke it.

mod rules;
mod secrets;
mod storage;

pub use rules::{bots_make_legal_moves, exactly_the_listed_moves_are_accepted, forfeits_rank_last, random_play_ends};
pub use secrets::{imagined_states_fit_the_view, secrets_change_nothing_that_others_see};
pub use storage::{damaged_storage_never_panics, state_survives_storage};

use crate::{Chance, Game, QuickChance, Seat, Viewer};

/// A random game that is longer than this is taken to be endless.
const LONGEST_GAME: usize = 20_000;

/// One random game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sample<G> {
    /// The size of its table.
    pub seats: u8,
    /// Every state from the start to the end.
    pub states: Vec<G>,
}

/// `each` random games for every table size and variant. In every other one, seats forfeit now and then.
pub fn samples<G: Game>(each: u64) -> impl Iterator<Item = Sample<G>> {
    let tables = G::SEATS.flat_map(|seats| G::variants().into_iter().map(move |options| (seats, options)));
    tables.zip(0..).flat_map(move |((seats, options), table)| {
        (0..each).map(move |round| {
            let mut chance = QuickChance::new(table << 32 | round);
            let mut states = play_out(G::start(seats, options, &mut chance), &mut chance);
            if round % 2 == 1 {
                add_forfeits(&mut states, seats, &mut chance);
            }
            Sample { seats, states }
        })
    })
}

/// Has some seats forfeit, each at a random later point of the game.
fn add_forfeits<G: Game>(states: &mut Vec<G>, seats: u8, chance: &mut QuickChance) {
    let mut at = 0;
    for _ in 0..=chance.below(seats.into()) {
        at += chance.below((states.len() - at) as u32) as usize;
        let (mut state, seat) = (states[at].clone(), Seat(chance.below(seats.into()) as u8));
        if state.can_forfeit(seat) {
            state.forfeit(seat);
            at += 1;
            states.splice(at.., play_out(state, chance));
        }
    }
}

/// `state`, and all that follow it under random play.
fn play_out<G: Game>(mut state: G, chance: &mut QuickChance) -> Vec<G> {
    let mut states = vec![state.clone()];
    while let Some((seat, chosen)) = random_move(&state, chance) {
        assert!(states.len() < LONGEST_GAME, "the game does not end: {state:?}");
        state.apply(seat, chosen, chance);
        states.push(state.clone());
    }
    states
}

/// A random move of a random seat that is to move.
fn random_move<G: Game>(state: &G, chance: &mut QuickChance) -> Option<(Seat, G::Move)> {
    let movers: Vec<_> = state.to_move().iter().collect();
    let seat = (!movers.is_empty()).then(|| chance.pick(&movers))?;
    let moves = legal_moves(state, seat);
    assert!(!moves.is_empty(), "{seat:?} is to move, but has no move: {state:?}");
    Some((seat, chance.pick(&moves)))
}

/// The seat's moves; none if it is not to move.
fn legal_moves<G: Game>(state: &G, seat: Seat) -> Vec<G::Move> {
    let mut moves = Vec::new();
    if state.to_move().contains(seat) {
        state.legal_moves(seat, &mut moves);
    }
    moves
}

/// Everyone from whom a secret may be kept.
fn onlookers(seats: u8) -> impl Iterator<Item = Viewer> {
    Seat::all(seats).map(Viewer::Seat).chain([Viewer::Spectator])
}

impl<G: Game> Sample<G> {
    /// The first states, where set-up moves are made, and about `count` more from all over the game.
    pub fn spread(&self, count: usize) -> impl Iterator<Item = &G> {
        let (opening, rest) = self.states.split_at(self.states.len().min(3));
        opening.iter().chain(rest.iter().rev().step_by(rest.len() / count + 1))
    }

    /// Moves that are legal somewhere in this game, and so mostly illegal elsewhere.
    fn assorted_moves(&self, chance: &mut QuickChance) -> Vec<G::Move> {
        let mut assorted = Vec::new();
        for state in self.spread(40) {
            let mut moves: Vec<_> = state.to_move().iter().flat_map(|seat| legal_moves(state, seat)).collect();
            chance.shuffle(&mut moves);
            assorted.extend(moves.into_iter().take(5));
        }
        assorted
    }
}
