//! The Parlor game server, as a library.

mod clock;
mod ids;
mod paging;
mod records;
mod refusal;
mod stored;
