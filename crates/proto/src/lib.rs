//! Rust types and gRPC stubs generated from Parlor's protos.
//!
//! [`v1`] is the package `parlor.v1`, `games::<id>::v1` is each game's, and [`admin::v1`] is the admin API's. The stubs
//! need the feature `grpc`.

#[cfg(feature = "grpc")]
mod codec;
mod equality;

#[allow(missing_docs, clippy::all, clippy::unwrap_used, rustdoc::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/packages.rs"));
}

pub use generated::parlor::{admin, games, v1};

/// Every proto with its comments and imports, as an encoded `FileDescriptorSet`.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The trailer that repeats a refusal's reason, for clients without Google's error types.
pub const REASON_TRAILER: &str = "parlor-reason";

/// The trailer that names the request's field at fault, where a refusal is about one.
pub const FIELD_TRAILER: &str = "parlor-field";

impl v1::ErrorReason {
    const PREFIX: &str = "ERROR_REASON_";

    /// The name as a refusal carries it, such as `NOT_YOUR_TURN`.
    pub fn wire_name(self) -> &'static str {
        self.as_str_name().trim_start_matches(Self::PREFIX)
    }

    /// The reason that a refusal names, if this version knows it.
    pub fn from_wire_name(name: &str) -> Option<Self> {
        Self::from_str_name(&format!("{}{name}", Self::PREFIX))
    }
}
