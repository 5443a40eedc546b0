//! Starting with an archive: its schema, TLS, and settings that cannot work.

use parlor_testbed::Postgres;

use crate::prelude::*;

async fn complaint(launch: Launch) -> String {
    let mut server = launch.spawn();
    assert_eq!(server.exit().await.code(), Some(1));
    let line = server.logs();
    assert!(line.starts_with("error: ") && line.lines().count() == 1 && !line.contains("hunter2"), "{line}");
    assert!(!server.folder().join("parlor-data").exists());
    line
}

fn with(url: impl ToString) -> Launch {
    Launch::new().env("PARLOR_ARCHIVE_URL", url)
}

#[tokio::test]
async fn replicas_that_start_together_make_one_schema_and_what_cannot_work_stops_the_start() {
    let postgres = Postgres::start().await;
    let url = postgres.url();
    for mut server in join_all((0..4).map(async |_| with(&url).start().await)).await {
        assert_eq!(server.metric("parlor_archive_up", &[]).await, 1.0);
        server.restart_with(|launch| launch.env("PARLOR_ARCHIVE_URL", "")).await;
        server.logged("without --archive-url").await;
    }
    assert_eq!(postgres.sql("SELECT * FROM parlor.schema_version").await, ["1"]);

    postgres.sql("CREATE DATABASE others").await;
    postgres.sql("CREATE DATABASE latin OWNER parlor ENCODING 'LATIN1' TEMPLATE template0").await;
    let database = |name| format!("{}{name}", url.strip_suffix("postgres").unwrap());
    for (launch, cause) in [
        (with(url.replace("postgres:", "mysql:")), "postgres://HOST"),
        (with("postgres://parlor:hunter2"), "host or port"),
        (with(format!("{url}?hunter2=1")), "an option"),
        (with(format!("{url}?sslmode=on")), "verify-full"),
        (with(format!("{url}?sslmode=require")), "does not support TLS"),
        (with(format!("{url}?sslmode=verify-full&sslrootcert=none.pem")), "none.pem"),
        (with(url.replace("archive", "wrong")), "password authentication failed"),
        (with(&url).flag("--archive-password", "hunter2"), "password authentication failed"),
        (with(url.replace(":hunter2%40archive", "")), "password missing"),
        (with(database("none")), "does not exist"),
        (with(database("others")), "permission denied"),
        (with(database("latin")), "UTF8"),
    ] {
        let line = complaint(launch).await;
        assert!(line.contains(cause), "{line}");
    }
    postgres.sql("UPDATE parlor.schema_version SET version = 99").await;
    assert!(complaint(with(&url)).await.contains("version 99"));
}

#[tokio::test]
async fn tls_checks_as_much_as_the_sslmode_says() {
    let (postgres, stranger) = (Postgres::start_secure().await, tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&stranger, rcgen::generate_simple_self_signed(["other".into()]).unwrap().cert.pem()).unwrap();
    let (ours, theirs) = (postgres.ca_file().display().to_string(), stranger.path().display().to_string());
    // The certificate names only the address.
    let (url, by_name) = (postgres.url(), postgres.url().replace("127.0.0.1", "localhost"));
    for (url, options, encrypted) in [
        (&url, "sslmode=disable".to_owned(), "f"),
        (&url, String::new(), "t"),
        (&by_name, format!("sslmode=verify-ca&sslrootcert={ours}"), "t"),
        (&url, format!("sslmode=verify-full&sslrootcert={ours}"), "t"),
    ] {
        let name = format!("test{}", options.len());
        let launch = with(format!("{}?application_name={name}&{options}", url.replace("archive", "old")));
        let _server = launch.flag("--archive-password", Postgres::PASSWORD).start().await;
        let sql = format!(
            "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = '{name}'"
        );
        assert_eq!(postgres.sql(&sql).await, [encrypted], "{options}");
    }
    for url in [
        format!("{by_name}?sslmode=verify-full&sslrootcert={ours}"),
        format!("{url}?sslmode=require&sslrootcert={theirs}"),
    ] {
        assert!(complaint(with(url)).await.contains("certificate"));
    }
}
