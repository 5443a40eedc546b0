//! The admin API's calls on players. Each checks what it can, writes its audit entry, and only then acts.

use std::sync::Arc;

use parlor_proto::admin::v1 as pb;

use super::audit::{Action, Audit};
use super::export::{self, PlayerExports};
use super::keys::AdminKey;
use crate::base::refusal::{Refusal, Result};
use crate::matches::Matches;
use crate::players::{self, Edit, NewBan, Players, Profile, Subject, User};

pub(crate) struct PlayerAdmin {
    pub(super) players: Arc<Players>,
    pub(super) matches: Arc<Matches>,
    pub(super) exports: PlayerExports,
    pub(super) audit: Arc<Audit>,
}

impl PlayerAdmin {
    pub async fn ensure(&self, key: &AdminKey, request: pb::EnsurePlayerRequest) -> Result<pb::EnsurePlayerResponse> {
        let user = User::new(Subject::new(&request.issuer, &request.subject)?, &request.display_name)?;
        let id = user.subject.player();
        let profile = match self.players.profile(id).await? {
            Some(profile) if user.is(&profile) => profile,
            _ => {
                self.audit.record(key, Action::EnsurePlayer, id.0).await?;
                self.players.deletions.finish(id, &*self.matches.eraser).await?;
                self.players.editor.ensure(&user).await?
            }
        };
        Ok(pb::EnsurePlayerResponse { player: Some(profile.public()) })
    }

    pub async fn issue_session(
        &self,
        key: &AdminKey,
        request: pb::IssueSessionRequest,
    ) -> Result<pb::IssueSessionResponse> {
        key.require_full("issue sessions")?;
        // All that is found here and is no player is a ban.
        let profile = self.find(&request.player_id).await?;
        profile.refuse_if_banned()?;
        self.audit.record(key, Action::IssueSession, profile.id.0).await?;
        Ok(pb::IssueSessionResponse { session: Some(self.players.sessions.issue(&profile).await?) })
    }

    pub async fn inspect(&self, request: pb::InspectPlayerRequest) -> Result<pb::InspectPlayerResponse> {
        let pb::InspectPlayerRequest { player_id, username, issuer, subject } = &request;
        let profile = match [player_id, username, subject].map(|field| !field.is_empty()) {
            [true, false, false] => self.find(player_id).await?,
            [false, true, false] => self.players.usernames.look_up(username).await?,
            [false, false, true] => self.find_subject(&Subject::new(issuer, subject)?).await?,
            _ => return Err(Refusal::invalid("set one of player_id, username and subject, and no other")),
        };
        Ok(profile.inspected())
    }

    pub async fn edit(&self, key: &AdminKey, request: pb::EditPlayerRequest) -> Result<pb::EditPlayerResponse> {
        if request.password.is_some() {
            key.require_full("set passwords")?;
        }
        let edit = Edit::new(request.display_name.as_deref(), request.metadata, request.password)?;
        let profile = self.find(&request.player_id).await?;
        edit.check(&profile)?;
        self.audit.record(key, Action::EditPlayer, profile.id.0).await?;
        let profile = self.players.editor.edit(profile.id, &edit).await?;
        self.players.bans.enforce(profile.id, &*self.matches.eraser).await?;
        Ok(pb::EditPlayerResponse { player: Some(profile.public()) })
    }

    pub async fn ban(&self, key: &AdminKey, request: pb::BanPlayerRequest) -> Result<pb::BanPlayerResponse> {
        let ban = NewBan::new(&request.reason, request.duration)?;
        let id = self.audited(key, Action::BanPlayer, &request.player_id).await?.id;
        Ok(pb::BanPlayerResponse { ban: Some(self.players.bans.ban(id, ban, &*self.matches.eraser).await?) })
    }

    pub async fn unban(&self, key: &AdminKey, request: pb::UnbanPlayerRequest) -> Result<pb::UnbanPlayerResponse> {
        let id = self.audited(key, Action::UnbanPlayer, &request.player_id).await?.id;
        self.players.bans.unban(id, &*self.matches.eraser).await?;
        Ok(pb::UnbanPlayerResponse {})
    }

    pub async fn export(&self, key: &AdminKey, request: pb::ExportPlayerRequest) -> Result<pb::ExportPlayerResponse> {
        let page = export::page(players::parse_id(&request.player_id)?, &request.page_token)?;
        self.exports.export(&self.audited(key, Action::ExportPlayer, &request.player_id).await?, &page).await
    }

    pub async fn erase(&self, key: &AdminKey, request: pb::ErasePlayerRequest) -> Result<pb::ErasePlayerResponse> {
        let id = players::parse_id(&request.player_id)?;
        if !self.players.has_record(id).await? {
            return Err(players::not_found());
        }
        self.audit.record(key, Action::ErasePlayer, id.0).await?;
        self.players.deletions.erase(id, &*self.matches.eraser).await?;
        Ok(pb::ErasePlayerResponse {})
    }

    async fn find(&self, typed: &str) -> Result<Profile> {
        self.players.find_for_staff(players::parse_id(typed)?).await?.ok_or_else(players::not_found)
    }

    async fn find_subject(&self, subject: &Subject) -> Result<Profile> {
        let sentence = "no player has this subject under this issuer; both are compared exactly";
        let unknown = || Refusal { sentence: sentence.into(), ..players::not_found() };
        self.players.find_for_staff(subject.player()).await?.ok_or_else(unknown)
    }

    async fn audited(&self, key: &AdminKey, action: Action, typed: &str) -> Result<Profile> {
        let profile = self.find(typed).await?;
        self.audit.record(key, action, profile.id.0).await?;
        Ok(profile)
    }
}
