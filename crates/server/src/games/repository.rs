//! The stored versions of a studio's games, by which any replica can play any match.

use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use parlor_custom::Source;
use parlor_store::{Change, Commit, IndexEntry, Key, Partition, Store, Version};

use super::stored;
use super::version::GameVersion;
use crate::base::format::{self, UnknownFields};
use crate::base::ids::{self, Kind};
use crate::base::records::Loaded;
use crate::base::refusal::{Refusal, Result};

const KIND: Kind = Kind('g');

/// They are few, and all in one partition, so that one read lists them.
const PARTITION: Partition = Partition::of(0);
/// Every game that has had a table.
const IDS: &str = "game-ids";
/// The names of the records, which tell that a file is stored without reading it.
const VERSIONS: &str = "game-versions";
const MAX_IDS: usize = 10_000;

pub(super) struct Repository(pub Arc<dyn Store>);

fn key(id: &str, version: &str) -> Key {
    Key { partition: PARTITION, ..KIND.key(ids::derive("game", &[id.as_bytes(), version.as_bytes()])) }
}

impl Repository {
    /// The store is asked each time, as it may have been restored from a backup that lacks the version.
    pub async fn keep(&self, game: &GameVersion) -> Result<()> {
        let key = key(game.id(), game.version());
        // The extra byte makes it the very first member that sorts after the name.
        let member = Bytes::from([key.name.as_bytes(), &[0]].concat());
        if self.0.range(PARTITION, VERSIONS, key.name.as_bytes(), 1).await?.contains(&member) {
            return Ok(());
        }
        let file_name = game.source().and_then(|source| Path::new(source.name()).file_name());
        let record = stored::Version {
            id: game.id().to_string(),
            version: game.version().into(),
            file_name: file_name.unwrap_or_default().to_string_lossy().into(),
            file: game.source().map(|source| source.bytes().clone()).unwrap_or_default(),
        };
        let index = vec![
            IndexEntry { index: VERSIONS.into(), member },
            IndexEntry { index: IDS.into(), member: record.id.clone().into() },
        ];
        let change =
            Change::Put { version: Version::random(), value: format::encode(&record, &UnknownFields::default()) };
        // After a conflict, another caller has stored the same.
        self.0.commit(Commit { index, ..Commit::new(key, None, change) }).await.map(drop).map_err(Into::into)
    }

    /// The file of a version, if it has one.
    pub async fn source(&self, id: &str, version: &str) -> Result<Option<Source>> {
        let Loaded { key, value, .. } = Loaded::<stored::Version>::read(&*self.0, key(id, version)).await?;
        let Some(record) = value.filter(|record| !record.file.is_empty()) else { return Ok(None) };
        let source = Source::new(&record.file_name, record.file);
        if source.version() == version { Ok(Some(source)) } else { Err(Refusal::corrupt(key)) }
    }

    pub async fn ids(&self) -> Result<Vec<Arc<str>>> {
        let ids = self.0.range(PARTITION, IDS, &[], MAX_IDS).await?;
        Ok(ids.iter().map(|id| String::from_utf8_lossy(id).into()).collect())
    }
}
