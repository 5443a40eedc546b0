//! Promises about what must stay hidden.

use super::{legal_moves, onlookers, random_move, samples};
use crate::{Chance, Game, QuickChance, Seat, Viewer};

/// How many moves two games that differ in a secret are followed side by side.
const FOLLOWED: usize = 60;

/// What a bot imagines looks to its seat just like the real state, now and until an effect lets a secret out.
pub fn imagined_states_fit_the_view<G: Game>() {
    let mut chance = QuickChance::new(3);
    for sample in samples::<G>(4) {
        let probes = sample.assorted_moves(&mut chance);
        for state in sample.spread(8).filter(|state| !state.to_move().is_empty()) {
            for viewer in onlookers(sample.seats) {
                let imagined = G::imagine(&state.view(viewer), &mut chance);
                assert_alike(state, &imagined, viewer, &probes);
                follow([state.clone(), imagined], viewer, &probes, &mut chance);
            }
        }
    }
}

/// Two games that differ only in one seat's secret move look the same to everyone else, until an effect tells them
/// apart. No effect does so while another seat has yet to make its half of a simultaneous step.
pub fn secrets_change_nothing_that_others_see<G: Game>() {
    let mut chance = QuickChance::new(4);
    for sample in samples::<G>(6) {
        let probes = sample.assorted_moves(&mut chance);
        for state in &sample.states {
            for seat in state.to_move().iter() {
                let mut secrets = legal_moves(state, seat);
                secrets.retain(|&chosen| G::is_secret(chosen));
                if secrets.is_empty() {
                    continue;
                }
                let mut twins = [state.clone(), state.clone()];
                let [one, other] = twins.each_mut().map(|twin| twin.apply(seat, chance.pick(&secrets), &mut chance));
                assert!(one == other || state.to_move().len() == 1, "{one:?} tells a secret too soon: {state:?}");
                for viewer in onlookers(sample.seats).filter(|&viewer| one == other && viewer != Viewer::Seat(seat)) {
                    follow(twins.clone(), viewer, &probes, &mut chance);
                }
            }
        }
    }
}

/// Makes the same moves with the same draws in both games, for as long as they have the same effects.
fn follow<G: Game>([mut one, mut other]: [G; 2], viewer: Viewer, probes: &[G::Move], chance: &mut QuickChance) {
    for _ in 0..FOLLOWED {
        if one.places().is_some() || other.places().is_some() {
            return;
        }
        assert_alike(&one, &other, viewer, probes);
        let open_in_both = |&(seat, chosen): &(Seat, G::Move)| other.check(seat, chosen).is_ok();
        let Some((seat, chosen)) = (0..10).filter_map(|_| random_move(&one, chance)).find(open_in_both) else { return };
        if one.apply(seat, chosen, &mut chance.clone()) != other.apply(seat, chosen, chance) {
            return;
        }
    }
}

fn assert_alike<G: Game>(one: &G, other: &G, viewer: Viewer, probes: &[G::Move]) {
    let tells = |what| format!("{what} tells {viewer:?} a secret:\n{one:?}\n{other:?}");
    assert!(one.view(viewer) == other.view(viewer), "{}", tells("the view"));
    assert!(one.to_move() == other.to_move(), "{}", tells("who is to move"));
    let Viewer::Seat(seat) = viewer else { return };
    assert!(legal_moves(one, seat) == legal_moves(other, seat), "{}", tells("the list of moves"));
    if one.to_move().contains(seat) {
        let alike = probes.iter().all(|&probe| one.check(seat, probe) == other.check(seat, probe));
        assert!(alike, "{}", tells("a refusal"));
    }
}
