//! The reading end of `StreamNotices`.

use parlor_proto::v1::stream_notices_response::Item;
use tonic::Streaming;

use crate::prelude::*;

pub struct Notices(Streaming<v1::StreamNoticesResponse>);

impl Notices {
    /// The stream, and what it sent before its first heartbeat.
    pub async fn open(player: &Player) -> (Self, Vec<Item>) {
        let mut notices = Self(answer(player.players().stream_notices(v1::StreamNoticesRequest {})).await.unwrap());
        let mut waiting = Vec::new();
        loop {
            match notices.next().await.unwrap() {
                Item::Heartbeat(_) => return (notices, waiting),
                item => waiting.push(item),
            }
        }
    }

    pub async fn next(&mut self) -> Answer<Item> {
        Ok(within("a notice", self.0.message()).await?.expect("it never closes with OK").item.unwrap())
    }

    /// Reads up to the error that ends it.
    pub async fn failure(&mut self) -> tonic::Status {
        within("the stream's end", async {
            loop {
                if let Err(status) = self.next().await {
                    return status;
                }
            }
        })
        .await
    }

    /// The summaries of the notices before the first with this one.
    pub async fn before(&mut self, last: (&str, &str)) -> Vec<(String, String)> {
        let mut seen = Vec::new();
        loop {
            match summary(&self.next().await.unwrap()) {
                found if found == last => return seen,
                (kind, about) => seen.push((kind.to_owned(), about.to_owned())),
            }
        }
    }

    /// Reads up to the first notice with this summary.
    pub async fn expect(&mut self, wanted: (&str, &str)) -> Item {
        within(wanted.0, async {
            loop {
                let item = self.next().await.unwrap();
                if summary(&item) == wanted {
                    return item;
                }
            }
        })
        .await
    }
}

/// What kind of notice it is, and of which match or player.
pub fn summary(item: &Item) -> (&str, &str) {
    match item {
        Item::YourTurn(snapshot) => ("turn", &snapshot.id),
        Item::Invitation(snapshot) => ("invitation", &snapshot.id),
        Item::RematchOffer(offer) => ("rematch", &offer.previous_match_id),
        Item::Friend(friend) => (friend.friendship().as_str_name(), &friend.player.as_ref().unwrap().id),
        Item::SettledMatchId(id) => ("settled", id),
        Item::MatchStarted(snapshot) => ("started", &snapshot.id),
        Item::MatchEnded(snapshot) => ("ended", &snapshot.id),
        Item::Chat(message) => ("chat", &message.text),
        Item::Heartbeat(_) => ("heartbeat", ""),
    }
}
