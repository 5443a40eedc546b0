//! Making a report, and what staff do with them.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::try_join_all;
use parlor_proto::admin::v1::{self as admin, ReportState};
use parlor_proto::v1::{self as pb, ErrorReason};
use prost::Message;
use uuid::Uuid;

use super::repository::{OPEN, Part, REPORT, RESOLVED, Repository, listed_id};
use super::stored::Report;
use crate::base::clock::{self, Millis};
use crate::base::ids::{self, MatchId, PlayerId};
use crate::base::paging::Page;
use crate::base::refusal::{Refusal, Result, known_value, skip_unreadable};
use crate::base::telemetry::background_error;
use crate::base::text::{self, Lines};
use crate::chat::Transcripts;
use crate::jobs::Jobs;
use crate::matches::model::Match;
use crate::matches::{Lookup, Matches};
use crate::players::{self, Players, Profile};

const MAX_CHARS: usize = 2_000;
const MAX_CHAT_BYTES: usize = 32 << 10;
/// Of those that are kept.
const MAX_PER_REPORTER: usize = 200;
/// A page stops growing here, well below what gRPC clients take.
const PAGE_BYTES: usize = 2 << 20;
/// An export looks into so many of the reports that quote its player.
const MAX_EXPORTED: usize = 1_000;

/// Hears of each report, at least once.
#[async_trait::async_trait]
pub(crate) trait ReportListener: Send + Sync {
    /// `players` are the one who is reported, and the reporter.
    async fn reported(&self, id: Uuid, players: [PlayerId; 2], table: Option<MatchId>, time: Millis) -> Result<()>;
}

pub(crate) struct Reports {
    pub repository: Arc<Repository>,
    pub players: Arc<Players>,
    pub matches: Arc<Matches>,
    pub transcripts: Arc<Transcripts>,
    pub listener: Option<Arc<dyn ReportListener>>,
}

impl Reports {
    pub async fn make(&self, reporter: &Profile, request: &pb::ReportPlayerRequest) -> Result<()> {
        let text = text::prose("text", &request.text, MAX_CHARS, Lines::Several)?;
        let player = self.players.find(&request.player_id).await?.id;
        if player == reporter.id {
            return Err(players::own_id());
        }
        let table = self.named_match(reporter.id, player, &request.match_id).await?;
        if text.is_empty() && table.is_none() {
            return Err(Refusal::bad_field("text", "is empty; say what happened, or set match_id"));
        }
        let match_id = table.as_ref().map(|table| table.id.to_bytes()).unwrap_or_default();
        let id = ids::derive("report", &[reporter.id.as_bytes(), player.as_bytes(), &match_id, text.as_bytes()]);
        let made = self.repository.of(reporter.id, Part::Reporter, &[], MAX_PER_REPORTER).await?;
        if made.len() == MAX_PER_REPORTER && !made.contains(&id) {
            let sentence = format!("{MAX_PER_REPORTER} of your reports are on file, which is the limit");
            return Err(Refusal::new(ErrorReason::LimitReached, sentence));
        }

        let chat = if let Some(table) = &table { last_of(self.transcripts.all(table).await?) } else { Vec::new() };
        let (reporter, player, time) = (reporter.id.to_bytes(), player.to_bytes(), clock::now());
        let report = Report { reporter, player, match_id, text, chat, time, ..Report::default() };
        metrics::counter!("parlor_reports_total").increment(self.repository.insert(id, &report).await?.into());
        self.file(id).await.unwrap_or_else(|refusal| background_error("report", refusal));
        Ok(())
    }

    async fn named_match(&self, reporter: PlayerId, player: PlayerId, typed: &str) -> Result<Option<Arc<Match>>> {
        if typed.trim().is_empty() {
            return Ok(None);
        }
        let table =
            self.matches.access.find(&Lookup { caller: Some(reporter), match_id: typed, invite_code: "" }).await?;
        let sentence = "the player has not sat in the match of match_id; name another, or leave it empty";
        table.participant(player).ok_or_else(|| Refusal::invalid(sentence).about("match_id"))?;
        Ok(Some(table))
    }

    /// Does a new report's follow-ups. Its record stays due until they are done.
    async fn file(&self, id: Uuid) -> Result<()> {
        let Some(report) = self.repository.find(id).await?.filter(|report| !report.filed) else { return Ok(()) };
        for (player, part) in report.parts() {
            // In this order: a deletion after the link finds the report, and one before it is noticed here.
            self.repository.link(player, part, id, true).await?;
            if skip_unreadable(self.players.profile(player).await.map(|profile| profile.is_none()))? {
                self.repository.erase(id, player, part).await?;
            }
        }
        let players = PlayerId::from_bytes(&report.player).zip(PlayerId::from_bytes(&report.reporter));
        if let Some((listener, players)) = self.listener.as_ref().zip(players) {
            listener.reported(id, players.into(), MatchId::from_bytes(&report.match_id), report.time).await?;
        }
        self.repository.change(id, |report| report.filed = true).await.map(drop)
    }

