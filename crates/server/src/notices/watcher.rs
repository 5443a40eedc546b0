//! One stream of notices: what it subscribes to, and the order in which it looks and sends.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use parlor_proto::v1 as pb;
use parlor_proto::v1::stream_notices_response::Item;
use parlor_store::{Key, Store, Subscription};
use tokio::time::{Instant, timeout_at};

use super::changes::{Changes, Topic, TopicListener};
use super::chat_news::ChatNews;
use super::friend_news::{FriendNews, Relation};
use super::match_news::MatchNews;
use crate::base::clock;
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::{Result, skip_unreadable};
use crate::chat::{Chat, Inboxes};
use crate::matches::model::Match;
use crate::matches::{Matches, OpenMatches};
use crate::players::Players;
use crate::presence::{Hold, Mark, Presence};

pub(crate) struct Notices {
    pub store: Arc<dyn Store>,
    pub presence: Arc<Presence>,
    pub players: Arc<Players>,
    pub matches: Arc<Matches>,
    pub chat: Arc<Chat>,
}

/// Roughly the memory of a followed record, of a friend, and of a notice that waits to be sent.
const BYTES_EACH: [usize; 3] = [640, 128, 2_048];

/// Is told how many bytes a stream holds, which depends on its player, and ends the stream if there is no room for that.
type Meter = Box<dyn FnMut(usize) -> Result<()> + Send + Sync>;

impl Notices {
    pub async fn stream(
        self: &Arc<Self>,
        player: PlayerId,
        meter: Meter,
    ) -> Result<BoxStream<'static, Result<pb::StreamNoticesResponse>>> {
        let changes = Arc::<Changes>::default();
        let woken = changes.clone();
        let mut watcher = Box::new(Watcher {
            notices: self.clone(),
            player,
            _online: self.presence.hold(Mark::online(player)),
            meter,
            changes,
            subscriptions: HashMap::new(),
            open: HashSet::new(),
            seen: HashMap::new(),
            matches: MatchNews::default(),
            friends: FriendNews::new(&self.presence, move || woken.add(Topic::Presence)),
            chat: ChatNews::default(),
            caught_up: false,
            unsent: VecDeque::new(),
        });
        watcher.watch(Topic::Friends, player.key()).await?;
        watcher.watch(Topic::OpenMatches, OpenMatches::key(player)).await?;
        if self.chat.is_on() {
            watcher.watch(Topic::Inbox, Inboxes::key(player)).await?;
        }
        while let Some((topic, entry)) = watcher.changes.take() {
            watcher.look_at(topic, entry).await?;
        }
        watcher.caught_up = true;
        watcher.unsent.push_back(Item::Heartbeat(pb::NoticeHeartbeat {}));
        let notices = stream::try_unfold(watcher, |mut watcher| async {
            let item = watcher.next().await?;
            let server_time = matches!(item, Item::Heartbeat(_)).then(|| clock::timestamp(clock::now()));
            Ok(Some((pb::StreamNoticesResponse { item: Some(item), server_time }, watcher)))
        });
        Ok(notices.boxed())
    }
}

struct Watcher {
    notices: Arc<Notices>,
    player: PlayerId,
    _online: Hold,
    meter: Meter,
    changes: Arc<Changes>,
    subscriptions: HashMap<Topic, Subscription>,
    /// The player's open matches. One in which it has forfeited is no longer among them, but is followed to its end.
    open: HashSet<MatchId>,
    /// The sequence at which each followed match was last looked at.
    seen: HashMap<MatchId, u32>,
    matches: MatchNews,
    friends: FriendNews,
    chat: ChatNews,
    /// Everything that waited when the stream was opened has been looked at.
    caught_up: bool,
    unsent: VecDeque<Item>,
}

impl Watcher {
    async fn next(&mut self) -> Result<Item> {
        let heartbeat = Instant::now() + self.notices.matches.heartbeat;
        loop {
            if let Some(item) = self.unsent.pop_front() {
                return Ok(item);
            }
            self.unsent.shrink_to_fit();
            self.measure()?;
            if Instant::now() >= heartbeat {
                return Ok(Item::Heartbeat(pb::NoticeHeartbeat {}));
            }
            match self.changes.take() {
                Some((topic, entry)) => Box::pin(self.look_at(topic, entry)).await?,
                None => _ = timeout_at(heartbeat, self.changes.added.notified()).await,
            }
        }
    }

