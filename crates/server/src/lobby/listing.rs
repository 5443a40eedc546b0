//! Listing matches: first candidates, from indexes and from the caller's own records, and then the matches themselves,
//! each checked against the caller. What is the same for all callers is cached.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use futures_util::future::{OptionFuture, join, try_join_all};
use parlor_proto::v1::{self as pb, ErrorReason, Listing};
use parlor_store::Store;
use prost::Message;
use tokio::sync::Semaphore;

use super::candidates::Candidates;
use super::friends_tables::FriendsTables;
use super::listed::Listed;
use crate::archive::OfPlayer;
use crate::base::cache::{Cache, LISTING_TTL};
use crate::base::clock::{self, millis};
use crate::base::ids::{MatchId, PlayerId};
use crate::base::paging::Page;
use crate::base::refusal::{Refusal, Result, known_value, skip_unreadable};
use crate::games::Games;
use crate::matches::index::{self, Index};
use crate::matches::model::{Admission, Match, Role};
use crate::matches::{Matches, OpenMatch};
use crate::players::{Players, Profile};

/// How much of an index is read at once: enough for the pages that people look at.
const CHUNK: usize = 128;
/// After so many chunks without filling its page, a call answers with what it has.
const MAX_CHUNKS: usize = 16;
/// With up to so many friends, reading their own records is cheap, and never out of date.
const FEW_FRIENDS: usize = 8;
/// A page takes up to half a megabyte while it is read. The edge bounds how many wait.
const AT_ONCE: usize = 32;
/// The room that most listed matches take.
const USUAL_BYTES: usize = 400;

pub(crate) struct Listings {
    store: Arc<dyn Store>,
    games: Arc<Games>,
    players: Arc<Players>,
    matches: Arc<Matches>,
    chunks: Cache<(String, Bytes), Arc<[Bytes]>>,
    tables: Cache<MatchId, Option<Arc<Listed>>>,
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

/// What a listing holds for one caller alone.
#[derive(Default)]
struct Personal {
    /// In order, those that no cached public index has: closed tables, and the caller's newest ones.
    candidates: Vec<Bytes>,
    /// The caller's own matches, whose changes it sees at once, and those of a few friends.
    uncached: Vec<MatchId>,
}

impl Listings {
    pub(super) fn new(store: Arc<dyn Store>, games: Arc<Games>, players: Arc<Players>, matches: Arc<Matches>) -> Self {
        let (chunks, tables) = (Cache::new(256), Cache::new(2_048));
        Self {
            store,
            games,
            players,
            matches,
            chunks,
            tables,
            friends_tables: FriendsTables::default(),
            reading: Semaphore::new(AT_ONCE),
        }
    }

    /// Gives an encoded `ListMatchesResponse`.
    pub async fn list(&self, caller: Option<PlayerId>, request: &pb::ListMatchesRequest) -> Result<Vec<u8>> {
        let _place = self.reading.acquire().await;
        let (query, open) = self.query(caller, request).await?;
        let personal = self.personal(&query, open).await?;
        let (mut page, mut room) = (Vec::with_capacity(query.page.size * USUAL_BYTES), query.page.size);
        let mut after = Bytes::copy_from_slice(&query.page.after);
        for _ in 0..MAX_CHUNKS {
            let chunks = self.indexed(&query, &after).await?;
            // Up to here the chunks are complete.
            let horizon = chunks.iter().filter_map(|chunk| chunk.get(CHUNK - 1)).min();
            let lists = chunks.iter().map(|chunk| &chunk[..]).chain([&personal.candidates[..]]);
            let mut candidates = Candidates::new(lists, &after, horizon);
            while room > 0 && !candidates.is_empty() {
                let batch: Vec<_> = candidates.by_ref().take(room).collect();
                for listed in self.read(&query, &personal, &batch).await?.iter().filter(|it| query.shows(&it.table)) {
                    listed.add_to(&mut page, caller);
                    room -= 1;
                }
                after = batch.last().map_or(after, |&last| last.clone());
            }
            if candidates.is_empty() && horizon.is_none() {
                return Ok(page);
            }
            if room == 0 {
                break;
            }
        }
        let end = pb::ListMatchesResponse { matches: Vec::new(), next_page_token: query.page.token(&after) };
        page.extend(end.encode_to_vec());
        Ok(page)
    }

