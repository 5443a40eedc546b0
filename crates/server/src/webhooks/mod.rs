//! Webhooks, after the Standard Webhooks specification.
//!
//! The commit that causes one stores the duty to send it. A follow-up turns that duty into a delivery, which is a
//! record of its own, so that no receiver can hold up a match. Deliveries have their own schedule too, so that no
//! backlog can hold up a clock.

mod announcer;
mod backlog;
mod dispatcher;
mod event_type;
mod queue;
mod receiver;
mod sender;
mod settings;
mod signature;
mod stored;

pub(crate) use announcer::{MatchAnnouncer, ReportAnnouncer};
pub(crate) use backlog::Backlog;
pub(crate) use dispatcher::Dispatcher;
pub(crate) use sender::Sender;
pub(crate) use settings::{Config, Settings};
