//! A match in a listing. Most callers see it alike, so that view is encoded once.

use std::sync::{Arc, OnceLock};

use parlor_proto::v1::ListMatchesResponse;
use prost::Message;

use crate::base::ids::PlayerId;
use crate::matches::model::Match;
use crate::matches::views;

pub(super) struct Listed {
    pub table: Arc<Match>,
    for_strangers: OnceLock<Vec<u8>>,
}

impl Listed {
    pub fn new(table: Arc<Match>) -> Arc<Self> {
        Arc::new(Self { table, for_strangers: OnceLock::new() })
    }

    /// Adds it to an encoded `ListMatchesResponse`. In protobuf, two messages in a row read as one with the fields of both.
    pub fn add_to(&self, page: &mut Vec<u8>, caller: Option<PlayerId>) {
        match caller.filter(|&caller| self.table.participant(caller).is_some()) {
            Some(_) => page.extend(self.encode(caller)),
            None => page.extend(self.for_strangers.get_or_init(|| self.encode(None))),
        }
    }

    fn encode(&self, caller: Option<PlayerId>) -> Vec<u8> {
        ListMatchesResponse { matches: vec![views::summary(&self.table, caller)], ..Default::default() }.encode_to_vec()
    }
}
