//! The addresses from which an account has lately been used. Each counts wrong passwords for itself, so that a
//! stranger who guesses cannot lock the owner out.

use std::net::IpAddr;

use bytes::Bytes;
use uuid::Uuid;

use super::spelling;
use super::stored::{KnownAddress, PlayerRecord};
use super::throttle::Allowance;
use crate::base::clock::{self, Millis};
use crate::base::ids;

const MAX_ADDRESSES: usize = 10;
const KEEP_FOR: Millis = 30 * 24 * 60 * 60 * 1000;

impl KnownAddress {
    /// `signed_in` is false where the account is only being made.
    pub(super) fn new(username: &str, address: IpAddr, signed_in: bool) -> Self {
        Self { id: Bytes::copy_from_slice(id(username, address).as_bytes()), time: clock::now(), signed_in }
    }

    fn is_recent(&self) -> bool {
        self.time.saturating_add(KEEP_FOR) > clock::now()
    }
}

fn id(username: &str, address: IpAddr) -> Uuid {
    ids::derive("known address", &[spelling::plain_id(username).as_bytes(), address.to_string().as_bytes()])
}

impl PlayerRecord {
    pub(super) fn remember(&mut self, address: KnownAddress) {
        self.addresses.retain(|other| other.id != address.id && other.is_recent());
        self.addresses.push(address);
        self.addresses.drain(..self.addresses.len().saturating_sub(MAX_ADDRESSES));
    }
}

/// What a password for this username is charged to.
pub(super) fn allowance(username: &str, account: Option<&PlayerRecord>, from: IpAddr) -> Allowance {
    let (own, mut known) = (id(username, from), account.into_iter().flat_map(|account| &account.addresses));
    match known.find(|address| address.id == own.as_bytes()[..] && address.is_recent()) {
        Some(address) if address.signed_in => Allowance::generous(own),
        Some(_) => Allowance::usual(own),
        None => Allowance::usual(spelling::plain_id(username)),
    }
}
