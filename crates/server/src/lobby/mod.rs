//! Finding matches.
