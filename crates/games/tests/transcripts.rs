//! Whole games, computed by a separate implementation of the rules, replayed through the erased interface.
//!
//! `transcripts/<game id>.jsonl` holds a game a line. They were picked so that each rare rule occurs.
#![allow(clippy::unwrap_used)]

use parlor_engine::{Chance, Seat, Viewer};
use parlor_games::AnyState;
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

/// Replays a transcript's first `steps`, or all of it, through storage after each.
fn replay(id: &str, line: usize, steps: usize) -> Box<dyn AnyState> {
    let pool = DescriptorPool::decode(parlor_proto::DESCRIPTORS).unwrap();
    let game = parlor_games::find(id).unwrap();
    let transcript: Transcript = serde_json::from_str(&lines(id)[line - 1]).unwrap();
    let is_whole = steps >= transcript.steps.len();
    let mut chance = Recorded(transcript.draws.into_iter());
    let options = from_json(&pool, "parlor.v1.GameOptions", json!({ id: transcript.options }));
    let mut state = game.start(transcript.seats, &options, &mut chance).unwrap();
    for (step, (seat, count, chosen)) in transcript.steps.into_iter().enumerate().take(steps) {
        let chosen: pb::Move = from_json(&pool, "parlor.v1.Move", json!({ id: chosen }));
        assert_eq!(state.legal_moves(Seat(seat)).len(), count, "line {line}, step {step}");
        state.play(Seat(seat), &chosen, &mut chance).unwrap_or_else(|why| panic!("line {line}, step {step}: {why}"));
        state = game.unpack(&state.pack()).unwrap();
    }
    if is_whole {
        assert_eq!(state.places(), Some(transcript.places), "line {line}, which covers {:?}", transcript.covers);
        assert_eq!(chance.0.len(), 0, "line {line} has draws left over");
    }
    state
}

fn lines(id: &str) -> Vec<String> {
    let text = std::fs::read_to_string(format!("{}/tests/transcripts/{id}.jsonl", env!("CARGO_MANIFEST_DIR")));
    text.unwrap().lines().map(str::to_owned).collect()
}

const ALL: usize = usize::MAX;

fn replay_all(id: &str, games: usize) {
    assert_eq!(lines(id).len(), games);
    for line in 1..=games {
        replay(id, line, ALL);
    }
}

#[test]
fn battle_sheep_transcripts_replay() {
    replay_all("battle_sheep", 13);
}

#[test]
fn pachisi_transcripts_replay() {
    replay_all("pachisi", 10);
}

#[test]
fn droid_rps_transcripts_replay() {
    replay_all("droid_rps", 8);
}

/// States as stores hold them: a transcript's game, line and steps, the seats that then forfeit, and the bytes.
/// Never change a row. A new format gets a new number, and the old bytes must still open.
#[rustfmt::skip]
const STORED: &[(&str, usize, usize, &[u8], &str)] = &[
    ("battle_sheep", 1, 3, &[], "20da0002f3090d060300"),
    ("battle_sheep", 3, ALL, &[], "100002021bf61cee2aee0cf634eee805f3f5408100c8e4fffced6f01"),
    ("battle_sheep", 6, 13, &[1], "c401800181047b02790685087bf47cf57800730e7fea7c14791975010000fcff03000000"),
    ("battle_sheep", 13, 30, &[3, 0], "d80b00008140834084be7c41833c7e4379448741873981bb88397abd7e3e7d3a8b40813773fef373adffd7fffdf031001f00b80100003600"),
    ("pachisi", 1, 2, &[], "40160000000000003203"),
    ("pachisi", 3, 100, &[], "5098814056002810b206"),
    ("pachisi", 5, 100, &[1], "20d80080884d6400"),
    ("pachisi", 8, ALL, &[], "04b806605bd9545dd9545d59499b01"),
    ("pachisi", 10, 400, &[2, 0], "485c0500904e6081d8a94d4a00"),
    ("droid_rps", 1, 1, &[], "000000000087c560b2581c0683c563703800"),
    ("droid_rps", 1, 8, &[], "00e858130804128544a4412151288453c018568785c9c26130583c068703"),
    ("droid_rps", 4, 61, &[], "145429904a2948a7352201a51060346264ca6384d5697102"),
    ("droid_rps", 2, ALL, &[], "001ca2b06eb086158c5831653c32061e"),
    ("droid_rps", 8, ALL, &[], "242f34844391122849e35406a6a4943dce2b00"),
];

#[test]
fn the_stored_form_never_changes() {
    for &(id, line, steps, forfeits, stored) in STORED {
        let mut state = replay(id, line, steps);
        forfeits.iter().for_each(|&seat| state.forfeit(Seat(seat)));
        assert_eq!(hex::encode(state.pack()), stored, "{id}, line {line}");
        let opened = parlor_games::find(id).unwrap().unpack(&hex::decode(stored).unwrap()).unwrap();
        let seen = |state: &dyn AnyState| (state.view(Viewer::Referee), state.to_move(), state.places());
        assert_eq!(seen(&*opened), seen(&*state), "{id}, line {line}");
    }
}
