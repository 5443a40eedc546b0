//! Seeded properties of the pieces that games are built from.

use parlor_engine::{Chance, Places, QuickChance, Seat, SeatOrder, SeatSet};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_place_is_one_more_than_the_seats_that_did_better(merits in prop::collection::vec(0..4_u8, 1..=8)) {
        let places = Places::rank(merits.len() as u8, &SeatOrder::default(), |seat| merits[seat.index()]);
        let mut sorted = merits.clone();
        sorted.sort_by(|a, b| b.cmp(a));
        for (merit, &place) in merits.iter().zip(places.iter()) {
            prop_assert_eq!(sorted.iter().position(|other| other == merit), Some(usize::from(place) - 1));
        }
    }

    #[test]
    fn forfeits_fill_the_places_from_the_last_whatever_the_merit(
        merits: [u8; 8],
        order in Just(Seat::all(8).collect::<Vec<_>>()).prop_shuffle(),
        gone in 0..8_usize,
    ) {
        let mut forfeited = SeatOrder::default();
        order[..gone].iter().for_each(|&seat| forfeited.push(seat));
        let places = Places::rank(8, &forfeited, |seat| merits[seat.index()]);
        for (before, seat) in order[..gone].iter().enumerate() {
            prop_assert_eq!(usize::from(places[seat.index()]), 8 - before);
        }
    }

    #[test]
    fn a_seat_set_holds_what_was_put_in(seats in prop::collection::btree_set(0..8_u8, 0..=8), asked: u8) {
        let set: SeatSet = seats.iter().copied().map(Seat).collect();
        prop_assert!(set.iter().map(|seat| seat.0).eq(seats.iter().copied()));
        prop_assert_eq!((set.len(), set.first()), (seats.len(), seats.first().copied().map(Seat)));
        prop_assert_eq!(set.contains(Seat(asked)), seats.contains(&asked));
    }

    #[test]
    fn quick_draws_stay_below_their_limit(seed: u64, limit in 1..=u32::MAX) {
        prop_assert!(QuickChance::new(seed).below(limit) < limit);
    }
}
