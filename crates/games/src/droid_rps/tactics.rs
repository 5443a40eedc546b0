//! What bots know of Droid RPS.

use parlor_engine::Tactics;

use super::rules::DroidRps;

impl Tactics for DroidRps {}
