//! The gRPC edge: the services, and the layers that every call passes on its way to one. Start at `stack.rs`.

mod address;
mod admin_service;
mod browser;
mod call;
mod caller;
mod connect;
mod encoded;
mod game_service;
mod gate;
mod health;
mod layers;
mod limits;
mod match_service;
mod method;
mod mover;
pub(crate) mod net;
mod play;
mod player_service;
mod routes;
mod services;
mod settings;
mod stack;
mod status;
mod web;

pub(crate) use call::Edge;
pub(crate) use health::Health;
pub(crate) use services::Services;
pub(crate) use settings::{Limits, Network};
