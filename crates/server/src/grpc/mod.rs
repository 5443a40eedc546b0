//! The gRPC edge.

mod caller;
mod status;
