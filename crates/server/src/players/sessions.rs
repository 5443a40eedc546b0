//! Guests, and the refresh tokens that keep a player signed in.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::Bytes;
use parlor_proto::v1::{self as pb, ErrorReason};

use super::errors::invalid_token;
use super::profile::Profile;
use super::repository::Repository;
use super::settings::Settings;
use super::stored::{KnownAddress, PlayerKind, PlayerRecord, SessionRecord};
use super::tokens::{AccessToken, REFRESH_PREFIX, Tokens};
use super::{names, verified};
use crate::base::clock::{self, Millis};
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result};

/// A further session ends the one that was refreshed longest ago.
const MAX_SESSIONS: usize = 50;

/// A player, and the credentials of its new session.
pub(crate) type SignedIn = (pb::Player, pb::Session);

/// Who began a session.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StartedBy {
    Player,
    /// It refreshes whatever kinds of player are turned off.
    Backend,
}

/// A player's id and 32 random bytes, and one more byte if the backend began the session. It owes nothing to the
/// signing key, and only its hash is stored.
struct RefreshToken {
    player: PlayerId,
    started_by: StartedBy,
    text: String,
}

impl RefreshToken {
    const PLAIN_BYTES: usize = 48;

    fn new(player: PlayerId, started_by: StartedBy) -> Self {
        let mut bytes = [player.as_bytes(), &rand::random::<[u8; 32]>()].concat();
        bytes.extend((started_by == StartedBy::Backend).then_some(1));
        Self { player, started_by, text: format!("{REFRESH_PREFIX}{}", URL_SAFE_NO_PAD.encode(bytes)) }
    }

    fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let bytes = text.strip_prefix(REFRESH_PREFIX).and_then(|encoded| URL_SAFE_NO_PAD.decode(encoded).ok());
        let bytes = bytes.unwrap_or_default();
        let player = (bytes.get(..16).and_then(PlayerId::from_bytes))
            .ok_or_else(|| invalid_token("this is no refresh token; send the session's refresh_token"))?;
        let started_by = if bytes.len() > Self::PLAIN_BYTES { StartedBy::Backend } else { StartedBy::Player };
        Ok(Self { player, started_by, text: text.to_owned() })
    }

    fn stored(&self) -> SessionRecord {
        SessionRecord { token_hash: Bytes::copy_from_slice(&verified::fingerprint(&self.text)) }
    }
}

/// Tokens that are handed out once their session is stored.
pub(super) struct Credentials {
    access: AccessToken,
    refresh: RefreshToken,
}

impl Credentials {
    pub fn stored(&self) -> SessionRecord {
        self.refresh.stored()
    }

    pub fn expiry(&self) -> Millis {
        self.access.expiry
    }

    pub fn hand_out(self, record: Arc<PlayerRecord>) -> SignedIn {
        (Profile::new(self.refresh.player, record).public(), self.session())
    }

    fn session(self) -> pb::Session {
        pb::Session {
            access_token: self.access.text,
            expire_time: Some(clock::timestamp(self.access.expiry)),
            refresh_token: self.refresh.text,
        }
    }
}

impl PlayerRecord {
    /// Makes `session` the most recently used one.
    pub(super) fn use_session(&mut self, session: SessionRecord, until: Millis) {
        self.sessions.retain(|other| *other != session);
        self.sessions.push(session);
        self.sessions.drain(..self.sessions.len().saturating_sub(MAX_SESSIONS));
        self.active_until = self.active_until.max(until);
    }
}

pub(crate) struct Sessions {
    records: Arc<Repository>,
    tokens: Arc<Tokens>,
    guests: bool,
    accounts: bool,
}

impl Sessions {
    pub(super) fn new(records: Arc<Repository>, tokens: Arc<Tokens>, settings: &Settings) -> Self {
        Self { records, tokens, guests: settings.guests.is_on(), accounts: settings.accounts.is_on() }
    }

