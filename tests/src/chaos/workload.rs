//! Keeps tables of every kind in play, has each match checked as it ends, and audits them all once more at the end.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::future::{join_all, try_join_all};
use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{self, BotLevel, ErrorReason, Match, OnTimeout, TableSettings};
use prost::Message;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use sha2::{Digest, Sha256};

use super::history::{History, Viewer};
use super::pace::Pace;
use super::retry::{PAUSE, settled};
use super::viewer::Sitter;
use super::{Report, check};
use crate::{GAMES, PATIENCE, Player, clock, reason_of, table_with};

pub(super) const TURN_TIMEOUT: Duration = Duration::from_secs(1);

const AUDITS_AT_ONCE: usize = 8;

/// From examples/games. One has hidden hands, and the other secret moves that all make at once.
pub(super) const SCRIPT_GAMES: [&str; 2] = ["crazy_eights", "goofspiel"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    Plain,
    Rated,
    Bot,
    Clock(OnTimeout),
    /// With time banks, draw offers and chat.
    Banks,
}

/// Table number n keeps style n, and goes through the games.
const STYLES: [Style; 7] = [
    Style::Plain,
    Style::Rated,
    Style::Bot,
    Style::Clock(OnTimeout::StandIn),
    Style::Clock(OnTimeout::Forfeit),
    Style::Banks,
    Style::Plain,
];

pub(super) struct Workload {
    pub pace: Pace,
    anonymous: Player,
    winding_down: AtomicBool,
    all_features: AtomicBool,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    report: Report,
    outages: Vec<Range<SystemTime>>,
    ended: Vec<Ended>,
}

/// A match that has been played and checked.
struct Ended {
    snapshot: Match,
    /// Its players by seat, if it was rated.
    rated: Vec<Player>,
    first_player: Player,
    /// Whether every replica sent webhooks when it was opened.
    announced: bool,
    /// Of its log and its chat, as they were checked.
    digest: [u8; 32],
}

fn digest(log: &[v1::Event], chat: &[v1::ChatMessage]) -> [u8; 32] {
    let parts = log.iter().map(Message::encode_to_vec).chain(chat.iter().map(Message::encode_to_vec));
    parts.fold(Sha256::new(), Sha256::chain_update).finalize().into()
}

impl Workload {
    /// It begins with what version 0.1.0 has.
    pub fn new(anonymous: Player) -> Self {
        let (pace, winding_down, all_features, tally) = Default::default();
        Self { pace, anonymous, winding_down, all_features, tally }
    }

    /// Has new tables use `Play`, banks, draws, chat and script games too, and expects webhooks about them.
    pub fn use_all_features(&self) {
        self.all_features.store(true, Relaxed);
    }

    pub fn has_all_features(&self) -> bool {
        self.all_features.load(Relaxed)
    }

    pub fn note_violation(&self, violation: String) {
        self.tally().report.violations.push(violation);
    }

    pub fn is_sound(&self) -> bool {
        self.tally().report.violations.is_empty()
    }

    pub fn violations(&self) -> Vec<String> {
        self.tally().report.violations.clone()
    }

    /// Notes a time in which the whole service was away for long enough that no bank may be charged for it.
    pub fn note_outage(&self, outage: Range<SystemTime>) {
        self.tally().outages.push(outage);
    }

    /// Has every player resign at its next turn, and no table open.
    pub fn wind_down(&self) {
        self.winding_down.store(true, Relaxed);
    }

    pub fn is_winding_down(&self) -> bool {
        self.winding_down.load(Relaxed)
    }

    /// Plays one match after another.
    pub async fn keep_table(self: Arc<Self>, number: usize, seed: u64) {
        let (style, mut random) = (STYLES[number % STYLES.len()], StdRng::seed_from_u64(seed));
        for game in GAMES.into_iter().chain(SCRIPT_GAMES).cycle().skip(number) {
            let all_features = self.has_all_features();
            if self.is_winding_down() {
                return;
            } else if SCRIPT_GAMES.contains(&game) && !all_features {
                continue;
            }
            let style = if style == Style::Banks && !all_features { Style::Plain } else { style };
            if let Err(error) = self.play(game, style, all_features, &mut random).await {
                return self.note_violation(format!("{game}, {style:?}: {error:#}"));
            }
        }
    }

