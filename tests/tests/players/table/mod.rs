//! Life at the table.

mod banks;
mod blocks;
mod chat;
mod draws;
mod erasure;
mod invitations;
mod presence;
mod profiles;
mod reports;
