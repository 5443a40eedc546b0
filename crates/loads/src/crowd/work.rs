//! The kinds of work that a crowd makes, and how often each player makes it.

use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Move,
    /// One player's call, and the opening of its stream.
    QuickMatch,
    /// A page of 20 running matches.
    Lobby,
    Chat,
    /// A spectator turns to another match.
    Watch,
    /// A new connection, on which both streams are opened again.
    Reconnect,
    /// A player resigns and leaves, and a new guest signs in.
    Turnover,
}

impl Work {
    /// A quick match comes after all that ends a match.
    pub const ALL: [Self; 7] =
        [Self::Move, Self::Turnover, Self::QuickMatch, Self::Lobby, Self::Chat, Self::Watch, Self::Reconnect];

    pub fn name(self) -> &'static str {
        match self {
            Self::Move => "moves",
            Self::QuickMatch => "quick matches",
            Self::Lobby => "lobby",
            Self::Chat => "chat",
            Self::Watch => "watching",
            Self::Reconnect => "reconnects",
            Self::Turnover => "leaving and signing in",
        }
    }

    /// The time until a player next does it. For the first two, that counts from when it can.
    pub fn pause(self) -> Duration {
        let at_random_every = |mean: f64| -mean * (1.0 - rand::random::<f64>()).ln();
        Duration::from_secs_f64(match self {
            Self::Move => rand::random_range(1.0..7.0),
            Self::QuickMatch => rand::random_range(1.0..3.0),
            Self::Lobby => 8.0,
            Self::Chat => at_random_every(120.0),
            Self::Watch => at_random_every(60.0),
            Self::Reconnect => at_random_every(300.0),
            Self::Turnover => at_random_every(600.0),
        })
    }
}
