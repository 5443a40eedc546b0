//! What a stream has yet to look at.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use parlor_store::{Listener, Signal};
use tokio::sync::Notify;

use crate::base::ids::MatchId;

/// Something that a stream follows. All but presence are records.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Topic {
    Friends,
    Presence,
    Inbox,
    OpenMatches,
    Match(MatchId),
}

/// The topics that have changed since they were last looked at.
#[derive(Default)]
pub(super) struct Changes {
    topics: Mutex<VecDeque<Topic>>,
    pub added: Notify,
}

impl Changes {
    pub fn add(&self, topic: Topic) {
        let mut topics = self.topics.lock();
        if !topics.contains(&topic) {
            topics.push_back(topic);
        }
        self.added.notify_one();
    }

    pub fn take(&self) -> Option<Topic> {
        self.topics.lock().pop_front()
    }
}

pub(super) struct TopicListener(pub Arc<Changes>, pub Topic);

impl Listener for TopicListener {
    fn hear(&self, _: Signal<'_>) {
        self.0.add(self.1);
    }
}
