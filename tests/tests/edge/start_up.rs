//! A server that cannot start says why in one line, with no secret in it.

use parlor_testbed::Redis;
use parlor_tests::{Launch, Receiver, parlor};

const SECRET: &str = "hunter2hunter2";

/// The one line that the server leaves as it fails.
pub async fn complaint(launch: Launch) -> String {
    let mut server = launch.spawn();
    assert!(matches!(server.exit().await.code(), Some(1 | 2)));
    let line = server.logs();
    assert!(line.starts_with("error: ") && line.lines().count() == 1 && !line.contains(SECRET), "{line}");
    assert_eq!(server.stdout(), "");
    line
}

#[tokio::test]
async fn a_wrong_flag_or_value_is_named() {
    let mistakes = [
        ("--lisen", "127.0.0.1:0", "--listen"),
        ("--listen", "50051", "HOST:PORT"),
        ("--call-timeout", "10", "a unit"),
        ("--max-calls", "0", "from 1"),
        ("--player-rate", "fast", "100/s"),
        ("--rate-limits", "maybe", "on, off"),
        ("--trusted-proxies", "10.0.0.0/33", "10.0.0.0/8"),
        ("--cors-origins", "example.com", "https://"),
        ("--otlp-endpoint", "collector:4317", "http://"),
        ("--tls-cert-file", "cert.pem", "--tls-key-file"),
        ("--redis-min-replicas", "1", "--redis-url"),
        ("--redis-url", "postgres://127.0.0.1:1", "redis://"),
    ];
    for (flag, value, advice) in mistakes {
        let line = complaint(Launch::new().flag(flag, value)).await;
        assert!(line.contains(advice), "{line}");
    }
    let both = complaint(Launch::new().flag("--data-dir", "data").flag("--redis-url", "redis://127.0.0.1:1")).await;
    assert!(both.contains("--data-dir") && both.contains("--redis-url"), "{both}");
}

#[tokio::test]
async fn a_bad_admin_key_webhook_secret_or_url_is_named_but_not_shown() {
    let admin = || Launch::new().flag("--admin-listen", "127.0.0.1:0");
    let hooks = |url: &str| Launch::new().flag("--webhook-url", url).flag("--webhook-secret", Receiver::SECRET);
    let sound = || hooks("http://127.0.0.1:1");
    let mistakes = [
        (admin(), "--admin-key-file"),
        (admin().flag("--admin-key-file", "absent"), "absent"),
        (admin().env("PARLOR_ADMIN_KEY", format!("# ours\r\n\r\nann:{SECRET}")), "line 3 has a secret of 14 bytes"),
        (admin().env("PARLOR_ADMIN_KEY", SECRET.repeat(3)), "NAME:SECRET"),
        (sound().without("--webhook-secret"), "--webhook-secret"),
        (sound().flag("--webhook-secret", SECRET), "whsec_"),
        (sound().flag("--webhook-secret", format!("whsec_{SECRET}!")), "base64"),
        (sound().flag("--webhook-secret", "whsec_c2hvcnQ="), "5 bytes"),
        (sound().flag("--webhook-events", "match.won"), "match.ended"),
        (hooks(&format!("127.0.0.1:1/{SECRET}")), "--webhook-url"),
        (hooks(&format!("ftp://127.0.0.1/{SECRET}")), "--webhook-url"),
        (hooks(&format!("http://127.0.0.1:port/{SECRET}")), "--webhook-url"),
    ];
    for (launch, advice) in mistakes {
        let line = complaint(launch).await;
        assert!(line.contains(advice), "{line}");
    }
}

#[tokio::test]
async fn a_busy_port_and_a_locked_directory_are_named() {
    let first = Launch::new().start().await;
    for flag in ["--listen", "--metrics-listen", "--admin-listen"] {
        let line = complaint(Launch::new().admin().flag(flag, first.address())).await;
        assert!(line.contains(first.address()) && line.contains(flag), "{line}");
    }
    let data = first.folder().join("parlor-data").display().to_string();
    assert!(complaint(Launch::new().flag("--data-dir", &data)).await.contains(&data));
}

#[tokio::test]
async fn an_unreachable_redis_is_named_without_its_password() {
    let redis = Redis::start().await;
    redis.kill();
    let address = format!("127.0.0.1:{}", redis.port());
    let line = complaint(Launch::new().flag("--redis-url", format!("redis://ann:{SECRET}@{address}"))).await;
    assert!(line.contains(&address), "{line}");
}

#[tokio::test]
async fn a_redis_password_can_come_from_a_file_unescaped() {
    let redis = Redis::start().await;
    let password = format!("{SECRET} @:/%#");
    redis.command::<()>(&["CONFIG", "SET", "requirepass", &password]).await;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("{password}\r\n")).unwrap();

    let launch = Launch::new().flag("--redis-url", redis.url());
    launch.clone().flag("--redis-password-file", file.path().display()).start().await.guest("Ann").await;
    assert!(complaint(launch.flag("--redis-password", SECRET)).await.contains("password"));
}

#[test]
fn neither_help_nor_a_usage_error_shows_a_secret() {
    let url = format!("redis://:{SECRET}@127.0.0.1:1");
    let secrets = ["REDIS_URL", "REDIS_PASSWORD", "SIGNING_KEY", "ADMIN_KEY", "WEBHOOK_URL", "WEBHOOK_SECRET"];
    let secrets = secrets.map(|name| (format!("PARLOR_{name}"), &url));
    for (argument, expected) in [("--help", "PARLOR_REDIS_URL"), (&url, "unexpected argument")] {
        let output = parlor().args(["serve", argument]).envs(secrets.clone()).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains(expected) && !text.contains(SECRET), "{text}");
    }
}

#[tokio::test]
async fn empty_variables_and_those_that_kubernetes_injects_are_ignored() {
    let launch = Launch::new().env("PARLOR_PORT", "tcp://127.0.0.1:1").env("PARLOR_REDIS_PORT", "tcp://127.0.0.1:1");
    let empty = ["PARLOR_REDIS_URL", "PARLOR_TLS_CERT_FILE", "PARLOR_MAX_CALLS", "PARLOR_SIGNING_KEY", "PARLOR_WEB"];
    let backend = ["PARLOR_ADMIN_LISTEN", "PARLOR_WEBHOOK_URL", "PARLOR_WEBHOOK_SECRET_FILE", "PARLOR_WEBHOOK_EVENTS"];
    let server = empty.iter().chain(&backend).fold(launch, |launch, name| launch.env(name, "")).start().await;
    server.guest("Ann").await;
    assert!(server.folder().join("parlor-data").is_dir());
}
