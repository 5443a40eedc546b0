//! Compiles the private protos of what the server stores.

use std::error::Error;
use std::fs;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=stored");
    println!("cargo::rerun-if-changed=../../proto");
    let mut files = fs::read_dir("stored")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.sort();
    prost_build::Config::new()
        .extern_path(".parlor.v1", "::parlor_proto::v1")
        .extern_path(".parlor.games", "::parlor_proto::games")
        .extern_path(".parlor.admin", "::parlor_proto::admin")
        .btree_map([".parlor.stored.matches", ".parlor.stored.players.PlayerRecord.metadata"])
        .bytes(["."])
        // They hold seeds, password hashes and hidden pieces, so there is no way to print them.
        .skip_debug([".parlor.stored"])
        .compile_fds(protox::compile(files, ["stored", "../../proto"])?)?;
    Ok(())
}
