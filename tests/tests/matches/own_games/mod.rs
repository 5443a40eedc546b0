//! A studio's own games, from files in `--games-dir`.

mod faults;
mod folder;
mod playing;
mod versions;
