//! The messages of `stored/webhooks.proto`.

use crate::base::format::Stored;

include!(concat!(env!("OUT_DIR"), "/parlor.stored.webhooks.rs"));

impl Stored for Delivery {}
