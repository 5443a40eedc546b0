//! The gRPC edge.

mod caller;
mod player_service;
mod status;