    async fn play(&self, game: &str, style: Style, announced: bool, random: &mut StdRng) -> Result<()> {
        let (id, players) = self.open(game, style, random).await.context("opening a table")?;
        let seated = players.iter().zip(0..).map(|(player, seat)| (player, Some(seat)));
        let sitters = seated.chain([(&self.anonymous, None)]).enumerate().map(|(number, (player, seat))| Sitter {
            workload: self,
            id: &id,
            player,
            number,
            dawdles: matches!(style, Style::Clock(_)),
            sociable: style == Style::Banks,
            // Short rated matches put more results at risk.
            resigns_after: if style == Style::Rated { random.random_range(5..100) } else { u32::MAX },
            random: StdRng::seed_from_u64(random.random()),
            record: Viewer { seat, ..Viewer::default() },
        });
        let following: Vec<_> = sitters.map(Sitter::follow).collect();
        if matches!(style, Style::Plain | Style::Rated) {
            self.pace.watch(&id, following.len());
        }
        let viewers = try_join_all(following).await;
        self.pace.unwatch(&id);
        let viewers = viewers.with_context(|| format!("match {id}"))?;

        let export = settled(|| self.anonymous.export(&id)).await.with_context(|| format!("exporting {id}"))?;
        let chat = if style == Style::Banks { settled(|| players[0].chat(&id)).await? } else { Vec::new() };
        let history = History { log: export.events, viewers, chat };
        check::history(&history).map_err(|violation| anyhow!("match {id}: {violation}"))?;

        let mut tally = self.tally();
        let spared =
            check::banks(&history.log, &tally.outages).map_err(|violation| anyhow!("match {id}: {violation}"))?;
        tally.report.banks_in_outages += spared;
        tally.report.script_matches += u64::from(SCRIPT_GAMES.contains(&game));
        tally.report.chat_messages += history.chat.len() as u64;
        for kind in history.log.iter().filter_map(|event| event.kind.as_ref()) {
            tally.report.automatic_moves += u64::from(matches!(kind, Kind::Moved(moved) if moved.automatic));
            tally.report.timeouts += u64::from(matches!(kind, Kind::Forfeited(seat) if seat.timed_out));
            tally.report.draw_events += u64::from(matches!(kind, Kind::DrawOffersChanged(_)));
        }
        tally.report.deliveries += history.viewers.iter().map(|viewer| viewer.events.len() as u64).sum::<u64>();
        tally.ended.push(Ended {
            snapshot: export.r#match.unwrap_or_default(),
            first_player: players[0].clone(),
            announced,
            rated: if style == Style::Rated { players } else { Vec::new() },
            digest: digest(&history.log, &history.chat),
        });
        Ok(())
    }

    /// Fills a table, and gives its id and its people by seat.
    async fn open(&self, game: &str, style: Style, random: &mut StdRng) -> Result<(String, Vec<Player>)> {
        let seats = if game == "droid_rps" { 2 } else { random.random_range(2..=4) };
        let mut players = Vec::new();
        for _ in 0..seats - u32::from(style == Style::Bot) {
            let username = (style == Style::Rated).then(|| format!("p{:016x}", random.random::<u64>()));
            players.push(self.newcomer(username).await?);
        }
        let settings = match style {
            Style::Clock(on_timeout) => clock(TURN_TIMEOUT, on_timeout),
            Style::Banks => {
                let [time_bank, increment] = [600, 1].map(|seconds| Duration::from_secs(seconds).try_into().ok());
                TableSettings { time_bank, increment, ..TableSettings::default() }
            }
            _ => TableSettings { rated: style == Style::Rated, ..TableSettings::default() },
        };
        let request = v1::CreateMatchRequest { request_id: "only".to_owned(), ..table_with(game, seats, settings) };
        let id = settled(|| players[0].create(request.clone())).await?.id;
        for (player, seat) in players.iter().zip(0..).skip(1) {
            settled(|| player.join_seat(&id, seat)).await?;
        }
        if style == Style::Bot {
            settled(|| players[0].add_bot(&id, BotLevel::Easy, Some(seats - 1))).await?;
        }
        Ok((id, players))
    }

