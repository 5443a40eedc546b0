//! `parlor health`, and with it how every command finds its server.

use std::fs;

use parlor_testbed::{Port, Redis};
use parlor_tests::{Launch, eventually};

use crate::command::{run, start_with};

#[tokio::test]
async fn health_tells_readiness_from_liveness() {
    let redis = Redis::start().await;
    let server = Launch::new().flag("--redis-url", redis.url()).start().await;
    assert_eq!(start_with(&["health"], &[("PARLOR_SERVER", server.address())]).end().await.succeeds(), "SERVING\n");
    run(&["health", "--server", server.url(), "--service", "nope"]).await.fails_with("knows no service `nope`");

    redis.kill();
    eventually("unreadiness", async || (server.metric("parlor_ready", &[]).await == 0.0).then_some(())).await;
    run(&["health", "--server", server.url()]).await.fails_with("NOT_SERVING");
    run(&["health", "--server", server.url(), "--service", "liveness"]).await.succeeds();
}

#[tokio::test]
async fn every_command_says_so_when_no_server_is_there() {
    let port = Port::reserve();
    let nowhere = format!("127.0.0.1:{}", port.number());
    for command in [&["health"][..], &["demo"], &["play", "pachisi"], &["verify", "some-id"], &["bench"]] {
        run(&[command, &["--server", &nowhere]].concat()).await.fails_with(&nowhere);
        run(&[command, &["--server", &format!("ftp://{nowhere}")]].concat()).await.fails_with("http:// or https://");
    }
}

#[tokio::test]
async fn a_server_with_tls_is_trusted_through_a_ca_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: String| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).to_str().unwrap().to_owned()
    };
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap());
    let (certificate, key) = (file("own.pem", own.cert.pem()), file("key.pem", own.signing_key.serialize_pem()));
    let server = Launch::new().flag("--tls-cert-file", &certificate).flag("--tls-key-file", &key).start().await;
    let url = format!("https://{}", server.address());

    run(&["health", "--server", &url, "--ca-file", &certificate]).await.succeeds();
    run(&["health", "--server", &url, "--ca-file", &file("other.pem", other.cert.pem())])
        .await
        .fails_with("certificate");
    run(&["health", "--server", &url, "--ca-file", &key]).await.fails_with("holds no certificate");
    run(&["health", "--server", server.address(), "--ca-file", &certificate]).await.fails_with("write https://");
    run(&["health", "--server", server.address()]).await.fails_with("with that scheme");
}
