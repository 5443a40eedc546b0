//! A studio's identity provider: its keys, its tokens, and its key set on a loopback URL.

use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use parlor_tests::Launch;
use rcgen::KeyPair;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

pub const ISSUER: &str = "https://id.studio.example";

/// The settings of a server that trusts the studio.
pub fn trusting(jwks: impl ToString) -> Launch {
    Launch::new().flag("--jwt-issuer", ISSUER).flag("--jwt-audience", "parlor").flag("--jwks", jwks)
}

/// Valid claims, with these set over them. A null takes a claim out.
pub fn claims(changes: Value) -> Value {
    let now = get_current_timestamp();
    let mut claims = json!({"iss": ISSUER, "aud": "parlor", "sub": "user|1", "iat": now, "exp": now + 3600});
    let fields = claims.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    claims
}

pub struct Key {
    header: Header,
    private: EncodingKey,
    public: Value,
}

impl Key {
    pub fn new(algorithm: Algorithm, id: &str) -> Self {
        let generate = |kind| KeyPair::generate_for(kind).unwrap();
        let derived = |private: EncodingKey| (json!(Jwk::from_encoding_key(&private, algorithm).unwrap()), private);
        let (mut public, private) = match algorithm {
            Algorithm::ES256 => {
                derived(EncodingKey::from_ec_der(generate(&rcgen::PKCS_ECDSA_P256_SHA256).serialized_der()))
            }
            Algorithm::EdDSA => {
                let pair = generate(&rcgen::PKCS_ED25519);
                let public =
                    json!({"kty": "OKP", "crv": "Ed25519", "x": URL_SAFE_NO_PAD.encode(pair.public_key_raw())});
                (public, EncodingKey::from_ed_der(pair.serialized_der()))
            }
            // A 2048-bit key in PKCS #8 is a header of 26 bytes, and then the key in PKCS #1.
            _ => derived(EncodingKey::from_rsa_der(&generate(&rcgen::PKCS_RSA_SHA256).serialized_der()[26..])),
        };
        public["kid"] = json!(id);
        Self { header: Header { kid: Some(id.to_owned()), ..Header::new(algorithm) }, private, public }
    }

    pub fn token(&self, changes: Value) -> String {
        jsonwebtoken::encode(&self.header, &claims(changes), &self.private).unwrap()
    }
}

pub fn key_set(keys: &[&Key]) -> String {
    json!({"keys": keys.iter().map(|key| &key.public).collect::<Vec<_>>()}).to_string()
}

/// Serves a key set over HTTP, or 503 while it has none.
pub struct Provider {
    pub url: String,
    state: Arc<Mutex<(Option<String>, usize)>>,
}

impl Provider {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let provider = Self { url: format!("http://{}/jwks", listener.local_addr().unwrap()), state: Arc::default() };
        let state = provider.state.clone();
        tokio::spawn(async move {
            while let Ok((mut socket, _)) = listener.accept().await {
                let mut request = BufReader::new(&mut socket).lines();
                while request.next_line().await.is_ok_and(|line| line.is_some_and(|line| !line.is_empty())) {}
                state.lock().unwrap().1 += 1;
                let (status, body) = state.lock().unwrap().0.clone().map_or((503, String::new()), |body| (200, body));
                let response = format!("HTTP/1.1 {status} X\r\ncontent-length: {}\r\n\r\n{body}", body.len());
                let _ = socket.write_all(response.as_bytes()).await;
            }
        });
        provider
    }

    pub fn publish(&self, key_set: Option<String>) {
        self.state.lock().unwrap().0 = key_set;
    }

    pub fn fetches(&self) -> usize {
        self.state.lock().unwrap().1
    }
}
