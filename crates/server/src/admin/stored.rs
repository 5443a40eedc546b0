//! The messages of `stored/admin.proto`.

use crate::base::format::Stored;

include!(concat!(env!("OUT_DIR"), "/parlor.stored.admin.rs"));

impl Stored for AuditEntry {}
