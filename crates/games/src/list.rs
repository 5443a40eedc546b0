//! What a game gets by being listed.

/// For each `module::State`: exports the type, puts it in `GAMES`, and runs both test kits on it.
macro_rules! games {
    ($($module:ident::$game:ident,)+) => {
        $(pub use $module::$game;)+

        /// Every game, in the order that `ListGames` gives.
        pub static GAMES: &[&dyn AnyGame] = &[$(adapter::listed::<$game>()),+];

        #[cfg(test)]
        mod kit {
            $(mod $module {
                crate::list::tests! {
                    crate::$game:
                    parlor_engine::kit => [
                        random_play_ends,
                        exactly_the_listed_moves_are_accepted,
                        forfeits_rank_last,
                        bots_make_legal_moves,
                        imagined_states_fit_the_view,
                        secrets_change_nothing_that_others_see,
                        state_survives_storage,
                        damaged_storage_never_panics,
                    ]
                    crate::wire_kit => [
                        every_oneof_is_named_for_the_game,
                        options_and_moves_survive_protobuf,
                        empty_and_foreign_messages_are_refused,
                        a_garbled_move_is_played_or_changes_nothing,
                    ]
                }
            })+
        }
    };
}

/// A test for each check of each kit.
#[cfg(test)]
macro_rules! tests {
    ($game:ty: $($kit:path => [$($check:ident,)+])+) => {
        $($(#[test]
        fn $check() {
            use $kit as kit;
            kit::$check::<$game>();
        })+)+
    };
}

pub(crate) use games;
#[cfg(test)]
pub(crate) use tests;
