//! What an operator can set.

mod values;

pub(crate) use values::{Switch, duration, period};
