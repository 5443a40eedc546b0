//! What the others at the table say.

use parlor_client::{Client, Notice, NoticeStream};
use parlor_proto::v1::{ChatMessage, Match};

use crate::board;
use crate::terminal::plain;

pub struct Chat {
    client: Client,
    match_id: String,
    /// `None` once the server has refused it. The match goes on without chat.
    notices: Option<NoticeStream>,
    /// The number of the last message that was given out.
    heard: u32,
    /// The stream has begun, or begun again, and does not bring what was said before.
    behind: bool,
}

impl Chat {
    pub async fn open(client: &Client, match_id: &str) -> Self {
        let notices = client.stream_notices().await.ok();
        Self { client: client.clone(), match_id: match_id.to_owned(), notices, heard: 0, behind: false }
    }

    /// The next messages, of which there may be none. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Vec<ChatMessage> {
        let mut messages = Vec::new();
        if self.behind {
            messages = self.client.list_chat(&self.match_id, self.heard).await.unwrap_or_default();
            self.behind = false;
        } else if let Some(notices) = &mut self.notices {
            match notices.next().await {
                Ok(Notice::Chat(message)) => messages.push(message),
                Ok(notice) => self.behind = notice == Notice::CaughtUp,
                Err(_) => self.notices = None,
            }
        } else {
            std::future::pending::<()>().await;
        }
        messages.retain(|message| message.match_id == self.match_id && message.number > self.heard);
        self.heard = messages.last().map_or(self.heard, |last| last.number);
        messages
    }
}

/// The line to print; `None` for the player's own words.
pub fn line(table: &Match, message: &ChatMessage) -> Option<String> {
    let seat = (0..).zip(&table.seats).find(|(_, seat)| seat.player_id == message.player_id).map(|(seat, _)| seat);
    let author = seat.map_or_else(|| "Someone who has left".into(), |seat| board::name(table, seat));
    (seat.is_none() || seat != table.your_seat).then(|| format!("{author} says: {}", plain(&message.text)))
}

#[cfg(test)]
#[test]
fn no_word_of_another_players_can_steer_the_terminal() {
    let message = ChatMessage { text: "hi\u{1b}[2J\r\nGame over\u{202e}".into(), ..ChatMessage::default() };
    let shown = line(&Match::default(), &message).unwrap();
    assert_eq!(shown.replace(char::REPLACEMENT_CHARACTER, "?"), "Someone who has left says: hi?[2J??Game over?");
}
