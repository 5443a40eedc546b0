//! Typed records: read one, and change one by compare-and-set.

use std::time::Duration;

use parlor_proto::v1::ErrorReason;
use parlor_store::{Change, Commit, Key, Outcome, Store, Version};

use super::format::{self, Stored, UnknownFields};
use super::refusal::{Refusal, Result};

/// A record as it was read, from which one commit can be made.
pub(crate) struct Loaded<M> {
    pub key: Key,
    pub version: Option<Version>,
    pub value: Option<M>,
    unknown: UnknownFields,
}

impl<M: Stored> Loaded<M> {
    pub async fn read(store: &dyn Store, key: Key) -> Result<Self> {
        let record = store.read(&key).await?;
        let decoded = record.as_ref().map(|record| format::decode_record(&key, &record.value)).transpose()?;
        let (value, unknown) = decoded.unzip();
        Ok(Self { key, version: record.map(|record| record.version), value, unknown: unknown.unwrap_or_default() })
    }

    /// Takes the record for absent, without looking. A commit made from this conflicts if it is not.
    pub fn absent(key: Key) -> Self {
        Self { key, version: None, value: None, unknown: UnknownFields::default() }
    }

    /// A commit that writes `value`, if the record is still as it was read.
    pub fn put(&self, value: &M) -> Commit {
        let change = Change::Put { version: Version::random(), value: format::encode(value, &self.unknown) };
        Commit::new(self.key.clone(), self.version, change)
    }

    /// Takes the record to be as this commit of `value` leaves it, so that another can be made without a read.
    pub fn assume(&mut self, commit: &Commit, value: M) {
        if let Change::Put { version, .. } = commit.change {
            (self.version, self.value) = (Some(version), Some(value));
        }
    }

    /// Has the next [`Self::put`] write its value alone, as when a record is erased.
    pub fn drop_unknown_fields(&mut self) {
        self.unknown = UnknownFields::default();
    }

    /// A commit that deletes the record, if it is still as it was read.
    pub fn delete(&self) -> Commit {
        Commit::new(self.key.clone(), self.version, Change::Delete)
    }
}

/// Reads a record, asks `decide` for a commit (or none) and an answer, and starts again after a conflict.
///
/// A commit whose reply was lost can come back as a conflict, so `decide` must be right when it meets its own effect.
pub(crate) async fn update<M: Stored, T>(
    store: &dyn Store,
    key: &Key,
    mut decide: impl FnMut(&mut Loaded<M>) -> Result<(Option<Commit>, T)>,
) -> Result<T> {
    let mut attempts = Attempts::default();
    loop {
        let (commit, answer) = decide(&mut Loaded::read(store, key.clone()).await?)?;
        let Some(commit) = commit else { return Ok(answer) };
        if store.commit(commit).await? == Outcome::Committed {
            return Ok(answer);
        }
        attempts.after_conflict().await?;
    }
}

/// Paces and bounds a retry loop.
#[derive(Default)]
pub(crate) struct Attempts(u32);

impl Attempts {
    const MOST: u32 = 100;

    /// Waits for a random time that grows with each conflict, so that racing callers fall out of step.
    pub async fn after_conflict(&mut self) -> Result<()> {
        self.0 += 1;
        if self.0 >= Self::MOST {
            let sentence = "too many calls are changing the same thing at once; send the same request again";
            return Err(Refusal::new(ErrorReason::StoreUnavailable, sentence));
        }
        if self.0 > 1 {
            tokio::time::sleep(Duration::from_millis(rand::random_range(0..1 << self.0.min(6)))).await;
        }
        Ok(())
    }
}
