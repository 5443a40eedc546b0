//! Seeded random play, by a client that knows no rules.

use parlor_proto::v1::{ErrorReason, Event, Match, MatchState, Move};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use crate::{Player, eventually, reason_of};

/// The moves that a snapshot offers its viewer.
pub fn legal_moves(snapshot: &Match) -> &[Move] {
    snapshot.position.as_ref().map_or(&[], |position| &position.legal_moves)
}

/// The seats that may move in a snapshot.
pub fn seats_to_move(snapshot: &Match) -> &[u32] {
    snapshot.position.as_ref().map_or(&[], |position| &position.seats_to_move)
}

/// Whether the match is finished or aborted.
pub fn is_over(snapshot: &Match) -> bool {
    matches!(snapshot.state(), MatchState::Finished | MatchState::Aborted)
}

/// Plays the match to its end with random legal moves, and gives the last snapshot of the first player.
pub async fn play_out(id: &str, players: &[Player], seed: u64) -> Match {
    RandomPlay::new(id, players, seed).steps(usize::MAX).await;
    players[0].get(id).await.expect("the match can be read")
}

/// Makes random legal moves for some players of a match, in any order of seats, and waits for the other seats.
pub struct RandomPlay {
    id: String,
    players: Vec<Player>,
    random: StdRng,
}

impl RandomPlay {
    /// The seed fixes the choices, though not the server's dice.
    pub fn new(id: &str, players: &[Player], seed: u64) -> Self {
        Self { id: id.to_owned(), players: players.to_vec(), random: StdRng::seed_from_u64(seed) }
    }

    /// Waits until one of the players is to move, and gives that player and its snapshot; `None` once it is over.
    pub async fn turn(&mut self) -> Option<(Player, Match)> {
        eventually("a player's turn", async || {
            for _ in 0..self.players.len() {
                let snapshot = self.players[0].get(&self.id).await.expect("the match can be read");
                if is_over(&snapshot) {
                    return Some(None);
                }
                if !legal_moves(&snapshot).is_empty() {
                    return Some(Some((self.players[0].clone(), snapshot)));
                }
                self.players.rotate_left(1);
            }
            None
        })
        .await
    }

    /// One of the snapshot's legal moves.
    pub fn choose(&mut self, snapshot: &Match) -> Move {
        legal_moves(snapshot).choose(&mut self.random).expect("the viewer is to move").clone()
    }

    /// Makes one move, and gives its event; `None` once the match is over.
    pub async fn step(&mut self) -> Option<Event> {
        self.steps(1).await.pop()
    }

    /// Makes this many moves, or fewer if the match ends first, and gives their events.
    pub async fn steps(&mut self, count: usize) -> Vec<Event> {
        let mut events = Vec::new();
        while events.len() < count
            && let Some((player, mut from)) = self.turn().await
        {
            // While the turn goes on, each answer holds the next legal moves.
            while events.len() < count && !legal_moves(&from).is_empty() {
                let chosen = self.choose(&from);
                let event = match player.play(&from, &chosen).await {
                    // An answer does not show that the limit on events has ended the match just after it.
                    Err(status) if reason_of(&status) == Some(ErrorReason::MatchNotRunning) => break,
                    answer => answer.expect("a listed move is accepted"),
                };
                (from.sequence, from.tag, from.position) = (event.sequence, event.tag, event.position.clone());
                events.push(event);
            }
        }
        events
    }
}
