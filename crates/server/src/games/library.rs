//! Finds a game for a new table, and the very version for a stored one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};
use parlor_custom::{Console, Folder};
use parlor_games::{Catalog, Rules, same_id};
use parlor_proto::v1 as pb;
use parlor_store::Store;

use super::repository::Repository;
use super::version::GameVersion;
use crate::base::cache::{Cached, LISTING_TTL};
use crate::base::refusal::{Result, skip_unreadable};

/// Of the older versions that nothing holds, so many stay loaded, for so long after their last use.
const MAX_SPARE: usize = 16;
const SPARE_FOR: Duration = Duration::from_secs(60);

pub(crate) struct Games {
    repository: Repository,
    console: Option<Console>,
    offer: RwLock<Offer>,
    /// Versions that open no table here, and when each was last used.
    older: Mutex<Vec<(GameVersion, Instant)>>,
    /// Held while a file is read from the store, so that a crowd reads it once.
    fetching: tokio::sync::Mutex<()>,
    stored_ids: Cached<Vec<Arc<str>>>,
}

struct Offer {
    catalog: Catalog,
    /// One for each version in the catalog.
    versions: Vec<GameVersion>,
}

impl Offer {
    fn get(&self, id: &str, version: &str) -> Option<GameVersion> {
        self.versions.iter().find(|game| game.is(id, version)).cloned()
    }
}

impl Games {
    pub(super) fn new(store: Arc<dyn Store>, catalog: Catalog, console: Option<Console>) -> Self {
        let versions = catalog.versions().map(|rules| GameVersion::new(rules.clone(), None, console.clone())).collect();
        let (older, fetching, stored_ids) = Default::default();
        let offer = RwLock::new(Offer { catalog, versions });
        Self { repository: Repository(store), console, offer, older, fetching, stored_ids }
    }

    /// The games for which a table can be opened.
    pub fn list(&self) -> Vec<pb::Game> {
        let describe = |rules: &Arc<dyn Rules>| {
            let description = rules.description().ok()?;
            Some(pb::Game {
                id: rules.id().into(),
                title: description.title.clone(),
                min_seats: (*description.seats.start()).into(),
                max_seats: (*description.seats.end()).into(),
                version: rules.version().into(),
                default_options: Some(description.default_options.clone()),
                partial_legal_moves: description.partial_legal_moves,
            })
        };
        self.offer.read().catalog.iter().filter_map(describe).collect()
    }

    /// The version that a new table gets, by the game's id as people type it.
    pub fn find(&self, typed: &str) -> Result<GameVersion> {
        let offer = self.offer.read();
        let rules = offer.catalog.find(typed)?;
        Ok(offer.get(rules.id(), rules.version()).unwrap_or_else(|| GameVersion::new(rules.clone(), None, None)))
    }

    /// Stores a version, before a table is opened with it.
    pub async fn keep(&self, game: &GameVersion) -> Result<()> {
        if game.is_built_in() { Ok(()) } else { self.repository.keep(game).await }
    }

    /// The version that a stored match names, perhaps without its code. `None` for a built-in game that is unknown here.
    pub async fn get(&self, id: &str, version: &str) -> Result<Option<GameVersion>> {
        match self.loaded(id, version) {
            None if !version.is_empty() => Box::pin(self.fetch(id, version)).await.map(Some),
            loaded => Ok(loaded),
        }
    }

    fn loaded(&self, id: &str, version: &str) -> Option<GameVersion> {
        self.offer.read().get(id, version).or_else(|| {
            let mut older = self.older.lock();
            let (game, used) = older.iter_mut().find(|(game, _)| game.is(id, version))?;
            *used = Instant::now();
            Some(game.clone())
        })
    }

    async fn fetch(&self, id: &str, version: &str) -> Result<GameVersion> {
        let _turn = self.fetching.lock().await;
        if let Some(game) = self.loaded(id, version) {
            return Ok(game);
        }
        let Some(source) = skip_unreadable(self.repository.source(id, version).await)? else {
            return Ok(GameVersion::missing(id, version));
        };
        let rules = Arc::new(source.load_lazily(id, self.console.clone()));
        let game = GameVersion::new(rules, Some(source), self.console.clone());
        self.older.lock().push((game.clone(), Instant::now()));
        Ok(game)
    }

    /// Every game that may have a match: those on offer, and those that once were.
    pub async fn ids(&self) -> Result<Vec<Arc<str>>> {
        self.repository.ids().await.map(|stored| self.with_offered(stored))
    }

    /// Like [`Self::ids`], but callers share the read.
    pub async fn recent_ids(&self) -> Result<Vec<Arc<str>>> {
        self.stored_ids.get(LISTING_TTL, None, self.repository.ids()).await.map(|stored| self.with_offered(stored))
    }

    fn with_offered(&self, mut ids: Vec<Arc<str>>) -> Vec<Arc<str>> {
        ids.extend(self.offer.read().versions.iter().map(|game| game.id().clone()));
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// The id of a game that may have matches or ratings, as people type it.
    pub async fn find_id(&self, typed: &str) -> Result<Arc<str>> {
        match self.find(typed) {
            Ok(game) => Ok(game.id().clone()),
            Err(unknown) => self.recent_ids().await?.into_iter().find(|id| same_id(id, typed)).ok_or(unknown),
        }
    }

    /// Offers the folder's games as they are now. Matches may still be in the versions that these replace.
    pub(super) fn offer(&self, folder: &Folder) {
        let (catalog, mut offer) = (folder.catalog(), self.offer.write());
        let source_of =
            |rules| folder.games().find(|(own, _)| Arc::ptr_eq(own, rules)).map(|(_, source)| source.clone());
        let new = |rules: &Arc<dyn Rules>, source| GameVersion::new(rules.clone(), source, self.console.clone());
        let versions: Vec<_> = (catalog.versions())
            .map(|rules| offer.get(rules.id(), rules.version()).unwrap_or_else(|| new(rules, source_of(rules))))
            .collect();
        let replaced = std::mem::replace(&mut *offer, Offer { catalog, versions }).versions;
        let retired = replaced.into_iter().filter(|game| !offer.versions.contains(game));
        self.older.lock().extend(retired.map(|game| (game, Instant::now())));
    }

    /// Unloads the older versions that have gone out of use.
    pub(super) fn unload_spare(&self) {
        let mut older = self.older.lock();
        older.sort_by_key(|(_, used)| std::cmp::Reverse(*used));
        let mut spare = 0;
        let is_unwanted = |(game, used): &mut (GameVersion, Instant)| {
            spare += usize::from(!game.is_shared());
            !game.is_shared() && (spare > MAX_SPARE || used.elapsed() > SPARE_FOR)
        };
        let unloaded: Vec<_> = older.extract_if(.., is_unwanted).collect();
        // Freeing an engine takes a while, and every read of a match may want this lock.
        drop(older);
        drop(unloaded);
    }
}
