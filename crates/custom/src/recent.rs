//! Every view of a new state is made before it is stored. They are kept for a moment, for the streams that want them next.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use parlor_games::Saved;
use sha2::{Digest, Sha256};

const MAX_BYTES: usize = 4 << 20;
/// Roughly what a text costs beside its characters.
const OVERHEAD: usize = 64;

/// What everyone sees of one state.
pub(crate) struct Views {
    pub spectator: String,
    /// By seat.
    pub seats: Vec<String>,
    /// By seat; none for a seat that is not to move.
    pub legal_moves: Vec<Vec<String>>,
}

impl Views {
    fn bytes(&self) -> usize {
        let texts = self.seats.iter().chain(self.legal_moves.iter().flatten()).chain([&self.spectator]);
        texts.map(|text| text.capacity() + OVERHEAD).sum()
    }
}

type Key = [u8; 32];

#[derive(Default)]
pub(crate) struct RecentViews(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    by_state: HashMap<Key, Arc<Views>>,
    oldest_first: VecDeque<(Key, usize)>,
    bytes: usize,
}

impl RecentViews {
    pub fn get(&self, game: &Saved) -> Option<Arc<Views>> {
        let key = key(game);
        self.0.lock().by_state.get(&key).cloned()
    }

    pub fn put(&self, game: &Saved, views: Views) {
        let (key, bytes) = (key(game), views.bytes());
        let mut dropped = Vec::new();
        // The serving thread waits for this lock, so what is dropped is freed after it.
        let mut entries = self.0.lock();
        dropped.extend(entries.by_state.insert(key, Arc::new(views)));
        if dropped.is_empty() {
            entries.oldest_first.push_back((key, bytes));
            entries.bytes += bytes;
        }
        while entries.bytes > MAX_BYTES
            && let Some((oldest, bytes)) = entries.oldest_first.pop_front()
        {
            dropped.extend(entries.by_state.remove(&oldest));
            entries.bytes -= bytes;
        }
    }
}

fn key(game: &Saved) -> Key {
    Sha256::new_with_prefix(&game.base).chain_update(&game.packed).finalize().into()
}
