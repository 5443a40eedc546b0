//! The way in for every change to a match. It has the command stored, and then sets going whatever that leads to.

use std::sync::Arc;

use futures_util::future::join_all;
use parlor_engine::Seat;
use parlor_proto::v1::{self as pb, ErrorReason};

use super::access::{Access, Lookup, match_id};
use super::bots::Bots;
use super::follow_ups::FollowUps;
use super::model::{Command, Event, EventId, Joiner, Match, Submission, TableSpec};
use super::open_matches::OpenMatches;
use super::repository::{Executed, Repository};
use super::views::{self, Detail, Viewer};
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::{Refusal, Result};
use crate::base::telemetry::background_error;
use crate::games::GameVersion;
use crate::players::Profile;

const MAX_ENTROPY: usize = 32;

/// The caller, as it would sit down to `game`.
pub(crate) fn joiner(caller: &Profile, game: &GameVersion, entropy: Vec<u8>) -> Result<Joiner> {
    if entropy.len() > MAX_ENTROPY {
        return Err(Refusal::bad_field("entropy", format!("has {} bytes; send at most {MAX_ENTROPY}", entropy.len())));
    }
    Ok(Joiner {
        player: caller.id,
        name: caller.display_name.clone(),
        guest: caller.guest,
        skill: caller.skill(game.id()),
        seat: None,
        entropy: entropy.into(),
        only_waiting: false,
    })
}

pub(crate) struct StoredMove {
    table: Arc<Match>,
    event: Event,
    player: PlayerId,
}

impl StoredMove {
    pub fn id(&self) -> EventId {
        self.event.id
    }

    /// Its event, as the mover sees it.
    pub async fn show(&self) -> Result<pb::Event> {
        let Self { table, event, player } = self;
        views::event(table, event, Viewer::new(table.seat_at(*player, event), Detail::Moves)).await
    }
}

pub(crate) struct Commands {
    repository: Arc<Repository>,
    open_matches: Arc<OpenMatches>,
    access: Arc<Access>,
    follow_ups: FollowUps,
    bots: Arc<Bots>,
}

impl Commands {
    pub(super) fn new(access: Arc<Access>, follow_ups: FollowUps, bots: Arc<Bots>) -> Self {
        let FollowUps { repository, open_matches, .. } = follow_ups.clone();
        Self { repository, open_matches, access, follow_ups, bots }
    }

    /// Runs a command of the server's own, or of its operator.
    pub async fn run(&self, id: MatchId, command: &Command) -> Result<Arc<Match>> {
        Ok(self.execute(id, None, command).await?.table)
    }

    /// Runs the command of a caller who has to be seated.
    pub async fn run_for(&self, caller: PlayerId, typed_id: &str, command: Command) -> Result<Arc<Match>> {
        Ok(self.execute_for(caller, typed_id, &command).await?.table)
    }

    pub async fn submit(&self, typed_id: &str, mut submission: Submission) -> Result<StoredMove> {
        // Before anything else, so that a move sent again is recognised however it is spelt.
        if let Some(pb::r#move::Game::Json(text)) = &mut submission.chosen.game {
            *text = parlor_custom::canonical_move(text)?;
        }
        let player = submission.player;
        let Executed { table, events, .. } = self.execute_for(player, typed_id, &Command::Move(submission)).await?;
        let event = events.into_iter().next().ok_or_else(|| Refusal::corrupt(table.id.key()))?;
        Ok(StoredMove { table, event, player })
    }

    pub async fn join(&self, caller: &Profile, request: pb::JoinMatchRequest) -> Result<Arc<Match>> {
        let lookup = Lookup { caller: Some(caller.id), match_id: &request.match_id, invite_code: &request.invite_code };
        let table = self.access.find_to_sit(&lookup).await?;
        let joiner = Joiner { seat: request.seat, ..joiner(caller, &table.rules, request.entropy)? };
        // This spares a join that is refused, or changes nothing, the holding of a place.
        if !self.would_change(&table, &Command::Join(vec![joiner.clone()])).await? {
            return Ok(table);
        }
        self.seat(table.id, None, joiner).await
    }

    /// A dry run: it refuses what the command would, and stores nothing.
    pub async fn would_change(&self, table: &Arc<Match>, command: &Command) -> Result<bool> {
        Ok(self.repository.try_out(table, command).await?.table != **table)
    }

    /// Seats an admitted player, within its limit of open matches. A match that does not exist is opened from `spec`.
    pub async fn seat(&self, id: MatchId, spec: Option<&TableSpec>, joiner: Joiner) -> Result<Arc<Match>> {
        let player = joiner.player;
        self.open_matches.hold_place(player, id).await?;
        let seated = self.execute(id, spec, &Command::Join(vec![joiner])).await;
        self.release_places(id, &[player], seated).await
    }

    /// Starts a match with all of these, each within its limit of open matches, or with none.
    pub async fn arrange(&self, id: MatchId, spec: &TableSpec, joiners: Vec<(Seat, Joiner)>) -> Result<Arc<Match>> {
        let players: Vec<_> = joiners.iter().map(|(_, joiner)| joiner.player).collect();
        let hold = async |(seat, joiner): &(Seat, Joiner)| {
            let held = self.open_matches.hold_place(joiner.player, id).await;
            held.map_err(|refusal| match refusal.reason {
                ErrorReason::TooManyMatches => {
                    let sentence =
                        format!("the player of seats[{}] sits in as many matches as one may; end one first", seat.0);
                    Refusal { sentence, ..refusal }
                }
                _ => refusal,
            })
        };
        let arranged = match join_all(joiners.iter().map(hold)).await.into_iter().collect() {
            Ok(()) => self.execute(id, Some(spec), &Command::Arrange(joiners)).await,
            Err(refusal) => Err(refusal),
        };
        self.release_places(id, &players, arranged).await
    }

    /// Without an event, no follow-up will see to the places that were held. If this fails too, the holds run out.
    async fn release_places(&self, id: MatchId, players: &[PlayerId], seated: Result<Executed>) -> Result<Arc<Match>> {
        if seated.as_ref().map_or(true, |seated| seated.events.is_empty()) {
            let synced = join_all(players.iter().map(|&player| self.open_matches.sync(player, id))).await;
            synced.into_iter().filter_map(Result::err).for_each(|refusal| background_error("follow_up", refusal));
        }
        Ok(seated?.table)
    }

    async fn execute_for(&self, caller: PlayerId, typed_id: &str, command: &Command) -> Result<Executed> {
        match self.execute(match_id(typed_id)?, None, command).await {
            // One who could not even join is told that.
            Err(refusal) if refusal.reason == ErrorReason::NotSeated => {
                let lookup = Lookup { caller: Some(caller), match_id: typed_id, invite_code: "" };
                Err(Box::pin(self.access.find(&lookup)).await.err().unwrap_or(refusal))
            }
            executed => executed,
        }
    }

    async fn execute(&self, id: MatchId, spec: Option<&TableSpec>, command: &Command) -> Result<Executed> {
        let executed = self.repository.execute(id, spec, command).await?;
        self.bots.wake(&executed.table, matches!(command, Command::Tick) || !executed.committed);
        // Before the answer, so that callers see their own writes.
        self.follow_ups.run(&executed).await;
        Ok(executed)
    }
}
