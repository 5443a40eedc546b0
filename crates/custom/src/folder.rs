//! A folder of game files, and following its changes.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use parlor_games::{Catalog, Fault, Rules, same_id};

use crate::limits::FILES;
use crate::script::{Console, Source, advice_for_name};

/// The games of every `*.js` in a folder.
pub struct Folder {
    path: PathBuf,
    others: Catalog,
    console: Option<Console>,
    files: BTreeMap<PathBuf, File>,
    /// Why the folder could not be listed last time.
    failure: Option<Box<Fault>>,
}

#[derive(Default)]
struct File {
    /// As it was last read.
    stamp: Option<Stamp>,
    /// Its last good version.
    good: Option<(Arc<dyn Rules>, Source)>,
    /// It does not load as it stands.
    refused: bool,
    /// A later version that loads, and waits for another file to give up its id.
    waiting: Option<(Arc<dyn Rules>, Source)>,
}

/// Differs whenever a file does, also when a symbolic link has come to point at another.
type Stamp = [i64; 6];

/// What [`Folder::refresh`] has found.
#[derive(Debug)]
#[non_exhaustive]
pub enum News {
    /// A game is new, or has a new version.
    Loaded {
        /// The game's id.
        id: String,
        /// Its version.
        version: String,
    },
    /// The game with this id has no file any more.
    Removed(String),
    /// A file cannot be used. Its last good version, if it had one, stays.
    Refused(Box<Fault>),
    /// A file looks like a game, but is not read, because of its name.
    Skipped(Box<Fault>),
}

impl Folder {
    /// Loads every game, or fails on the first bad file. No id may be that of one of the `others`.
    pub fn open(path: &Path, others: &Catalog, console: Option<Console>) -> Result<(Self, Vec<News>), Box<Fault>> {
        let mut folder =
            Self { path: path.into(), others: others.clone(), console, files: BTreeMap::new(), failure: None };
        let check = |news| if let News::Refused(fault) = news { Err(fault) } else { Ok(news) };
        let news = folder.refresh().into_iter().map(check).collect::<Result<_, _>>()?;
        Ok((folder, news))
    }

    /// The other games, and then the folder's by id.
    pub fn catalog(&self) -> Catalog {
        let mut games: Vec<_> = self.games().map(|(rules, _)| rules.clone()).collect();
        games.sort_by(|one, other| one.id().cmp(other.id()));
        self.others.with(games)
    }

    /// Each of the folder's games, with the file that it was loaded from.
    pub fn games(&self) -> impl Iterator<Item = &(Arc<dyn Rules>, Source)> {
        self.files.values().filter_map(|file| file.good.as_ref())
    }

    /// How many files cannot be used as they stand. A folder that cannot be read counts as one.
    pub fn refused(&self) -> usize {
        self.files.values().filter(|file| file.refused || file.waiting.is_some()).count() + self.failure.iter().len()
    }

    /// Reads the files that have changed. It tells of each change, and of each fault, once.
    pub fn refresh(&mut self) -> Vec<News> {
        let found = match self.list() {
            Ok(found) => found,
            Err(fault) if self.failure.as_ref() == Some(&fault) => return Vec::new(),
            Err(fault) => return vec![News::Refused(self.failure.insert(fault).clone())],
        };
        self.failure = None;
        let gone = self.files.extract_if(.., |path, _| !found.contains_key(path));
        let mut news: Vec<_> = gone.filter_map(|(_, file)| Some(News::Removed(file.good?.0.id().into()))).collect();

        let mut changed = Vec::new();
        for (path, stamp) in found {
            let file = self.files.entry(path.clone()).or_default();
            if file.stamp.replace(stamp) != Some(stamp) {
                let fault = file.read(&path, self.console.clone());
                file.refused = matches!(fault, Some(News::Refused(_)));
                news.extend(fault);
                changed.push(path);
            }
        }
        let waiting = self.files.iter().filter(|(_, file)| file.waiting.is_some());
        for path in waiting.map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            match self.admit(&path) {
                Some(News::Refused(_)) if !changed.contains(&path) => {}
                other => news.extend(other),
            }
        }
        news
    }

    /// Puts a file's waiting version in force, unless its id is taken.
    fn admit(&mut self, path: &Path) -> Option<News> {
        let (rules, source) = self.files.get(path)?.waiting.as_ref()?;
        let rivals = self.files.iter().filter(|(other, _)| *other != path).filter_map(|(_, file)| file.good.as_ref());
        let rivals = rivals.map(|(rival, source)| (rival.id(), source.name()));
        let mut rivals = rivals.chain(self.others.iter().map(|rival| (rival.id(), "a game of this server")));
        if let Some((_, holder)) = rivals.find(|(id, _)| same_id(id, rules.id())) {
            let problem = format!("the id \"{}\" is taken by {holder}; choose another, or remove a file", rules.id());
            return Some(News::Refused(source.fault_at("id", problem)));
        }
        let loaded = News::Loaded { id: rules.id().into(), version: rules.version().into() };
        let file = self.files.get_mut(path)?;
        file.good = file.waiting.take();
        Some(loaded)
    }

    /// Names that begin with a dot are left out: editors' locks, and a ConfigMap's own folders.
    fn list(&self) -> Result<BTreeMap<PathBuf, Stamp>, Box<Fault>> {
        let refuse = |problem: String| Fault::new(self.path.display().to_string(), None, problem);
        let unreadable = |error: io::Error| refuse(format!("cannot be read as a folder of games: {error}"));
        let mut found = BTreeMap::new();
        for entry in fs::read_dir(&self.path).map_err(unreadable)? {
            let path = entry.map_err(unreadable)?.path();
            let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            let misnamed = advice_for_name(&path).is_some() && !path.with_extension("js").exists();
            if hidden || !(is_script(&path) || misnamed) {
                continue;
            }
            match fs::metadata(&path) {
                Ok(it) if it.is_dir() => {}
                Ok(it) => {
                    let stamp =
                        [it.ino() as i64, it.len() as i64, it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec()];
                    found.insert(path, stamp);
                }
                // Reading it will say what is wrong.
                Err(_) => _ = found.insert(path, Stamp::default()),
            }
        }
        if found.len() > FILES {
            return Err(refuse(format!("holds {} game files, but the limit is {FILES}", found.len())));
        }
        Ok(found)
    }
}

impl File {
    fn read(&mut self, path: &Path, console: Option<Console>) -> Option<News> {
        self.waiting = None;
        let source = match Source::read(path) {
            Ok(source) if self.good.as_ref().is_some_and(|(rules, _)| rules.version() == source.version()) => {
                return None;
            }
            Ok(source) => source,
            Err(fault) if is_script(path) => return Some(News::Refused(fault)),
            Err(fault) => return Some(News::Skipped(fault)),
        };
        let loaded = source.load(console).map(|game| self.waiting = Some((Arc::new(game), source)));
        loaded.err().map(News::Refused)
    }
}

fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "js")
}
