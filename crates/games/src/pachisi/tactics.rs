//! What bots know of Pachisi.

use parlor_engine::Tactics;

use super::rules::Pachisi;

impl Tactics for Pachisi {}
