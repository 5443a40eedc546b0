//! Finds matches by player, game and state, whoever their tables admit.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::try_join_all;
use parlor_proto::v1::{self as pb, MatchState};
use parlor_store::Store;

use crate::base::ids::PlayerId;
use crate::base::paging::Page;
use crate::base::refusal::{Result, skip_unreadable};
use crate::games::Games;
use crate::matches::index::{self, Index};
use crate::matches::{Repository, views};

/// How many matches are read at once.
const CHUNK: usize = 100;
/// After so many chunks without filling its page, a call answers with what it has.
const MAX_CHUNKS: usize = 20;

/// `None` lets any through.
#[derive(Default)]
pub(super) struct Filter {
    pub player: Option<PlayerId>,
    pub game: Option<Arc<str>>,
    pub state: Option<MatchState>,
}

pub(super) struct Search {
    pub store: Arc<dyn Store>,
    pub games: Arc<Games>,
    pub repository: Arc<Repository>,
}

impl Search {
    /// A page of matches, newest first, and the token of the next.
    pub async fn page(&self, filter: &Filter, page: &Page) -> Result<(Vec<pb::Match>, String)> {
        let names = self.index_names(filter).await?;
        let (mut found, mut after) = (Vec::new(), Bytes::copy_from_slice(&page.after));
        for _ in 0..MAX_CHUNKS {
            // The matches of a player are in no index by state, so many may have to be passed over.
            let wanted =
                if filter.player.and(filter.state).is_some() { CHUNK } else { CHUNK.min(page.size - found.len()) };
            let cursors = self.cursors(filter, &names, &after, wanted + 1).await?;
            let tables = try_join_all(cursors.iter().take(wanted).map(|cursor| self.read(filter, cursor))).await?;
            for (cursor, table) in cursors.iter().zip(tables) {
                if found.len() < page.size {
                    found.extend(table);
                    after = cursor.clone();
                }
            }
            if cursors.len() <= wanted && cursors.last().is_none_or(|last| *last == after) {
                return Ok((found, String::new()));
            }
            if found.len() == page.size {
                break;
            }
        }
        Ok((found, page.token(&after)))
    }

    async fn index_names(&self, filter: &Filter) -> Result<Vec<String>> {
        let indexes = match (filter.player, filter.state) {
            (Some(player), _) => vec![Index::Mine(player), Index::Left(player)],
            (None, Some(state)) => vec![Index::InState(state)],
            (None, None) => index::STATES.map(Index::InState).into(),
        };
        let games = match &filter.game {
            Some(game) => vec![game.clone()],
            None => self.games.ids().await?,
        };
        Ok(games.iter().flat_map(|game| indexes.iter().map(|index| index.name(game))).collect())
    }

    async fn cursors(&self, filter: &Filter, names: &[String], after: &[u8], limit: usize) -> Result<Vec<Bytes>> {
        let Some(player) = filter.player else { return Ok(self.store.range_everywhere(names, after, limit).await?) };
        let each =
            try_join_all(names.iter().map(|name| self.store.range(player.partition(), name, after, limit))).await?;
        Ok(each.into_iter().flatten().collect::<BTreeSet<_>>().into_iter().take(limit).collect())
    }

    async fn read(&self, filter: &Filter, cursor: &[u8]) -> Result<Option<pb::Match>> {
        let Some(id) = index::match_at(cursor) else { return Ok(None) };
        let table = skip_unreadable(self.repository.find(id).await)?;
        let table = table.filter(|table| filter.state.is_none_or(|state| table.state() == state));
        Ok(table.map(|table| views::with_labels(views::summary(&table, None), &table)))
    }
}
