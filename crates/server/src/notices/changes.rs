//! What a stream has yet to look at.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;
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

/// The topics that have changed since they were last looked at. One that has changed just once comes with the last log
/// entry of that commit, if it has any.
#[derive(Default)]
pub(super) struct Changes {
    topics: Mutex<VecDeque<(Topic, Option<Bytes>)>>,
    pub added: Notify,
}

impl Changes {
    pub fn add(&self, topic: Topic) {
        self.add_with(topic, None);
    }

    fn add_with(&self, topic: Topic, entry: Option<Bytes>) {
        let mut topics = self.topics.lock();
        match topics.iter_mut().find(|(waiting, _)| *waiting == topic) {
            Some((_, earlier)) => *earlier = None,
            None => topics.push_back((topic, entry)),
        }
        self.added.notify_one();
    }

    pub fn take(&self) -> Option<(Topic, Option<Bytes>)> {
        self.topics.lock().pop_front()
    }
}

pub(super) struct TopicListener(pub Arc<Changes>, pub Topic);

impl Listener for TopicListener {
    fn hear(&self, signal: Signal<'_>) {
        self.0.add_with(self.1, if let Signal::Committed(entries) = signal { entries.last().cloned() } else { None });
    }
}
