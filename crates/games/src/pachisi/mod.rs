//! Pachisi: race four pieces round a ring and home. The rules are in docs/games/pachisi.md.

mod foul;
mod opening;
mod packing;
mod rules;
mod tactics;
mod team;
mod wire;

pub use rules::Pachisi;
