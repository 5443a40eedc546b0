//! One place in the crowd, which one guest after another takes.

use std::convert::Infallible;
use std::future::pending;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parlor_client::v1::{ErrorReason, ListMatchesRequest, Listing, MatchState, QuickMatchRequest};
use parlor_client::{Client, LiveMatch, Notice, NoticeStream, Update};
use rand::seq::IndexedRandom;
use tokio::time::{Instant, sleep_until};

use super::{Crowd, Work};

const GAMES: [&str; 3] = ["pachisi", "battle_sheep", "droid_rps"];

pub struct Player {
    crowd: Rc<Crowd>,
    /// `None` for one who only watches.
    game: Option<&'static str>,
    client: Client,
    notices: NoticeStream,
    live: Option<LiveMatch>,
    /// A match on the last page of the lobby.
    noticed: Option<String>,
    agenda: Vec<(Instant, Work)>,
}

pub async fn sign_in(crowd: &Crowd) -> Result<Client> {
    let client = crowd.connect()?;
    client.create_guest("Bench").await?;
    Ok(client)
}

impl Player {
    pub async fn new(crowd: Rc<Crowd>, number: usize, client: Client) -> Result<Self> {
        let game = (!number.is_multiple_of(10)).then_some(GAMES[number % GAMES.len()]);
        let notices = client.stream_notices().await?;
        Ok(Self { crowd, game, client, notices, live: None, noticed: None, agenda: Vec::new() })
    }

    pub async fn live(mut self) -> Result<Infallible> {
        let within = |time: Duration| Instant::now() + time.mul_f64(rand::random());
        let first = if self.game.is_some() { Work::QuickMatch } else { Work::Watch };
        self.agenda.push((within(Duration::from_secs_f64(self.crowd.plan.warm_up)), first));
        self.agenda.push((within(Work::Lobby.pause()), Work::Lobby));
        [Work::Chat, Work::Reconnect, Work::Turnover].into_iter().for_each(|work| self.plan(work));
        loop {
            let &(time, work) = self.agenda.iter().min_by_key(|(time, _)| *time).context("nothing is planned")?;
            tokio::select! {
                notice = self.notices.next() => ensure!(notice? != Notice::Reset, "a notice stream broke"),
                update = next_update(&mut self.live) => self.look(update?.is_none()).await?,
                () = sleep_until(time) => {
                    self.agenda.retain(|&(_, planned)| planned != work);
                    let is_done = self.attempt(work).await?;
                    if let Some(rare) = self.crowd.hurried().filter(|_| work == Work::Lobby) {
                        self.attempt(rare).await?;
                    }
                    match work {
                        Work::Move => self.look(false).await?,
                        Work::QuickMatch if is_done => {}
                        _ => self.plan(work),
                    }
                }
            }
        }
    }

    fn plan(&mut self, work: Work) {
        if self.agenda.iter().all(|&(_, planned)| planned != work) {
            self.agenda.push((Instant::now() + work.pause(), work));
        }
    }

    /// Plans what the match now calls for.
    async fn look(&mut self, is_over: bool) -> Result<()> {
        let Some(live) = &self.live else { return Ok(()) };
        let merged_into = &live.current().next_match_id;
        if !is_over {
            if !live.legal_moves().is_empty() {
                self.plan(Work::Move);
            }
        } else if self.game.is_some() && !merged_into.is_empty() {
            self.live = Some(Box::pin(self.client.follow(merged_into)).await?);
        } else {
            self.leave_table();
        }
        Ok(())
    }

    fn leave_table(&mut self) {
        if self.live.take().is_some() && self.game.is_some() {
            self.plan(Work::QuickMatch);
        }
    }

    async fn attempt(&mut self, work: Work) -> Result<bool> {
        let is_done = self.crowd.allows(work) && Box::pin(self.act(work)).await.context(work.name())?;
        if is_done {
            self.crowd.count(work);
        }
        Ok(is_done)
    }

    /// False if there was nothing to do.
    async fn act(&mut self, work: Work) -> Result<bool> {
        let seated = self.live.as_mut().filter(|_| self.game.is_some());
        match (work, seated) {
            (Work::Move, Some(live)) => {
                let Some(chosen) = live.legal_moves().choose(&mut rand::rng()).cloned() else { return Ok(false) };
                return Ok(live.submit(chosen).await?.is_some());
            }
            (Work::Chat, Some(live)) => {
                drop(self.client.send_chat(&live.current().id, "Well played, that one!").await?)
            }
            (Work::Move | Work::Chat, None) => return Ok(false),
            (Work::QuickMatch, _) => {
                let request = QuickMatchRequest { game_id: self.game.unwrap_or_default().into(), ..Default::default() };
                self.live = Some(self.client.follow(&self.client.quick_match(request).await?.id).await?);
            }
            (Work::Lobby, _) => {
                let request = ListMatchesRequest { listing: Listing::Watchable.into(), ..Default::default() };
                let page = self.client.list_matches(request).await?.matches;
                self.noticed = page.choose(&mut rand::rng()).map(|table| table.id.clone());
            }
            (Work::Watch, _) => {
                let Some(id) = self.noticed.as_ref().filter(|_| self.game.is_none()) else { return Ok(false) };
                self.live = Some(self.client.follow(id).await?);
            }
            (Work::Reconnect, _) => {
                let client = self.crowd.connect()?;
                client.set_session(self.client.session().context("no session")?);
                self.go_on_with(client).await?;
            }
            (Work::Turnover, seated) => {
                if let Some(live) = seated {
                    give_up(&self.client, live).await?;
                }
                self.leave_table();
                self.go_on_with(sign_in(&self.crowd).await?).await?;
            }
        }
        Ok(true)
    }

    async fn go_on_with(&mut self, client: Client) -> Result<()> {
        self.notices = client.stream_notices().await?;
        if let Some(live) = self.live.take() {
            self.live = Some(client.follow_from(live.current().clone()).await?);
        }
        self.client = client;
        Ok(())
    }
}

async fn next_update(live: &mut Option<LiveMatch>) -> parlor_client::Result<Option<Update>> {
    match live {
        Some(live) => live.next().await,
        None => pending().await,
    }
}

async fn give_up(client: &Client, live: &LiveMatch) -> Result<()> {
    let table = live.current();
    let given_up = match table.state() {
        MatchState::Waiting => client.leave_match(&table.id).await,
        _ => client.resign_match(&table.id).await,
    };
    match given_up.as_ref().err().and_then(|error| error.reason()) {
        // The match has just ended.
        Some(ErrorReason::MatchNotRunning | ErrorReason::NothingToForfeit) => Ok(()),
        _ => Ok(given_up.map(drop)?),
    }
}
