//! A table's chat in the archive. It follows its match there, and comes back to the store whole if more is said.

use std::sync::Arc;

use super::line::{Line, TRANSCRIPT};
use super::stored::{ArchivedChat, Transcript};
use crate::archive::{Archive, ChatRow};
use crate::base::format::{self, UnknownFields};
use crate::base::ids::{MatchId, PlayerId};
use crate::base::records::Attempts;
use crate::base::refusal::Result;

pub(super) struct ArchivedChats(pub Arc<Archive>);

/// A whole chat. The default is none.
#[derive(Default)]
pub(super) struct Whole {
    /// The archive's version, when it was read.
    pub version: i32,
    pub transcript: Transcript,
    pub lines: Vec<Line>,
}

impl ArchivedChats {
    pub async fn read(&self, id: MatchId) -> Result<Whole> {
        let Some(ChatRow { version, chat }) = self.0.chat(id).await? else { return Ok(Whole::default()) };
        let (ArchivedChat { transcript, lines }, _) = format::decode_record(&TRANSCRIPT.key(id.0), &chat)?;
        Ok(Whole { version, transcript: transcript.unwrap_or_default(), lines: Line::read_all(id, lines)? })
    }

    /// A compare-and-set. False is a conflict.
    pub async fn save(&self, id: MatchId, Whole { version, transcript, lines }: Whole) -> Result<bool> {
        let chat =
            ArchivedChat { transcript: Some(transcript), lines: lines.into_iter().map(|it| it.member).collect() };
        self.0.save_chat(id, version, &format::encode(&chat, &UnknownFields::default())).await
    }

    pub async fn forget(&self, id: MatchId, player: PlayerId) -> Result<()> {
        let mut attempts = Attempts::default();
        loop {
            let mut chat = self.read(id).await?;
            chat.transcript.authors.retain(|author| author.player != player.as_bytes());
            let erased = chat.lines.extract_if(.., |line| line.author() == Some(player)).count();
            if erased == 0 || self.save(id, chat).await? {
                return Ok(());
            }
            attempts.after_conflict().await?;
        }
    }
}
