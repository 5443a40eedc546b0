//! The statements for a match's chat, which is one value with a version of its own.

use bytes::Bytes;

use super::database::{Archive, column};
use crate::base::ids::MatchId;
use crate::base::refusal::Result;

const SAVE: &str = "
    INSERT INTO parlor.match_chats AS old (match_id, version, chat) VALUES ($1, $2 + 1, $3)
    ON CONFLICT (match_id) DO UPDATE SET version = excluded.version, chat = excluded.chat WHERE old.version = $2
    RETURNING match_id";

pub(crate) struct ChatRow {
    /// It counts from 1.
    pub version: i32,
    pub chat: Bytes,
}

impl Archive {
    pub async fn chat(&self, id: MatchId) -> Result<Option<ChatRow>> {
        let sql = "SELECT version, chat FROM parlor.match_chats WHERE match_id = $1";
        let Some(row) = self.query("read_chat", sql, &[&id.0]).await?.pop() else { return Ok(None) };
        Ok(Some(ChatRow { version: column(&row, 0)?, chat: column::<Vec<u8>>(&row, 1)?.into() }))
    }

    /// A compare-and-set, in which version 0 is no chat. False is a conflict.
    pub async fn save_chat(&self, id: MatchId, expected: i32, chat: &[u8]) -> Result<bool> {
        Ok(!self.query("save_chat", SAVE, &[&id.0, &expected, &chat]).await?.is_empty())
    }
}
