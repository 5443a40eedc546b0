//! Players from a studio's own identity provider.

use std::time::Instant;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::issuer::{Key, Provider, claims, key_set, trusting};
use crate::prelude::*;

on_both_stores!(a_studio_needs_none_of_our_accounts, a_token_from_before_a_deletion_does_not_undo_it);

fn file_of(keys: &[&Key]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, key_set(keys)).unwrap();
    file
}

async fn a_studio_needs_none_of_our_accounts(site: &mut Site) {
    let keys = [Key::new(Algorithm::RS256, "r"), Key::new(Algorithm::ES256, "e"), Key::new(Algorithm::EdDSA, "d")];
    let file = file_of(&keys.each_ref());
    let launch = trusting(file.path().display()).flag("--guests", "off").flag("--accounts", "off");
    let service = site.start_with(launch).await;
    let holder = |token: String| service.anonymous().with_token(&token);

    let sightings = join_all(keys.iter().map(async |key| holder(key.token(json!({}))).me().await.unwrap())).await;
    assert!(sightings.iter().all(|player| player.id == sightings[0].id && player.display_name == "Player"));
    let ann = holder(keys[0].token(json!({"name": "Ann\u{202e}\n", "aud": ["shop", "parlor"]})));
    assert_eq!(ann.me().await.unwrap(), v1::Player { display_name: "Ann".to_owned(), ..sightings[0].clone() });

    let bob = holder(keys[1].token(json!({"sub": "user|2"})));
    beat(&ann, &bob).await;
    assert_eq!((ann.rating_after(1).await, bob.rating_after(1).await), (1579, 1421));
}

async fn a_token_from_before_a_deletion_does_not_undo_it(site: &mut Site) {
    let key = Key::new(Algorithm::ES256, "a");
    let file = file_of(&[&key]);
    let service = site.start_with(trusting(file.path().display())).await;
    let holder = |changes| service.anonymous().with_token(&key.token(changes));
    let (ann, unseen) = (holder(json!({"name": "Ann"})), holder(json!({"name": "Ann", "jti": 2})));
    ann.sign_up("ann", Player::PASSWORD, "").await.refused(AlreadyAnAccount);
    ann.delete("").await.unwrap();
    ann.me().await.refused(TokenInvalid);
    unseen.me().await.refused(TokenInvalid);
    let later = holder(json!({"iat": get_current_timestamp() + 2}));
    assert_eq!(later.me().await.unwrap().display_name, "Player");
}

#[tokio::test]
async fn each_fault_in_a_token_gets_its_own_error() {
    let key = Key::new(Algorithm::ES256, "a");
    let file = file_of(&[&key]);
    let server = trusting(file.path().display()).start().await;
    let now = get_current_timestamp();
    let encoded = |part: serde_json::Value| URL_SAFE_NO_PAD.encode(part.to_string());
    let with_public_key_as_secret = |algorithm| {
        let secret = EncodingKey::from_secret(key_set(&[&key]).as_bytes()).unwrap();
        let header = Header { kid: Some("a".to_owned()), ..Header::new(algorithm) };
        jsonwebtoken::encode(&header, &claims(json!({})), &secret).unwrap()
    };
    for (token, reason, cause) in [
        (key.token(json!({"exp": now - 100})), TokenExpired, "expired"),
        (key.token(json!({"aud": "shop"})), TokenWrongAudience, "another audience"),
        (key.token(json!({"aud": null})), TokenInvalid, "`aud`"),
        (key.token(json!({"iss": "https://other.example"})), TokenInvalid, "`iss`"),
        (key.token(json!({"exp": null})), TokenInvalid, "`exp`"),
        (key.token(json!({"sub": ""})), TokenInvalid, "`sub`"),
        (key.token(json!({"nbf": now + 1000})), TokenInvalid, "not valid yet"),
        (key.token(json!({"name": "x".repeat(6200)})), TokenInvalid, "longer than"),
        (Key::new(Algorithm::ES256, "a").token(json!({})), TokenInvalid, "signature does not match"),
        (Key::new(Algorithm::ES256, "b").token(json!({})), TokenInvalid, "no key"),
        (format!("{}.{}.", encoded(json!({"alg": "none"})), encoded(claims(json!({})))), TokenInvalid, "unsigned"),
        (with_public_key_as_secret(Algorithm::HS256), TokenInvalid, "not signed by this server"),
        (with_public_key_as_secret(Algorithm::HS384), TokenInvalid, "RSA, ECDSA or EdDSA"),
    ] {
        let status = server.anonymous().with_token(&token).me().await.refused(reason);
        assert!(status.message().contains(cause), "{cause}: {}", status.message());
    }
}

#[tokio::test]
async fn keys_at_a_url_are_followed_through_outage_and_rotation() {
    let (old, new) = (Key::new(Algorithm::ES256, "old"), Key::new(Algorithm::ES256, "new"));
    let (provider, began) = (Provider::start().await, Instant::now());
    let server = trusting(&provider.url).start().await;
    let sign_in = async |key: &Key| server.anonymous().with_token(&key.token(json!({}))).me().await;
    sign_in(&old).await.refused(IssuerUnavailable);

    provider.publish(Some(key_set(&[&old])));
    let ann = eventually("the first key", async || sign_in(&old).await.ok()).await;

    provider.publish(None);
    eventually("a failed fetch", async || {
        sign_in(&new).await.err().filter(|s| reason_of(s) == Some(IssuerUnavailable))
    })
    .await;
    sign_in(&old).await.expect("known keys outlast an outage");

    provider.publish(Some(key_set(&[&new])));
    assert_eq!(eventually("the new key", async || sign_in(&new).await.ok()).await, ann);
    sign_in(&old).await.refused(TokenInvalid);
    assert!(provider.fetches() as u64 <= 1 + began.elapsed().as_secs() / 2, "unknown key ids are rate-limited");
}
