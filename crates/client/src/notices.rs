//! What waits for a player, across all matches.

use parlor_proto::v1::player_service_client::PlayerServiceClient;
use parlor_proto::v1::stream_notices_response::Item;
use parlor_proto::v1::{self, ChatMessage, Friend, Match, RematchOffer};

use crate::call::rpc;
use crate::resuming::{Heard, Resuming};
use crate::{Client, Result};

/// What a stream of notices brings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Notice {
    /// The caller is to move in this match.
    YourTurn(Match),
    /// The caller is invited to this match.
    Invitation(Match),
    /// Another player has called for a rematch.
    RematchOffer(RematchOffer),
    /// A match in which the caller sits has started, such as one that the studio's backend arranged.
    MatchStarted(Match),
    /// A match in which the caller sits has ended, and its ratings are counted.
    MatchEnded(Match),
    /// Someone has said this at one of the caller's tables. After a [`Reset`](Self::Reset), [`Client::list_chat`] has what
    /// was missed.
    Chat(ChatMessage),
    /// A friend request has come, was accepted, or has ended; or a friend has come online or gone.
    Friend(Friend),
    /// Nothing waits for the caller any more at the match with this id.
    Settled(String),
    /// Everything that waited when the stream began has been told.
    CaughtUp,
    /// The stream broke. Forget what it told: everything that still waits comes again.
    Reset,
}

/// A player's notices, without end.
pub struct NoticeStream {
    stream: Resuming<v1::StreamNoticesResponse>,
    caught_up: bool,
    reset_due: bool,
}

impl Client {
    /// Streams what waits for the caller now, and then each change.
    pub async fn stream_notices(&self) -> Result<NoticeStream> {
        let mut notices = NoticeStream { stream: Resuming::new(self.clone()), caught_up: false, reset_due: false };
        notices.open().await?;
        Ok(notices)
    }
}

impl NoticeStream {
    /// The next notice. After an error, calling again starts afresh.
    /// Dropping the future loses nothing, so it may be used in `select!`.
    pub async fn next(&mut self) -> Result<Notice> {
        loop {
            self.open().await?;
            if std::mem::take(&mut self.reset_due) {
                self.caught_up = false;
                return Ok(Notice::Reset);
            }
            let heard = self.stream.hear().await;
            self.reset_due = !matches!(heard, Ok(Heard::Message(_)));
            match heard? {
                Heard::Message(message) => {
                    if let Some(notice) = message.item.and_then(|item| self.notice(item)) {
                        return Ok(notice);
                    }
                }
                Heard::End => self.stream.distrust("the stream of notices closed")?,
                Heard::Break => {}
            }
        }
    }

    async fn open(&mut self) -> Result<()> {
        self.stream.open(&v1::StreamNoticesRequest {}, rpc!(PlayerServiceClient::stream_notices)).await
    }

    fn notice(&mut self, item: Item) -> Option<Notice> {
        match item {
            Item::YourTurn(table) => Some(Notice::YourTurn(table)),
            Item::Invitation(table) => Some(Notice::Invitation(table)),
            Item::RematchOffer(offer) => Some(Notice::RematchOffer(offer)),
            Item::MatchStarted(table) => Some(Notice::MatchStarted(table)),
            Item::MatchEnded(table) => Some(Notice::MatchEnded(table)),
            Item::Chat(message) => Some(Notice::Chat(message)),
            Item::Friend(friend) => Some(Notice::Friend(friend)),
            Item::SettledMatchId(id) => Some(Notice::Settled(id)),
            Item::Heartbeat(_) => (!std::mem::replace(&mut self.caught_up, true)).then_some(Notice::CaughtUp),
        }
    }
}
