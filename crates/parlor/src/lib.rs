//! The `parlor` command, as a library for a program that adds games in Rust.
//!
//! Implement [`Game`], and have `main` return `Parlor::new().game::<YourGame>().run()`.

mod backup;
mod bench;
mod board;
mod demo;
mod game;
mod health;
mod json;
mod offer;
mod play;
mod program;
mod remote;
mod rust_games;
mod serve;
mod terminal;
mod usage;
mod venue;
mod verify;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
pub use parlor_custom::native::{Check, Context, Game, Seat};

pub use self::program::{Parlor, test};
use self::rust_games::RustGames;

/// A gRPC server for turn-based board games
#[derive(Parser)]
#[command(name = "parlor", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a server
    Serve(Box<parlor_server::Settings>),
    /// Watch one match of each game being played over gRPC, on --server or else on a server of its own
    Demo(demo::Args),
    /// Play in the terminal against bots or friends, on --server or else on a server of its own
    Play(play::Args),
    /// Start a game of your own, or test one
    #[command(subcommand)]
    Game(game::Command),
    /// Replay a match that is over, and check its commitment, every draw and every move
    Verify(verify::Args),
    /// Ask a server (by default 127.0.0.1:50051) whether it is serving; the exit status is 0 if so
    Health(health::Args),
    /// Play many matches on a server (by default 127.0.0.1:50051), and report throughput and latency
    Bench(bench::Args),
    /// Save all that a store holds in one file, also while its servers run
    Backup(backup::SaveArgs),
    /// Fill an empty store, of any kind, from a backup
    Restore(backup::RestoreArgs),
}

/// Does what the command line says, with these games beside the built-in ones.
fn run(games: &RustGames) -> ExitCode {
    let cli: Cli = match usage::parse() {
        Ok(cli) => cli,
        Err(mistake) => return fail(&mistake, 2),
    };
    // A build may hold two of rustls's providers, and then it will not choose by itself.
    rustls::crypto::aws_lc_rs::default_provider().install_default().ok();
    let catalog = games.catalog();
    let done = match cli.command {
        Command::Serve(settings) => serve::run(*settings, catalog),
        Command::Demo(args) => demo::run(args, catalog),
        Command::Play(args) => play::run(args, catalog),
        Command::Game(command) => game::run(command, games),
        Command::Verify(args) => verify::run(args, catalog),
        Command::Health(args) => health::run(args),
        Command::Bench(args) => bench::run(args, catalog),
        Command::Backup(args) => backup::save(args),
        Command::Restore(args) => backup::restore(args),
    };
    done.map_or_else(|error| fail(&format!("{error:#}"), 1), |()| ExitCode::SUCCESS)
}

fn fail(error: &str, code: u8) -> ExitCode {
    writeln!(std::io::stderr(), "error: {}", usage::one_line(error)).ok();
    code.into()
}