    /// Subscribes first and looks afterwards, so that no change falls between the two.
    async fn watch(&mut self, topic: Topic, key: Key) -> Result<()> {
        let subscription =
            self.notices.store.subscribe(&key, Arc::new(TopicListener(self.changes.clone(), topic))).await?;
        self.subscriptions.insert(topic, subscription);
        self.changes.add(topic);
        self.measure()
    }

    fn measure(&mut self) -> Result<()> {
        let counts = [self.subscriptions.len(), self.friends.count(), self.unsent.len()];
        (self.meter)(counts.into_iter().zip(BYTES_EACH).map(|(count, each)| count * each).sum())
    }

    async fn look_at(&mut self, topic: Topic, entry: Option<Bytes>) -> Result<()> {
        match topic {
            Topic::Friends => {
                let changed = self.friends.friendships(&self.notices.players.caller(self.player).await?);
                self.tell_of_friends(changed).await?;
            }
            Topic::Presence => {
                let changed = self.friends.comings_and_goings();
                self.tell_of_friends(changed).await?;
            }
            Topic::Inbox => self.look_at_inbox().await?,
            Topic::OpenMatches => self.look_at_open_matches().await?,
            Topic::Match(id) if self.subscriptions.contains_key(&topic) => self.look_at_match(id, entry).await?,
            Topic::Match(_) => {}
        }
        self.measure()
    }

    async fn tell_of_friends(&mut self, changed: BTreeMap<PlayerId, Relation>) -> Result<()> {
        for (id, (friendship, online)) in changed {
            self.measure()?;
            let player = Some(self.notices.players.listings.public_or_bare(id).await?);
            self.unsent.push_back(Item::Friend(pb::Friend { player, friendship: friendship.into(), online }));
        }
        Ok(())
    }

    async fn look_at_inbox(&mut self) -> Result<()> {
        let (messages, more) = self.chat.next(self.player, &self.notices.chat, &self.notices.players).await?;
        self.unsent.extend(messages.into_iter().map(Item::Chat));
        if more {
            self.changes.add(Topic::Inbox);
        }
        Ok(())
    }

    async fn look_at_open_matches(&mut self) -> Result<()> {
        let open: HashSet<_> =
            self.notices.matches.open_matches.of(self.player).await?.iter().map(|it| it.id).collect();
        let before = std::mem::replace(&mut self.open, open.clone());
        for &id in open.symmetric_difference(&before) {
            if self.subscriptions.contains_key(&Topic::Match(id)) {
                self.changes.add(Topic::Match(id));
            } else {
                self.watch(Topic::Match(id), id.key()).await?;
            }
        }
        Ok(())
    }

    async fn look_at_match(&mut self, id: MatchId, entry: Option<Bytes>) -> Result<()> {
        let (repository, is_open) = (&self.notices.matches.repository, self.open.contains(&id));
        // Signals may come out of order, so only one that leads on from what was seen spares a read.
        let is_news = |table: &Arc<Match>| self.seen.get(&id).is_some_and(|&seen| seen < table.head.sequence);
        let table = match entry.and_then(|entry| repository.committed_here(id, &entry)).filter(is_news) {
            Some(table) => Some(table),
            None => skip_unreadable(Box::pin(repository.find_if_reachable(id)).await)?,
        };
        self.seen.insert(id, table.as_ref().map_or(0, |table| table.head.sequence));
        let progress = self.matches.progress(self.player, id, table.as_deref());
        self.unsent.extend(progress.filter(|_| self.caught_up));
        self.unsent.extend(self.matches.prompts(self.player, id, table.as_deref().filter(|_| is_open)));
        if !is_open && self.matches.let_go(id) {
            self.subscriptions.remove(&Topic::Match(id));
            self.seen.remove(&id);
        }
        Ok(())
    }
}
