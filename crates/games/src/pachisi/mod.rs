//! Pachisi: race four pieces round a ring and home. The rules are in docs/games/pachisi.md.

mod foul;
mod opening;
mod packing;
mod rules;
mod tactics;
mod team;
#[cfg(test)]
mod tests;
mod wire;

pub use rules::Pachisi;
