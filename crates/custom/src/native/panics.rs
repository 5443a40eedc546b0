//! Turns a game's panic into a fault. Its message may hold a match's secrets, so no panic hook gets to print it.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::Once;

use parlor_games::Fault;

use crate::limits::one_line;

thread_local! {
    static IN_GAME: Cell<bool> = const { Cell::new(false) };
    /// Where the game last panicked. Only a hook is told that.
    static PLACE: RefCell<Option<(String, u32)>> = const { RefCell::new(None) };
}

/// Like [`std::panic::set_hook`], but `hook` is not told of a game's panics.
pub fn set_panic_hook(hook: impl Fn(&PanicHookInfo<'_>) + Send + Sync + 'static) {
    panic::set_hook(Box::new(move |panic| {
        if IN_GAME.get() {
            PLACE.set(panic.location().map(|place| (place.file().into(), place.line())));
        } else {
            hook(panic);
        }
    }));
}

/// Keeps games' panics from the hook that the process has now.
pub(super) fn keep_quiet() {
    static DONE: Once = Once::new();
    DONE.call_once(|| set_panic_hook(panic::take_hook()));
}

pub(super) struct Panic {
    place: Option<(String, u32)>,
    message: Option<String>,
}

/// Runs a game's code. Whatever that was changing when it panicked must not be used again.
pub(super) fn catch<T>(code: impl FnOnce() -> T) -> Result<T, Panic> {
    let outer = IN_GAME.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(code));
    IN_GAME.set(outer);
    result.map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Panic { place: PLACE.take(), message: message.map(one_line) }
    })
}

impl Panic {
    /// `game` stands in for a file that is not known.
    pub fn fault(self, game: &str, problem: impl Into<String>) -> Box<Fault> {
        let (file, line) = self.place.map_or((game.into(), None), |(file, line)| (file, Some(line)));
        let mut fault = Fault::new(file, line, problem);
        fault.detail = self.message;
        fault
    }
}
