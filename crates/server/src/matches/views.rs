//! The one redaction: the only place where a match or an event becomes what a viewer may see.

use bytes::Bytes;
use parlor_engine::{self as engine, Seat};
pub(crate) use parlor_games::Detail;
use parlor_games::Sight;
use parlor_proto::v1 as pb;
use parlor_proto::v1::event::Kind;

use super::model::{Event, EventKind, Match, Occupant, Origin};
use crate::base::clock::{self, Millis, timestamp};
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::Result;

/// Who is looking, and how closely.
#[derive(Clone, Copy)]
pub(super) struct Viewer {
    seat: Option<Seat>,
    sees_secrets: bool,
    detail: Detail,
}

impl Viewer {
    pub fn new(seat: Option<Seat>, detail: Detail) -> Self {
        Self { seat, sees_secrets: false, detail }
    }

    /// The same viewer, from whom nothing is hidden. Only for a match that is over, or for the operator.
    pub fn with_secrets(self) -> Self {
        Self { sees_secrets: true, ..self }
    }

    fn sight(self, over: bool) -> Sight {
        let viewer = match self.seat {
            _ if self.sees_secrets => engine::Viewer::Referee,
            seat => seat.map_or(engine::Viewer::Spectator, engine::Viewer::Seat),
        };
        Sight { viewer, detail: self.detail, over }
    }
}

/// The match as `caller` sees it from the seat that it holds now.
pub(crate) async fn snapshot(table: &Match, caller: Option<PlayerId>, detail: Detail) -> Result<pb::Match> {
    let shown = snapshot_for(table, Viewer::new(caller.and_then(|caller| table.seat_of(caller)), detail)).await?;
    Ok(pb::Match { former_seat: former_seat(table, caller), ..shown })
}

pub(super) async fn snapshot_for(table: &Match, viewer: Viewer) -> Result<pb::Match> {
    let position = position(table, table.game(), viewer.sight(table.is_over())).await?;
    Ok(around(table, viewer.seat, position))
}

/// The match without its view and legal moves. It runs none of the game's code, so it works even if that is gone.
pub(crate) fn summary(table: &Match, caller: Option<PlayerId>) -> pb::Match {
    let to_move = table.numbered_seats().filter(|(_, state)| state.turn.is_some());
    let position =
        pb::Position { seats_to_move: to_move.map(|(seat, _)| number(seat)).collect(), ..Default::default() };
    let shown = around(table, caller.and_then(|caller| table.seat_of(caller)), position);
    pb::Match { former_seat: former_seat(table, caller), ..shown }
}

fn former_seat(table: &Match, caller: Option<PlayerId>) -> Option<u32> {
    table.participant(caller?).filter(|one| table.seat_of(one.player).is_none())?.seat.map(number)
}

/// All of a snapshot that surrounds the game's own part.
fn around(table: &Match, your_seat: Option<Seat>, position: pb::Position) -> pb::Match {
    pb::Match {
        id: table.id.to_string(),
        game_id: table.rules.id().to_string(),
        game_version: table.rules.version().into(),
        state: table.state().into(),
        sequence: table.head.sequence,
        tag: table.head.tag,
        seats: table.seats.iter().map(|state| seat(table, state.occupant)).collect(),
        your_seat: your_seat.map(number),
        options: Some(table.options.clone()),
        settings: Some(table.settings),
        position: Some(with_clocks(position, table.deadline(), &table.banks(), table.banks_time().unwrap_or(0))),
        outcome: table.outcome().cloned(),
        fairness: Some(fairness(table, table.is_over())),
        invite_code: your_seat.map(|_| table.invite_code.spell()).unwrap_or_default(),
        quick: table.origin == Origin::Quick,
        create_time: Some(timestamp(table.created)),
        next_match_id: spell(table.successor().filter(|_| table.is_over())),
        end_time: table.is_over().then(|| timestamp(table.active)),
        rating_changes: table.rating_changes.clone(),
        labels: Default::default(),
        draw_offers: table.agreed_to_draw().iter().map(number).collect(),
        watch_code: your_seat.map(|_| table.watch_code().spell()).unwrap_or_default(),
        former_seat: None,
    }
}

/// Adds what only the studio's backend and staff may see.
pub(crate) fn with_labels(shown: pb::Match, table: &Match) -> pb::Match {
    pb::Match { labels: table.labels.clone().into_iter().collect(), ..shown }
}

/// The match as it may be kept and sent outside Parlor: a summary with its labels, and without names or the seed.
pub(crate) fn for_webhook(table: &Match) -> pb::Match {
    let mut shown = with_labels(summary(table, None), table);
    shown.seats.iter_mut().for_each(|seat| seat.display_name.clear());
    shown.fairness = Some(fairness(table, false));
    shown
}

