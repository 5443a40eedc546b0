//! A receiver that fails, hangs and comes back all through a run, and the wait for all that it is owed.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parlor_proto::v1::Match;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use tokio::time::sleep;

use super::check::{self, Told};
use crate::{Mood, PATIENCE, Receiver};

/// Changes the receiver's mood every second or so. It never returns.
pub(super) async fn upset(receiver: &Receiver, seed: u64) -> ! {
    let mut random = StdRng::seed_from_u64(seed);
    loop {
        receiver.set(*[Mood::WELL, Mood::WELL, Mood::Answer(500), Mood::Hang].choose(&mut random).expect("a mood"));
        sleep(Duration::from_millis(random.random_range(200..1500))).await;
    }
}

/// Makes the receiver well, and gives a line for each match of which it is not told rightly in the end.
pub(super) async fn audit(receiver: &Receiver, ended: &[Match]) -> Vec<String> {
    receiver.set(Mood::WELL);
    // A delivery that was unlucky seven times in a row waits a minute.
    let deadline = Instant::now() + 5 * PATIENCE;
    loop {
        let mut told = HashMap::<_, Vec<_>>::new();
        for hook in receiver.hooks().into_iter().filter(|hook| hook.accepted) {
            let (kind, table) = (hook.json()["type"].as_str().unwrap_or_default().to_owned(), hook.data().r#match);
            let table = table.unwrap_or_default();
            told.entry(table.id.clone()).or_default().push(Told { id: hook.id().to_owned(), kind, table });
        }
        let judge = |table: &Match| {
            let verdict = check::webhooks(table, told.get(&table.id).map_or(&[], Vec::as_slice));
            verdict.err().map(|violation| format!("match {}: {violation}", table.id))
        };
        let violations: Vec<_> = ended.iter().filter_map(judge).collect();
        if violations.is_empty() || Instant::now() > deadline {
            return violations;
        }
        sleep(Duration::from_millis(250)).await;
    }
}
