//! Short ways into the optional parts of events and snapshots.

use std::time::SystemTime;

use parlor_proto::games::droid_rps::v1 as droid;
use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{
    EndReason, Ended, Event, Forfeited, Match, Moved, Position, Seat, Started, game_effect, game_view,
};
use parlor_tests::{Answer, Feed};
use prost_types::Timestamp;
use tonic::Status;

pub fn seat_changed(event: &Event) -> Option<(u32, &Seat)> {
    let Some(Kind::SeatChanged(changed)) = &event.kind else { return None };
    Some((changed.seat, changed.holder.as_ref()?))
}

pub fn started(event: &Event) -> Option<&Started> {
    let Some(Kind::Started(started)) = &event.kind else { return None };
    Some(started)
}

pub fn moved(event: &Event) -> Option<&Moved> {
    let Some(Kind::Moved(moved)) = &event.kind else { return None };
    Some(moved)
}

pub fn forfeited(event: &Event) -> Option<&Forfeited> {
    let Some(Kind::Forfeited(forfeited)) = &event.kind else { return None };
    Some(forfeited)
}

pub fn ended(event: &Event) -> Option<&Ended> {
    let Some(Kind::Ended(ended)) = &event.kind else { return None };
    Some(ended)
}

/// The number that a move of Pachisi rolled, if it was a roll.
pub fn die(event: &Event) -> Option<u32> {
    let game_effect::Game::Pachisi(effect) = moved(event)?.effect.as_ref()?.game.as_ref()? else { return None };
    Some(effect.die).filter(|&die| die > 0)
}

pub fn view(position: &Option<Position>) -> Option<&game_view::Game> {
    position.as_ref()?.view.as_ref()?.game.as_ref()
}

pub fn droid_view(position: &Option<Position>) -> &droid::View {
    let Some(game_view::Game::DroidRps(view)) = view(position) else { panic!("no Droid RPS view in {position:?}") };
    view
}

/// The seats of which a Droid RPS position shows a piece that has not been revealed.
pub fn secrets_shown(position: &Option<Position>) -> Vec<u32> {
    let Some(game_view::Game::DroidRps(view)) = view(position) else { return Vec::new() };
    let shown = |piece: &&droid::Piece| !piece.revealed && (piece.kind() != droid::Kind::Hidden || piece.weapon != 0);
    (0..2).filter(|&seat| view.pieces.iter().filter(shown).any(|piece| piece.seat == seat)).collect()
}

pub fn instant(time: Option<Timestamp>) -> SystemTime {
    time.expect("the time is set").try_into().expect("the time is valid")
}

pub fn deadline(position: &Option<Position>) -> Option<SystemTime> {
    position.as_ref()?.deadline.map(|deadline| instant(Some(deadline)))
}

/// Why a match ended, and its places.
pub fn outcome(snapshot: &Match) -> (EndReason, &[u32]) {
    let outcome = snapshot.outcome.as_ref().expect("the match is over");
    (outcome.reason(), &outcome.places)
}

/// The player id in each seat.
pub fn holders(snapshot: &Match) -> Vec<&str> {
    snapshot.seats.iter().map(|seat| seat.player_id.as_str()).collect()
}

pub fn ids(matches: &[Match]) -> Vec<&str> {
    matches.iter().map(|listed| listed.id.as_str()).collect()
}

/// A stream's refusal, which gRPC may deliver in place of the headers or after them.
pub async fn stream_refusal(opened: Answer<Feed>) -> Status {
    match opened {
        Ok(mut feed) => feed.message().await.expect_err("the stream is refused"),
        Err(status) => status,
    }
}
