//! A studio's own games: a JavaScript file, or a Rust type. Their states, moves and views are JSON.
//!
//! Either kind supplies the same hooks. [`CustomGame`] turns those into [`Rules`](parlor_games::Rules), and does all
//! that games have in common: options, forfeits, secret moves, places and storage.

mod bot;
mod folder;
mod game;
mod hooks;
pub mod json;
pub mod kit;
pub mod limits;
pub mod native;
mod options;
mod packing;
mod recent;
mod script;
mod table;

pub use folder::{Folder, News};
pub use game::{CustomGame, canonical_move};
pub use hooks::check_id;
pub use script::{Console, Source};
