//! Gathers all that is kept of a player, from every feature.

use std::collections::HashSet;
use std::sync::Arc;

use parlor_proto::admin::v1 as pb;
use prost::Message;

use super::search::{Filter, Search};
use crate::base::clock::{self, Millis};
use crate::base::ids::{MatchId, PlayerId};
use crate::base::paging::Page;
use crate::base::refusal::{Result, skip_unreadable};
use crate::chat::Transcripts;
use crate::matches::{OpenMatches, index};
use crate::players::{Players, Profile};
use crate::reports::Reports;

const MATCHES_PER_PAGE: usize = 1_000;
/// A page takes no further match once it has this much chat.
const CHAT_BYTES_PER_PAGE: usize = 512 << 10;

pub(super) struct PlayerExports {
    pub players: Arc<Players>,
    pub open_matches: Arc<OpenMatches>,
    pub search: Arc<Search>,
    pub transcripts: Arc<Transcripts>,
    pub reports: Arc<Reports>,
}

pub(super) fn page(player: PlayerId, token: &str) -> Result<Page> {
    let mut page = Page::new(format!("export of {player}"), 0, token)?;
    page.size = MATCHES_PER_PAGE;
    Ok(page)
}

impl PlayerExports {
    pub async fn export(&self, profile: &Profile, page: &Page) -> Result<pb::ExportPlayerResponse> {
        let pb::InspectPlayerResponse { player, kind, issuer, subject, ban } = profile.inspected();
        let (sessions, active_until) = profile.sessions();
        let (matches, next_page_token) =
            self.search.page(&Filter { player: Some(profile.id), ..Filter::default() }, page).await?;
        let mut export = pb::ExportPlayerResponse {
            player,
            kind,
            issuer,
            subject,
            ban,
            session_count: sessions as u32,
            active_until: active_until.map(clock::timestamp),
            sign_in_times: profile.sign_in_times().map(clock::timestamp).collect(),
            blocked_player_ids: profile.blocked().map(|id| id.to_string()).collect(),
            matches,
            next_page_token,
            ..Default::default()
        };
        self.add_chat(&mut export, profile.id, page).await?;
        if page.after.is_empty() {
            self.add_first_page(&mut export, profile).await?;
        }
        Ok(export)
    }

    /// It may cut the page short.
    async fn add_chat(&self, export: &mut pb::ExportPlayerResponse, player: PlayerId, page: &Page) -> Result<()> {
        let mut bytes = 0;
        for (count, table) in (1..).zip(&export.matches) {
            let Some((id, created)) = MatchId::parse(&table.id).zip(table.create_time) else { continue };
            let said = skip_unreadable(self.transcripts.said_by(id, player).await)?;
            bytes += said.iter().map(Message::encoded_len).sum::<usize>();
            export.chat.extend(said);
            if bytes > CHAT_BYTES_PER_PAGE && count < export.matches.len() {
                let created = created.seconds as Millis * 1000 + created.nanos as Millis / 1_000_000;
                export.next_page_token = page.token(&index::cursor(created, id));
                export.matches.truncate(count);
                break;
            }
        }
        Ok(())
    }

    async fn add_first_page(&self, export: &mut pb::ExportPlayerResponse, profile: &Profile) -> Result<()> {
        export.friends = self.players.listings.all_friends(profile).await?;
        let open = self.open_matches.of(profile.id).await?;
        export.invited_match_ids =
            open.into_iter().filter(|open| !open.playing).map(|open| open.id.to_string()).collect();

        let (made, mut quoted) = self.reports.words_of(profile.id).await?;
        let tables: HashSet<_> = quoted.iter().filter_map(|message| MatchId::parse(&message.match_id)).collect();
        for id in tables {
            // The chat of a match that is still kept comes with that match.
            if skip_unreadable(self.search.repository.find(id).await)?.is_some() {
                quoted.retain(|message| MatchId::parse(&message.match_id) != Some(id));
            }
        }
        export.reports = made;
        export.chat.extend(quoted);
        Ok(())
    }
}
