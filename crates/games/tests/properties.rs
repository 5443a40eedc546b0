//! Seeded properties of every listed game, through the erased interface.
#![allow(clippy::unwrap_used)]

use parlor_engine::{FairChance, QuickChance, Viewer};
use parlor_games::GAMES;
use parlor_proto::v1 as pb;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn bytes_spliced_into_a_packed_state_are_refused_or_pack_back_the_same(
        game: Index,
        kept: Index,
        tail in prop::collection::vec(any::<u8>(), 0..40),
    ) {
        let game = game.get(GAMES);
        let start = game.start(*game.seats().end(), &pb::GameOptions::default(), &mut QuickChance::new(1));
        let start = start.unwrap().pack();
        for end in 0..=tail.len() {
            let bytes = [&start[..kept.index(start.len())], &tail[..end]].concat();
            if let Some(state) = game.unpack(&bytes) {
                state.view(Viewer::Referee);
                prop_assert_eq!(state.pack(), bytes);
            }
        }
    }

    /// A replica has only the packed state and the count of draws, and a verifier only the moves.
    #[test]
    fn a_match_that_is_stored_after_every_move_goes_as_one_that_never_is(
        game: Index,
        seed: [u8; 32],
        picks in prop::collection::vec(any::<Index>(), 0..60),
    ) {
        let (game, mut chance) = (game.get(GAMES), FairChance::new(&seed, [], 0));
        let mut kept = game.start(*game.seats().end(), &pb::GameOptions::default(), &mut chance).unwrap();
        let (mut packed, mut drawn) = (kept.pack(), chance.drawn());
        for pick in picks {
            let Some(seat) = kept.to_move().first() else { break };
            let (mut loaded, mut resumed) = (game.unpack(&packed).unwrap(), FairChance::new(&seed, [], drawn));
            let legal = kept.legal_moves(seat);
            prop_assert_eq!(&loaded.legal_moves(seat), &legal);
            let chosen = pick.get(&legal);
            let played = kept.play(seat, chosen, &mut chance).unwrap();
            prop_assert_eq!(loaded.play(seat, chosen, &mut resumed), Ok(played));
            (packed, drawn) = (loaded.pack(), resumed.drawn());
        }
        prop_assert_eq!(packed, kept.pack());
    }
}
