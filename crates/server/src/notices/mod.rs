//! A player's one stream of what waits for them. It watches the player, its inbox, its open matches and each of them, and
//! sends the difference from what it has told. So a move costs nothing more unless somebody listens, and nothing needs resuming.

mod changes;
mod chat_news;
mod friend_news;
mod match_news;
mod watcher;

pub(crate) use watcher::Notices;
