//! The messages of `stored/reports.proto`.

use crate::base::format::Stored;

include!(concat!(env!("OUT_DIR"), "/parlor.stored.reports.rs"));

impl Stored for Report {}