/// An event as `viewer` sees it. Unless it is a move, the table must be no older than the event.
pub(super) async fn event(table: &Match, event: &Event, viewer: Viewer) -> Result<pb::Event> {
    let position = position(table, event.game.as_ref(), viewer.sight(event.is_end())).await?;
    let shows_move = match &event.kind {
        EventKind::Moved { seat, made, secret, .. } => {
            let is_own = viewer.sees_secrets || viewer.seat == Some(*seat);
            is_own || !(*secret || table.rules.code()?.is_always_secret(made))
        }
        _ => false,
    };
    Ok(around_event(table, event, viewer.seat, position, shows_move))
}

/// An event without its position and move. It runs none of the game's code.
pub(super) fn event_without_game(table: &Match, event: &Event) -> pb::Event {
    around_event(table, event, None, pb::Position::default(), false)
}

fn around_event(
    table: &Match,
    event: &Event,
    your_seat: Option<Seat>,
    position: pb::Position,
    shows_move: bool,
) -> pb::Event {
    let kind = match &event.kind {
        &EventKind::SeatChanged { seat: changed, occupant } => {
            Some(Kind::SeatChanged(pb::SeatChanged { seat: number(changed), holder: Some(seat(table, occupant)) }))
        }
        EventKind::Started(occupants) => Some(Kind::Started(pb::Started {
            seats: occupants.iter().map(|&occupant| seat(table, occupant)).collect(),
            fairness: Some(fairness(table, false)),
        })),
        EventKind::Moved { seat, made, effect, automatic, .. } => {
            let (r#move, effect) = (shows_move.then(|| made.clone()), Some(effect.clone()));
            Some(Kind::Moved(pb::Moved { seat: number(*seat), r#move, effect, automatic: *automatic }))
        }
        &EventKind::Forfeited { seat, timed_out } => {
            Some(Kind::Forfeited(pb::Forfeited { seat: number(seat), timed_out }))
        }
        EventKind::Ended { outcome, merged_into } => Some(Kind::Ended(pb::Ended {
            outcome: Some(outcome.clone()),
            fairness: Some(fairness(table, true)),
            next_match_id: spell(*merged_into),
        })),
        &EventKind::DrawOffersChanged { seat, change, agreed } => {
            Some(Kind::DrawOffersChanged(pb::DrawOffersChanged {
                seat: number(seat),
                change: change.into(),
                draw_offers: agreed.iter().map(number).collect(),
            }))
        }
        EventKind::Unknown => None,
    };
    pb::Event {
        sequence: event.id.sequence,
        tag: event.id.tag,
        time: Some(timestamp(event.time)),
        your_seat: your_seat.map(number),
        position: Some(with_clocks(position, event.deadline, &event.banks, event.time)),
        kind,
    }
}

fn with_clocks(position: pb::Position, deadline: Option<Millis>, banks: &[Millis], time: Millis) -> pb::Position {
    pb::Position {
        deadline: deadline.map(timestamp),
        banks: banks.iter().copied().map(clock::duration).collect(),
        banks_time: (!banks.is_empty()).then(|| timestamp(time)),
        ..position
    }
}

async fn position(table: &Match, packed: Option<&Bytes>, sight: Sight) -> Result<pb::Position> {
    let Some(game) = packed.map(|packed| table.saved(packed)) else { return Ok(pb::Position::default()) };
    if let Some(position) = table.ask(|rules| rules.show_at_once(&game, sight).transpose())? {
        return Ok(position);
    }
    let (id, rules) = (table.id, table.rules.clone());
    Box::pin(table.rules.run(move || rules.ask(Some(id), |rules| rules.show(&game, sight)))).await
}

fn seat(table: &Match, occupant: Occupant) -> pb::Seat {
    let person = table.person(occupant);
    let name = match occupant {
        Occupant::StandIn => "Stand-in",
        Occupant::Bot(pb::BotLevel::Easy) => "Easy bot",
        Occupant::Bot(pb::BotLevel::Hard) => "Hard bot",
        Occupant::Bot(_) => "Medium bot",
        _ => person.and_then(|person| person.name.as_deref()).unwrap_or_default(),
    };
    pb::Seat {
        player_id: person.map(|person| person.player.to_string()).unwrap_or_default(),
        display_name: name.into(),
        bot: occupant.bot().unwrap_or_default().into(),
        open: occupant.is_open(),
        host: occupant.is_host(),
        reserved: matches!(occupant, Occupant::Reserved(_)),
        forfeited: occupant.has_forfeited(),
    }
}

fn fairness(table: &Match, with_seed: bool) -> pb::Fairness {
    pb::Fairness {
        commitment: engine::commitment(&table.seed).into(),
        entropies: table.seats.iter().map(|state| state.entropy.to_vec()).collect(),
        seed: if with_seed { table.seed.to_vec() } else { Vec::new() },
    }
}

fn number(seat: Seat) -> u32 {
    seat.0.into()
}

fn spell(id: Option<MatchId>) -> String {
    id.map(|id| id.to_string()).unwrap_or_default()
}
