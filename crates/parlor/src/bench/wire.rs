//! The few fields of the API's messages that the load needs. Views are skipped and moves stay encoded, which spares the
//! load generator most of its work, and works for any game.

use parlor_proto::v1::{MoveRefused, StreamEventsRequest};
use prost::Message;
use prost::bytes::Bytes;

pub const PLAY: &str = "/parlor.v1.MatchService/Play";
pub const STREAM_EVENTS: &str = "/parlor.v1.MatchService/StreamEvents";
pub const SUBMIT_MOVE: &str = "/parlor.v1.MatchService/SubmitMove";

#[derive(Clone, Message)]
pub struct SubmitMoveRequest {
    #[prost(string, tag = "1")]
    pub match_id: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub chosen: Bytes,
    #[prost(uint32, tag = "3")]
    pub expected_sequence: u32,
    #[prost(fixed32, tag = "4")]
    pub expected_tag: u32,
}

#[derive(Message)]
pub struct SubmitMoveResponse {
    #[prost(message, optional, tag = "1")]
    pub event: Option<Receipt>,
}

/// An `Event` for its number alone, or a `MoveAccepted`.
#[derive(Message)]
pub struct Receipt {
    #[prost(uint32, tag = "1")]
    pub sequence: u32,
    #[prost(fixed32, tag = "2")]
    pub tag: u32,
}

#[derive(Message)]
pub struct PlayRequest {
    #[prost(message, optional, tag = "1")]
    pub follow: Option<StreamEventsRequest>,
    #[prost(message, optional, tag = "2")]
    pub chosen: Option<PlayMove>,
}

#[derive(Message)]
pub struct PlayMove {
    #[prost(bytes = "bytes", tag = "1")]
    pub chosen: Bytes,
    #[prost(uint32, tag = "2")]
    pub expected_sequence: u32,
    #[prost(fixed32, tag = "3")]
    pub expected_tag: u32,
}

/// Also a `StreamEventsResponse`.
#[derive(Message)]
pub struct PlayResponse {
    #[prost(message, optional, tag = "1")]
    pub snapshot: Option<Match>,
    #[prost(message, optional, tag = "2")]
    pub event: Option<Event>,
    #[prost(message, optional, tag = "6")]
    pub accepted: Option<Receipt>,
    #[prost(message, optional, tag = "7")]
    pub refused: Option<MoveRefused>,
}

#[derive(Message)]
pub struct Match {
    #[prost(uint32, tag = "4")]
    pub sequence: u32,
    #[prost(fixed32, tag = "5")]
    pub tag: u32,
    #[prost(message, optional, tag = "10")]
    pub position: Option<Position>,
    #[prost(message, optional, tag = "11")]
    pub outcome: Option<()>,
}

#[derive(Message)]
pub struct Event {
    #[prost(uint32, tag = "1")]
    pub sequence: u32,
    #[prost(fixed32, tag = "2")]
    pub tag: u32,
    #[prost(message, optional, tag = "9")]
    pub ended: Option<()>,
    #[prost(message, optional, tag = "10")]
    pub position: Option<Position>,
}

#[derive(Message)]
pub struct Position {
    #[prost(bytes = "bytes", repeated, tag = "3")]
    pub legal_moves: Vec<Bytes>,
}

#[cfg(test)]
mod tests {
    use parlor_proto::games::pachisi::v1 as pachisi;
    use parlor_proto::v1::{self, stream_events_response::Item};

    use super::*;

    fn recode<T: Message + Default>(message: &impl Message) -> T {
        T::decode(message.encode_to_vec().as_slice()).unwrap()
    }

    #[test]
    fn the_short_messages_agree_with_the_protos() {
        let action = Some(pachisi::r#move::Action::Advance(pachisi::Advance { origin: 3 }));
        let legal = v1::Move { game: Some(v1::r#move::Game::Pachisi(pachisi::Move { action })) };
        let position = Some(v1::Position { legal_moves: vec![legal.clone()], ..Default::default() });
        let streamed = |item| recode(&v1::StreamEventsResponse { item: Some(item), server_time: None });

        let table = v1::Match {
            sequence: 5,
            tag: 6,
            position: position.clone(),
            outcome: Some(v1::Outcome::default()),
            ..Default::default()
        };
        let PlayResponse { snapshot: Some(table), .. } = streamed(Item::Snapshot(table)) else { panic!() };
        assert_eq!(table.outcome, Some(()));
        let chosen = table.position.unwrap().legal_moves.remove(0);
        let sent: v1::SubmitMoveRequest = recode(&SubmitMoveRequest {
            match_id: "m".into(),
            chosen,
            expected_sequence: table.sequence,
            expected_tag: table.tag,
        });
        let meant =
            v1::SubmitMoveRequest { match_id: "m".into(), r#move: Some(legal), expected_sequence: 5, expected_tag: 6 };
        assert_eq!(sent, meant);

        let kind = Some(v1::event::Kind::Ended(v1::Ended::default()));
        let event = v1::Event { sequence: 7, tag: 8, kind, position, ..Default::default() };
        let answer: SubmitMoveResponse = recode(&v1::SubmitMoveResponse { event: Some(event.clone()) });
        assert_eq!(answer.event.map(|receipt| (receipt.sequence, receipt.tag)), Some((7, 8)));
        let event = streamed(Item::Event(event)).event.unwrap();
        assert_eq!((event.sequence, event.tag, event.ended), (7, 8, Some(())));
        assert_eq!(event.position.unwrap().legal_moves.len(), 1);
    }
}
