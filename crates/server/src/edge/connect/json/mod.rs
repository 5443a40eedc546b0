//! Protobuf's JSON mapping, for any message. prost-reflect does the converting.

mod check;
mod read;
mod shape;
#[cfg(test)]
mod tests;
mod write;

pub(super) use check::UnknownFields;
pub(super) use read::read;
pub(super) use write::{write, write_in_pieces};
