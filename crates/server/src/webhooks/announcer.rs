//! Turns what has happened to a match or a player, or a report, into a delivery.

use std::sync::Arc;

use futures_util::future::try_join_all;
use parlor_engine::Seat;
use parlor_proto::admin::v1::{WebhookData, WebhookPlayer};
use uuid::Uuid;

use super::event_type::EventType;
use super::sender::{Event, Sender};
use crate::base::clock::Millis;
use crate::base::ids::{self, MatchId, PlayerId};
use crate::base::refusal::{Result, skip_unreadable};
use crate::matches::model::{Announcement, Match, Topic};
use crate::matches::{Announcer, Repository, views};
use crate::players::{DeletionListener, Players, Profile, Subject};
use crate::reports::ReportListener;

pub(crate) struct MatchAnnouncer {
    pub sender: Arc<Sender>,
    pub players: Arc<Players>,
}

#[async_trait::async_trait]
impl Announcer for MatchAnnouncer {
    async fn announce(&self, table: &Match, Announcement { topic, time }: Announcement) -> Result<()> {
        let played = || table.participants.iter().filter(|one| one.seat.is_some()).map(|one| (one.player, one.seat));
        let (kind, mut concerned, turn_since): (_, Vec<_>, _) = match topic {
            Topic::Started => (EventType::MatchStarted, played().collect(), 0),
            Topic::Ended => (EventType::MatchEnded, played().collect(), 0),
            Topic::Invited(player) => (EventType::InvitationCreated, vec![(player, None)], 0),
            Topic::TurnWaiting { seat, since } => match table.awaited(seat, since) {
                Some(player) => (EventType::TurnWaiting, vec![(player, Some(seat))], since),
                None => return Ok(()),
            },
        };
        // The id must come out the same if this is done again, when others may have sat down.
        let only_one = matches!(topic, Topic::Invited(_) | Topic::TurnWaiting { .. });
        let whom = concerned.first().filter(|_| only_one).map_or(&[][..], |(player, _)| player.as_bytes());
        let id = ids::derive(kind.name(), &[table.id.as_bytes(), &time.to_be_bytes(), whom]);

        concerned.sort_by_key(|&(_, seat)| seat);
        let players = try_join_all(concerned.into_iter().map(async |(player, seat)| {
            let profile = skip_unreadable(self.players.profile(player).await)?;
            Result::Ok(shown(player, profile.as_ref().and_then(Profile::subject), seat))
        }));
        let data =
            WebhookData { r#match: Some(views::for_webhook(table)), players: players.await?, ..Default::default() };
        self.sender.submit(id, Event { kind, time, data, turn_since }).await
    }
}

#[async_trait::async_trait]
impl DeletionListener for Sender {
    async fn deleted(&self, player: PlayerId, subject: Option<&Subject>, time: Millis) -> Result<()> {
        let (kind, data) = (
            EventType::PlayerDeleted,
            WebhookData { players: vec![shown(player, subject, None)], ..Default::default() },
        );
        let id = ids::derive(kind.name(), &[player.as_bytes(), &time.to_be_bytes()]);
        self.submit(id, Event { kind, time, data, turn_since: 0 }).await
    }
}

pub(crate) struct ReportAnnouncer {
    pub sender: Arc<Sender>,
    pub players: Arc<Players>,
    pub matches: Arc<Repository>,
}

#[async_trait::async_trait]
impl ReportListener for ReportAnnouncer {
    async fn reported(&self, id: Uuid, players: [PlayerId; 2], table: Option<MatchId>, time: Millis) -> Result<()> {
        let table = if let Some(id) = table { skip_unreadable(self.matches.find(id).await)? } else { None };
        let mut data = WebhookData {
            r#match: table.as_deref().map(views::for_webhook),
            players: Vec::new(),
            report_id: id.to_string(),
        };
        for player in players {
            let (profile, seat) = (
                skip_unreadable(self.players.profile(player).await)?,
                table.as_ref().and_then(|it| it.seat_of(player)),
            );
            data.players.push(shown(player, profile.as_ref().and_then(Profile::subject), seat));
        }
        let kind = EventType::PlayerReported;
        self.sender.submit(ids::derive(kind.name(), &[id.as_bytes()]), Event { kind, time, data, turn_since: 0 }).await
    }
}

fn shown(player: PlayerId, subject: Option<&Subject>, seat: Option<Seat>) -> WebhookPlayer {
    let Subject { issuer, subject } = subject.cloned().unwrap_or_default();
    WebhookPlayer { player_id: player.to_string(), subject, issuer, seat: seat.map(|seat| seat.0.into()) }
}
