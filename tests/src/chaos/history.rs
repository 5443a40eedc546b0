//! What the clients of one match sent and saw, and what the server finally said of it.

use std::ops::Range;
use std::time::SystemTime;

use parlor_proto::v1::{ChatMessage, Event, Match, Move};

#[derive(Clone, Debug, Default)]
pub(super) struct History {
    /// The exported log, with nothing hidden.
    pub log: Vec<Event>,
    pub viewers: Vec<Viewer>,
    /// As `ListChat` gave it after the end.
    pub chat: Vec<ChatMessage>,
}

/// A player or a spectator.
#[derive(Clone, Debug, Default)]
pub(super) struct Viewer {
    /// The only seat that it ever held.
    pub seat: Option<u32>,
    /// What its stream began with, unless it asked for every event.
    pub snapshot: Option<Match>,
    /// What its stream brought, over however many connections.
    pub events: Vec<Event>,
    pub submissions: Vec<Submission>,
    /// The answers to its chat messages, each of which was sent until it was answered.
    pub said: Vec<ChatMessage>,
}

/// One move, sent until it was accepted or refused, and sometimes again after that.
#[derive(Clone, Debug)]
pub(super) struct Submission {
    pub expected_sequence: u32,
    pub chosen: Move,
    /// Empty if it was refused.
    pub answers: Vec<Event>,
    /// From its first try to its last answer, by the true time.
    pub during: Range<SystemTime>,
}
