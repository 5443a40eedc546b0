//! The `parlor` command.

mod serve;
mod usage;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
}

fn main() -> ExitCode {
    let cli: Cli = match usage::parse() {
        Ok(cli) => cli,
        Err(mistake) => return fail(&mistake, 2),
    };
    // A build may hold two of rustls's providers, and then it will not choose by itself.
    rustls::crypto::aws_lc_rs::default_provider().install_default().ok();
    let done = match cli.command {
        Command::Serve(settings) => serve::run(*settings),
    };
    done.map_or_else(|error| fail(&format!("{error:#}"), 1), |()| ExitCode::SUCCESS)
}

fn fail(error: &str, code: u8) -> ExitCode {
    writeln!(std::io::stderr(), "error: {}", usage::one_line(error)).ok();
    code.into()
}
