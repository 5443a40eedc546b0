//! Up to which message a stream has told of each table's chat.

use std::collections::HashMap;

use parlor_proto::v1 as pb;

use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::{Result, skip_unreadable};
use crate::chat::Chat;
use crate::players::Players;

/// `None` before the first look, which only takes note of what has been said already.
#[derive(Default)]
pub(super) struct ChatNews(Option<HashMap<MatchId, u32>>);

impl ChatNews {
    /// A few of the messages that have not been told, and whether more wait. So a slow client holds little memory.
    pub async fn next(
        &mut self,
        player: PlayerId,
        chat: &Chat,
        players: &Players,
    ) -> Result<(Vec<pb::ChatMessage>, bool)> {
        let inbox = skip_unreadable(chat.inboxes.of(player).await)?;
        let told_of = |id, numbers: &std::ops::RangeInclusive<u32>| match &self.0 {
            None => *numbers.end(),
            Some(told) => told.get(id).copied().unwrap_or(numbers.start().saturating_sub(1)),
        };
        let told = inbox.iter().map(|(id, numbers)| (*id, told_of(id, numbers))).collect();
        let told = self.0.insert(told);
        let Some((id, numbers)) = inbox.iter().find(|(id, numbers)| told[id] < *numbers.end()) else {
            return Ok(Default::default());
        };
        let news = chat.news(&players.caller(player).await?, *id, told[id], *numbers.end()).await;
        let (messages, last) = skip_unreadable(news.map(Some))?.unwrap_or((Vec::new(), *numbers.end()));
        told.insert(*id, last);
        Ok((messages, inbox.iter().any(|(id, numbers)| told[id] < *numbers.end())))
    }
}
