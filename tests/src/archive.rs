//! Runs a test of ended matches a second time, against the archive, so that the two places cannot drift apart.
//!
//! The test calls [`Service::put_away`] once its match is over, and its file names it in [`also_archived!`].

use std::cell::Cell;

use parlor_testbed::Postgres;

use crate::{Service, Store, eventually};

thread_local! {
    /// How many matches the test has put away, if its services are to have an archive.
    static PUT_AWAY: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Makes a test `archived::NAME` of each test `NAME`.
#[macro_export]
macro_rules! also_archived {
    ($($test:ident),+ $(,)?) => {
        mod archived {
            $(
                #[test]
                fn $test() {
                    $crate::with_archive(super::$test);
                }
            )+
        }
    };
}

/// Runs a test in which each service gets an archive. It must put a match away.
pub fn with_archive(test: impl FnOnce()) {
    PUT_AWAY.set(Some(0));
    test();
    assert_ne!(PUT_AWAY.take(), Some(0), "the test never reached the archive");
}

pub(crate) fn is_wanted() -> bool {
    PUT_AWAY.get().is_some()
}

impl Service {
    /// The archive, which it must have.
    pub fn postgres(&self) -> &Postgres {
        self.archive.as_ref().expect("the service has an archive")
    }

    /// With an archive, waits until an ended match is there and no longer in the store. Without, it does nothing.
    pub async fn put_away(&self, id: &str) {
        let Some(archive) = &self.archive else { return };
        PUT_AWAY.set(PUT_AWAY.get().map(|count| count + 1));
        eventually("the match to be archived", async || {
            let archived = archive.sql("SELECT id FROM parlor.matches").await;
            let has_left = match &self.store {
                Store::Redis(redis) => redis.command::<Vec<String>>(&["KEYS", &format!("*:r:m:{id}")]).await.is_empty(),
                _ => self.metric("parlor_archived_matches_total").await >= archived.len() as f64,
            };
            (has_left && archived.iter().any(|one| one == id)).then_some(())
        })
        .await;
    }

    /// Like [`Self::put_away`], and also waits until the archive has a chat with these last words.
    pub async fn put_away_with_chat(&self, id: &str, last: &str) {
        self.put_away(id).await;
        let Some(archive) = &self.archive else { return };
        let sql = format!("SELECT FROM parlor.match_chats WHERE match_id = '{id}' AND position('{last}' IN chat) > 0");
        eventually("the chat to be archived", async || archive.sql(&sql).await.pop()).await;
    }

    /// A metric's sum over the replicas.
    pub async fn metric(&self, name: &str) -> f64 {
        futures_util::future::join_all(self.replicas.iter().map(|replica| replica.metric(name, &[]))).await.iter().sum()
    }
}
