//! The one view of presence that the features use, and the loop that keeps it in step with the other replicas.

use std::sync::Arc;
use std::time::Duration;

use parlor_store::Store;

use super::local::{Hold, Local};
use super::mark::Mark;
use super::remote::Remote;
use super::roster::{self, OwnRoster, ROSTER};
use super::watchers::{Watch, Watchers};
use crate::base::clock::{self, Millis};
use crate::base::refusal::Result;
use crate::base::telemetry::background_error;
use crate::jobs::Jobs;

const SYNC_EVERY: Duration = Duration::from_millis(500);

pub(crate) struct Presence {
    store: Arc<dyn Store>,
    local: Arc<Local>,
    remote: Remote,
    watchers: Arc<Watchers>,
    own: tokio::sync::Mutex<Option<OwnRoster>>,
}

impl Presence {
    pub fn new(store: Arc<dyn Store>) -> Self {
        let (local, remote, watchers, own) = Default::default();
        Self { store, local, remote, watchers, own }
    }

    pub fn hold(&self, mark: Mark) -> Hold {
        let (hold, is_new) = self.local.hold(mark);
        self.watchers.wake(is_new.then_some(mark));
        hold
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.local.has(mark) || self.remote.has(mark)
    }

    /// `wake` must be quick, and must not call back.
    pub fn watch(&self, wake: impl Fn() + Send + Sync + 'static) -> Watch {
        self.watchers.watch(Arc::new(wake))
    }

    pub fn register(self: &Arc<Self>, jobs: &mut Jobs) {
        jobs.on(
            ROSTER,
            "presence",
            self,
            |this, id| async move { roster::expire(&*this.store, id, clock::now()).await },
        );
    }

    /// It never returns.
    pub async fn follow(&self) -> ! {
        loop {
            self.sync(clock::now()).await.unwrap_or_else(|refusal| background_error("presence", refusal));
            tokio::time::sleep(SYNC_EVERY).await;
        }
    }

    async fn sync(&self, now: Millis) -> Result<()> {
        self.watchers.wake(self.local.expire(now));
        let mut own = self.own.lock().await;
        let published = OwnRoster::publish(own.take(), &*self.store, &self.local, now).await.map(|new| *own = new);
        let mut others = roster::list(&*self.store, now).await?;
        others.retain(|&(id, _)| own.as_ref().is_none_or(|own| own.id != id));
        self.remote.follow(&*self.store, &others, &self.watchers).await.and(published)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use parlor_store::Config;

    use super::*;
    use crate::base::ids::PlayerId;
    use crate::presence::local::LINGER;
    use crate::presence::roster::LEASE;

    async fn two_replicas(folder: &tempfile::TempDir) -> [Presence; 2] {
        let store = parlor_store::open(Config::Embedded { dir: folder.path().into() }).await.unwrap();
        [Presence::new(store.clone()), Presence::new(store)]
    }

    fn someone() -> Mark {
        Mark::online(PlayerId::random())
    }

    #[tokio::test]
    async fn a_mark_outlives_its_last_hold_by_the_linger_and_its_replica_by_the_lease() {
        let folder = tempfile::tempdir().unwrap();
        let ([here, there], [stays, goes]) = (two_replicas(&folder).await, [someone(), someone()]);
        let wakes = Arc::new(AtomicUsize::new(0));
        let counter = wakes.clone();
        let mut watch = there.watch(move || _ = counter.fetch_add(1, Ordering::Relaxed));
        watch.set(vec![stays]);
        let (_held, _, _) = (here.hold(stays), here.hold(stays), drop(here.hold(goes)));
        let now = clock::now();
        for (time, expected) in [(now, [true, true]), (now + LINGER, [true, false]), (now + LEASE, [true, false])] {
            here.sync(time).await.unwrap();
            there.sync(time).await.unwrap();
            assert_eq!([there.has(stays), there.has(goes)], expected);
        }
        assert_eq!(wakes.load(Ordering::Relaxed), 1);

        let id = here.own.lock().await.as_ref().unwrap().id;
        there.sync(now + 2 * LEASE).await.unwrap();
        assert_eq!((there.has(stays), wakes.load(Ordering::Relaxed)), (false, 2));
        roster::expire(&*there.store, id, now + 2 * LEASE).await.unwrap();
        assert_eq!(
            (there.store.read(&ROSTER.key(id)).await.unwrap(), roster::list(&*there.store, 0).await.unwrap()),
            (None, vec![])
        );

        // It had only stood still.
        for replica in [&here, &here, &there] {
            replica.sync(now + 2 * LEASE).await.unwrap();
        }
        assert!(there.has(stays));
    }

    #[tokio::test]
    async fn the_log_stays_short_however_many_come_and_go_and_those_who_stay_never_seem_gone() {
        let folder = tempfile::tempdir().unwrap();
        let ([here, there], stays) = (two_replicas(&folder).await, someone());
        let _held = here.hold(stays);
        for _ in 0..20 {
            let passing: Vec<_> = (0..400).map(|_| here.hold(someone())).collect();
            here.sync(clock::now()).await.unwrap();
            drop(passing);
            here.sync(clock::now() + LINGER).await.unwrap();
            there.sync(clock::now()).await.unwrap();
            let rosters = roster::list(&*here.store, 0).await.unwrap();
            assert!(there.has(stays) && matches!(rosters[..], [(_, ..=6)]), "{rosters:?}");
        }
    }
}
