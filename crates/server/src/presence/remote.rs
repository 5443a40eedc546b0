//! This replica's copy of the other replicas' rosters.

use std::collections::{HashMap, HashSet};

use parking_lot::RwLock;
use parlor_store::Store;
use uuid::Uuid;

use super::mark::Mark;
use super::roster::ROSTER;
use super::stored::Change;
use super::watchers::Watchers;
use crate::base::format;
use crate::base::refusal::{Result, skip_unreadable};

/// About a megabyte at most.
const CHANGES_PER_READ: u32 = 16;

#[derive(Default)]
pub(super) struct Remote(RwLock<HashMap<Uuid, Mirror>>);

#[derive(Default)]
struct Mirror {
    marks: HashSet<Mark>,
    /// How much of the log has been read.
    length: u32,
}

impl Remote {
    pub fn has(&self, mark: Mark) -> bool {
        self.0.read().values().any(|mirror| mirror.marks.contains(&mark))
    }

    /// Reads what is new in these rosters, and only then drops the others: one may just have replaced another.
    pub async fn follow(&self, store: &dyn Store, rosters: &[(Uuid, u32)], watchers: &Watchers) -> Result<()> {
        let reads = rosters
            .iter()
            .map(|&(id, length)| async move { skip_unreadable(self.catch_up(store, id, length, watchers).await) });
        futures_util::future::try_join_all(reads).await?;
        let gone: Vec<_> = self.0.write().extract_if(|id, _| rosters.iter().all(|(listed, _)| listed != id)).collect();
        watchers.wake(gone.into_iter().flat_map(|(_, mirror)| mirror.marks));
        Ok(())
    }

    async fn catch_up(&self, store: &dyn Store, id: Uuid, length: u32, watchers: &Watchers) -> Result<()> {
        loop {
            let read = self.0.read().get(&id).map_or(0, |mirror| mirror.length);
            if read >= length {
                return Ok(());
            }
            let key = ROSTER.key(id);
            let entries = store.read_log(&key, read, CHANGES_PER_READ).await?;
            if entries.is_empty() {
                return Ok(());
            }
            for entry in entries {
                let change: Change = format::decode(&key, &entry)?;
                self.0.write().entry(id).or_default().apply(&change);
                watchers.wake(Mark::unpack(&change.came).chain(Mark::unpack(&change.went)));
            }
        }
    }
}

impl Mirror {
    fn apply(&mut self, change: &Change) {
        self.marks.extend(Mark::unpack(&change.came));
        Mark::unpack(&change.went).for_each(|mark| _ = self.marks.remove(&mark));
        self.length += 1;
    }
}
