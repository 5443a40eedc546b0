//! A studio's receiver of webhooks, on loopback. It verifies each with the Standard Webhooks library.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use http::{HeaderMap, Request, Response};
use http_body_util::{BodyExt, Empty};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parlor_proto::admin::v1::WebhookData;
use prost_reflect::DynamicMessage;
use serde_json::Value;
use standardwebhooks::Webhook;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};

use crate::methods::PROTOS;
use crate::{Launch, eventually};

/// What the receiver does with a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    /// Answers with this status. A 3xx points to `/moved`.
    Answer(u16),
    /// Keeps the request waiting until the mood changes, and then answers 503.
    Hang,
}

impl Mood {
    /// Takes everything.
    pub const WELL: Self = Self::Answer(204);
}

/// One request that the receiver got.
#[derive(Clone, Debug)]
pub struct Hook {
    /// The path and query that it was sent to.
    pub target: String,
    /// Its headers.
    pub headers: HeaderMap,
    /// Its body.
    pub body: Bytes,
    /// It was answered with a 2xx.
    pub accepted: bool,
}

impl Hook {
    /// Its `webhook-id`.
    pub fn id(&self) -> &str {
        self.headers["webhook-id"].to_str().expect("the id is text")
    }

    /// Whether it is signed with this secret.
    pub fn is_signed_with(&self, secret: &str) -> bool {
        Webhook::new(secret).expect("a secret").verify(&self.body, &self.headers).is_ok()
    }

    /// Its body, parsed.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).expect("the body is JSON")
    }

    /// Its `data`, which must have no unknown field.
    pub fn data(&self) -> WebhookData {
        let descriptor = PROTOS.get_message_by_name("parlor.admin.v1.WebhookData").expect("the message is known");
        let data = DynamicMessage::deserialize(descriptor, &self.json()["data"]).expect("the data is protobuf JSON");
        data.transcode_to().expect("the data is that message")
    }

    /// Whether it has this type, and is about this match or, if it has none, this player.
    pub fn is(&self, kind: &str, id: &str) -> bool {
        let json = self.json();
        let about = json.pointer("/data/match/id").or(json.pointer("/data/players/0/playerId"));
        json["type"] == kind && about.is_some_and(|about| about == id)
    }
}

/// Listens until it is dropped. It refuses a request that is not signed with [`Receiver::SECRET`].
pub struct Receiver {
    url: String,
    shared: Arc<Shared>,
    listening: JoinHandle<()>,
}

struct Shared {
    mood: watch::Sender<Mood>,
    hooks: Mutex<Vec<Hook>>,
}

impl Receiver {
    /// The secret that it verifies with.
    pub const SECRET: &str = "whsec_dGhlIHNlY3JldCBvZiB0aGUgdGVzdHMsIGFuZCBubyBvdGhlcg==";

    /// Starts in this mood.
    pub async fn start(mood: Mood) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("http://{}/hooks?token=hunter2", listener.local_addr().expect("a bound port"));
        let shared = Arc::new(Shared { mood: watch::Sender::new(mood), hooks: Mutex::default() });
        Self { url, listening: tokio::spawn(shared.clone().listen(listener)), shared }
    }

    /// These settings, with webhooks sent here.
    pub fn hearing(&self, launch: Launch) -> Launch {
        launch.flag("--webhook-url", &self.url).env("PARLOR_WEBHOOK_SECRET", Self::SECRET)
    }

    /// Changes what it does from now on.
    pub fn set(&self, mood: Mood) {
        self.shared.mood.send_replace(mood);
    }

    /// Every request so far, accepted or not.
    pub fn hooks(&self) -> Vec<Hook> {
        self.shared.hooks().clone()
    }

    /// The requests so far of which [`Hook::is`] holds.
    pub fn tries(&self, kind: &str, id: &str) -> Vec<Hook> {
        self.shared.hooks().iter().filter(|hook| hook.is(kind, id)).cloned().collect()
    }

    /// Waits until it has accepted such a request.
    pub async fn accepted(&self, kind: &str, id: &str) -> Hook {
        eventually(kind, async || self.tries(kind, id).into_iter().find(|hook| hook.accepted)).await
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.listening.abort();
    }
}

impl Shared {
    async fn listen(self: Arc<Self>, listener: TcpListener) {
        let mut connections = JoinSet::new();
        while let Ok((socket, _)) = listener.accept().await {
            let this = self.clone();
            let service = service_fn(move |request| this.clone().take(request));
            connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), service));
        }
    }

    async fn take(self: Arc<Self>, request: Request<Incoming>) -> Result<Response<Empty<Bytes>>, Infallible> {
        let (head, body) = request.into_parts();
        let mut mood = self.mood.subscribe();
        let mut status = match *mood.borrow() {
            Mood::Answer(status) => Some(status),
            Mood::Hang => None,
        };
        // A sender that is killed leaves half a request.
        if let Ok(body) = body.collect().await {
            let hook =
                Hook { target: head.uri.to_string(), headers: head.headers, body: body.to_bytes(), accepted: false };
            if !hook.is_signed_with(Receiver::SECRET) {
                status = Some(401);
            }
            self.hooks().push(Hook { accepted: matches!(status, Some(200..300)), ..hook });
        }
        if status.is_none() {
            mood.wait_for(|&mood| mood != Mood::Hang).await.ok();
        }
        let response = Response::builder().status(status.unwrap_or(503)).header("location", "/moved");
        Ok(response.body(Empty::new()).expect("a valid status"))
    }

    fn hooks(&self) -> MutexGuard<'_, Vec<Hook>> {
        self.hooks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
