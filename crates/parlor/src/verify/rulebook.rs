//! Finds the very rules that a match was played by: in this program, or by their hash among a folder's files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use parlor_custom::Source;
use parlor_games::{Catalog, Rules};
use parlor_proto::v1::Match;

const MOST_FILES: usize = 10_000;
const HASH_CHARS: usize = 64;

/// Unlike a server's folder, this one may hold several versions of a game, and files that do not load.
pub struct Rulebook {
    pub catalog: Catalog,
    pub folder: Option<PathBuf>,
}

impl Rulebook {
    /// The rules of a match, or what is needed to get them.
    pub fn rules_of(&self, table: &Match) -> Result<Arc<dyn Rules>> {
        let (id, version) = (&table.game_id, &table.game_version);
        if version.is_empty() {
            let found = self.catalog.find(id);
            let game = found.with_context(|| format!("the game `{id}` needs a newer parlor, or is misspelt"))?;
            ensure!(game.version().is_empty(), "the match names no version of the game `{id}`");
            return Ok(game.clone());
        }
        if let Some(game) = self.catalog.get(id, version) {
            return Ok(game.clone());
        }
        let source = self.file_of(version)?.ok_or_else(|| self.lack(id, version))?;
        let game = source.load(None)?;
        ensure!(game.id() == id, "the match is of `{id}`, but its version is a file of `{}`", game.id());
        Ok(Arc::new(game))
    }

    /// The folder's file with this hash.
    pub fn file_of(&self, version: &str) -> Result<Option<Source>> {
        Ok(self.files()?.find(|source| source.version() == version))
    }

    /// Reads the folder's files one by one, and runs none.
    pub fn files(&self) -> Result<impl Iterator<Item = Source> + use<>> {
        let paths = self.folder.as_deref().map(scripts).transpose()?.unwrap_or_default();
        Ok(paths.into_iter().filter_map(|path| Source::read(&path).ok()))
    }

    fn lack(&self, id: &str, version: &str) -> anyhow::Error {
        if version.len() != HASH_CHARS || !version.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return anyhow!("this program lacks version `{version}` of the Rust game `{id}`; use one built with it");
        }
        let mend = match &self.folder {
            Some(folder) => format!("no .js file in {} has it, so ask the server's operator for it", folder.display()),
            None => "give --games-dir with a folder that holds it".into(),
        };
        anyhow!("the match was played with the file of `{id}` whose SHA-256 is {version}; {mend}")
    }
}

fn scripts(folder: &Path) -> Result<Vec<PathBuf>> {
    let name = folder.display();
    let entries = fs::read_dir(folder).with_context(|| format!("{name} cannot be read as a folder of games"))?;
    let paths = entries.flatten().map(|entry| entry.path());
    let scripts: Vec<_> = paths.filter(|path| path.extension() == Some("js".as_ref())).take(MOST_FILES + 1).collect();
    ensure!(scripts.len() <= MOST_FILES, "{name} holds more than {MOST_FILES} .js files; name a smaller folder");
    Ok(scripts)
}