    pub async fn create_guest(&self, display_name: &str) -> Result<SignedIn> {
        self.allow(PlayerKind::Guest)?;
        let display_name = names::display_name(display_name)?.unwrap_or_else(|| "Guest".to_owned());
        let id = PlayerId::random();
        let credentials = self.credentials(id, 0, StartedBy::Player).await?;
        let mut record = PlayerRecord { kind: PlayerKind::Guest.into(), display_name, ..Default::default() };
        record.use_session(credentials.stored(), credentials.expiry());
        let creating = self.records.update(id, |draft| {
            draft.replace(record.clone());
            draft.save();
            Ok(())
        });
        creating.await?;
        Ok(credentials.hand_out(Arc::new(record)))
    }

    /// Signs in a player for whom the studio's backend vouches.
    pub async fn issue(&self, player: &Profile) -> Result<pb::Session> {
        let credentials = self.credentials(player.id, player.record.session_generation, StartedBy::Backend).await?;
        let ended =
            || Refusal::new(ErrorReason::StoreUnavailable, "the player has just changed; send the same request again");
        self.add(player, &credentials, None, ended).await?;
        Ok(credentials.session())
    }

    /// Stores a new session, unless the player's sessions have been ended since `player` was read.
    pub(super) async fn add(
        &self,
        player: &Profile,
        new: &Credentials,
        from: Option<KnownAddress>,
        ended: fn() -> Refusal,
    ) -> Result<()> {
        let adding = self.records.update(player.id, |draft| {
            draft.record.refuse_if_banned()?;
            if !draft.record.exists() || draft.record.session_generation != player.record.session_generation {
                return Err(ended());
            }
            draft.record.use_session(new.stored(), new.expiry());
            from.iter().for_each(|address| draft.record.remember(address.clone()));
            draft.save();
            Ok(())
        });
        adding.await
    }

    pub async fn refresh(&self, refresh_token: &str) -> Result<pb::Session> {
        let refresh = RefreshToken::parse(refresh_token)?;
        let (session, expiry) = (refresh.stored(), self.tokens.next_expiry());
        let refreshing = self.records.update(refresh.player, |draft| {
            let record = &mut draft.record;
            if !record.exists() || !record.sessions.contains(&session) {
                let sentence = "the refresh token is unknown or revoked; call SignIn or CreateGuest for a new session";
                return Err(invalid_token(sentence));
            }
            record.refuse_if_banned()?;
            if refresh.started_by == StartedBy::Player {
                self.allow(record.kind())?;
            }
            if record.active_until < expiry || record.sessions.last() != Some(&session) {
                record.use_session(session.clone(), expiry);
                // The record does not grow, and a full store is no reason to lock players out.
                draft.save_even_if_full();
            }
            Ok(draft.record.session_generation)
        });
        let access = self.tokens.issue(refresh.player, refreshing.await?, expiry).await?;
        Ok(Credentials { access, refresh }.session())
    }

    pub async fn sign_out(&self, refresh_token: &str) -> Result<()> {
        let refresh = RefreshToken::parse(refresh_token)?;
        let session = refresh.stored();
        let signing_out = self.records.update(refresh.player, |draft| {
            if draft.record.sessions.contains(&session) {
                draft.record.sessions.retain(|other| *other != session);
                draft.save_even_if_full();
            }
            Ok(())
        });
        signing_out.await
    }

    pub(super) async fn credentials(&self, player: PlayerId, generation: u64, by: StartedBy) -> Result<Credentials> {
        let access = self.tokens.issue(player, generation, self.tokens.next_expiry()).await?;
        Ok(Credentials { access, refresh: RefreshToken::new(player, by) })
    }

    /// Refuses a kind of player that the operator has turned off.
    pub(super) fn allow(&self, kind: PlayerKind) -> Result<()> {
        match kind {
            PlayerKind::Guest if !self.guests => {
                Err(Refusal::new(ErrorReason::GuestsDisabled, "this server takes no guests; sign in to play"))
            }
            PlayerKind::Account if !self.accounts => Err(Refusal::new(
                ErrorReason::AccountsDisabled,
                "this server has no accounts of its own; play as a guest, or with a token from its studio",
            )),
            _ => Ok(()),
        }
    }
}
