//! One try to hand a delivery to the studio's receiver, over HTTP.

use std::time::Duration;

use http::Uri;
use prost_reflect::DynamicMessage;
use serde::Serialize;
use ureq::tls::{RootCerts, TlsConfig};
use uuid::Uuid;

use super::signature::Signer;
use super::stored::Delivery;
use crate::base::{clock, descriptors};

/// The most that is read of an answer's head, and of its body.
const BUFFER_BYTES: usize = 32 << 10;

pub(super) enum Answer {
    Accepted,
    /// The receiver does not want it, now or later.
    Gone,
    /// With the cause in a few words, none of which are the receiver's.
    Failed(String),
}

pub(super) struct Receiver {
    url: Uri,
    signer: Signer,
    agent: ureq::Agent,
}

#[derive(Serialize)]
struct Body<'a> {
    r#type: &'a str,
    timestamp: String,
    data: DynamicMessage,
}

impl Receiver {
    pub fn new(url: Uri, signer: Signer, timeout: Duration, connections: usize) -> Self {
        let config = ureq::Agent::config_builder()
            .timeout_global(Some(timeout))
            .max_redirects(0)
            .http_status_as_error(false)
            .max_idle_connections(connections)
            .max_idle_connections_per_host(connections)
            .input_buffer_size(BUFFER_BYTES)
            .output_buffer_size(BUFFER_BYTES)
            .max_response_header_size(BUFFER_BYTES)
            .user_agent(concat!("Parlor/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        Self { url, signer, agent: config.build().new_agent() }
    }

    /// Blocks until the receiver answers or the time is up.
    pub fn post(&self, id: Uuid, delivery: &Delivery) -> Answer {
        let Some(body) = body(delivery) else { return Answer::Failed("the stored delivery is damaged".into()) };
        let (id, timestamp) = (id.to_string(), clock::now() / 1000);
        let request = (self.agent.post(&self.url).content_type("application/json"))
            .header("webhook-id", &id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", self.signer.sign(&id, timestamp, &body));
        let mut response = match request.send(&body) {
            Ok(response) => response,
            Err(error) => return Answer::Failed(cause(&error)),
        };
        // Only a connection whose answer has been read is used again.
        response.body_mut().with_config().limit(BUFFER_BYTES as u64).read_to_vec().ok();
        match response.status().as_u16() {
            200..300 => Answer::Accepted,
            410 => Answer::Gone,
            status @ 300..400 => Answer::Failed(format!("HTTP {status}, and a redirect is not followed")),
            status => Answer::Failed(format!("HTTP {status}")),
        }
    }
}

fn body(delivery: &Delivery) -> Option<Vec<u8>> {
    let descriptor = descriptors::POOL.get_message_by_name("parlor.admin.v1.WebhookData")?;
    let data = DynamicMessage::decode(descriptor, delivery.data.clone()).ok()?;
    serde_json::to_vec(&Body { r#type: &delivery.r#type, timestamp: clock::timestamp(delivery.time).to_string(), data })
        .ok()
}

/// The client's own sentences can hold the URL, which may be a secret.
fn cause(error: &ureq::Error) -> String {
    match error {
        ureq::Error::Timeout(_) => "no answer in time".into(),
        ureq::Error::HostNotFound => "the host was not found".into(),
        ureq::Error::Io(error) => format!("the connection failed: {error}"),
        ureq::Error::Rustls(error) => format!("TLS failed: {error}"),
        ureq::Error::Protocol(_) | ureq::Error::LargeResponseHeader(..) => "the answer is not valid HTTP".into(),
        _ => "the connection failed".into(),
    }
}
