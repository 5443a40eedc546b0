//! Which games this replica offers, and the code of every version that a match may be in.

mod library;
mod priority;
mod repository;
mod settings;
mod stored;
mod version;
mod watcher;
mod workers;

pub(crate) use library::Games;
pub(crate) use settings::Settings;
pub(crate) use version::GameVersion;
pub(crate) use watcher::Watcher;
