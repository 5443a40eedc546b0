//! Promises about turns, moves, endings and forfeits.

use super::{legal_moves, play_out, random_move, samples};
use crate::{Chance, Game, Level, MAX_SEATS, QuickChance, Seat, Tactics, Viewer, choose};

/// Random play ends, with places exactly when nobody is to move, numbered as in 1, 1, 3.
pub fn random_play_ends<G: Game>() {
    assert!(!G::SEATS.is_empty() && usize::from(*G::SEATS.end()) <= MAX_SEATS, "no table has {:?} seats", G::SEATS);
    for sample in samples::<G>(20) {
        for state in &sample.states {
            assert!(state.to_move().iter().all(|seat| seat.0 < sample.seats), "a stranger is to move: {state:?}");
            assert_eq!(state.places().is_some(), state.to_move().is_empty(), "places come with the end: {state:?}");
            if let Some(places) = state.places() {
                assert_eq!(places.len(), usize::from(sample.seats), "every seat has a place: {state:?}");
            }
        }
    }
}

/// A listed move is accepted and listed once. A move that is listed only elsewhere in the game is refused.
pub fn exactly_the_listed_moves_are_accepted<G: Game>() {
    let mut chance = QuickChance::new(1);
    for sample in samples::<G>(4) {
        let assorted = sample.assorted_moves(&mut chance);
        for state in sample.spread(100) {
            for seat in state.to_move().iter() {
                let listed = legal_moves(state, seat);
                for (before, &chosen) in listed.iter().enumerate() {
                    assert_eq!(state.check(seat, chosen), Ok(()), "{chosen:?} is listed, but refused: {state:?}");
                    assert!(!listed[..before].contains(&chosen), "{chosen:?} is listed twice: {state:?}");
                }
                for &chosen in assorted.iter().filter(|chosen| !listed.contains(chosen)) {
                    assert!(state.check(seat, chosen).is_err(), "{chosen:?} is not listed, but accepted: {state:?}");
                }
            }
        }
    }
}

/// A seat that forfeits never moves again, and ranks below all others but those that forfeited before it. The game ends
/// when only one seat has not forfeited. A seat that is to move can always forfeit, or a clock could not end its turn.
pub fn forfeits_rank_last<G: Game>() {
    let mut chance = QuickChance::new(2);
    // Only the samples without forfeits of their own.
    for sample in samples::<G>(6).step_by(2) {
        for start in sample.spread(10) {
            assert!(start.to_move().iter().all(|seat| start.can_forfeit(seat)), "a mover cannot forfeit: {start:?}");
            assert!(!start.can_forfeit(Seat(sample.seats)), "a stranger can forfeit: {start:?}");
            let (mut state, mut gone) = (start.clone(), Vec::new());
            for _ in 0..=chance.below(sample.seats.into()) {
                let seat = Seat(chance.below(sample.seats.into()) as u8);
                if state.can_forfeit(seat) {
                    state.forfeit(seat);
                    gone.push(seat);
                }
                if gone.len() + 1 == sample.seats.into() {
                    assert!(state.to_move().is_empty(), "one seat is left, yet the game goes on: {state:?}");
                }
                if let Some((seat, chosen)) = random_move(&state, &mut chance) {
                    assert!(!gone.contains(&seat), "{seat:?} forfeited, yet is to move: {state:?}");
                    state.apply(seat, chosen, &mut chance);
                }
            }
            for state in play_out(state, &mut chance) {
                check_forfeited(&state, sample.seats, &gone);
            }
        }
    }
}

fn check_forfeited<G: Game>(state: &G, seats: u8, gone: &[Seat]) {
    for &seat in gone {
        assert!(!state.to_move().contains(seat) && !state.can_forfeit(seat), "{seat:?} is back: {state:?}");
    }
    let Some(places) = state.places() else { return };
    assert!(!Seat::all(seats).any(|seat| state.can_forfeit(seat)), "a seat can forfeit after the end: {state:?}");
    for (seat, place) in gone.iter().zip((1..=seats).rev()) {
        assert_eq!(places[seat.index()], place, "{gone:?} forfeited in this order: {state:?}");
    }
}

/// Bots of every level make legal moves, and the same one for the same seed.
pub fn bots_make_legal_moves<G: Tactics>() {
    for (sample, seed) in samples::<G>(2).zip(0..) {
        for (nth, state) in sample.spread(12).enumerate() {
            let level = if nth % 8 == 7 { Level::Hard } else { [Level::Easy, Level::Medium][nth % 2] };
            for seat in state.to_move().iter() {
                let think = || choose::<G>(&state.view(Viewer::Seat(seat)), seat, level, seed);
                let chosen = think();
                assert_eq!(state.check(seat, chosen), Ok(()), "{level:?} chose {chosen:?}: {state:?}");
                assert_eq!(think(), chosen, "{level:?} chose differently from the same seed: {state:?}");
            }
        }
    }
}
