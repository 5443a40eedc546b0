//! Who fits which waiting quick table. Pure: `quick_match.rs` reads and writes the queue.

use super::stored::{Queue, QueuedPlayer, QueuedTable};
use crate::base::clock::Millis;
use crate::base::ids::MatchId;
use crate::matches::model::QUEUE_PERIOD;

/// The rating gap that a table accepts at once, and how much that grows with each second that it waits.
const FIRST_GAP: u64 = 200;
const GAP_PER_SECOND: u64 = 25;

/// How many of its table's renewals an offer can miss.
pub(super) const OFFER_PERIODS: Millis = 5;

/// How long a seat is kept for a caller on its way to the table.
const PROMISE: Millis = 2 * QUEUE_PERIOD;

/// The most tables in one queue. A table beyond it waits unlisted, and still merges into a listed one.
const MAX_TABLES: usize = 500;

/// Whether those who are being placed may meet this player.
pub(super) type MayMeet<'a> = &'a dyn Fn(&QueuedPlayer) -> bool;

/// Where a caller is to sit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub table: MatchId,
    /// The queue had the caller at this table before.
    pub again: bool,
}

impl Queue {
    pub(super) fn drop_lapsed(&mut self, now: Millis) {
        self.tables.retain(|table| table.offered_until > now && table.id().is_some());
    }

    pub(super) fn withdraw(&mut self, id: MatchId) {
        self.tables.retain(|table| table.id() != Some(id));
    }

    /// Promises the player a seat at the table that fits best, or else at the new table `fresh`.
    pub(super) fn place(
        &mut self,
        player: QueuedPlayer,
        seats: usize,
        fresh: MatchId,
        now: Millis,
        may_meet: MayMeet<'_>,
    ) -> Place {
        let has_player = |table: &&QueuedTable| table.players.iter().any(|queued| queued.id == player.id);
        if let Some(table) = self.tables.iter().find(has_player).and_then(QueuedTable::id) {
            return Place { table, again: true };
        }
        let players = vec![QueuedPlayer { promised_until: now + PROMISE, ..player }];
        let alone = QueuedTable {
            match_id: fresh.to_bytes(),
            opened: now,
            offered_until: now + OFFER_PERIODS * QUEUE_PERIOD,
            players,
        };
        let Some(best) = self.best_for(&alone, seats, now, |table| table.players.iter().all(may_meet)) else {
            if seats > 1 {
                self.list(alone);
            }
            return Place { table: fresh, again: false };
        };
        let table = self.tables[best].id().unwrap_or(fresh);
        self.tables[best].players.extend(alone.players);
        if self.tables[best].players.len() >= seats {
            self.tables.remove(best);
        }
        Place { table, again: false }
    }

    /// Renews a table's offer with those who really sit there, and gives an older table that could take them all.
    pub(super) fn renew(
        &mut self,
        mut table: QueuedTable,
        seats: usize,
        now: Millis,
        may_meet: MayMeet<'_>,
    ) -> Option<MatchId> {
        let mut expecting = false;
        if let Some(listed) = self.tables.iter().position(|listed| listed.match_id == table.match_id) {
            let mut promised = self.tables.remove(listed).players;
            promised.retain(|one| one.promised_until > now && table.players.iter().all(|seated| seated.id != one.id));
            expecting = !promised.is_empty();
            table.players.extend(promised);
        }
        let older = |other: &QueuedTable| (other.opened, &other.match_id) < (table.opened, &table.match_id);
        let fits = |other: &QueuedTable| older(other) && other.players.iter().all(may_meet);
        let into =
            self.best_for(&table, seats, now, fits).filter(|_| !expecting).and_then(|best| self.tables[best].id());
        if into.is_none() && table.players.len() < seats {
            self.list(table);
        }
        into
    }

    fn list(&mut self, table: QueuedTable) {
        if self.tables.len() < MAX_TABLES {
            self.tables.push(table);
        }
    }

    /// The table with room for all of `party` and the nearest rating within its range; of equals, the fullest, then
    /// the oldest.
    fn best_for(
        &self,
        party: &QueuedTable,
        seats: usize,
        now: Millis,
        allowed: impl Fn(&QueuedTable) -> bool,
    ) -> Option<usize> {
        let fits = self.tables.iter().enumerate().filter_map(|(index, table)| {
            let gap = table.rating().abs_diff(party.rating());
            let range = FIRST_GAP + now.saturating_sub(table.opened) / 1000 * GAP_PER_SECOND;
            let free = seats.checked_sub(table.players.len() + party.players.len())?;
            let strangers = table.players.iter().all(|one| party.players.iter().all(|other| one.id != other.id));
            (gap <= range && strangers && allowed(table)).then_some((gap, free, table.opened, index))
        });
        fits.min().map(|(.., index)| index)
    }
}

impl QueuedTable {
    fn id(&self) -> Option<MatchId> {
        MatchId::from_bytes(&self.match_id)
    }

    fn rating(&self) -> i64 {
        self.players.iter().map(|player| i64::from(player.rating)).sum::<i64>() / self.players.len().max(1) as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::ids::PlayerId;

    const ANYONE: MayMeet<'static> = &|_| true;

    fn someone(rating: i32) -> QueuedPlayer {
        QueuedPlayer { id: PlayerId::random().to_bytes(), rating, ..QueuedPlayer::default() }
    }

    fn place(queue: &mut Queue, rating: i32, seats: usize, now: Millis) -> MatchId {
        queue.place(someone(rating), seats, MatchId::random(), now, ANYONE).table
    }

    #[test]
    fn a_caller_gets_the_nearest_rating_in_range_and_a_full_table_leaves_the_queue() {
        let mut queue = Queue::default();
        let (low, high) = (place(&mut queue, 1400, 2, 0), place(&mut queue, 1700, 2, 0));
        assert_ne!(low, high);
        assert_eq!(place(&mut queue, 1560, 2, 0), high);
        assert_eq!(place(&mut queue, 1560, 2, 0), low);
        assert!(queue.tables.is_empty());
    }

    #[test]
    fn a_player_who_asks_again_keeps_its_table() {
        let (mut queue, player) = (Queue::default(), someone(1500));
        let first = queue.place(player.clone(), 2, MatchId::random(), 0, ANYONE);
        assert_eq!(queue.place(player.clone(), 2, MatchId::random(), 0, ANYONE), Place { again: true, ..first });
    }

    #[test]
    fn the_younger_of_two_waiting_tables_merges_once_the_range_has_widened() {
        let mut queue = Queue::default();
        let old = place(&mut queue, 1300, 2, 0);
        place(&mut queue, 1700, 2, 1);
        let (older, younger) = (queue.tables[0].clone(), queue.tables[1].clone());
        assert_eq!(queue.renew(younger.clone(), 2, 7_000, ANYONE), None);
        assert_eq!(queue.renew(older, 2, 8_000, ANYONE), None);
        assert_eq!(queue.renew(younger, 2, 8_000, ANYONE), Some(old));
    }

    #[test]
    fn a_promised_seat_is_offered_again_if_its_player_never_comes() {
        let mut queue = Queue::default();
        let table = place(&mut queue, 1500, 3, 0);
        let seated = queue.tables[0].clone();
        assert_eq!(place(&mut queue, 1500, 3, 0), table);
        queue.renew(seated.clone(), 3, PROMISE - 1, ANYONE);
        assert_eq!(queue.tables[0].players.len(), 2);
        queue.renew(seated, 3, PROMISE, ANYONE);
        assert_eq!(queue.tables[0].players.len(), 1);
    }
}
