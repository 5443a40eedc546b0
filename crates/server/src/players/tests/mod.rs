//! Tests of what crosses records, under seeded races and deaths between any two commits.

mod convergence;
mod damage;
mod limits;
mod old_accounts;
mod simulation;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Parser;
use parking_lot::Mutex;
use proptest::test_runner::{Config, RngSeed};

use self::simulation::Simulation;
use super::draft::HEAD_START;
use super::{Players, Settings, Unseat, revocations, throttle, usernames};
use crate::base::clock;
use crate::base::ids::{Kind, MatchId, PlayerId};
use crate::base::refusal::Result;
use crate::players::stored::{PlayerRecord, SignUp};

const HERE: std::net::IpAddr = std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST);

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    settings: Settings,
}

/// Notes whom the matches were told to unseat or forget. While the flag is set, some match needs a newer replica.
#[derive(Default)]
struct Forgotten(Mutex<Vec<PlayerId>>, AtomicBool);

#[async_trait::async_trait]
impl Unseat for Forgotten {
    async fn leave_all(&self, player: PlayerId) -> Result<()> {
        self.0.lock().push(player);
        Ok(())
    }

    async fn forget(&self, player: PlayerId) -> Result<bool> {
        self.0.lock().push(player);
        Ok(!self.1.load(Ordering::Relaxed))
    }
}

struct World {
    store: Arc<Simulation>,
    players: Players,
    forgotten: Arc<Forgotten>,
}

impl World {
    async fn new(seed: u64) -> Self {
        Self::on(Arc::new(Simulation::new(seed))).await
    }

    /// Another replica.
    async fn on(store: Arc<Simulation>) -> Self {
        let players = Players::open(store.clone(), Flags::parse_from(["serve"]).settings, Vec::new()).await.unwrap();
        Self { store, players, forgotten: Arc::default() }
    }

    /// In the order of their ids.
    async fn guests<const N: usize>(&self) -> [PlayerId; N] {
        let mut ids = [PlayerId::random(); N];
        for id in &mut ids {
            *id = PlayerId::parse(&self.players.sessions.create_guest("Ann").await.unwrap().0.id).unwrap();
        }
        ids.sort();
        ids
    }

    /// Only a match that is in the store is counted.
    fn a_match(&self) -> MatchId {
        let id = MatchId::random();
        self.store.overwrite(id.key(), "a match".into());
        id
    }

    /// Without a password, whose hash would take most of the time.
    async fn sign_up(&self, id: PlayerId, guest: bool, name: &str) -> Result<()> {
        self.players
            .usernames
            .begin_sign_up(id, guest, &SignUp { username: name.to_owned(), ..Default::default() })
            .await?;
        self.players.usernames.finish_sign_up(id).await
    }

    async fn edit(&self, id: PlayerId, change: impl Fn(&mut PlayerRecord)) {
        let editing = self.players.records.update(id, |draft| {
            change(&mut draft.record);
            draft.save();
            Ok(())
        });
        editing.await.unwrap();
    }

    /// Runs the job of each record that is due within a call's head start. False if there was none.
    async fn run_jobs(&self) -> bool {
        let due = self.store.due(clock::now() + HEAD_START);
        for (kind, id) in due.iter().filter_map(Kind::of) {
            // One that fails stays due.
            let _ = match kind {
                usernames::USERNAME => self.players.usernames.review(id).await,
                revocations::REVOCATIONS => self.players.revocations.prune().await,
                throttle::THROTTLE => throttle::expire(&*self.store, id).await,
                _ => self.players.run_player_job(PlayerId(id), &*self.forgotten).await,
            };
        }
        !due.is_empty()
    }

    /// Ends the faults, and does all the work that is left.
    async fn recover(&self) {
        self.store.set_faults(false);
        for _ in 0..10 {
            if !self.run_jobs().await {
                return;
            }
        }
        panic!("records keep coming due");
    }
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(5), ..Config::default() }
}

fn run<T>(test: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(test)
}
