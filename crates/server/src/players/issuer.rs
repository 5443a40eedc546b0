//! A studio's own identities: JWTs from its issuer, and the players that they stand for.

use std::sync::Arc;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation};
use parlor_proto::v1::ErrorReason;
use serde_json::Value;

use super::claims::{ClaimRules, Identity};
use super::draft::Draft;
use super::errors::{self, invalid_token};
use super::key_set::KeySet;
use super::names;
use super::repository::Repository;
use super::settings::{OpenError, Settings};
use super::stored::{PlayerKind, Subject};
use crate::base::clock::Millis;
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result};

/// How far the issuer's clock may be from ours.
const LEEWAY_SECONDS: u64 = 30;

pub(super) struct Issuer {
    pub keys: Arc<KeySet>,
    name: String,
    rules: ClaimRules,
    records: Arc<Repository>,
}

impl Issuer {
    pub async fn open(records: Arc<Repository>, settings: &Settings) -> std::result::Result<Option<Self>, OpenError> {
        let Some([name, audiences, jwks]) = settings.issuer()? else { return Ok(None) };
        let rules = ClaimRules::new(audiences, settings)?;
        Ok(Some(Self { keys: KeySet::open(jwks).await?, name: name.to_owned(), rules, records }))
    }

    /// Checks a token and brings its player up to date. Gives that player, and the token's expiry.
    pub async fn sign_in(&self, token: &str, header: &Header) -> Result<(PlayerId, Millis)> {
        if header.alg.family() == AlgorithmFamily::Hmac || header.crit.is_some() {
            return Err(invalid_token("a studio's token needs an RSA, ECDSA or EdDSA signature, and no `crit` header"));
        }
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.name]);
        validation.set_required_spec_claims(&["exp", "iss", "sub"]);
        validation.validate_aud = false; // `ClaimRules` checks it.
        validation.validate_nbf = true;
        validation.leeway = LEEWAY_SECONDS;
        let decode = |key: &DecodingKey| match jsonwebtoken::decode::<Value>(token, key, &validation) {
            Ok(decoded) => Some(Ok(decoded.claims)),
            Err(error) => fault_in_claims(error.kind()).map(Err),
        };
        let identity = self.rules.read(&self.keys.verify(header, decode).await??)?;
        let subject = Subject { issuer: self.name.clone(), subject: identity.subject.clone() };
        self.records.update(subject.player(), |draft| update_player(draft, &subject, &identity)).await?;
        Ok((subject.player(), identity.expiry))
    }
}

/// Makes the player on first sight, and keeps it as the issuer has it.
pub(super) fn update_player(draft: &mut Draft, subject: &Subject, identity: &Identity) -> Result<()> {
    draft.record.refuse_if_banned()?;
    // A token from before a deletion must not undo it; signing in anew starts afresh.
    match &draft.record.deletion {
        Some(deletion) if !deletion.swept || identity.issued <= deletion.time => return Err(errors::deleted()),
        Some(_) => draft.start_afresh(),
        None if (1..=draft.record.deleted_time).contains(&identity.issued) => return Err(errors::deleted()),
        None => {}
    }
    let record = &mut draft.record;
    let stored_name = names::tidied(&record.display_name).filter(|name| !identity.private.reveals(name));
    let edited_name = record.name_edited.then(|| record.display_name.clone());
    let name = edited_name.or(identity.name.clone()).or(stored_name).unwrap_or_else(|| names::UNNAMED.to_owned());
    // The newest token decides. Accounts get linked and not unlinked, so in a tie the linked one is the newer.
    let stored = (record.newest_token_time, !record.anonymous);
    let time = Some(if identity.issued > 0 { identity.issued } else { identity.expiry });
    let (time, linked) = identity.anonymous.map_or((None, true), |anonymous| stored.max((time, !anonymous)));
    if record.exists() && record.subject.is_some() && name == record.display_name && (time, linked) == stored {
        return Ok(());
    }
    (record.display_name, record.newest_token_time, record.anonymous) = (name, time, !linked);
    record.subject = Some(subject.clone());
    if record.exists() {
        // A full store is no reason to lock players out.
        draft.save_even_if_full();
    } else {
        record.set_kind(PlayerKind::External);
        draft.save();
    }
    Ok(())
}

/// `None` if the fault is in the signature, which another key may still match.
fn fault_in_claims(kind: &ErrorKind) -> Option<Refusal> {
    Some(match kind {
        ErrorKind::ExpiredSignature => {
            Refusal::new(ErrorReason::TokenExpired, "the token has expired; get a new one from its issuer")
        }
        ErrorKind::InvalidIssuer => invalid_token("the token's `iss` is not the issuer that this server accepts"),
        ErrorKind::ImmatureSignature => {
            invalid_token("the token is not valid yet; check its `nbf` and the issuer's clock")
        }
        ErrorKind::MissingRequiredClaim(claim) | ErrorKind::InvalidClaimFormat(claim) => {
            invalid_token(format!("the token's `{claim}` claim is missing or malformed"))
        }
        _ => return None,
    })
}
