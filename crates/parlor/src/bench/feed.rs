//! A match's stream, and where it stands.

use anyhow::{Context, Result, bail, ensure};
use prost::bytes::Bytes;
use tokio::sync::mpsc::UnboundedSender;
use tonic::Streaming;

use super::player::{explain, refusal};
use super::wire;

pub struct Feed {
    messages: Streaming<wire::PlayResponse>,
    /// Set for a `Play` stream.
    uplink: Option<UnboundedSender<wire::PlayRequest>>,
    pub sequence: u32,
    pub tag: u32,
    pub legal_moves: Vec<Bytes>,
    pub ended: bool,
}

impl Feed {
    /// Reads the snapshot.
    pub async fn begin(
        mut messages: Streaming<wire::PlayResponse>,
        uplink: Option<UnboundedSender<wire::PlayRequest>>,
    ) -> Result<Self> {
        let first = messages.message().await.map_err(explain)?;
        let wire::Match { sequence, tag, position, outcome } =
            first.and_then(|first| first.snapshot).context("no snapshot")?;
        let legal_moves = position.unwrap_or_default().legal_moves;
        Ok(Self { messages, uplink, sequence, tag, legal_moves, ended: outcome.is_some() })
    }

    /// Makes a move in the stream's position, and reads its answer. `None` if the match ended instead.
    pub async fn submit(&mut self, chosen: Bytes) -> Result<Option<wire::Receipt>> {
        let chosen = Some(wire::PlayMove { chosen, expected_sequence: self.sequence, expected_tag: self.tag });
        // If the stream is gone, reading it says why.
        self.uplink
            .as_ref()
            .context("this stream takes no moves")?
            .send(wire::PlayRequest { follow: None, chosen })
            .ok();
        loop {
            match self.read().await? {
                wire::PlayResponse { accepted: Some(receipt), .. } => return Ok(Some(receipt)),
                wire::PlayResponse { refused: Some(refused), .. } => {
                    return Err(refusal(Some(refused.reason()), &refused.message).context("a move failed"));
                }
                wire::PlayResponse { event: Some(event), .. } if event.ended.is_some() => {
                    return self.take(event).await.map(|()| None);
                }
                wire::PlayResponse { event: Some(event), .. } => bail!("event {} came unasked", event.sequence),
                _ => {}
            }
        }
    }

    /// Reads the next event, which must follow the last without a gap.
    pub async fn advance(&mut self) -> Result<()> {
        loop {
            if let Some(event) = self.read().await?.event {
                return self.take(event).await;
            }
        }
    }

    async fn read(&mut self) -> Result<wire::PlayResponse> {
        let message = self.messages.message().await.map_err(explain).context("a stream broke")?;
        message.context("a stream closed before its match ended")
    }

    async fn take(&mut self, event: wire::Event) -> Result<()> {
        ensure!(event.sequence == self.sequence + 1, "a gap: event {} followed {}", event.sequence, self.sequence);
        (self.sequence, self.tag, self.ended) = (event.sequence, event.tag, event.ended.is_some());
        self.legal_moves = event.position.unwrap_or_default().legal_moves;
        if self.ended {
            // Dropping the stream before its trailers would reset it, which is not how a match ends.
            let more = self.messages.message().await.map_err(explain).context("a stream broke")?;
            ensure!(more.is_none(), "a stream went on after its match ended");
        }
        Ok(())
    }
}
