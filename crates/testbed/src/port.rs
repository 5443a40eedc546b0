//! TCP ports that no other test takes, even while their server is down.

use std::hash::{BuildHasher, RandomState};
use std::net::{TcpListener, UdpSocket};

/// A loopback TCP port, reserved until it is dropped.
///
/// It lies below the range that the system hands out by itself, and the UDP port of the same number is held as a
/// lock against other tests, in any process.
#[derive(Debug)]
pub struct Port {
    number: u16,
    _lock: UdpSocket,
}

impl Port {
    /// Reserves a free port.
    pub fn reserve() -> Self {
        let random = RandomState::new();
        let free = |attempt: u32| {
            let number = 10_000 + (random.hash_one(attempt) % 22_000) as u16;
            let lock = UdpSocket::bind(("127.0.0.1", number)).ok()?;
            TcpListener::bind(("127.0.0.1", number)).ok()?;
            Some(Self { number, _lock: lock })
        };
        (0..1000).find_map(free).expect("no free port on loopback")
    }

    /// Its number.
    pub fn number(&self) -> u16 {
        self.number
    }
}
