//! The store's note of how far the archive has come. A store that has gone back in time is known by it.

use parlor_store::{Commit, Key, Store};

use crate::base::clock::{self, Millis};
use crate::base::ids::{self, Kind};
use crate::base::records::{self, Loaded};
use crate::base::refusal::Result;
use crate::matches::stored::Archiving;

fn key() -> Key {
    Kind::SERVICE.key(ids::derive("archiving", &[]))
}

pub(crate) async fn has_had_an_archive(store: &dyn Store) -> bool {
    store.read(&key()).await.is_ok_and(|record| record.is_some())
}

/// Notes that matches which ended up to `last_end` may be in the archive, and gives the note as it then stands.
pub(super) async fn advance(store: &dyn Store, last_end: Millis) -> Result<Archiving> {
    records::update(store, &key(), |loaded: &mut Loaded<Archiving>| {
        let old = loaded.value.unwrap_or(Archiving { since: clock::now(), last_end });
        let new = Archiving { last_end: last_end.max(old.last_end), ..old };
        Ok(((loaded.value != Some(new)).then(|| Commit { cleanup: true, ..loaded.put(&new) }), new))
    })
    .await
}
