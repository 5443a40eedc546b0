//! Droid RPS: rock, paper, scissors with hidden armies. The rules are in docs/games/droid-rps.md.

mod board;
mod foul;
mod packing;
mod rules;
mod square;
mod tactics;
#[cfg(test)]
mod tests;
mod view;
mod wire;

pub use rules::DroidRps;
