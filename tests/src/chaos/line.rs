//! A viewer's stream of its match, by either call.

use parlor_proto::v1::play_response::Item;
use parlor_proto::v1::{StreamEventsRequest, StreamEventsResponse, stream_events_response};
use tonic::{Status, Streaming};

use crate::{Answer, PlayStream, Player};

pub(super) enum Line {
    OneWay(Box<Streaming<StreamEventsResponse>>),
    TwoWay(Box<PlayStream>),
    /// The viewer has hung up.
    Dropped,
}

impl Line {
    pub async fn open(player: &Player, request: StreamEventsRequest, two_way: bool) -> Answer<Self> {
        Ok(match two_way {
            true => Self::TwoWay(player.two_way_with(request).await?.into()),
            false => Self::OneWay(player.matches().stream_events(request).await?.into_inner().into()),
        })
    }

    /// The next snapshot or event, or `None` once the stream has closed with OK.
    pub async fn next(&mut self) -> Answer<Option<Item>> {
        loop {
            match self {
                Self::OneWay(stream) => match stream.message().await?.map(|message| message.item) {
                    Some(Some(stream_events_response::Item::Snapshot(table))) => {
                        return Ok(Some(Item::Snapshot(table)));
                    }
                    Some(Some(stream_events_response::Item::Event(event))) => return Ok(Some(Item::Event(event))),
                    Some(_) => {}
                    None => return Ok(None),
                },
                Self::TwoWay(stream) => match stream.item().await? {
                    Some(Item::Heartbeat(_)) => {}
                    item => return Ok(item),
                },
                Self::Dropped => return Err(Status::cancelled("the viewer has hung up")),
            }
        }
    }
}
