//! Finds matches by player, game and state, whoever their tables admit.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::try_join_all;
use parlor_proto::v1::{self as pb, MatchState};
use parlor_store::Store;

use crate::archive::OfPlayer;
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

impl Filter {
    fn states(&self) -> Vec<MatchState> {
        self.state.map_or(index::STATES.into(), |state| vec![state])
    }

    /// Whether the archive may have some. A search for others works while it is away.
    fn takes_ended(&self) -> bool {
        !matches!(self.state, Some(MatchState::Waiting | MatchState::Running))
    }
}

pub(super) struct Search {
    pub store: Arc<dyn Store>,
    pub games: Arc<Games>,
    pub repository: Arc<Repository>,
}

impl Search {
    /// A page of matches, newest first, and the token of the next.
    pub async fn page(&self, filter: &Filter, page: &Page) -> Result<(Vec<pb::Match>, String)> {
        let games = match &filter.game {
            Some(game) => vec![game.clone()],
            None => self.games.ids().await?,
        };
        let (mut found, mut after) = (Vec::new(), Bytes::copy_from_slice(&page.after));
        for _ in 0..MAX_CHUNKS {
            // The matches of a player are in no index by state, so many may have to be passed over.
            let wanted =
                if filter.player.and(filter.state).is_some() { CHUNK } else { CHUNK.min(page.size - found.len()) };
            let cursors = self.cursors(filter, &games, &after, wanted + 1).await?;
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

    async fn cursors(&self, filter: &Filter, games: &[Arc<str>], after: &[u8], limit: usize) -> Result<Vec<Bytes>> {
        let stored = self.stored(filter, games, after, limit).await?;
        let archived = match filter.player {
            _ if !filter.takes_ended() => Vec::new(),
            Some(player) => {
                self.repository.archived_of(OfPlayer { player, games, with_left: true }, after, limit).await?
            }
            None => self.repository.archived_in(&filter.states(), games, after, limit).await?,
        };
        Ok(stored.into_iter().chain(archived).collect::<BTreeSet<_>>().into_iter().take(limit).collect())
    }

    async fn stored(&self, filter: &Filter, games: &[Arc<str>], after: &[u8], limit: usize) -> Result<Vec<Bytes>> {
        let indexes = match filter.player {
            Some(player) => vec![Index::Mine(player), Index::Left(player)],
            None => filter.states().into_iter().map(Index::InState).collect(),
        };
        let names: Vec<_> = games.iter().flat_map(|game| indexes.iter().map(|index| index.name(game))).collect();
        let Some(player) = filter.player else { return Ok(self.store.range_everywhere(&names, after, limit).await?) };
        Ok(try_join_all(names.iter().map(|name| self.store.range(player.partition(), name, after, limit)))
            .await?
            .concat())
    }

    async fn read(&self, filter: &Filter, cursor: &[u8]) -> Result<Option<pb::Match>> {
        let Some(id) = index::match_at(cursor) else { return Ok(None) };
        let table = skip_unreadable(match filter.takes_ended() {
            true => self.repository.find(id).await,
            false => self.repository.find_stored(id).await,
        })?;
        let table = table.filter(|table| filter.state.is_none_or(|state| table.state() == state));
        Ok(table.map(|table| views::with_labels(views::summary(&table, None), &table)))
    }
}
