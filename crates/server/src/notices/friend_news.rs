//! What a stream has told of its player's friends, and what is new.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parlor_proto::v1::Friendship::{self, Mutual, Received, Sent, Unspecified};

use crate::base::ids::PlayerId;
use crate::players::Profile;
use crate::presence::{Mark, Presence, Watch};

/// How another player stands with the stream's, and whether it is shown as online.
pub(super) type Relation = (Friendship, bool);

pub(super) struct FriendNews {
    presence: Arc<Presence>,
    watch: Watch,
    /// `None` before the first look.
    seen: Option<HashMap<PlayerId, Relation>>,
}

impl FriendNews {
    pub fn new(presence: &Arc<Presence>, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { presence: presence.clone(), watch: presence.watch(wake), seen: None }
    }

    pub fn count(&self) -> usize {
        self.seen.as_ref().map_or(0, HashMap::len)
    }

    /// What has changed in the player's record. At the first look, that is the requests which wait.
    pub fn friendships(&mut self, own: &Profile) -> BTreeMap<PlayerId, Relation> {
        self.watch.set(own.friends().filter(|&(_, how)| how == Mutual).map(|(id, _)| Mark::online(id)).collect());
        let relation = |(id, how)| (id, (how, how == Mutual && self.presence.has(Mark::online(id))));
        let now: HashMap<_, _> = own.friends().map(relation).collect();
        let is_news = |id: &&PlayerId| match &self.seen {
            None => now[*id].0 == Received,
            Some(before) => now.get(*id) != before.get(*id),
        };
        let changed = now.keys().chain(self.seen.iter().flat_map(HashMap::keys)).filter(is_news);
        let changed = changed.map(|id| (*id, now.get(id).copied().unwrap_or((Unspecified, false))));
        let changed = changed.filter(|&(_, (how, _))| how != Sent).collect();
        self.seen = Some(now);
        changed
    }

    /// The mutual friends who have come or gone.
    pub fn comings_and_goings(&mut self) -> BTreeMap<PlayerId, Relation> {
        let mutual = self.seen.iter_mut().flatten().filter(|(_, (how, _))| *how == Mutual);
        let changed = mutual.filter_map(|(&id, (_, online))| {
            let now = self.presence.has(Mark::online(id));
            (std::mem::replace(online, now) != now).then_some((id, (Mutual, now)))
        });
        changed.collect()
    }
}
