//! What a search has learnt: how each move has done, after each history that everyone saw.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use parlor_engine::{Chance, QuickChance, Seat, SeatSet};

/// How readily a move that has done badly is tried again, where a win is 1 more than a loss.
const EXPLORATION: f64 = 0.6;

/// Stands for the moves and effects since the bot's own position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct History(u64);

impl History {
    pub const ROOT: Self = Self(0);

    pub fn then(self, event: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        (self, event).hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// What a line of play was worth to one seat.
#[derive(Clone, Copy)]
pub(super) enum Worth {
    /// From -0.5 for last place to 0.5 for first.
    Place(f64),
    /// In the game's own points, whose scale is learnt as the search goes.
    Points(f64),
}

#[derive(Default)]
struct Record {
    /// The rounds in which the move was open: with secrets, not all that reached its history.
    offers: u32,
    tries: u32,
    places: f64,
    points: Spread,
}

#[derive(Clone, Copy, Default)]
struct Spread {
    count: f64,
    mean: f64,
    /// The sum of the squared distances from the mean.
    squares: f64,
}

impl Spread {
    fn add(&mut self, value: f64) {
        let distance = value - self.mean;
        self.count += 1.0;
        self.mean += distance / self.count;
        self.squares += distance * (value - self.mean);
    }
}

impl Record {
    /// Points that are one standard deviation above the seat's `usual` ones count as a win.
    fn mean_worth(&self, usual: Spread) -> f64 {
        let above = self.points.count * (self.points.mean - usual.mean);
        let points = if usual.squares > 0.0 { 0.5 * above / (usual.squares / usual.count).sqrt() } else { 0.0 };
        (self.places + points) / f64::from(self.tries)
    }
}

pub(super) struct Tree {
    /// By the history that ends with the move.
    records: HashMap<History, Record>,
    /// By seat.
    points: [Spread; SeatSet::CAPACITY as usize],
    chance: QuickChance,
}

impl Tree {
    pub fn new(seed: u64) -> Self {
        Self { records: HashMap::new(), points: Default::default(), chance: QuickChance::new(seed) }
    }

    /// Which of a seat's `open` moves to try, and how often it has been: a new one, or else the most promising.
    pub fn select(&mut self, seat: Seat, open: &[History]) -> (usize, u32) {
        let (mut new, mut best) = (Vec::new(), (f64::NEG_INFINITY, 0, 0));
        for (at, history) in open.iter().enumerate() {
            let Some(record) = self.records.get_mut(history) else {
                new.push(at);
                continue;
            };
            record.offers += 1;
            let doubt = (f64::from(record.offers).ln() / f64::from(record.tries)).sqrt();
            let promise = record.mean_worth(self.points[seat.index()]) + EXPLORATION * doubt;
            if promise > best.0 {
                best = (promise, at, record.tries);
            }
        }
        if new.is_empty() { (best.1, best.2) } else { (self.chance.pick(&new), 0) }
    }

    pub fn credit(&mut self, seat: Seat, made: History, worth: Worth) {
        let record = self.records.entry(made).or_insert(Record { offers: 1, ..Record::default() });
        record.tries += 1;
        match worth {
            Worth::Place(place) => record.places += place,
            Worth::Points(points) => {
                record.points.add(points);
                self.points[seat.index()].add(points);
            }
        }
    }

    /// Which of a seat's `open` moves was tried most, if any was tried.
    pub fn best(&self, seat: Seat, open: &[History]) -> Option<usize> {
        let tried = open.iter().enumerate().filter_map(|(at, history)| Some((at, self.records.get(history)?)));
        let merits = tried.map(|(at, record)| (at, record.tries, record.mean_worth(self.points[seat.index()])));
        merits.max_by(|one, other| one.1.cmp(&other.1).then(one.2.total_cmp(&other.2))).map(|(at, ..)| at)
    }
}
