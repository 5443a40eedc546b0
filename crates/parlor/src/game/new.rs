//! `parlor game new`: writes a game to start from.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};

use anyhow::{Context, anyhow, bail};

use crate::terminal::say;

const TEMPLATE: &str = include_str!("template.js");
const TYPES: &str = include_str!("parlor.d.ts");
const TYPES_FILE: &str = "parlor.d.ts";

#[derive(clap::Args)]
pub struct Args {
    /// The game's id: lower-case letters, digits, `_` and `-`
    id: String,
}

pub fn run(Args { id }: &Args) -> anyhow::Result<()> {
    parlor_custom::check_id(id).map_err(|problem| anyhow!("the id {problem}"))?;
    let file = format!("{id}.js");
    if !create(&file, &TEMPLATE.replace("My Game", &title(id)).replace("my_game", id))? {
        bail!("{file} is there already; choose another id, or move that file away");
    }
    if create(TYPES_FILE, TYPES)? {
        say(format_args!("Wrote {file}, and {TYPES_FILE} for your editor."))?;
    } else if fs::read(TYPES_FILE).is_ok_and(|types| types == TYPES.as_bytes()) {
        say(format_args!("Wrote {file}."))?;
    } else {
        say(format_args!("Wrote {file}. The {TYPES_FILE} that is here differs from this version's, and was kept."))?;
    }
    say(format_args!("Play it:  parlor play {id} --games-dir .\nTest it:  parlor game test {file}"))
}

/// False if there is such a file already.
fn create(name: &str, text: &str) -> anyhow::Result<bool> {
    let written = File::create_new(name)
        .and_then(|mut file| file.write_all(text.as_bytes()).inspect_err(|_| _ = fs::remove_file(name)));
    match written {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        written => written.map(|()| true).with_context(|| format!("cannot write {name} in this folder")),
    }
}

/// `crazy_eights` gives `Crazy Eights`. The id is ASCII.
fn title(id: &str) -> String {
    let words = id.split(['_', '-']).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_uppercase() + &word[1..]).collect::<Vec<_>>().join(" ")
}
