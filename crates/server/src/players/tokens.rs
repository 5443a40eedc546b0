//! Access tokens: making our own, and telling whose a token is.

use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::{Algorithm, Header, Validation};
use parlor_proto::v1::ErrorReason;
use serde::{Deserialize, Serialize};

use super::errors::invalid_token;
use super::issuer::Issuer;
use super::keyring::Keyring;
use super::repository::Repository;
use super::revocations::{Bearer, Revocations};
use super::settings::{OpenError, Settings};
use super::verified::{self, VerifiedTokens};
use crate::base::clock::{self, Millis};
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result};

pub(super) const REFRESH_PREFIX: &str = "parlor_refresh_";
const ISSUER: &str = "parlor";
const MAX_TOKEN_BYTES: usize = 8192;

#[derive(Serialize, Deserialize)]
struct Claims {
    iss: String,
    sub: String,
    exp: u64,
    #[serde(rename = "gen", default, skip_serializing_if = "Option::is_none")]
    generation: Option<u64>,
}

pub(super) struct AccessToken {
    pub text: String,
    pub expiry: Millis,
}

pub(super) struct Tokens {
    keyring: Keyring,
    issuer: Option<Issuer>,
    verified: VerifiedTokens,
    pub revocations: Arc<Revocations>,
    ttl: Duration,
}

impl Tokens {
    pub async fn open(records: Arc<Repository>, settings: &Settings) -> std::result::Result<Self, OpenError> {
        let issuer = Issuer::open(records.clone(), settings).await?;
        let keyring = Keyring::open(records.clone(), settings).await?;
        let revocations = Arc::new(Revocations::new(records));
        Ok(Self { keyring, issuer, verified: VerifiedTokens::default(), revocations, ttl: settings.access_token_ttl })
    }

    pub async fn authenticate(&self, token: &str) -> Result<Bearer> {
        if token.len() > MAX_TOKEN_BYTES {
            return Err(invalid_token(format!("the token is longer than {MAX_TOKEN_BYTES} bytes")));
        }
        let (fingerprint, now) = (verified::fingerprint(token), clock::now());
        let key_set = self.issuer.as_ref().map_or(0, |issuer| issuer.keys.version());
        let bearer = match self.verified.get(&fingerprint, key_set, now) {
            Some(bearer) => bearer,
            None => {
                // Boxed, so that every call's future does not carry the room that this rare path needs.
                let (bearer, expiry) = Box::pin(self.verify(token, now)).await?;
                self.verified.insert(fingerprint, key_set, bearer, expiry, now);
                bearer
            }
        };
        self.revocations.check(bearer).map(|()| bearer)
    }

    /// The algorithm decides whose keys may vouch for a token, so a studio's public key never serves as a secret.
    async fn verify(&self, token: &str, now: Millis) -> Result<(Bearer, Millis)> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| unreadable(token))?;
        match (header.alg, &self.issuer) {
            (Algorithm::HS256, _) => self.verify_own(token, &header, now).await,
            (_, Some(issuer)) => {
                let (player, expiry) = issuer.sign_in(token, &header).await?;
                // Its session is the issuer's to end.
                Ok((Bearer { player, generation: u64::MAX }, expiry))
            }
            (_, None) => {
                Err(invalid_token("this server accepts only its own tokens; call CreateGuest or SignIn for one"))
            }
        }
    }

    async fn verify_own(&self, token: &str, header: &Header, now: Millis) -> Result<(Bearer, Millis)> {
        let foreign = || invalid_token("the token was not signed by this server; call CreateGuest or SignIn for one");
        let Some(key) = self.keyring.find(header.kid.as_deref().ok_or_else(foreign)?).await? else {
            // Clients answer TOKEN_EXPIRED with a refresh, so even dropping a key at once signs nobody out.
            return Err(match jsonwebtoken::dangerous::insecure_decode_claims::<Claims>(token) {
                Ok(claims) if claims.iss == ISSUER => expired("the token's signing key is not in use here"),
                _ => foreign(),
            });
        };
        let mut validation = Validation::new(Algorithm::HS256);
        validation.set_issuer(&[ISSUER]);
        validation.validate_exp = false; // Checked below, to the millisecond.
        let claims = jsonwebtoken::decode::<Claims>(token, &key.decoding, &validation).map_err(|_| foreign())?.claims;
        let expiry = claims.exp.saturating_mul(1000);
        if now >= expiry {
            return Err(expired("the access token has expired"));
        }
        let player = PlayerId::parse(&claims.sub).ok_or_else(foreign)?;
        Ok((Bearer { player, generation: claims.generation.unwrap_or(0) }, expiry))
    }

    /// When a token that is made now expires.
    pub fn next_expiry(&self) -> Millis {
        (clock::now() + clock::millis(self.ttl)).next_multiple_of(1000)
    }

    /// `generation` is the player's `session_generation`.
    pub async fn issue(&self, player: PlayerId, generation: u64, expiry: Millis) -> Result<AccessToken> {
        let key = self.keyring.signer().await?;
        let generation = Some(generation.max(self.revocations.generation(player))).filter(|&number| number != 0);
        let header = Header { kid: Some(key.id.clone()), ..Header::new(Algorithm::HS256) };
        let claims = Claims { iss: ISSUER.to_owned(), sub: player.to_string(), exp: expiry / 1000, generation };
        let text = jsonwebtoken::encode(&header, &claims, &key.encoding)
            .map_err(|_| Refusal::new(ErrorReason::Internal, "the server could not sign a token"))?;
        Ok(AccessToken { text, expiry })
    }
}

fn expired(cause: &str) -> Refusal {
    Refusal::new(ErrorReason::TokenExpired, format!("{cause}; call RefreshSession, then try again"))
}

fn unreadable(token: &str) -> Refusal {
    invalid_token(if token.starts_with(REFRESH_PREFIX) {
        "this is a refresh token; send the session's access_token"
    } else if token.ends_with('.') && token.matches('.').count() == 2 {
        "the token is unsigned; send a signed one"
    } else {
        "the token is not a JWT with a supported signature; send the session's access_token"
    })
}
