//! Black-box tests of identity and access: accounts, friends, closed tables, ratings, quick match, rematch,
//! life at the table, the admin API, webhooks and the archive.

#![allow(clippy::unwrap_used, reason = "Clippy's allowance for tests does not reach the functions that they share")]

#[macro_use]
mod site;

mod access;
mod accounts;
mod admin;
mod archive;
mod calls;
mod claims;
mod closed_tables;
mod crowds;
mod deletion;
mod friends;
mod issuer;
mod key_sets;
mod keys;
mod notice_stream;
mod notices;
mod prelude;
mod quick_match;
mod ratings;
mod rematch;
mod sessions;
mod spelling;
mod studio;
mod table;
mod webhooks;
