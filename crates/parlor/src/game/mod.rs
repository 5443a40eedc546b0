//! `parlor game`: the tools for a game's author.

mod logs;
mod new;
mod test;

use crate::rust_games::RustGames;
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write ID.js, a game that works, and parlor.d.ts, with which an editor checks it
    New(new::Args),
    /// Play seeded random games at each table size; on a fault, show its line and moves, and exit with 1
    Test(test::Args),
}

pub fn run(command: Command, games: &RustGames) -> anyhow::Result<()> {
    terminal::run(async {
        match command {
            Command::New(args) => new::run(&args),
            Command::Test(args) => test::run(&args, games),
        }
    })
}
