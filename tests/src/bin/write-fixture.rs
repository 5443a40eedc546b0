//! Writes this version's stored-data fixture for both stores. `make fixture` runs it.

use std::path::PathBuf;

use anyhow::ensure;
use clap::Parser;
use parlor_tests::{Store, fixture};

/// Writes a stored-data fixture for both stores.
#[derive(Parser)]
struct Arguments {
    /// The folder to make
    folder: PathBuf,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let Arguments { folder } = Arguments::parse();
    ensure!(!folder.exists(), "{} exists, and a fixture is never rewritten; choose another name", folder.display());
    fixture::write(Store::Embedded, &folder.join("embedded")).await;
    fixture::write(Store::redis().await, &folder.join("redis")).await;
    println!("wrote {}", folder.display());
    Ok(())
}
