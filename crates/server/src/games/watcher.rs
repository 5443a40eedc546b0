//! Follows `--games-dir`.

use std::sync::Arc;
use std::time::Duration;

use parlor_custom::{Console, Folder, News};
use parlor_games::Catalog;
use parlor_store::Store;
use tokio::task::spawn_blocking;

use super::library::Games;
use super::settings::Settings;
use crate::base::error::{Cause, Error};
use crate::base::telemetry::background_error;

/// Polling sees through symbolic links and network mounts, which notifications of the file system do not.
const PERIOD: Duration = Duration::from_millis(500);

pub(crate) struct Watcher {
    catalog: Catalog,
    folder: Option<Folder>,
    console: Option<Console>,
}

impl Watcher {
    /// Loads the folder's games beside those of `catalog`.
    pub async fn open(catalog: Catalog, settings: &Settings) -> Result<Self, Error> {
        let mut watcher = Self { catalog: catalog.clone(), folder: None, console: settings.console() };
        let (Some(path), console) = (settings.games_dir.clone(), watcher.console.clone()) else { return Ok(watcher) };
        let opened = spawn_blocking(move || Folder::open(&path, &catalog, console)).await;
        let opened = opened.map_err(|error| Cause::Games(error.to_string()))?;
        let (folder, news) = opened.map_err(|fault| Cause::Games(fault.to_string()))?;
        news.iter().for_each(|news| watcher.tell(news));
        watcher.folder = Some(folder);
        Ok(watcher)
    }

    pub fn games(&self, store: Arc<dyn Store>) -> Arc<Games> {
        let games = Games::new(store, self.catalog.clone(), self.console.clone());
        self.folder.iter().for_each(|folder| games.offer(folder));
        Arc::new(games)
    }

    /// Runs until it is dropped.
    pub async fn follow(self, games: Arc<Games>) {
        let watcher = Arc::new(parking_lot::Mutex::new(self));
        loop {
            tokio::time::sleep(PERIOD).await;
            let (watcher, games) = (watcher.clone(), games.clone());
            let looked = spawn_blocking(move || watcher.lock().look(&games)).await;
            looked.unwrap_or_else(|panic| background_error("games_dir", panic));
        }
    }

    fn look(&mut self, games: &Games) {
        let news = self.folder.as_mut().map(Folder::refresh).unwrap_or_default();
        self.folder.iter().filter(|_| !news.is_empty()).for_each(|folder| games.offer(folder));
        news.iter().for_each(|news| self.tell(news));
        let refused = self.folder.as_ref().map_or(0, Folder::refused);
        metrics::gauge!("parlor_game_files_refused").set(refused as f64);
        games.unload_spare();
    }

    fn tell(&self, news: &News) {
        match news {
            News::Loaded { id, version } => {
                metrics::counter!("parlor_game_loads_total").increment(1);
                metrics::counter!("parlor_game_faults_total", "game" => id.clone()).increment(0);
                tracing::info!(game = %id, version, "game loaded");
            }
            News::Removed(id) => tracing::info!(game = %id, "game removed; its matches play on"),
            News::Refused(fault) => {
                tracing::error!("game file refused, and its last good version stays: {fault}");
                self.console.iter().for_each(|console| console(&fault.to_string()));
            }
            News::Skipped(fault) => tracing::warn!("file skipped: {fault}"),
            _ => {}
        }
    }
}
