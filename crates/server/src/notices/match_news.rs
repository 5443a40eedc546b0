//! What a stream has told of its player's matches, and what is new.

use std::collections::HashMap;

use parlor_proto::v1 as pb;
use parlor_proto::v1::stream_notices_response::Item;

use crate::base::ids::{MatchId, PlayerId};
use crate::matches::model::{Match, Origin, Role};
use crate::matches::views;

/// What a match waits for the player to do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Prompt {
    /// The decision that began with this event.
    Turn(u32),
    Invitation,
    /// A seat at the rematch of this match.
    Rematch(MatchId),
}

/// How far a match in which the player sits has got.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Running,
    Ended,
}

#[derive(Default)]
pub(super) struct MatchNews {
    prompts: HashMap<MatchId, Prompt>,
    stages: HashMap<MatchId, Stage>,
}

impl MatchNews {
    /// That the match has started or ended, if it has since the last look. An end waits for its ratings.
    pub fn progress(&mut self, player: PlayerId, id: MatchId, table: Option<&Match>) -> Option<Item> {
        let Some(table) = table.filter(|table| table.game().is_some() && table.seat_of(player).is_some()) else {
            self.stages.remove(&id);
            return None;
        };
        let stage = if table.is_running() || table.awaits_ratings() { Stage::Running } else { Stage::Ended };
        let item = if stage == Stage::Running { Item::MatchStarted } else { Item::MatchEnded };
        (self.stages.insert(id, stage) != Some(stage)).then(|| item(views::summary(table, Some(player))))
    }

    /// Forgets a match that is no longer among the player's open ones. False if its end has yet to be told.
    pub fn let_go(&mut self, id: MatchId) -> bool {
        let done = self.stages.get(&id) != Some(&Stage::Running);
        if done {
            self.stages.remove(&id);
        }
        done
    }

    /// What the match asks of the player now, if that is new, and that what it asked before is settled.
    pub fn prompts(&mut self, player: PlayerId, id: MatchId, table: Option<&Match>) -> Vec<Item> {
        let settled = |_| Item::SettledMatchId(id.to_string());
        let Some((table, prompt)) = table.and_then(|table| Some((table, prompt_of(table, player)?))) else {
            return self.prompts.remove(&id).map(settled).into_iter().collect();
        };
        let before = self.prompts.insert(id, prompt);
        if before == Some(prompt) {
            return Vec::new();
        }
        let shown = views::summary(table, Some(player));
        let item = match prompt {
            Prompt::Turn(_) => Item::YourTurn(shown),
            Prompt::Invitation => Item::Invitation(shown),
            Prompt::Rematch(previous) => {
                Item::RematchOffer(pb::RematchOffer { previous_match_id: previous.to_string(), r#match: Some(shown) })
            }
        };
        before.filter(|before| !matches!(before, Prompt::Turn(_))).map(settled).into_iter().chain([item]).collect()
    }
}

fn prompt_of(table: &Match, player: PlayerId) -> Option<Prompt> {
    match (table.involvement(player).role?, table.origin) {
        (Role::Playing, _) => Some(Prompt::Turn(table.seat(table.seat_of(player)?).person_turn()?.since)),
        (Role::OfferedRematch, Origin::RematchOf(previous)) => Some(Prompt::Rematch(previous)),
        (Role::OfferedRematch, _) => None,
        (Role::Invited, _) => Some(Prompt::Invitation),
    }
}
