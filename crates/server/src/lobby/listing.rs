//! Listing matches: first candidates, from indexes and from the caller's own records, and then the matches themselves,
//! each checked against the caller. What is the same for all callers is cached.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::try_join_all;
use parlor_proto::v1::{self as pb, ErrorReason, Listing};
use parlor_store::Store;
use tokio::sync::Semaphore;

use super::friends_tables::FriendsTables;
use crate::archive::OfPlayer;
use crate::base::cache::{Cache, LISTING_TTL};
use crate::base::clock::{self, millis};
use crate::base::ids::{MatchId, PlayerId};
use crate::base::paging::Page;
use crate::base::refusal::{Refusal, Result, known_value, skip_unreadable};
use crate::games::Games;
use crate::matches::index::{self, Index};
use crate::matches::model::{Admission, Match, Role};
use crate::matches::views;
use crate::matches::{Matches, OpenMatch};
use crate::players::Profile;

/// How much of an index is read at once: enough for the pages that people look at.
const CHUNK: usize = 128;
/// After so many chunks without filling its page, a call answers with what it has.
const MAX_CHUNKS: usize = 16;
/// With up to so many friends, reading their own records is cheap, and never out of date.
const FEW_FRIENDS: usize = 8;
/// A page takes up to half a megabyte while it is read. The edge bounds how many wait.
const AT_ONCE: usize = 32;

pub(crate) struct Listings {
    store: Arc<dyn Store>,
    games: Arc<Games>,
    matches: Arc<Matches>,
    chunks: Cache<(String, Bytes), Arc<[Bytes]>>,
    tables: Cache<MatchId, Option<Arc<Match>>>,
    friends_tables: FriendsTables,
    reading: Semaphore,
}

/// What is listed, and for whom.
struct Query {
    /// `None` lists invitations, which are among the caller's open matches alone.
    index: Option<Index>,
    listing: Listing,
    games: Vec<Arc<str>>,
    caller: Option<PlayerId>,
    friends: HashSet<PlayerId>,
    page: Page,
}

/// Where a candidate is read from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Store,
    Cache,
}

impl Listings {
    pub(super) fn new(store: Arc<dyn Store>, games: Arc<Games>, matches: Arc<Matches>) -> Self {
        let (chunks, tables) = (Cache::new(256), Cache::new(2_048));
        Self {
            store,
            games,
            matches,
            chunks,
            tables,
            friends_tables: FriendsTables::default(),
            reading: Semaphore::new(AT_ONCE),
        }
    }

    pub async fn list(
        &self,
        caller: Option<&Profile>,
        request: &pb::ListMatchesRequest,
    ) -> Result<pb::ListMatchesResponse> {
        let _place = self.reading.acquire().await;
        let query = Query::new(&self.games, caller, request).await?;
        let (own, personal) = self.personal(&query).await?;
        let (mut matches, mut after) = (Vec::new(), Bytes::copy_from_slice(&query.page.after));
        for _ in 0..MAX_CHUNKS {
            let (indexed, horizon) = self.indexed(&query, &after).await?;
            let mut candidates = personal.clone();
            // A caller sees its own changes at once.
            let is_own = |cursor: &Bytes| matches!(query.index, Some(Index::Mine(_))) || own.contains(cursor);
            candidates.extend(
                indexed.into_iter().map(|at| (at.clone(), if is_own(&at) { Source::Store } else { Source::Cache })),
            );
            candidates.retain(|cursor, _| *cursor > after && horizon.as_ref().is_none_or(|horizon| cursor <= horizon));

            let mut candidates = candidates.into_iter().peekable();
            while matches.len() < query.page.size && candidates.peek().is_some() {
                let batch: Vec<_> = candidates.by_ref().take(query.page.size - matches.len()).collect();
                let listed = try_join_all(batch.iter().map(|(cursor, source)| self.listed(&query, cursor, *source)));
                matches.extend(listed.await?.into_iter().flatten());
                after = batch.into_iter().last().map_or(after, |(cursor, _)| cursor);
            }
            if candidates.peek().is_none() && horizon.is_none() {
                return Ok(pb::ListMatchesResponse { matches, next_page_token: String::new() });
            }
            if matches.len() == query.page.size {
                break;
            }
        }
        Ok(pb::ListMatchesResponse { matches, next_page_token: query.page.token(&after) })
    }

    /// The cursors in the query's indexes from `after` on, and up to which one they are complete, unless that is all.
    async fn indexed(&self, query: &Query, after: &Bytes) -> Result<(Vec<Bytes>, Option<Bytes>)> {
        let Some(index) = query.index else { return Ok((Vec::new(), None)) };
        let indexes: Vec<_> =
            query.caller.filter(|_| query.with_left()).map(Index::Left).into_iter().chain([index]).collect();
        let names: Vec<_> = query.games.iter().flat_map(|game| indexes.iter().map(|index| index.name(game))).collect();
        let mut chunks = try_join_all(names.into_iter().map(|name| self.chunk(index, name, after))).await?;
        if let Index::Mine(player) = index {
            let of = OfPlayer { player, games: &query.games, with_left: query.with_left() };
            chunks.push(self.matches.repository.archived_of(of, after, CHUNK).await?.into());
        }
        let horizon = chunks.iter().filter_map(|chunk| chunk.get(CHUNK - 1)).min().cloned();
        Ok((chunks.iter().flat_map(|chunk| chunk.iter().cloned()).collect(), horizon))
    }

