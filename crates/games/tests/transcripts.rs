//! Whole games, computed by a separate implementation of the rules, replayed through the erased interface.
//!
//! `transcripts/<game id>.jsonl` holds a game a line. They were picked so that each rare rule occurs.
#![allow(clippy::unwrap_used)]

use parlor_engine::{Chance, Seat};
use parlor_proto::v1 as pb;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Transcript {
    /// The rare rules that occur in it.
    covers: Vec<String>,
    seats: u8,
    options: Value,
    /// Every chance value, in order.
    draws: Vec<u32>,
    /// The seat, how many legal moves it has, and its move.
    steps: Vec<(u8, usize, Value)>,
    places: Vec<u32>,
}

struct Recorded(std::vec::IntoIter<u32>);

impl Chance for Recorded {
    fn below(&mut self, n: u32) -> u32 {
        self.0.next().filter(|&draw| draw < n).expect("the transcript has no such draw")
    }
}

fn from_json<M: prost::Message + Default>(pool: &DescriptorPool, name: &str, json: Value) -> M {
    DynamicMessage::deserialize(pool.get_message_by_name(name).unwrap(), json).unwrap().transcode_to().unwrap()
}

fn replay(id: &str, lines: &str, expected_games: usize) {
    let pool = DescriptorPool::decode(parlor_proto::DESCRIPTORS).unwrap();
    let game = parlor_games::find(id).unwrap();
    assert_eq!(lines.lines().count(), expected_games);
    for (line, text) in (1..).zip(lines.lines()) {
        let transcript: Transcript = serde_json::from_str(text).unwrap();
        let mut chance = Recorded(transcript.draws.into_iter());
        let options = from_json(&pool, "parlor.v1.GameOptions", json!({ id: transcript.options }));
        let mut state = game.start(transcript.seats, &options, &mut chance).unwrap();
        for (step, (seat, count, chosen)) in transcript.steps.into_iter().enumerate() {
            let chosen: pb::Move = from_json(&pool, "parlor.v1.Move", json!({ id: chosen }));
            assert_eq!(state.legal_moves(Seat(seat)).len(), count, "line {line}, step {step}");
            state
                .play(Seat(seat), &chosen, &mut chance)
                .unwrap_or_else(|why| panic!("line {line}, step {step}: {why}"));
            state = game.unpack(&state.pack()).unwrap();
        }
        assert_eq!(state.places(), Some(transcript.places), "line {line}, which covers {:?}", transcript.covers);
        assert_eq!(chance.0.len(), 0, "line {line} has draws left over");
    }
}

#[test]
fn battle_sheep_transcripts_replay() {
    replay("battle_sheep", include_str!("transcripts/battle_sheep.jsonl"), 13);
}

#[test]
fn pachisi_transcripts_replay() {
    replay("pachisi", include_str!("transcripts/pachisi.jsonl"), 10);
}

#[test]
fn droid_rps_transcripts_replay() {
    replay("droid_rps", include_str!("transcripts/droid_rps.jsonl"), 8);
}
