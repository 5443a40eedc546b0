//! A player's one stream of what waits for them. It watches the player, its open matches and each of them, and sends
//! the difference from what it has told. So a move costs nothing more unless somebody listens, and nothing needs resuming.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use parking_lot::Mutex;
use parlor_proto::v1 as pb;
use parlor_proto::v1::stream_notices_response::Item;
use parlor_store::{Listener, Signal, Store, Subscription};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::base::clock;
use crate::base::ids::{MatchId, PlayerId};
use crate::base::refusal::{Result, skip_unreadable};
use crate::matches::model::{Match, Origin, Role};
use crate::matches::views;
use crate::matches::{Matches, OpenMatches};
use crate::players::Players;

pub(crate) struct Notices {
    pub(super) store: Arc<dyn Store>,
    pub(super) players: Arc<Players>,
    pub(super) matches: Arc<Matches>,
}

/// Roughly the memory of a followed record, of a friend, and of a notice that waits to be sent.
const BYTES_EACH: [usize; 3] = [640, 48, 2_048];

/// Is told how many bytes a stream holds, which depends on its player, and ends the stream if there is no room for that.
type Meter = Box<dyn FnMut(usize) -> Result<()> + Send + Sync>;

impl Notices {
    pub async fn stream(
        self: &Arc<Self>,
        player: PlayerId,
        meter: Meter,
    ) -> Result<BoxStream<'static, Result<pb::StreamNoticesResponse>>> {
        let mut watcher = Box::new(Watcher {
            notices: self.clone(),
            player,
            meter,
            changes: Arc::default(),
            subscriptions: HashMap::new(),
            told: HashMap::new(),
            started: HashSet::new(),
            caught_up: false,
            friends: None,
            unsent: VecDeque::new(),
        });
        watcher.watch(Topic::Friends).await?;
        watcher.watch(Topic::OpenMatches).await?;
        while let Some(topic) = watcher.changes.take() {
            watcher.look_at(topic).await?;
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

/// A record that a watcher follows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Topic {
    Friends,
    OpenMatches,
    Match(MatchId),
}

/// The topics that have changed since they were last looked at.
#[derive(Default)]
struct Changes {
    topics: Mutex<VecDeque<Topic>>,
    added: Notify,
}

impl Changes {
    fn add(&self, topic: Topic) {
        let mut topics = self.topics.lock();
        if !topics.contains(&topic) {
            topics.push_back(topic);
        }
        self.added.notify_one();
    }

    fn take(&self) -> Option<Topic> {
        self.topics.lock().pop_front()
    }
}

struct TopicListener(Arc<Changes>, Topic);

impl Listener for TopicListener {
    fn hear(&self, _: Signal<'_>) {
        self.0.add(self.1);
    }
}

/// What a match waits for the player to do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Prompt {
    /// The decision that began with this event.
    Turn(u32),
    Invitation,
    /// A seat at the rematch of this match.
    Rematch(MatchId),
}

