//! What a `main` calls.

use std::process::ExitCode;

use parlor_games::Catalog;

/// Parlor's command line, and the games that it knows.
#[derive(Debug, Default)]
#[must_use]
pub struct Parlor {
    catalog: Catalog,
}

impl Parlor {
    /// Knows the built-in games.
    pub fn new() -> Self {
        Self::default()
    }

    /// Does what the process's arguments say, and gives its exit status.
    pub fn run(self) -> ExitCode {
        crate::run(self.catalog)
    }
}
