//! The store's note of how far the archive has come. A store that has gone back in time is known by it.

use parlor_store::{Commit, Key, Outcome, Store};

use crate::base::clock::{self, Millis};
use crate::base::ids::{self, Kind};
use crate::base::records::{Attempts, Loaded};
use crate::base::refusal::Result;
use crate::matches::index;
use crate::matches::stored::Archiving;

fn key() -> Key {
    Kind::SERVICE.key(ids::derive("archiving", &[]))
}

pub(crate) async fn has_had_an_archive(store: &dyn Store) -> bool {
    store.read(&key()).await.is_ok_and(|record| record.is_some())
}

/// Notes that matches which ended up to `last_end` may be in the archive, and gives the note as it then stands.
pub(super) async fn advance(store: &dyn Store, last_end: Millis) -> Result<Archiving> {
    let mut attempts = Attempts::default();
    loop {
        let loaded = Loaded::<Archiving>::read(store, key()).await?;
        let old = match loaded.value {
            Some(old) if old.last_end >= last_end => return Ok(old),
            Some(old) => old,
            None if store.count_everywhere(index::CODES).await? == 0 => Archiving::default(),
            None => Archiving { since: clock::now(), last_end },
        };
        let new = Archiving { last_end, ..old };
        if store.commit(Commit { cleanup: true, ..loaded.put(&new) }).await? == Outcome::Committed {
            return Ok(new);
        }
        attempts.after_conflict().await?;
    }
}