    /// Reads the caller's record and its open matches, in one trip to the store.
    async fn query(
        &self,
        caller: Option<PlayerId>,
        request: &pb::ListMatchesRequest,
    ) -> Result<(Query, Vec<OpenMatch>)> {
        let Some(caller) = caller else { return Ok((Query::new(&self.games, None, request).await?, Vec::new())) };
        let is_own = matches!(request.listing(), Listing::Mine | Listing::History | Listing::Played);
        let open = OptionFuture::from((!is_own).then(|| self.matches.open_matches.of(caller)));
        let (profile, open) = join(self.players.caller(caller), open).await;
        Ok((Query::new(&self.games, Some(&profile?), request).await?, open.transpose()?.unwrap_or_default()))
    }

    /// A chunk of each of the query's indexes, from `after` on or before.
    async fn indexed(&self, query: &Query, after: &Bytes) -> Result<Vec<Arc<[Bytes]>>> {
        let Some(index) = query.index else { return Ok(Vec::new()) };
        let indexes: Vec<_> =
            query.caller.filter(|_| query.with_left()).map(Index::Left).into_iter().chain([index]).collect();
        let names: Vec<_> = query.games.iter().flat_map(|game| indexes.iter().map(|index| index.name(game))).collect();
        let mut chunks = try_join_all(names.into_iter().map(|name| self.chunk(index, name, after))).await?;
        if let Index::Mine(player) = index {
            let of = OfPlayer { player, games: &query.games, with_left: query.with_left() };
            chunks.push(Box::pin(self.matches.repository.archived_of(of, after, CHUNK)).await?.into());
        }
        Ok(chunks)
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

    async fn personal(&self, query: &Query, mut found: Vec<OpenMatch>) -> Result<Personal> {
        if matches!(query.index, Some(Index::Mine(_))) {
            return Ok(Personal::default());
        }
        let cursor = |open: &OpenMatch| index::cursor(open.created, open.id);
        let mut uncached: Vec<_> = found.iter().map(|open| open.id).collect();
        // Twice, as the clock that dated it may be another replica's.
        let lately = clock::now().saturating_sub(2 * millis(LISTING_TTL));
        found.retain(|open| if query.index.is_some() { open.closed || open.created > lately } else { open.invited });

        let mut candidates = Vec::new();
        if query.index.is_some() && query.friends.len() > FEW_FRIENDS {
            let by_host = self.friends_tables.by_host(&*self.store, self.matches.repository.generation());
            let by_host = Box::pin(by_host).await?;
            let tables = query.friends.iter().filter_map(|friend| by_host.get(friend)).flatten();
            let wanted = tables.filter(|table| Some(table.index) == query.index && query.wants(&table.game_id));
            candidates.extend(wanted.map(|table| table.cursor.clone()));
        } else if query.index.is_some() {
            let of = async |&friend| skip_unreadable(self.matches.open_matches.of(friend).await);
            let theirs = try_join_all(query.friends.iter().map(of)).await?;
            found.extend(theirs.into_iter().flatten().filter(|open| open.hosts_for_friends));
        }
        uncached.extend(found.iter().map(|open| open.id));
        candidates.extend(found.iter().filter(|open| query.wants(open.game_id.as_bytes())).map(cursor));
        candidates.sort_unstable();
        candidates.dedup();
        Ok(Personal { candidates, uncached })
    }

    /// The matches at these cursors, as far as they exist.
    async fn read(&self, query: &Query, personal: &Personal, cursors: &[&Bytes]) -> Result<Vec<Arc<Listed>>> {
        let (is_own, now) = (matches!(query.index, Some(Index::Mine(_))), Instant::now());
        let may_cache = |id: &MatchId| !is_own && !personal.uncached.contains(id);
        let read = async |id| {
            let repository = &self.matches.repository;
            let table = if is_own { repository.find(id).await } else { repository.find_stored(id).await };
            Ok(skip_unreadable(table)?.map(Listed::new))
        };
        let ids: Vec<_> = cursors.iter().filter_map(|cursor| index::match_at(cursor)).collect();
        let at_hand: Vec<_> = ids.iter().map(|id| may_cache(id).then(|| self.tables.peek(id, now)).flatten()).collect();
        let missing: Vec<_> =
            ids.iter().zip(&at_hand).filter(|(_, found)| found.is_none()).map(|(&id, _)| id).collect();
        let fetch = async |id| if may_cache(&id) { self.tables.get(id, read(id)).await } else { read(id).await };
        let mut fetched = try_join_all(missing.into_iter().map(fetch)).await?.into_iter();
        Ok(at_hand.into_iter().filter_map(|found| found.or_else(|| fetched.next()).flatten()).collect())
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
