//! A crowd of players, each with a connection and a notice stream. Nine in ten play quick matches, and the tenth watches.
//!
//! After a warm-up it is measured whole. Then each kind of [`Work`] is done alone for a while, which tells its cost.

mod player;
mod work;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use parlor_client::Client;
use serde_json::{Value, json};
use tokio::task::{JoinSet, LocalSet};
use tokio::time::sleep;

use self::player::Player;
use self::work::Work;
use crate::WIDTH;

#[derive(clap::Args)]
pub struct Plan {
    players: usize,
    /// Seconds over which the players take their first seats. A short match lasts 80
    warm_up: f64,
    /// Seconds for which the whole is measured
    whole: f64,
    /// Seconds for which each kind of work is done alone; 0 leaves that out
    alone: f64,
    /// Moves by SubmitMove instead of Play
    #[arg(long)]
    unary: bool,
    /// Leaves out chat, which version 0.1.0 lacks
    #[arg(long)]
    no_chat: bool,
}

struct Crowd {
    plan: Plan,
    /// Players take them in turn.
    servers: Vec<String>,
    allowed: RefCell<Vec<Work>>,
    done: RefCell<BTreeMap<&'static str, u64>>,
    connections: Cell<usize>,
}

impl Crowd {
    fn connect(&self) -> Result<Client> {
        let server = &self.servers[self.connections.replace(self.connections.get() + 1) % self.servers.len()];
        Ok(Client::builder(server).patience(Duration::ZERO).two_way(!self.plan.unary).build()?)
    }

    fn allows(&self, work: Work) -> bool {
        self.allowed.borrow().contains(&work) && !(work == Work::Chat && self.plan.no_chat)
    }

    /// Rare work is hurried while it is done alone. At its own pace it would drown in the noise, and each piece would pay
    /// for waking an idle server.
    fn hurried(&self) -> Option<Work> {
        match self.allowed.borrow()[..] {
            [work @ (Work::Chat | Work::Reconnect | Work::Turnover)] if rand::random_ratio(1, 4) => Some(work),
            [Work::Watch] => Some(Work::Watch),
            _ => None,
        }
    }

    fn count(&self, work: Work) {
        *self.done.borrow_mut().entry(work.name()).or_default() += 1;
    }

    async fn phase(&self, name: &str, allowed: &[Work], seconds: f64) {
        self.allowed.replace(allowed.into());
        sleep(Duration::from_secs_f64(seconds)).await;
        eprintln!("measuring {}", json!({ "phase": name, "done": self.done.take() }));
    }

    async fn conduct(&self) {
        let Plan { warm_up, whole, alone, .. } = self.plan;
        self.phase("warm-up", &Work::ALL, warm_up).await;
        self.phase("whole", &Work::ALL, whole).await;
        if alone > 0.0 {
            // Moves come between the others, or the streams would fall silent and send heartbeats.
            for work in Work::ALL.into_iter().filter(|&work| work != Work::Move) {
                self.phase(Work::Move.name(), &[Work::Move], alone).await;
                self.phase(work.name(), &[work], alone).await;
            }
            self.phase(Work::Move.name(), &[Work::Move], alone).await;
            self.phase("rest", &[], alone).await;
        }
        // So that the last phase is read before the connections close.
        sleep(Duration::from_secs(1)).await;
    }
}

pub async fn run(servers: &str, plan: Plan) -> Result<Value> {
    let (servers, players) = (servers.split(',').map(str::to_owned).collect(), plan.players);
    let (allowed, done, connections) = Default::default();
    let crowd = Rc::new(Crowd { plan, servers, allowed, done, connections });
    let guests = stream::iter(0..players).map(|_| player::sign_in(&crowd));
    let guests: Vec<_> = guests.buffer_unordered(WIDTH).try_collect().await?;
    crowd.phase("connected", &[], 1.0).await;
    let listening = stream::iter(guests).enumerate().map(|(number, guest)| Player::new(crowd.clone(), number, guest));
    let listening: Vec<_> = listening.buffer_unordered(WIDTH).try_collect().await?;
    crowd.phase("listening", &[], 1.0).await;

    let (thread, mut living) = (LocalSet::new(), JoinSet::new());
    listening.into_iter().for_each(|player| drop(living.spawn_local_on(player.live(), &thread)));
    let running = async {
        tokio::select! {
            () = crowd.conduct() => Ok(json!({ "players": players })),
            Some(failed) = living.join_next() => match failed?? {},
        }
    };
    thread.run_until(running).await
}
