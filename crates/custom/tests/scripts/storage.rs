//! The stored form of a state.

use parlor_engine::{Chance, QuickChance, Seat, Viewer};
use parlor_games::{Detail, Rules, Saved, Sight};

use crate::table::*;

#[test]
fn a_state_that_was_stored_in_format_2_still_plays() {
    let members = "forfeit() {}, toMove: (state) => (state.sum < 10 ? [0, 1] : []),";
    let mut table = Table::new(members, 3);
    // Seat 2 has forfeited, and seat 0 has added 2.
    let base = "28b52ffd20263101007b227365617473223a332c22676f616c223a31302c2273756d223a302c227475726e223a307d";
    let packed = "030103000300040028b52ffd20265d00001832317d02008090142a20";
    let bytes = |text| hex::decode(text).unwrap().into();
    table.step.game = Saved { base: bytes(base), packed: bytes(packed) };
    assert_eq!(table.state(), r#"{"seats":3,"goal":10,"sum":2,"turn":1}"#);
    assert!((0..4).all(|_| table.play(1, "2").unwrap().secret));
    assert_eq!(table.step.places.unwrap(), [1, 1, 3]);
}

#[test]
fn what_stays_as_it_was_at_the_start_takes_next_to_no_room() {
    let board = "start: (_, ctx) => ({ board: Array.from({ length: 9000 }, () => ctx.random(1e6)), seats: 1, goal: 10, sum: 0, turn: 0 }),";
    let mut table = Table::new(board, 1);
    table.play(0, "2").unwrap();
    assert!(table.state().len() > 60_000 && table.step.game.packed.len() < 100, "{}", table.step.game.packed.len());
}

#[test]
fn a_damaged_state_never_panics() {
    let (mut table, mut random) = (Table::new("forfeit() {},", 3), QuickChance::new(1));
    table.forfeit(&[2]).unwrap();
    let (sound, mut refused) = (table.step.game.clone(), 0);
    for _ in 0..3000 {
        let mut parts = [sound.base.to_vec(), sound.packed.to_vec()];
        let part = &mut parts[random.below(2) as usize];
        let at = random.below(part.len() as u32) as usize;
        if random.below(8) == 0 {
            part.truncate(at)
        } else {
            part[at] = random.below(256) as u8
        }
        let [base, packed] = parts.map(Into::into);
        table.step.game = Saved { base, packed };
        let sight = Sight { viewer: Viewer::Seat(Seat(0)), detail: Detail::Moves, over: false };
        refused += u32::from(table.game.show(&table.step.game, sight).is_err());
        table.play(0, "1").ok();
    }
    assert!(refused > 1000);
}
