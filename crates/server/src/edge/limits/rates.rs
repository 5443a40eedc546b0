//! How often each address and each player may still call.

use std::hash::Hash;
use std::net::IpAddr;
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use parlor_proto::v1::ErrorReason;

use crate::base::flags::Rate;
use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result};
use crate::edge::settings::Limits;

pub(in crate::edge) struct Rates {
    pub player: RateLimiter<PlayerId>,
    pub chat: RateLimiter<PlayerId>,
    pub profile: RateLimiter<PlayerId>,
    pub report: RateLimiter<PlayerId>,
    pub address: RateLimiter<IpAddr>,
    pub sign_up: RateLimiter<IpAddr>,
    pub sign_in: RateLimiter<IpAddr>,
}

impl Rates {
    pub fn new(limits: &Limits) -> Self {
        Self {
            player: RateLimiter::new(limits.player_rate, "calls by this player"),
            chat: RateLimiter::new(limits.chat_rate, "chat messages by this player"),
            profile: RateLimiter::new(limits.profile_rate, "changes to this player's profile"),
            report: RateLimiter::new(limits.report_rate, "reports by this player"),
            address: RateLimiter::new(limits.address_rate, "calls from this address"),
            sign_up: RateLimiter::new(limits.sign_up_rate, "new players from this address"),
            sign_in: RateLimiter::new(limits.sign_in_rate, "sign-ins from this address"),
        }
    }

    /// Forgets everyone whose allowance is whole again, so memory follows the recent callers alone.
    pub fn forget_idle(&self) {
        for limiter in [&self.player, &self.chat, &self.profile, &self.report] {
            limiter.forget_idle();
        }
        for limiter in [&self.address, &self.sign_up, &self.sign_in] {
            limiter.forget_idle();
        }
    }
}

pub(in crate::edge) struct RateLimiter<K: Hash + Eq + Clone> {
    allowances: DefaultKeyedRateLimiter<K>,
    what: &'static str,
}

impl<K: Hash + Eq + Clone> RateLimiter<K> {
    pub fn new(Rate { count, period }: Rate, what: &'static str) -> Self {
        let interval = (period / count.get()).max(Duration::from_nanos(1));
        let quota = Quota::with_period(interval).expect("the interval is above zero");
        Self { allowances: DefaultKeyedRateLimiter::keyed(quota.allow_burst(count)), what }
    }

    pub fn charge(&self, key: &K) -> Result<()> {
        self.allowances.check_key(key).map_err(|denial| {
            let wait = denial.wait_time_from(self.allowances.clock().now()).as_millis() as u64 + 1;
            let sentence = format!("too many {}; try again in {wait} ms", self.what);
            Refusal::new(ErrorReason::RateLimited, sentence).retry_after(Duration::from_millis(wait))
        })
    }

    pub fn forget_idle(&self) {
        self.allowances.retain_recent();
        self.allowances.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limiter(period: Duration) -> RateLimiter<u32> {
        RateLimiter::new(Rate { count: 1.try_into().unwrap(), period }, "calls")
    }

    #[test]
    fn callers_are_forgotten_once_their_allowance_is_whole() {
        let limiter = limiter(Duration::from_micros(1));
        (0..1000).for_each(|caller| limiter.charge(&caller).unwrap());
        assert_eq!(limiter.allowances.len(), 1000);
        std::thread::sleep(Duration::from_millis(1));
        limiter.forget_idle();
        assert_eq!(limiter.allowances.len(), 0);
    }

    #[test]
    fn a_spent_allowance_is_not_forgotten() {
        let limiter = limiter(Duration::from_secs(3600));
        limiter.charge(&1).unwrap();
        limiter.forget_idle();
        assert!(limiter.charge(&1).unwrap_err().retry_after.unwrap() > Duration::from_secs(3000));
    }
}
