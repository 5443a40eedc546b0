//! Games in Rust, compiled into a studio's own program. The `parlor` crate offers these items to such a program.

mod calls;
mod context;
mod game;
mod inspector;
mod panics;
#[cfg(test)]
mod tests;
mod values;

use std::any::type_name;
use std::marker::PhantomData;

use parlor_games::{Description, Fault};

use self::calls::Calls;
pub use self::context::Context;
pub use self::game::{Check, Game, Seat};
pub use self::panics::set_panic_hook;
use self::values::Form;
use crate::CustomGame;
use crate::hooks::{Code, Declaration, Purpose, Result, Work};
use crate::limits::VERSION_CHARS;

/// Checks what `G` declares, and makes its rules.
pub fn load<G: Game>() -> std::result::Result<CustomGame, Box<Fault>> {
    let refuse = |item: &str, problem: &str| Fault::new(type_name::<G>(), None, format!("`{item}` {problem}"));
    if cfg!(panic = "abort") {
        return Err(refuse("panic = \"abort\"", "would let a game's panic end the server; take it out of the profile"));
    }
    check_version(G::VERSION).map_err(|problem| refuse("VERSION", &problem))?;

    panics::keep_quiet();
    let defaults = panics::catch(|| values::write(&G::Options::default(), Form::Canonical))
        .map_err(|panic| panic.fault(type_name::<G>(), "`Options::default` panicked; mend that line"))?
        .map_err(|unfit| refuse("Options", &unfit.problem))?;
    let has_options = defaults != "null";
    if has_options && !defaults.starts_with('{') {
        return Err(refuse("Options", "must be a struct with named fields, or `()`"));
    }

    let declaration = Declaration {
        id: G::ID,
        title: G::TITLE,
        seats: (*G::SEATS.start() as f64, *G::SEATS.end() as f64),
        options: if has_options { defaults } else { "{}".into() },
        has_check: G::CHECK.is_some(),
    };
    // The sentences are worded for a script.
    let in_rust =
        |(member, problem): (&str, String)| refuse(&member.to_uppercase(), &problem.replace("[2, 4]", "2..=4"));
    let description = declaration.check().map_err(in_rust)?;
    Ok(CustomGame::new(G::ID, G::VERSION, Native::<G> { description, has_options, game: PhantomData }))
}

/// A version is shorter than a SHA-256, so it is never taken for a file's.
fn check_version(version: &str) -> std::result::Result<(), String> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || ".-_+".contains(c);
    if (1..=VERSION_CHARS).contains(&version.len()) && version.chars().all(allowed) {
        return Ok(());
    }
    Err(format!("must be 1 to {VERSION_CHARS} letters, digits, `.`, `-`, `_` or `+`, such as \"1\" or \"2.1.0\""))
}

struct Native<G> {
    description: Description,
    /// False for `type Options = ()`, whose JSON is not the `{}` that a table has.
    has_options: bool,
    game: PhantomData<fn() -> G>,
}

impl<G: Game> Code for Native<G> {
    fn description(&self) -> Result<&Description> {
        Ok(&self.description)
    }

    fn run(&self, _: Purpose, work: Work<'_>) -> Result<()> {
        work(&mut Calls::<G>::new(self.has_options));
        Ok(())
    }
}
