//! Applies a backup's items to a store, as ordinary commits.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{TryStreamExt, stream};

use super::blocking;
use super::error::Error;
use super::file::Reader;
use super::item::{Action, Item, Members, Put, Update, version};
use crate::{Change, Commit, Due, IndexEntry, Key, Outcome, Partition, Result, Store, layout};

/// Enough commits to share a flush to the disk well.
const AT_ONCE: usize = 512;
const MEMBERS_PER_COMMIT: usize = 1_000;

/// What a restore needs of a store, beside commits.
#[async_trait]
pub(crate) trait Target: Store {
    async fn marker(&self) -> Result<Vec<u8>>;
    async fn set_marker(&self, marker: String) -> Result<()>;
    async fn is_empty(&self) -> Result<bool>;
    /// Deletes all but the marker.
    async fn clear(&self) -> Result<()>;
}

pub(super) async fn fill(
    store: &dyn Target,
    mut reader: Reader<impl Read + Send + 'static>,
) -> std::result::Result<(), Error> {
    if !layout::is_restoring(&store.marker().await?) && !store.is_empty().await? {
        return Err(Error::new(
            "the store is not empty, and nothing was changed; restore into a new directory, Redis or key prefix, \
             before any server starts on it",
        ));
    }
    let marker = layout::restoring_marker();
    store.set_marker(marker.clone()).await?;
    let filling = async {
        store.clear().await?;
        loop {
            let block;
            (block, reader) = blocking(move || Ok((reader.next_block()?, reader))).await?;
            let Some(items) = block else { break };
            apply(store, items).await?;
            if store.marker().await? != marker.as_bytes() {
                return Err(Error::new("another restore has begun on this store"));
            }
        }
        Ok(store.set_marker(layout::marker()).await?)
    };
    let unfinished =
        |error| Error::new(format!("{error}. No server starts on this store until a restore has finished"));
    filling.await.map_err(unfinished)
}

/// Order matters only within a record or an index, so those go side by side.
async fn apply(store: &dyn Target, items: Vec<Item>) -> Result<()> {
    let mut records = HashMap::<Key, Vec<Action>>::new();
    // By partition: whether each member of each index is to be there.
    let mut members = BTreeMap::<Partition, BTreeMap<(String, Bytes), bool>>::new();
    for Item { partition, name, action } in items {
        let partition = Partition::of(partition as u8);
        match action {
            Some(Action::Members(Members { add, remove })) => {
                let changes = remove.into_iter().map(|one| (one, false)).chain(add.into_iter().map(|one| (one, true)));
                members.entry(partition).or_default().extend(changes.map(|(one, is)| ((name.clone(), one), is)));
            }
            action => records.entry(Key { partition, name }).or_default().extend(action),
        }
    }
    let records = stream::iter(records.into_iter().map(Ok)).try_for_each_concurrent(AT_ONCE, async |(key, actions)| {
        for action in actions {
            change_record(store, &key, action).await?;
        }
        Ok(())
    });
    let indexes = stream::iter(members.into_iter().map(Ok))
        .try_for_each_concurrent(AT_ONCE, |(partition, members)| change_indexes(store, partition, members));
    tokio::try_join!(records, indexes).map(drop)
}

async fn change_record(store: &dyn Target, key: &Key, action: Action) -> Result<()> {
    match action {
        Action::Replace(put) => {
            let commit = commit_of(key, Update { expected: 0, put: Some(put) });
            while store.commit(commit.clone()).await? == Outcome::Conflict {
                let found = store.read(key).await?.map(|record| record.version);
                let _ = store.commit(Commit::new(key.clone(), found, Change::Delete)).await?;
            }
            Ok(())
        }
        Action::Update(update) => store.commit(commit_of(key, update)).await.map(drop),
        Action::Members(_) => Ok(()),
    }
}

fn commit_of(key: &Key, Update { expected, put }: Update) -> Commit {
    let deletion = Commit::new(key.clone(), version(expected), Change::Delete);
    let Some((Some(version), Put { value, append, due, keep_due, .. })) = put.map(|put| (version(put.version), put))
    else {
        return deletion;
    };
    let due = due.map_or(if keep_due { Due::Keep } else { Due::Never }, Due::At);
    Commit { change: Change::Put { version, value }, append, due, ..deletion }
}

async fn change_indexes(
    store: &dyn Target,
    partition: Partition,
    members: BTreeMap<(String, Bytes), bool>,
) -> Result<()> {
    let mut members = members.into_iter().peekable();
    while members.peek().is_some() {
        let mut commit = Commit::of_indexes(partition);
        for ((index, member), is_there) in members.by_ref().take(MEMBERS_PER_COMMIT) {
            if is_there { &mut commit.index } else { &mut commit.unindex }.push(IndexEntry { index, member });
        }
        let _ = store.commit(commit).await?;
    }
    Ok(())
}