    pub fn register(self: &Arc<Self>, jobs: &mut Jobs) {
        metrics::counter!("parlor_reports_total").increment(0);
        jobs.on(REPORT, "report", self, |this, id| async move {
            this.file(id).await?;
            this.repository.expire(id, clock::now()).await
        });
    }

    pub async fn count_open(&self) -> Result<u64> {
        Ok(self.repository.0.count_everywhere(OPEN).await?)
    }

    pub async fn list(&self, request: &admin::ListReportsRequest) -> Result<admin::ListReportsResponse> {
        let index =
            if known_value::<ReportState>("state", request.state)? == ReportState::Resolved { RESOLVED } else { OPEN };
        let mut page = Page::new(index.into(), request.page_size, &request.page_token)?;
        let mut members = self.repository.0.range_everywhere(&[index.into()], &page.after, page.size + 1).await?;
        let (mut reports, mut bytes, mut read) = (Vec::new(), 0, 0);
        while read < page.size.min(members.len()) && bytes < PAGE_BYTES {
            if let Some(id) = listed_id(&members[read])
                && let Some(report) = skip_unreadable(self.repository.find(id).await)?
            {
                reports.push(self.with_players(id, report).await?);
                bytes += reports.last().map_or(0, Message::encoded_len);
            }
            read += 1;
        }
        page.size = read;
        Ok(admin::ListReportsResponse { reports, next_page_token: page.cut(&mut members) })
    }

    /// The id of a report that is stored, as it was typed.
    pub async fn look_up(&self, typed: &str) -> Result<Uuid> {
        if typed.trim().is_empty() {
            return Err(Refusal::bad_field("report_id", "is empty; send an id from ListReports"));
        }
        let id = Uuid::try_parse(typed.trim()).map_err(|_| not_found())?;
        self.repository.find(id).await?.map(|_| id).ok_or_else(not_found)
    }

    pub async fn resolve(&self, id: Uuid, key_name: &str) -> Result<admin::Report> {
        let resolving = self.repository.change(id, |report| {
            if report.resolve_time == 0 {
                (report.resolve_time, report.resolved_by) = (clock::now(), key_name.to_owned());
            }
        });
        self.with_players(id, resolving.await?.ok_or_else(not_found)?).await
    }

    /// The reports that a player made, without their chat; and its own messages in any report, each once.
    pub async fn words_of(&self, player: PlayerId) -> Result<(Vec<admin::Report>, Vec<pb::ChatMessage>)> {
        let (author, mut made, mut said, mut seen) = (player.to_string(), Vec::new(), Vec::new(), BTreeSet::new());
        for part in [Part::Reporter, Part::Quoted] {
            for id in self.repository.of(player, part, &[], MAX_EXPORTED).await? {
                let Some(mut report) = skip_unreadable(self.repository.find(id).await)? else { continue };
                let own = report.chat.drain(..).filter(|message| message.player_id == author);
                said.extend(own.filter(|message| seen.insert((message.match_id.clone(), message.number))));
                made.extend((part == Part::Reporter).then(|| shown(id, report)));
            }
        }
        Ok((made, said))
    }

    async fn with_players(&self, id: Uuid, report: Report) -> Result<admin::Report> {
        let ids = report.parts().into_iter().map(|(player, _)| player).chain(PlayerId::from_bytes(&report.player));
        let read = async |id| skip_unreadable(self.players.profile(id).await);
        let found = try_join_all(ids.collect::<BTreeSet<_>>().into_iter().map(read)).await?;
        let named =
            |profile: Profile| pb::Player { ratings: Vec::new(), metadata: Default::default(), ..profile.public() };
        Ok(admin::Report { players: found.into_iter().flatten().map(named).collect(), ..shown(id, report) })
    }
}

/// As many of the last messages as a report holds.
fn last_of(mut chat: Vec<pb::ChatMessage>) -> Vec<pb::ChatMessage> {
    let mut bytes = 0;
    let too_old = chat.iter().rposition(|message| {
        bytes += message.encoded_len();
        bytes > MAX_CHAT_BYTES
    });
    chat.split_off(too_old.map_or(0, |place| place + 1))
}

fn shown(id: Uuid, report: Report) -> admin::Report {
    let spell = |id: &[u8]| Uuid::from_slice(id).map(|id| id.to_string()).unwrap_or_default();
    let resolve_time = (report.resolve_time != 0).then(|| clock::timestamp(report.resolve_time));
    admin::Report {
        id: id.to_string(),
        reporter_id: spell(&report.reporter),
        player_id: spell(&report.player),
        match_id: spell(&report.match_id),
        text: report.text,
        chat: report.chat,
        create_time: Some(clock::timestamp(report.time)),
        state: resolve_time.map_or(ReportState::Open, |_| ReportState::Resolved).into(),
        resolve_time,
        resolved_by: report.resolved_by,
        players: Vec::new(),
    }
}

fn not_found() -> Refusal {
    Refusal::new(ErrorReason::ReportNotFound, "no report has this id, or it has expired")
}
