//! All that a script can reach outside itself: the draws, the effect and the console.

use std::sync::Arc;

use parking_lot::Mutex;
use parlor_engine::{Chance, FairChance};
use rquickjs::context::EvalOptions;
use rquickjs::{Ctx, Function, Object, Value};

use super::values::{KeyOrder, Unfit, Writer};
use crate::limits::MESSAGE;

/// Gets each line that a game logs. It may hold a match's secrets, and a player's text.
pub type Console = Arc<dyn Fn(&str) + Send + Sync>;

/// Marks an error whose message is Parlor's own, and so holds no secret.
pub(super) const OWN_WORDS: &str = "parlorsOwnWords";

/// A script that logs in a loop must not fill a disk.
const LINES_PER_CALL: usize = 100;
const LINE_CHARS: usize = 4_000;

#[derive(Default)]
pub(super) struct Host {
    /// Lent for the length of a call that may draw.
    pub chance: Option<FairChance>,
    pub effect: Option<String>,
    pub console: Option<Console>,
    /// In this call.
    pub lines: usize,
}

/// Runs prelude.js, and gives `ctx`.
pub(super) fn install<'js>(js: &Ctx<'js>, host: &Arc<Mutex<Host>>) -> rquickjs::Result<Object<'js>> {
    let functions = Object::new(js.clone())?;
    functions.set("ownWords", OWN_WORDS)?;

    let shared = host.clone();
    // rquickjs would wrap a `u32` of 2³¹ or more into a negative number.
    let random = move |n: f64| shared.lock().chance.as_mut().map(|chance| f64::from(chance.below(n as u32)));
    functions.set("random", Function::new(js.clone(), random)?)?;

    let shared = host.clone();
    let announce = move |value: Value<'js>| match Writer::new(value.ctx())?.write(&value, MESSAGE, KeyOrder::Kept) {
        Ok(effect) => {
            shared.lock().effect = Some(effect);
            Ok(None)
        }
        Err(Unfit::Thrown(error)) => Err(error),
        Err(Unfit::Value { problem, .. }) => Ok(Some(format!("the value for ctx.announce {problem}"))),
    };
    functions.set("announce", Function::new(js.clone(), announce)?)?;

    let shared = host.clone();
    let is_logging = move || {
        let host = shared.lock();
        host.console.is_some() && host.lines < LINES_PER_CALL
    };
    functions.set("isLogging", Function::new(js.clone(), is_logging)?)?;

    let shared = host.clone();
    let log = move |line: rquickjs::String<'js>| -> rquickjs::Result<()> {
        let (line, mut host) = (line.to_string_lossy()?, shared.lock());
        host.lines += 1;
        host.console.iter().for_each(|console| console(&line.chars().take(LINE_CHARS).collect::<String>()));
        Ok(())
    };
    functions.set("log", Function::new(js.clone(), log)?)?;

    js.eval_with_options::<Function, _>(include_str!("prelude.js"), EvalOptions::default())?.call((functions,))
}
