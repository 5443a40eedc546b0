//! Prepares each new connection, and makes or migrates the schema if it has to.

use deadpool_postgres::{ClientWrapper, HookError};
use tokio_postgres::GenericClient;

/// The schema's version is how many of these have run. One that is released never changes.
const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];

/// The store lets go of a match once its row is committed, so a commit must be on the disk. And a replica that is
/// frozen or cut off must not hold locks.
const SESSION: &str = "
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET idle_in_transaction_session_timeout = '30s';
    SET client_min_messages = warning";

/// Any number, as long as every version uses it. It spells "parlor".
const LOCK: &str = "SELECT pg_advisory_xact_lock(x'7061726c6f72'::bigint)";

pub(super) async fn prepare(client: &mut ClientWrapper) -> Result<(), HookError> {
    let client: &mut tokio_postgres::Client = client;
    client.batch_execute(SESSION).await.map_err(HookError::Backend)?;
    if version(client).await? == MIGRATIONS.len() {
        return Ok(());
    }
    // At a stricter level, it would not see what another replica did while it waited for the lock.
    let transaction = client.build_transaction().isolation_level(tokio_postgres::IsolationLevel::ReadCommitted);
    let transaction = transaction.start().await.map_err(HookError::Backend)?;
    transaction.batch_execute(LOCK).await.map_err(HookError::Backend)?;
    for (number, migration) in (1..).zip(MIGRATIONS).skip(version(&transaction).await?) {
        let noted = format!("{migration}; UPDATE parlor.schema_version SET version = {number}");
        transaction.batch_execute(&noted).await.map_err(HookError::Backend)?;
    }
    transaction.commit().await.map_err(HookError::Backend)
}

/// 0 for a database without the schema.
async fn version(client: &impl GenericClient) -> Result<usize, HookError> {
    let about = "SELECT current_setting('server_encoding'), EXISTS (
        SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'parlor' AND tablename = 'schema_version')";
    let about = client.query_one(about, &[]).await.map_err(HookError::Backend)?;
    if !["UTF8", "SQL_ASCII"].contains(&about.try_get(0).map_err(HookError::Backend)?) {
        return Err(HookError::message("the database cannot hold every text; create one with ENCODING 'UTF8'"));
    }
    if !about.try_get::<_, bool>(1).map_err(HookError::Backend)? {
        return Ok(0);
    }
    let found = client.query_one("SELECT coalesce(max(version), 0) FROM parlor.schema_version", &[]).await;
    let found: i32 = found.and_then(|row| row.try_get(0)).map_err(HookError::Backend)?;
    usize::try_from(found).ok().filter(|found| (1..=MIGRATIONS.len()).contains(found)).ok_or_else(|| {
        let newest = MIGRATIONS.len();
        HookError::message(format!(
            "its schema has version {found}, and this Parlor knows up to {newest}; run the Parlor that wrote it"
        ))
    })
}