    async fn newcomer(&self, username: Option<String>) -> Result<Player> {
        let (anyone, password) = (&self.anonymous, Player::PASSWORD.to_owned());
        let Some(username) = username else {
            let request = v1::CreateGuestRequest { display_name: "Guest".to_owned() };
            let made = settled(|| async { anyone.players().create_guest(request.clone()).await }).await?.into_inner();
            return Ok(anyone.signed_in(made.player, made.session));
        };
        let request =
            v1::CreateAccountRequest { username: username.clone(), password: password.clone(), ..Default::default() };
        match settled(|| async { anyone.players().create_account(request.clone()).await }).await {
            Ok(made) => Ok(anyone.signed_in(made.get_ref().player.clone(), made.into_inner().session)),
            // The name is new, so an earlier try took it.
            Err(status) if reason_of(&status) == Some(ErrorReason::UsernameTaken) => {
                let request = v1::SignInRequest { username, password };
                let found = settled(|| async { anyone.players().sign_in(request.clone()).await }).await;
                let found = found.context("signing in with the name that a lost sign-up took")?.into_inner();
                Ok(anyone.signed_in(found.player, found.session))
            }
            Err(status) => Err(status.into()),
        }
    }

    /// How many matches have been played.
    pub fn ended(&self) -> usize {
        self.tally().ended.len()
    }

    /// The last snapshot of each of them that webhooks must tell of.
    pub fn announced(&self) -> Vec<Match> {
        self.tally().ended.iter().filter(|ended| ended.announced).map(|ended| ended.snapshot.clone()).collect()
    }

    /// Checks that no later fault has undone or changed a match, and that each result is in its players' ratings once.
    pub async fn audit(&self) -> Report {
        let Tally { mut report, ended, .. } = std::mem::take(&mut *self.tally());
        let deadline = Instant::now() + PATIENCE;
        for batch in ended.chunks(AUDITS_AT_ONCE) {
            let verdicts = join_all(batch.iter().map(|ended| self.audit_match(ended, deadline))).await;
            for (ended, verdict) in batch.iter().zip(verdicts) {
                report.violations.extend(verdict.err().map(|error| format!("match {}: {error:#}", ended.snapshot.id)));
            }
        }
        report.rated_matches = ended.iter().filter(|ended| !ended.rated.is_empty()).count() as u64;
        Report {
            matches: ended.len() as u64,
            moves: self.pace.moves(),
            streamed_moves: self.pace.streamed_moves(),
            ..report
        }
    }

    async fn audit_match(&self, played: &Ended, deadline: Instant) -> Result<()> {
        let Ended { snapshot: ended, rated, first_player, .. } = played;
        let now = settled(|| self.anonymous.get(&ended.id)).await?;
        ensure!((now.sequence, now.tag) == (ended.sequence, ended.tag), "Lost: its end has changed");
        let has_chat = ended.settings.is_some_and(|settings| settings.time_bank.is_some());
        let chat = if has_chat { settled(|| first_player.chat(&ended.id)).await? } else { Vec::new() };
        let log = settled(|| self.anonymous.export(&ended.id)).await?.events;
        ensure!(digest(&log, &chat) == played.digest, "Lost: its log or its chat has changed");
        let places = ended.outcome.as_ref().map_or(&[][..], |outcome| &outcome.places);
        for (seat, player) in rated.iter().enumerate() {
            // A result whose replica died is counted when its lease has run out.
            loop {
                let profile = settled(|| async { player.players().get_player(v1::GetPlayerRequest::default()).await });
                let ratings = profile.await?.into_inner().player.unwrap_or_default().ratings;
                match check::rating(&ratings, &ended.game_id, places, seat) {
                    Err(_) if ratings.is_empty() && Instant::now() < deadline => tokio::time::sleep(PAUSE).await,
                    verdict => break verdict.map_err(|violation| anyhow!("{violation}"))?,
                }
            }
        }
        Ok(())
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
