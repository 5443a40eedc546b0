//! Takes a banned or deleted player out of matches.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::join_all;
use parlor_proto::v1::ErrorReason;
use parlor_store::Store;

use super::archiving::Erasures;
use super::commands::Commands;
use super::index::{self, Index};
use super::model::Command;
use super::open_matches::OpenMatches;
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::{Result, skip_unreadable};
use crate::games::Games;
use crate::players::Unseat;

const PAGE: usize = 32;

pub(crate) struct Eraser {
    store: Arc<dyn Store>,
    games: Arc<Games>,
    open_matches: Arc<OpenMatches>,
    commands: Arc<Commands>,
    archived: Option<Arc<Erasures>>,
}

#[async_trait::async_trait]
impl Unseat for Eraser {
    /// A seat in a match that this replica cannot serve is left to its clock.
    async fn leave_all(&self, player: PlayerId) -> Result<()> {
        let mut open = skip_unreadable(self.open_matches.of(player).await)?;
        open.retain(|open| open.playing);
        for page in open.chunks(PAGE) {
            self.run_in(page.iter().map(|open| open.id).collect(), Command::Leave(player)).await?;
        }
        Ok(())
    }

    async fn forget(&self, player: PlayerId) -> Result<bool> {
        let mut complete = true;
        let open = go_around(self.open_matches.of(player).await, &mut complete)?;
        for page in open.chunks(PAGE) {
            complete &= self.run_in(page.iter().map(|open| open.id).collect(), Command::Forget(player)).await?;
        }
        let indexes = [Index::Mine(player), Index::Left(player)];
        for name in self.games.ids().await?.into_iter().flat_map(|game| indexes.map(|index| index.name(&game))) {
            let mut after = Bytes::new();
            loop {
                let page = self.store.range(player.partition(), &name, &after, PAGE).await?;
                let ids = page.iter().filter_map(|at| index::match_at(at)).collect();
                complete &= self.run_in(ids, Command::Forget(player)).await?;
                let Some(last) = page.last() else { break };
                after = last.clone();
            }
        }
        // Last, so that a match which has slipped past this sweep is in the archive by then.
        if let Some(archived) = &self.archived {
            archived.begin(player).await?;
        }
        Ok(complete)
    }
}

impl Eraser {
    pub(super) fn new(
        store: Arc<dyn Store>,
        games: Arc<Games>,
        open_matches: Arc<OpenMatches>,
        commands: Arc<Commands>,
        archived: Option<Arc<Erasures>>,
    ) -> Self {
        Self { store, games, open_matches, commands, archived }
    }

    async fn run_in(&self, ids: Vec<MatchId>, command: Command) -> Result<bool> {
        let mut complete = true;
        for result in join_all(ids.into_iter().map(|id| self.commands.run(id, &command))).await {
            go_around(result.map(drop), &mut complete)?;
        }
        Ok(complete)
    }
}

/// Passes over a record that has left the store, has no seat of the player or cannot be read, and notes if a newer replica
/// could read it.
fn go_around<T: Default>(result: Result<T>, complete: &mut bool) -> Result<T> {
    let reason = result.as_ref().err().map(|refusal| refusal.reason);
    *complete &= reason != Some(ErrorReason::NewerFormat);
    match reason {
        Some(ErrorReason::MatchNotFound | ErrorReason::NotSeated | ErrorReason::ArchiveUnavailable) => Ok(T::default()),
        _ => skip_unreadable(result),
    }
}
