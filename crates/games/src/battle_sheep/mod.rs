//! Battle Sheep: build a pasture, then spread your sheep over it. The rules are in docs/games/battle-sheep.md.

mod foul;
mod hex;
mod outline;
mod packing;
mod pasture;
mod rules;
mod tactics;
#[cfg(test)]
mod tests;
mod wire;

pub use rules::BattleSheep;
