//! Which of a match's seated players are streaming it, for one stream that wants to know.

use std::sync::Arc;

use parlor_proto::v1 as pb;
use tokio::sync::Notify;

use super::model::Match;
use crate::presence::{Mark, Presence, Watch};

pub(super) struct SeatPresence {
    presence: Arc<Presence>,
    seats: Vec<(u32, Mark)>,
    watch: Watch,
    changed: Arc<Notify>,
    told: Option<Vec<u32>>,
}

impl SeatPresence {
    pub fn new(presence: &Arc<Presence>, table: &Match) -> Self {
        let changed = Arc::new(Notify::new());
        let notify = changed.clone();
        let watch = presence.watch(move || notify.notify_one());
        let mut this = Self { presence: presence.clone(), seats: Vec::new(), watch, changed, told: None };
        this.follow(table);
        this
    }

    /// Takes note of who sits where.
    pub fn follow(&mut self, table: &Match) {
        self.seats = table.seated().map(|(seat, player)| (seat.0.into(), Mark::at_table(player, table.id))).collect();
        self.watch.set(self.seats.iter().map(|&(_, mark)| mark).collect());
    }

    /// Who is there, unless that has been told.
    pub fn news(&mut self) -> Option<pb::Presence> {
        let here = self.seats.iter().filter(|&&(_, mark)| self.presence.has(mark));
        let online_seats: Vec<_> = here.map(|&(seat, _)| seat).collect();
        (self.told.replace(online_seats.clone()).as_ref() != Some(&online_seats))
            .then_some(pb::Presence { online_seats })
    }

    /// Completes when there may be news.
    pub async fn changed(&self) {
        self.changed.notified().await;
    }
}