    /// A chunk that reaches beyond `after`, and leaves no gap before. Most pages are in the first, which all share.
    async fn chunk(&self, index: Index, name: String, after: &Bytes) -> Result<Arc<[Bytes]>> {
        if let Index::Mine(player) = index {
            return Ok(self.store.range(player.partition(), &name, after, CHUNK).await?.into());
        }
        let generation = self.matches.repository.generation();
        let from = async |start: Bytes| {
            let read =
                async { Ok(self.store.range_everywhere(std::slice::from_ref(&name), &start, CHUNK).await?.into()) };
            self.chunks.entry((name.clone(), start.clone())).get(LISTING_TTL, Some(generation), read).await
        };
        let first = from(Bytes::new()).await?;
        if first.get(CHUNK - 1).is_none_or(|last| last > after) { Ok(first) } else { from(after.clone()).await }
    }

    /// The caller's own open matches, and the candidates that no cached public index has: closed tables, and the
    /// caller's newest ones.
    async fn personal(&self, query: &Query) -> Result<(HashSet<Bytes>, BTreeMap<Bytes, Source>)> {
        let Some(caller) = query.caller.filter(|&caller| query.index != Some(Index::Mine(caller))) else {
            return Ok(Default::default());
        };
        let cursor = |open: &OpenMatch| index::cursor(open.created, open.id);
        let mut found = self.matches.open_matches.of(caller).await?;
        let own: HashSet<_> = found.iter().map(cursor).collect();
        // Twice, as the clock that dated it may be another replica's.
        let lately = clock::now().saturating_sub(2 * millis(LISTING_TTL));
        found.retain(|open| if query.index.is_some() { open.closed || open.created > lately } else { open.invited });

        let mut candidates = BTreeMap::new();
        if query.index.is_some() && query.friends.len() > FEW_FRIENDS {
            let by_host = self.friends_tables.by_host(&*self.store, self.matches.repository.generation()).await?;
            let tables = query.friends.iter().filter_map(|friend| by_host.get(friend)).flatten();
            let wanted = tables.filter(|table| Some(table.index) == query.index && query.wants(&table.game_id));
            candidates.extend(wanted.map(|table| (table.cursor.clone(), Source::Cache)));
        } else if query.index.is_some() {
            let of = async |&friend| skip_unreadable(self.matches.open_matches.of(friend).await);
            let theirs = try_join_all(query.friends.iter().map(of)).await?;
            found.extend(theirs.into_iter().flatten().filter(|open| open.hosts_for_friends));
        }
        let wanted = found.iter().filter(|open| query.wants(open.game_id.as_bytes()));
        candidates.extend(wanted.map(|open| (cursor(open), Source::Store)));
        Ok((own, candidates))
    }

    async fn listed(&self, query: &Query, cursor: &[u8], source: Source) -> Result<Option<pb::Match>> {
        let Some(id) = index::match_at(cursor) else { return Ok(None) };
        let read = async {
            skip_unreadable(match query.index {
                Some(Index::Mine(_)) => self.matches.repository.find(id).await,
                _ => self.matches.repository.find_stored(id).await,
            })
        };
        let table = if source == Source::Cache { self.tables.get(id, read).await? } else { read.await? };
        Ok(table.filter(|table| query.shows(table)).map(|table| views::summary(&table, query.caller)))
    }
}

impl Query {
    async fn new(games: &Games, caller: Option<&Profile>, request: &pb::ListMatchesRequest) -> Result<Self> {
        let listing = match known_value("listing", request.listing)? {
            Listing::Unspecified => Listing::Joinable,
            listing => listing,
        };
        let sentence = "this listing is a player's own; send `authorization: Bearer <access_token>`";
        let player = caller.ok_or_else(|| Refusal::new(ErrorReason::TokenMissing, sentence));
        let index = match listing {
            Listing::Unspecified | Listing::Joinable => Some(Index::Joinable),
            Listing::Watchable => Some(Index::Watchable),
            Listing::Mine | Listing::History | Listing::Played => Some(Index::Mine(player?.id)),
            Listing::Invited => player.map(|_| None)?,
        };
        let (games, asked_for) = match request.game_id.trim() {
            "" => (games.recent_ids().await?, "".into()),
            typed => games.find_id(typed).await.map(|id| (vec![id.clone()], id))?,
        };
        let name = format!("{}:{asked_for}", listing.as_str_name());
        let friends = caller.into_iter().flat_map(Profile::friends);
        Ok(Self {
            index,
            listing,
            games,
            caller: caller.map(|caller| caller.id),
            friends: friends
                .filter(|&(_, friendship)| friendship == pb::Friendship::Mutual)
                .map(|(id, _)| id)
                .collect(),
            page: Page::new(name, request.page_size, &request.page_token)?,
        })
    }

    /// Whether it lists matches in which the caller no longer holds its seat.
    fn with_left(&self) -> bool {
        matches!(self.listing, Listing::History | Listing::Played)
    }

    fn wants(&self, game_id: &[u8]) -> bool {
        self.games.iter().any(|game| game.as_bytes() == game_id)
    }

    fn shows(&self, table: &Match) -> bool {
        let played = || self.caller.and_then(|caller| table.participant(caller)?.seat).is_some();
        let fits = match self.index {
            _ if self.listing == Listing::History => table.is_over() && played(),
            Some(index) => index.fits(table) || (self.with_left() && played()),
            None => self.caller.is_some_and(|caller| table.involvement(caller).role == Some(Role::Invited)),
        };
        fits && match table.admits(self.caller) {
            Admission::Yes => true,
            Admission::No => false,
            Admission::IfFriendOf(host) => self.friends.contains(&host),
        }
    }
}
