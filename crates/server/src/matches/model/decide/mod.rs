//! The one pure function that changes a match. The files beside this one each hold the rules of some commands.

mod banks;
mod clocks;
mod draft;
mod draws;
mod invitations;
mod joining;
mod operator;
mod play;
mod seating;

pub(crate) use self::draft::Context;
use self::draft::Draft;
use super::command::Command;
use super::event::Event;
use super::state::Match;
use crate::base::refusal::Result;

/// A match after a command, and the events that led there.
pub(crate) struct Decision {
    pub table: Match,
    pub events: Vec<Event>,
}

pub(crate) fn decide(before: &Match, command: &Command, context: Context<'_>) -> Result<Decision> {
    // A replica that lacks the game's code leaves the match to others, apart from ending it and clearing up.
    use Command::{ClearOutbox, End, Forget, LinkRematch, Tick};
    if !matches!(command, Tick | Forget(_) | LinkRematch { .. } | End(_) | ClearOutbox(_)) {
        before.rules.code()?;
    }
    let mut draft = Draft { table: before.clone(), events: Vec::new(), context };
    draft.table.extend_clocks(context.outages);
    let uncharged = matches!(command, Command::Tick).then(|| draft.table.clone());
    draft.charge_banks();
    match command {
        Command::Join(joiners) => joiners.iter().try_for_each(|joiner| draft.join(joiner))?,
        Command::AddBot { by, level, seat } => draft.add_bot(*by, *level, *seat)?,
        Command::Start { by } => draft.start_early(*by)?,
        Command::Invite { by, whom } => draft.invite(*by, *whom)?,
        Command::DeclineInvitation(player) => draft.drop_invitation(*player),
        Command::WithdrawInvitation { by, whom } => draft.withdraw_invitation(*by, *whom)?,
        Command::Remove { by, whom } => draft.remove(*by, *whom)?,
        Command::OfferDraw { by, seen } => draft.offer_draw(*by, *seen)?,
        Command::DeclineDraw { by, seen } => draft.decline_draw(*by, *seen)?,
        Command::Leave(player) => draft.leave(*player)?,
        Command::Resign(player) => draft.resign(*player)?,
        Command::Move(submission) => draft.submit(submission)?,
        Command::LeaseBotMove => draft.lease_bot_move(),
        Command::BotMove { seat, since, choices } => draft.bot_move(*seat, *since, choices)?,
        Command::Tick => draft.tick(uncharged.as_ref().unwrap_or(before))?,
        Command::KeepSeat(player) => draft.keep_seat(*player),
        Command::MergeInto(other) => draft.merge_into(*other),
        Command::FinishMerge => draft.finish_merge(),
        Command::LinkRematch { next, lapsed } => draft.link_rematch(*next, *lapsed),
        Command::Forget(player) => draft.forget(*player)?,
        Command::Arrange(joiners) => draft.arrange(joiners)?,
        Command::End(places) => draft.end_by_operator(places)?,
        Command::ClearOutbox(done) => draft.clear_outbox(done),
    }
    draft.settle_draw()?;
    if !Event::is_one_move(&draft.events) {
        draft.pass_host_on(if let Command::Leave(player) = command { Some(*player) } else { None });
    }
    draft.end_if_hopeless();
    draft.undo_charge_without_event(before);

    let Draft { mut table, events, .. } = draft;
    if !Event::is_one_move(&events) {
        table.note_changes(before);
    }
    Ok(Decision { table, events })
}
