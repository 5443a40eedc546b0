//! Counts moves, and times how long play takes to resume after a fault.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::PATIENCE;

#[derive(Default)]
pub(super) struct Pace {
    moves: AtomicU64,
    /// Those of them that `Play` acknowledged.
    streamed_moves: AtomicU64,
    /// For each running match in which nobody waits for a clock or a bot: the last event of each of its streams.
    streams: Mutex<HashMap<String, Vec<u32>>>,
}

impl Pace {
    pub fn count_move(&self) {
        self.moves.fetch_add(1, Relaxed);
    }

    pub fn moves(&self) -> u64 {
        self.moves.load(Relaxed)
    }

    pub fn count_streamed_move(&self) {
        self.streamed_moves.fetch_add(1, Relaxed);
    }

    pub fn streamed_moves(&self) -> u64 {
        self.streamed_moves.load(Relaxed)
    }

    pub fn watch(&self, id: &str, streams: usize) {
        self.streams().insert(id.to_owned(), vec![0; streams]);
    }

    pub fn unwatch(&self, id: &str) {
        self.streams().remove(id);
    }

    /// Whether there is play for a fault to interrupt.
    pub fn is_lively(&self) -> bool {
        self.streams().values().any(|streams| !streams.contains(&0))
    }

    pub fn delivered(&self, id: &str, stream: usize, sequence: u32) {
        if let Some(streams) = self.streams().get_mut(id) {
            streams[stream] = sequence;
        }
    }

    /// The time from now until every stream of every watched match has two more events, or the match's last. Two,
    /// because the first may have been stored before the fault.
    pub async fn resumption(&self) -> Duration {
        let began = Instant::now();
        let goal = |(id, streams): (&String, &Vec<u32>)| (id.clone(), streams.iter().max().map_or(0, |head| head + 2));
        let mut goals: Vec<_> = self.streams().iter().map(goal).collect();
        while !goals.is_empty() && began.elapsed() < PATIENCE {
            tokio::time::sleep(Duration::from_millis(5)).await;
            let all = self.streams();
            goals.retain(|(id, goal)| all.get(id).is_some_and(|streams| streams.iter().any(|last| last < goal)));
        }
        began.elapsed()
    }

    fn streams(&self) -> MutexGuard<'_, HashMap<String, Vec<u32>>> {
        self.streams.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
