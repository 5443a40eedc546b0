//! Promises about the stored form.

use super::{onlookers, random_move, samples};
use crate::{Chance, Game, Level, MAX_SEATS, QuickChance, Seat, Tactics, Viewer, choose, pack, unpack};

/// Every event of a match holds a packed state, so this much is paid for each move.
const MOST_BYTES: usize = 100;

/// Every state packs into at most 100 bytes, and unpacks to its equal. Cut short or lengthened, it is refused.
pub fn state_survives_storage<G: Game>() {
    for state in samples::<G>(8).flat_map(|sample| sample.states) {
        let mut packed = pack(&state);
        assert!(packed.len() <= MOST_BYTES, "{} bytes are too many for {state:?}", packed.len());
        assert_eq!(unpack::<G>(&packed).as_ref(), Some(&state), "the state changed in storage");
        assert_eq!(unpack::<G>(&packed[..packed.len() - 1]), None, "a byte too few is accepted");
        packed.push(0);
        assert_eq!(unpack::<G>(&packed), None, "a byte too many is accepted");
    }
}

/// A packed state with bits flipped is refused, or else is as safe to use as any other.
pub fn damaged_storage_never_panics<G: Tactics>() {
    let mut chance = QuickChance::new(5);
    for sample in samples::<G>(2) {
        for packed in sample.spread(10).map(pack) {
            let bits = 8 * packed.len() as u32;
            for bit in 0..bits {
                let mut damaged = packed.clone();
                let more = (0..chance.below(3)).map(|_| chance.below(bits));
                for bit in more.chain([bit]) {
                    damaged[bit as usize / 8] ^= 1 << (bit % 8);
                }
                if let Some(state) = unpack::<G>(&damaged) {
                    exercise(state, &mut chance);
                }
            }
        }
    }
}

/// Does to a state all that a server may, for a few moves.
fn exercise<G: Tactics>(mut state: G, chance: &mut QuickChance) {
    if let Some(seat) = state.to_move().first() {
        choose::<G>(&state.view(Viewer::Seat(seat)), seat, Level::Easy, chance.below(u32::MAX).into());
    }
    for viewer in onlookers(*G::SEATS.end()).chain([Viewer::Referee]) {
        state.view(viewer);
    }
    for _ in 0..8 {
        assert_eq!(unpack::<G>(&pack(&state)).as_ref(), Some(&state), "an accepted state leads to one that is not");
        assert_eq!(state.places().is_some(), state.to_move().is_empty(), "places come with the end: {state:?}");
        let Some((seat, chosen)) = random_move(&state, chance) else { return };
        let leaver = Seat(chance.below(4 * MAX_SEATS as u32) as u8);
        if state.can_forfeit(leaver) {
            state.forfeit(leaver);
        } else {
            state.apply(seat, chosen, chance);
        }
    }
}
