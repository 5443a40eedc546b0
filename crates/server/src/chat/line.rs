//! One stored message: a member of its table's index, which is its number and then the message.

use bytes::{Buf, Bytes};
use parlor_proto::v1 as pb;

use super::stored::Message;
use crate::base::clock;
use crate::base::format::{self, UnknownFields};
use crate::base::ids::{Kind, MatchId, PlayerId};
use crate::base::refusal::{Refusal, Result};
use crate::matches::model::Match;

pub(super) const TRANSCRIPT: Kind = Kind('c');

pub(super) struct Line {
    pub number: u32,
    pub message: Message,
    pub member: Bytes,
}

impl Line {
    pub fn new(number: u32, message: Message) -> Self {
        let member = [&number.to_be_bytes()[..], &format::encode(&message, &UnknownFields::default())].concat();
        Self { number, message, member: member.into() }
    }

    pub fn read_all(id: MatchId, members: impl IntoIterator<Item = Bytes>) -> Result<Vec<Self>> {
        let key = TRANSCRIPT.key(id.0);
        let read = |member: Bytes| {
            let mut rest = member.clone();
            let number = rest.try_get_u32().map_err(|_| Refusal::corrupt(&key))?;
            Ok(Self { number, message: format::decode(&key, &rest)?, member })
        };
        members.into_iter().map(read).collect()
    }

    pub fn author(&self) -> Option<PlayerId> {
        PlayerId::from_bytes(&self.message.author)
    }

    /// Whether its author has been deleted. The archive may not have heard of that yet.
    pub fn is_erased(&self, table: &Match) -> bool {
        self.author().and_then(|author| table.participant(author)).is_some_and(|author| author.name.is_none())
    }

    pub fn shown(&self, id: MatchId) -> pb::ChatMessage {
        pb::ChatMessage {
            number: self.number,
            player_id: self.author().map(|id| id.to_string()).unwrap_or_default(),
            text: self.message.text.clone(),
            time: Some(clock::timestamp(self.message.time)),
            match_id: id.to_string(),
        }
    }
}
