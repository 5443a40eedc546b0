//! Network splits: whose connections a [`Link`](crate::Link) holds back, and how it tells them from the others.

use std::io;
use std::sync::OnceLock;

use tokio::sync::watch;

/// The connections through a link that a split affects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Traffic {
    /// Those of a Parlor that logs in as this user.
    User(String),
    /// A replica's, to its primary.
    Replication,
    /// All that are not Parlor's: those of replicas, sentinels and the cluster bus.
    Redis,
    /// Those that the cluster node with this [port](crate::Redis::port) has opened on the bus.
    BusFrom(u16),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    BlackHole,
    Refusal,
}

/// The splits of one link.
#[derive(Clone, Default)]
pub(crate) struct Splits(watch::Sender<Vec<(Traffic, Cause)>>);

impl Splits {
    pub fn begin(&self, traffic: Traffic, cause: Cause) -> Split {
        self.0.send_modify(|splits| splits.push((traffic.clone(), cause)));
        Split { splits: self.clone(), own: (traffic, cause) }
    }
}

/// A split of the network, which heals when this is dropped.
#[must_use]
pub struct Split {
    splits: Splits,
    own: (Traffic, Cause),
}

impl Drop for Split {
    fn drop(&mut self) {
        self.splits.0.send_modify(|splits| splits.retain(|split| *split != self.own));
    }
}

/// Who has opened a connection, as far as its requests have shown.
pub(crate) struct Caller<'a> {
    splits: &'a Splits,
    /// Parlor begins by logging in or by naming itself, and nobody else does.
    is_parlor: OnceLock<bool>,
    known_as: OnceLock<Traffic>,
}

impl<'a> Caller<'a> {
    pub fn new(splits: &'a Splits) -> Self {
        Self { splits, is_parlor: OnceLock::new(), known_as: OnceLock::new() }
    }

    pub fn hear(&self, request: &[u8]) {
        if self.is_parlor.get() == Some(&true) || self.known_as.get().is_some() {
            return;
        }
        let text = String::from_utf8_lossy(&request[..request.len().min(128)]);
        let words: Vec<_> = text.split("\r\n").skip(2).step_by(2).collect();
        self.is_parlor.get_or_init(|| matches!(words[..], ["AUTH", _, _, ..] | ["CLIENT", "SETNAME", "parlor", ..]));
        let known_as = match (request, &words[..]) {
            // A message on the bus opens with a signature, its length, a version and its sender's port.
            ([b'R', b'C', b'm', b'b', _, _, _, _, _, _, high, low, ..], _) => {
                Traffic::BusFrom(u16::from_be_bytes([*high, *low]))
            }
            (_, ["AUTH", user, _, ..]) => Traffic::User((*user).to_owned()),
            (_, ["REPLCONF", ..]) => Traffic::Replication,
            _ => return,
        };
        self.known_as.get_or_init(|| known_as);
    }

    /// Waits until the connection may carry something. It fails if the connection is to be closed.
    pub async fn passage(&self) -> io::Result<()> {
        let mut splits = self.splits.0.subscribe();
        loop {
            let cause = splits.borrow_and_update().iter().find(|(traffic, _)| self.is(traffic)).map(|split| split.1);
            match cause {
                None => return Ok(()),
                Some(Cause::Refusal) => return Err(io::ErrorKind::ConnectionReset.into()),
                Some(Cause::BlackHole) => splits.changed().await.map_err(io::Error::other)?,
            }
        }
    }

    fn is(&self, traffic: &Traffic) -> bool {
        self.known_as.get() == Some(traffic) || (*traffic == Traffic::Redis && self.is_parlor.get() == Some(&false))
    }
}
