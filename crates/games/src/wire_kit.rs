//! The test kit's other half: what must hold for every game in protobuf, as the server sees it.

use parlor_engine::{Chance, FairChance, Level, QuickChance, Seat, Viewer, kit, pack};
use parlor_proto::v1 as pb;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, ReflectMessage, Value};

use crate::adapter::{Wire, listed};
use crate::{AnyState, GAMES, Rejection};

fn descriptor(name: &str) -> MessageDescriptor {
    DescriptorPool::decode(parlor_proto::DESCRIPTORS).unwrap().get_message_by_name(name).unwrap()
}

fn reflect(descriptor: &MessageDescriptor, message: &impl Message) -> DynamicMessage {
    DynamicMessage::decode(descriptor.clone(), &*message.encode_to_vec()).unwrap()
}

/// States of a running game from all over some random games, each with a seat that is to move.
fn positions<G: Wire>() -> Vec<(Box<dyn AnyState>, Seat)> {
    let erase = |state: &G| Some((listed::<G>().unpack(&pack(state)).unwrap(), state.to_move().first()?));
    kit::samples::<G>(2).flat_map(|sample| sample.spread(20).filter_map(erase).collect::<Vec<_>>()).collect()
}

pub(crate) fn every_oneof_is_named_for_the_game<G: Wire>() {
    fn field(name: &str, message: &impl Message) -> String {
        reflect(&descriptor(name), message).fields().map(|(field, _)| field.name().to_owned()).collect()
    }
    let (mut state, seat) = positions::<G>().swap_remove(0);
    let chosen = state.legal_moves(seat).swap_remove(0);
    assert_eq!(field("parlor.v1.GameOptions", &listed::<G>().options(None).unwrap()), G::ID);
    assert_eq!(field("parlor.v1.Move", &chosen), G::ID);
    assert_eq!(field("parlor.v1.GameView", &state.view(Viewer::Spectator)), G::ID);
    assert_eq!(
        field("parlor.v1.GameEffect", &state.play(seat, &chosen, &mut QuickChance::new(1)).unwrap().effect),
        G::ID
    );
    assert_eq!(crate::find(G::ID).unwrap().title(), G::TITLE);
}

pub(crate) fn options_and_moves_survive_protobuf<G: Wire>() {
    for options in G::variants() {
        assert_eq!(format!("{:?}", G::options_from(&G::options_to(options)).unwrap()), format!("{options:?}"));
    }
    for sample in kit::samples::<G>(2) {
        for state in sample.spread(50) {
            let mut moves = Vec::new();
            state.to_move().iter().for_each(|seat| state.legal_moves(seat, &mut moves));
            for chosen in moves {
                assert_eq!(G::move_from(&G::move_to(chosen)), Ok(chosen));
                assert_eq!(listed::<G>().is_secret(&pb::Move { game: Some(G::move_to(chosen)) }), G::is_secret(chosen));
            }
        }
    }
}

pub(crate) fn empty_and_foreign_messages_are_refused<G: Wire>() {
    let (game, chance, defaults) = (listed::<G>(), &mut QuickChance::new(1), pb::GameOptions::default());
    for seats in [0, G::SEATS.start() - 1, G::SEATS.end() + 1, u8::MAX] {
        assert!(matches!(game.start(seats, &defaults, chance), Err(Rejection::Illegal(_))), "{seats} seats");
    }
    let (mut state, seat) = positions::<G>().swap_remove(0);
    assert!(matches!(state.play(seat, &pb::Move::default(), chance), Err(Rejection::Malformed(_))));

    let (stranger, legal) = (Seat(u8::MAX), state.legal_moves(seat).swap_remove(0));
    assert!(matches!(state.play(stranger, &legal, chance), Err(Rejection::Illegal(_))));
    assert!(state.legal_moves(stranger).is_empty() && state.bot(stranger, Level::Easy, 1).is_none());
    assert_eq!(state.view(Viewer::Seat(stranger)), state.view(Viewer::Spectator));

    for other in GAMES.iter().filter(|other| other.id() != G::ID) {
        assert!(matches!(game.options(Some(&other.options(None).unwrap())), Err(Rejection::WrongGame(_))));
        let foreign = other.start(*other.seats().start(), &defaults, chance).unwrap();
        let foreign = foreign.legal_moves(foreign.to_move().first().unwrap()).swap_remove(0);
        assert!(matches!(state.play(seat, &foreign, chance), Err(Rejection::WrongGame(_))));
    }
}

/// Legal moves with fields cleared, nudged or set to the integer limits never panic. If refused, they draw nothing.
pub(crate) fn a_garbled_move_is_played_or_changes_nothing<G: Wire>() {
    let (descriptor, mut chance) = (descriptor("parlor.v1.Move"), QuickChance::new(2));
    for (state, seat) in positions::<G>() {
        let (packed, legal) = (state.pack(), state.legal_moves(seat));
        for _ in 0..30 {
            let mut garbled = reflect(&descriptor, &legal[chance.below(legal.len() as u32) as usize]);
            garble(&mut garbled, &mut chance);
            let garbled: pb::Move = garbled.transcode_to().unwrap();
            let (mut state, mut dice) = (listed::<G>().unpack(&packed).unwrap(), FairChance::new(b"seed", [], 0));
            match state.play(seat, &garbled, &mut dice) {
                Ok(_) => assert!(listed::<G>().unpack(&state.pack()).is_some(), "{garbled:?} broke the state"),
                Err(_) => assert!(state.pack() == packed && dice.drawn() == 0, "{garbled:?} left a trace"),
            }
        }
    }
}

fn garble(message: &mut DynamicMessage, chance: &mut QuickChance) {
    for field in message.descriptor().fields() {
        if field.supports_presence() && (!message.has_field(&field) || chance.below(12) == 0) {
            message.clear_field(&field);
            continue;
        }
        let odd = chance.pick(&[i32::MIN, -256, -128, -61, -60, -1, 0, 1, 4, 7, 45, 60, 64, 127, 256, 257, i32::MAX]);
        match (message.get_field_mut(&field), chance.below(3) == 0) {
            (Value::Message(inner), _) => garble(inner, chance),
            (Value::I32(number) | Value::EnumNumber(number), true) => *number = odd,
            (Value::U32(number), true) => *number = odd as u32,
            _ => {}
        }
    }
}
