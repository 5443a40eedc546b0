//! The connections to PostgreSQL. Once it is found to be away, calls fail at once until a probe gets through.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use deadpool_postgres::{Hook, Manager, Object, Pool};
use parlor_proto::v1::ErrorReason;
use tokio::sync::watch;
use tokio_postgres::Row;
use tokio_postgres::types::{FromSql, ToSql};

use super::failure::Failure;
use super::settings::Settings;
use super::url::Url;
use super::{schema, tls};
use crate::base::clock::{Millis, millis};
use crate::base::refusal::{Refusal, Result};
use crate::base::telemetry::background_error;

/// For one statement, with the wait for a connection. It leaves a call the time to be told why it failed.
const PATIENCE: Duration = Duration::from_secs(5);
/// For a statement that no caller waits for.
const BULK_PATIENCE: Duration = Duration::from_secs(30);
const PROBE_EVERY: Duration = Duration::from_millis(250);

pub(super) type Parameters<'a> = [&'a (dyn ToSql + Sync)];

pub(crate) struct Archive {
    /// How long a match stays in the store after its end.
    pub after: Millis,
    pool: Pool,
    address: String,
    is_up: watch::Sender<bool>,
}

impl Archive {
    /// `None` if there is to be no archive. It fails on what waiting cannot mend, with a line for the operator.
    pub async fn open(settings: Settings) -> std::result::Result<Option<Arc<Self>>, String> {
        let Some(typed) = settings.archive_url.filter(|url| !url.0.trim().is_empty()) else { return Ok(None) };
        let bad_url = |problem| format!("--archive-url {problem}");
        let mut url = Url::parse(&typed.0).map_err(bad_url)?;
        let tls = tls::connector(url.verify, url.root_file.as_deref()).map_err(bad_url)?;
        if let Some(password) = settings.archive_password.filter(|password| !password.0.is_empty()) {
            url.config.password(password.0.trim_end_matches(['\r', '\n']));
        }
        if url.config.get_application_name().is_none() {
            url.config.application_name("parlor");
        }
        let address = url.address();
        let pool = Pool::builder(Manager::new(url.config, tls))
            .max_size(settings.archive_connections.into())
            .post_create(Hook::async_fn(|client, _| Box::pin(schema::prepare(client))))
            .build()
            .map_err(|error| error.to_string())?;
        let archive = Self { after: millis(settings.archive_after), pool, address, is_up: watch::Sender::new(true) };
        metrics::counter!("parlor_archive_errors_total").increment(0);
        metrics::counter!("parlor_archived_matches_total").increment(0);
        match archive.probe().await {
            Err(Failure::Refused(why)) => {
                let address = archive.address;
                return Err(format!(
                    "cannot use PostgreSQL at {address}: {why}; check --archive-url, and see docs/archive.md"
                ));
            }
            probed => archive.note(probed),
        }
        Ok(Some(Arc::new(archive)))
    }

    /// Probes whenever PostgreSQL is away. It runs until it is dropped.
    pub async fn watch(&self) {
        let mut is_up = self.is_up.subscribe();
        while is_up.wait_for(|is_up| !is_up).await.is_ok() {
            tokio::time::sleep(PROBE_EVERY).await;
            self.note(self.probe().await);
        }
    }

    async fn probe(&self) -> std::result::Result<(), Failure> {
        self.attempt("SELECT", &[], PATIENCE).await.map(drop)
    }

    fn note(&self, state: std::result::Result<(), Failure>) {
        metrics::gauge!("parlor_archive_up").set(u8::from(state.is_ok()));
        match (self.is_up.send_replace(state.is_ok()), state) {
            (false, Ok(())) => tracing::info!(address = self.address, "PostgreSQL is back"),
            (true, Ok(())) => {}
            (was_up, Err(why)) => {
                // The idle connections may be silent too, and each would take a whole wait to say so.
                self.pool.retain(|_, _| false);
                if was_up {
                    tracing::warn!(address = self.address, %why, "PostgreSQL is away; ended matches wait in the store");
                } else if let Failure::Refused(why) = why {
                    background_error("archive", why);
                }
            }
        }
    }

    /// Runs one statement. `operation` labels its metrics.
    pub(super) async fn query(&self, operation: &'static str, sql: &str, with: &Parameters<'_>) -> Result<Vec<Row>> {
        self.run(operation, sql, with, PATIENCE).await
    }

    /// Like [`Self::query`], for a statement that changes many rows.
    pub(super) async fn bulk(&self, operation: &'static str, sql: &str, with: &Parameters<'_>) -> Result<Vec<Row>> {
        self.run(operation, sql, with, BULK_PATIENCE).await
    }

    async fn run(
        &self,
        operation: &'static str,
        sql: &str,
        with: &Parameters<'_>,
        patience: Duration,
    ) -> Result<Vec<Row>> {
        if *self.is_up.borrow() {
            let began = Instant::now();
            let answer = Box::pin(self.attempt(sql, with, patience)).await;
            metrics::histogram!("parlor_archive_seconds", "operation" => operation).record(began.elapsed());
            match answer {
                Ok(rows) => return Ok(rows),
                Err(Failure::Refused(why)) => background_error("archive", format!("PostgreSQL refuses: {why}")),
                Err(away) => self.note(Err(away)),
            }
        }
        metrics::counter!("parlor_archive_errors_total").increment(1);
        Err(unavailable())
    }

    async fn attempt(
        &self,
        sql: &str,
        with: &Parameters<'_>,
        patience: Duration,
    ) -> std::result::Result<Vec<Row>, Failure> {
        let mut held = None;
        let asking = async {
            let client: &Object = held.insert(self.pool.get().await?);
            Ok(client.query(&client.prepare_cached(sql).await?, with).await?)
        };
        let silent = |_| Err(Failure::Away(format!("no answer within {patience:?}")));
        let answer = tokio::time::timeout(patience, asking).await.unwrap_or_else(silent);
        if answer.is_err() {
            // A new connection checks the schema again.
            drop(held.map(Object::take));
        }
        answer
    }
}

fn unavailable() -> Refusal {
    let sentence = "the archive of ended matches is unavailable; send the same request again later";
    Refusal::new(ErrorReason::ArchiveUnavailable, sentence)
}

pub(super) fn column<'a, T: FromSql<'a>>(row: &'a Row, index: usize) -> Result<T> {
    row.try_get(index).map_err(|_| Refusal::corrupt("a match in the archive"))
}

pub(super) fn time(time: Millis) -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(time)
}
