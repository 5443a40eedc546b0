//! Black-box tests of matches, written from the protos and the manual: a module for each topic.

// What the tests share.
mod database;
mod moves;
mod noise;
mod prelude;
mod reading;

mod arbitrary_requests;
mod bad_input;
mod bots;
mod chance;
mod clocks;
mod crashes;
mod damage;
mod defaults;
mod events;
mod export;
mod fixtures;
mod formats;
mod leaving;
mod limits;
mod listings;
mod own_games;
mod races;
mod resigning;
mod retention;
mod retries;
mod seats;
mod secrets;
mod shared_work;
mod streams;
mod tags;
mod timeouts;
mod whole_games;
