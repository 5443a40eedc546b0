//! A match's events and result, in sentences.

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{BotLevel, DrawChange, EndReason, Event, Match};

use super::{mark, of, paint};
use crate::terminal::plain;

/// A seat's mark and its holder's name.
pub fn name(table: &Match, seat: u32) -> String {
    let holder = match table.seats.get(seat as usize) {
        Some(holder) if !holder.display_name.is_empty() => plain(&holder.display_name),
        _ => format!("Seat {seat}"),
    };
    format!("{} {holder}", paint(seat, mark(seat)))
}

/// What happened, given the match just after it; `None` for what needs no telling.
pub fn narrate(table: &Match, event: &Event) -> Option<String> {
    Some(match event.kind.as_ref()? {
        Kind::SeatChanged(changed) => match changed.holder.as_ref()? {
            holder if holder.open && holder.bot() != BotLevel::Unspecified => {
                format!("A bot takes over {}.", paint(changed.seat, mark(changed.seat)))
            }
            holder if holder.open => format!("The seat {} is free again.", paint(changed.seat, mark(changed.seat))),
            // It only gives up the host's role, which the next event tells.
            holder if holder.forfeited => return None,
            holder if holder.host => format!("{} is the host.", name(table, changed.seat)),
            _ => format!("{} sits down.", name(table, changed.seat)),
        },
        Kind::Started(_) => "The match begins.".into(),
        Kind::Moved(moved) => {
            let did = of(event.position.as_ref()?.view.as_ref()?).describe(moved).unwrap_or_else(|| "moves".into());
            let person = table.seats.get(moved.seat as usize).is_some_and(|seat| !seat.player_id.is_empty());
            let how = if moved.automatic && person { " (time ran out, so a bot chose)" } else { "" };
            format!("{} {did}{how}.", name(table, moved.seat))
        }
        Kind::Forfeited(forfeited) if forfeited.timed_out => {
            format!("{} runs out of time.", name(table, forfeited.seat))
        }
        Kind::Forfeited(forfeited) => format!("{} resigns.", name(table, forfeited.seat)),
        Kind::DrawOffersChanged(changed) => match changed.change() {
            DrawChange::Offered if changed.draw_offers.len() > 1 => {
                format!("{} agrees to a draw.", name(table, changed.seat))
            }
            DrawChange::Offered => format!("{} offers a draw.", name(table, changed.seat)),
            DrawChange::Withdrawn => format!("{} no longer offers a draw.", name(table, changed.seat)),
            DrawChange::Declined => format!("{} declines the draw.", name(table, changed.seat)),
            DrawChange::Lapsed | DrawChange::Unspecified => "The offer of a draw has lapsed.".into(),
        },
        Kind::Ended(_) => return None,
    })
}

/// How a match ended.
pub fn result(table: &Match) -> String {
    let outcome = table.outcome.clone().unwrap_or_default();
    let mut ranking: Vec<(u32, u32)> = outcome.places.iter().copied().zip(0..).collect();
    ranking.sort_unstable();
    let by_operator = outcome.reason() == EndReason::Operator;
    let headline = match ranking[..] {
        [] if outcome.reason() == EndReason::MoveLimit => return "Game over: the match reached the move limit.".into(),
        [] if outcome.reason() == EndReason::GameFault => {
            return "Game over: the game's code failed, so the match has no result.".into();
        }
        [] if by_operator => return "Game over: the operator ended the match, with no result.".into(),
        [] => return "Game over: the match was abandoned.".into(),
        [_] => String::new(),
        [(first, _), (second, _), ..] if first == second => ": a draw".into(),
        [(_, winner), ..] => format!(": {} wins", name(table, winner)),
    };
    let how = match outcome.reason() {
        EndReason::Operator => ", by the operator's decision",
        EndReason::Agreement => ", by agreement",
        _ => "",
    };
    let mut told = format!("Game over{how}{headline}.");
    if ranking.len() > 2 || !outcome.scores.is_empty() {
        told.extend(ranking.iter().map(|&(place, seat)| {
            let score = outcome.scores.get(seat as usize).map(|score| format!(", score {score}"));
            format!("\n  {place}. {}{}", name(table, seat), score.unwrap_or_default())
        }));
    }
    told
}
