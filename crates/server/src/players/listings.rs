//! Pages of players: a game's leaders, and a player's friends and blocks. The first two pass over those who are
//! deleted or unreadable.

use std::cmp::Reverse;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use parlor_proto::v1 as pb;
use uuid::Uuid;

use super::profile::Profile;
use super::ratings;
use super::repository::Repository;
use crate::base::cache::Cache;
use crate::base::ids::{self, PlayerId};
use crate::base::paging::Page;
use crate::base::refusal::{Result, skip_unreadable};

const CACHED_PAGES: usize = 256;
const READS_AT_ONCE: usize = 16;
/// How many entries of a ranking are looked at for one page, at most.
const MAX_SCANNED: usize = 2000;

pub(crate) struct Listings {
    records: Arc<Repository>,
    leaders: Cache<Uuid, pb::ListLeadersResponse>,
}

impl Listings {
    pub(super) fn new(records: Arc<Repository>) -> Self {
        Self { records, leaders: Cache::new(CACHED_PAGES) }
    }

    pub async fn friends(&self, caller: PlayerId, size: i32, token: &str) -> Result<pb::ListFriendsResponse> {
        let profile = self.records.caller(caller).await?;
        let page = Page::new(format!("friends of {caller}"), size, token)?;
        let rest = profile.friends().filter(|(id, _)| id.as_bytes() > page.after.as_slice());
        let mut found = Vec::new();
        self.fill(&mut found, page.size + 1, rest.map(|friend| (friend.0, friend)).collect()).await?;
        let next_page_token = found.get(page.size).map(|_| page.token(found[page.size - 1].1.0.as_bytes()));
        let friends = found.into_iter().take(page.size).map(|(player, (_, how))| friend(player, how)).collect();
        Ok(pb::ListFriendsResponse { friends, next_page_token: next_page_token.unwrap_or_default() })
    }

    pub async fn all_friends(&self, of: &Profile) -> Result<Vec<pb::Friend>> {
        let mut found = Vec::new();
        self.fill(&mut found, usize::MAX, of.friends().collect()).await?;
        Ok(found.into_iter().map(|(player, how)| friend(player, how)).collect())
    }

    /// One who is deleted is listed by its id, so that its place can be freed.
    pub async fn blocked(&self, caller: PlayerId, size: i32, token: &str) -> Result<pb::ListBlockedResponse> {
        let (profile, page) =
            (self.records.caller(caller).await?, Page::new(format!("blocks of {caller}"), size, token)?);
        let rest = profile.blocked().map(PlayerId::to_bytes).filter(|id| *id > page.after);
        let mut ids: Vec<_> = rest.take(page.size + 1).collect();
        let next_page_token = page.cut(&mut ids);
        let ids: Vec<_> = ids.iter().filter_map(|id| PlayerId::from_bytes(id)).collect();
        let players = stream::iter(ids).map(|id| self.public_or_bare(id)).buffered(READS_AT_ONCE).try_collect().await?;
        Ok(pb::ListBlockedResponse { players, next_page_token })
    }

    /// A player as others see it; one who is deleted or unreadable has only its id.
    pub async fn public_or_bare(&self, id: PlayerId) -> Result<pb::Player> {
        let profile = skip_unreadable(self.records.profile(id).await)?;
        Ok(profile.map_or_else(|| pb::Player { id: id.to_string(), ..Default::default() }, |profile| profile.public()))
    }

    /// The first page begins at `start`, if that is given.
    pub async fn leaders(
        &self,
        game_id: &str,
        size: i32,
        token: &str,
        start: Option<&Profile>,
    ) -> Result<pb::ListLeadersResponse> {
        let mut page = Page::new(ratings::ranking_index(game_id), size, token)?;
        if let Some(start) = start.filter(|_| token.is_empty()) {
            let Some(rating) = start.record.ratings.iter().find(|rating| rating.game_id == game_id) else {
                return Ok(pb::ListLeadersResponse::default());
            };
            // Without its last byte, the member sorts just before itself.
            page.after = ratings::rank(start.id, rating).member.into();
            page.after.pop();
        }
        let key = ids::derive("leaders", &[game_id.as_bytes(), &page.size.to_be_bytes(), &page.after]);
        self.leaders.get(key, self.read_leaders(game_id, &page)).await
    }

    async fn read_leaders(&self, game_id: &str, page: &Page) -> Result<pb::ListLeadersResponse> {
        let (index, wanted) = ([ratings::ranking_index(game_id)], page.size + 1);
        let (mut found, mut scanned, mut after) = (Vec::new(), 0, Some(page.after.clone().into()));
        while let Some(cursor) = after.take_if(|_| found.len() < wanted && scanned < MAX_SCANNED) {
            // Each further step is twice as long, as each costs a command in every partition.
            let limit = wanted + scanned;
            let members = self.records.store().range_everywhere(&index, bytes::Bytes::as_ref(&cursor), limit).await?;
            (scanned, after) = (scanned + limit, members.get(limit - 1).cloned());
            let entries = members.into_iter().filter_map(|member| Some((ratings::ranked_player(&member)?, member)));
            self.fill(&mut found, wanted, entries.collect()).await?;
        }
        let last = found.get(page.size).map(|_| found[page.size - 1].1.clone()).or(after);
        let mut players: Vec<_> = found.into_iter().take(page.size).map(|(player, _)| player).collect();
        // A rating may have changed since the index was read.
        players.sort_by_cached_key(|player| {
            let rating = player.ratings.iter().find(|rating| rating.game_id == game_id);
            (Reverse(rating.map(|rating| rating.value)), player.id.clone())
        });
        players.dedup_by(|one, other| one.id == other.id);
        let ahead =
            if page.after.is_empty() { 0 } else { self.records.store().count_up_to(&index[0], &page.after).await? };
        for (rank, player) in (ahead + 1..).zip(&mut players) {
            let ratings = player.ratings.iter_mut().filter(|rating| rating.game_id == game_id);
            ratings.for_each(|rating| rating.rank = rank.try_into().unwrap_or(u32::MAX));
        }
        Ok(pb::ListLeadersResponse { players, next_page_token: last.map(|last| page.token(&last)).unwrap_or_default() })
    }

    /// Adds the players of `entries`, in order, until `found` has as many as are wanted.
    async fn fill<T>(
        &self,
        found: &mut Vec<(pb::Player, T)>,
        wanted: usize,
        entries: Vec<(PlayerId, T)>,
    ) -> Result<()> {
        let mut entries = entries.into_iter();
        while found.len() < wanted && entries.len() > 0 {
            let (ids, details): (Vec<_>, Vec<_>) = entries.by_ref().take(wanted - found.len()).unzip();
            let read = |id| async move { Ok(self.records.profile(id).await?.map(|profile| profile.public())) };
            let players = stream::iter(ids).map(read).buffered(READS_AT_ONCE).map(skip_unreadable);
            let players: Vec<_> = players.try_collect().await?;
            found.extend(players.into_iter().zip(details).filter_map(|(player, detail)| Some((player?, detail))));
        }
        Ok(())
    }
}

fn friend(player: pb::Player, friendship: pb::Friendship) -> pb::Friend {
    pb::Friend { player: Some(player), friendship: friendship.into(), online: false }
}