struct Watcher {
    notices: Arc<Notices>,
    player: PlayerId,
    meter: Meter,
    changes: Arc<Changes>,
    subscriptions: HashMap<Topic, Subscription>,
    told: HashMap<MatchId, Prompt>,
    /// The running matches in which the player sits.
    started: HashSet<MatchId>,
    /// Everything that waited when the stream was opened has been looked at.
    caught_up: bool,
    /// As last seen; `None` before the first look.
    friends: Option<HashMap<PlayerId, pb::Friendship>>,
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
                Some(topic) => Box::pin(self.look_at(topic)).await?,
                None => _ = timeout_at(heartbeat, self.changes.added.notified()).await,
            }
        }
    }

    /// Subscribes first and looks afterwards, so that no change falls between the two.
    async fn watch(&mut self, topic: Topic) -> Result<()> {
        let key = match topic {
            Topic::Friends => self.player.key(),
            Topic::OpenMatches => OpenMatches::key(self.player),
            Topic::Match(id) => id.key(),
        };
        let subscription =
            self.notices.store.subscribe(&key, Arc::new(TopicListener(self.changes.clone(), topic))).await?;
        self.subscriptions.insert(topic, subscription);
        self.changes.add(topic);
        self.measure()
    }

    fn measure(&mut self) -> Result<()> {
        let counts = [self.subscriptions.len(), self.friends.as_ref().map_or(0, HashMap::len), self.unsent.len()];
        (self.meter)(counts.into_iter().zip(BYTES_EACH).map(|(count, each)| count * each).sum())
    }

    async fn look_at(&mut self, topic: Topic) -> Result<()> {
        match topic {
            Topic::Friends => self.look_at_friends().await?,
            Topic::OpenMatches => self.look_at_open_matches().await?,
            Topic::Match(id) if self.subscriptions.contains_key(&topic) => {
                let table = skip_unreadable(self.notices.matches.repository.find(id).await)?;
                self.tell(id, table.as_deref());
            }
            Topic::Match(id) => self.tell(id, None),
        }
        self.measure()
    }

    async fn look_at_friends(&mut self) -> Result<()> {
        use pb::Friendship::{Received, Sent, Unspecified};
        let now: HashMap<_, _> = self.notices.players.caller(self.player).await?.friends().collect();
        let ids: BTreeSet<_> = match &self.friends {
            None => now.iter().filter(|&(_, &friendship)| friendship == Received).map(|(&id, _)| id).collect(),
            Some(before) => {
                now.keys().chain(before.keys()).copied().filter(|id| now.get(id) != before.get(id)).collect()
            }
        };
        let changed: Vec<_> = ids.into_iter().map(|id| (id, now.get(&id).copied().unwrap_or(Unspecified))).collect();
        self.friends = Some(now);
        for (id, friendship) in changed {
            self.measure()?;
            if friendship != Sent {
                let profile = skip_unreadable(self.notices.players.profile(id).await)?;
                let gone = || pb::Player { id: id.to_string(), ..pb::Player::default() };
                let player = Some(profile.map_or_else(gone, |profile| profile.public()));
                self.unsent.push_back(Item::Friend(pb::Friend { player, friendship: friendship.into() }));
            }
        }
        Ok(())
    }

    async fn look_at_open_matches(&mut self) -> Result<()> {
        let items = self.notices.matches.open_matches.of(self.player).await?;
        let wanted: HashSet<_> = items.iter().map(|open| open.id).collect();
        let dropped =
            self.subscriptions.extract_if(|topic, _| matches!(topic, Topic::Match(id) if !wanted.contains(id)));
        dropped.for_each(|(topic, _)| self.changes.add(topic));
        for topic in wanted.into_iter().map(Topic::Match) {
            if !self.subscriptions.contains_key(&topic) {
                self.watch(topic).await?;
            }
        }
        Ok(())
    }

    /// Sends that a match has started, and what it asks of the player now, if those are new.
    fn tell(&mut self, id: MatchId, table: Option<&Match>) {
        match table.filter(|table| table.is_running() && table.seat_of(self.player).is_some()) {
            Some(table) if self.started.insert(id) && self.caught_up => {
                self.unsent.push_back(Item::MatchStarted(views::summary(table, Some(self.player))));
            }
            Some(_) => {}
            None => _ = self.started.remove(&id),
        }
        let Some((table, prompt)) = table.and_then(|table| Some((table, prompt_of(table, self.player)?))) else {
            self.unsent.extend(self.told.remove(&id).map(|_| Item::SettledMatchId(id.to_string())));
            return;
        };
        if self.told.get(&id) == Some(&prompt) {
            return;
        }
        let shown = views::summary(table, Some(self.player));
        if self.told.insert(id, prompt).is_some_and(|before| !matches!(before, Prompt::Turn(_))) {
            self.unsent.push_back(Item::SettledMatchId(id.to_string()));
        }
        self.unsent.push_back(match prompt {
            Prompt::Turn(_) => Item::YourTurn(shown),
            Prompt::Invitation => Item::Invitation(shown),
            Prompt::Rematch(previous) => {
                Item::RematchOffer(pb::RematchOffer { previous_match_id: previous.to_string(), r#match: Some(shown) })
            }
        });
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
