//! The gRPC edge.

mod caller;
mod game_service;
mod match_service;
mod player_service;
mod status;
