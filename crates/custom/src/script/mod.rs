//! Games in JavaScript, run by QuickJS.
//!
//! An instance is one engine with the game's file loaded into it. It holds no match, and one thread uses it at a time.
//! Each version of a game keeps a few idle instances.

mod advice;
mod budget;
mod calls;
mod exports;
mod host;
mod instance;
mod source;
mod thrown;
mod values;

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use parlor_games::{Description, Fault};

pub(crate) use self::advice::advice_for_name;
use self::budget::Gate;
pub use self::host::Console;
use self::instance::Instance;
pub use self::source::Source;
use crate::CustomGame;
use crate::hooks::{Code, Purpose, Result, Work};

const MAX_IDLE: usize = 4;

/// A file of this size takes milliseconds to load.
const LARGE_FILE: usize = 128 << 10;

impl Source {
    /// Runs the file's top level, and checks the game that it exports. `console` gets what the game logs.
    pub fn load(&self, console: Option<Console>) -> std::result::Result<CustomGame, Box<Fault>> {
        let script = Script::new(self, console);
        let id = script.declared()?.0.clone();
        Ok(CustomGame::new(&id, self.version(), script))
    }

    /// Like [`Self::load`], for a file that is known to hold the game `id`. Nothing runs until it is needed.
    pub fn load_lazily(&self, id: &str, console: Option<Console>) -> CustomGame {
        CustomGame::new(id, self.version(), Script::new(self, console))
    }
}

struct Script {
    source: Source,
    console: Option<Console>,
    gate: Arc<Gate>,
    /// The id and the rest.
    declared: OnceLock<Result<(String, Description)>>,
    for_play: Mutex<Vec<Instance>>,
    for_search: Mutex<Vec<Instance>>,
}

impl Script {
    fn new(source: &Source, console: Option<Console>) -> Self {
        let (gate, declared, for_play, for_search) = Default::default();
        Self { source: source.clone(), console, gate, declared, for_play, for_search }
    }

    fn declared(&self) -> Result<&(String, Description)> {
        let load = || {
            let (instance, declared) = Instance::new(&self.source, self.console.clone())?;
            self.for_play.lock().push(instance);
            Ok(declared)
        };
        self.declared.get_or_init(load).as_ref().map_err(Clone::clone)
    }

    fn take(&self, idle: &Mutex<Vec<Instance>>) -> Result<Instance> {
        self.declared()?;
        let take_idle = || idle.lock().pop();
        if let Some(instance) = take_idle() {
            return Ok(instance);
        }
        // While a large file waits to be loaded again, an instance may well come back.
        let _place = (self.source.bytes().len() >= LARGE_FILE).then(|| self.gate.enter());
        take_idle().map_or_else(|| Ok(Instance::new(&self.source, None)?.0), Ok)
    }
}

impl Code for Script {
    fn description(&self) -> Result<&Description> {
        Ok(&self.declared()?.1)
    }

    fn run(&self, purpose: Purpose, work: Work<'_>) -> Result<()> {
        // A search prints nothing, and whoever starts bots limits how many think at once.
        let (idle, console, gate) = match purpose {
            Purpose::Search => (&self.for_search, None, None),
            Purpose::Play | Purpose::Show => (&self.for_play, self.console.clone(), Some(self.gate.clone())),
        };
        let instance = self.take(idle)?;
        let result = instance.run(purpose, console, gate, work);
        if instance.is_sound() {
            let mut idle = idle.lock();
            if idle.len() < MAX_IDLE {
                idle.push(instance);
            }
        }
        result
    }
}
