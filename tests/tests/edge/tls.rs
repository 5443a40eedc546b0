//! TLS on the listener.

use std::fs;

use parlor_tests::{Launch, Player, Server, eventually, table};
use tempfile::TempDir;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};

use crate::health::check;
use crate::start_up::complaint;

/// A self-signed certificate and its key, in PEM.
fn issue() -> (String, String) {
    let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    (issued.cert.pem(), issued.signing_key.serialize_pem())
}

fn install(folder: &TempDir, cert: &str, key: &str) -> Launch {
    let (cert_file, key_file) = (folder.path().join("cert.pem"), folder.path().join("key.pem"));
    fs::write(&cert_file, cert).unwrap();
    fs::write(&key_file, key).unwrap();
    Launch::new().flag("--tls-cert-file", cert_file.display()).flag("--tls-key-file", key_file.display())
}

fn trusting(server: &Server, cert: &str) -> Channel {
    let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(cert));
    Endpoint::from_shared(server.url().to_owned()).unwrap().tls_config(tls).unwrap().connect_lazy()
}

#[tokio::test]
async fn the_admin_port_has_the_same_certificate() {
    let (folder, (cert, key)) = (TempDir::new().unwrap(), issue());
    let server = install(&folder, &cert, &key).admin().start().await;
    let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(cert));
    let secure = Endpoint::from_shared(server.admin_url().to_owned()).unwrap().tls_config(tls).unwrap();
    check(secure.connect_lazy(), "").await.unwrap();
    let plain = Endpoint::from_shared(server.admin_url().replace("https:", "http:")).unwrap();
    check(plain.connect_lazy(), "").await.unwrap_err();
}

#[tokio::test]
async fn a_renewed_certificate_is_served_without_a_restart_and_a_broken_one_is_not() {
    let (folder, (old, old_key), (new, new_key)) = (TempDir::new().unwrap(), issue(), issue());
    let server = install(&folder, &old, &old_key).start().await;
    let ann = Player::anonymous([trusting(&server, &old)]).new_guest("Ann").await;
    let id = ann.create(table("pachisi", 2)).await.unwrap().id;
    let mut feed = ann.stream(&id).await.unwrap();
    feed.snapshot().await;

    install(&folder, &new, &old_key);
    server.logged("keeping the present TLS certificate").await;
    check(trusting(&server, &old), "").await.unwrap();

    install(&folder, &new, &new_key);
    eventually("the new certificate", async || check(trusting(&server, &new), "").await.ok()).await;
    check(trusting(&server, &old), "").await.unwrap_err();
    Player::anonymous([trusting(&server, &new)]).new_guest("Bob").await.join(&id).await.unwrap();
    assert_eq!(feed.event().await.sequence, 2);
}

#[tokio::test]
async fn plain_text_is_not_served_except_for_probes_on_the_metrics_port() {
    let (folder, (cert, key)) = (TempDir::new().unwrap(), issue());
    let server = install(&folder, &cert, &key).start().await;
    let plain = Endpoint::from_shared(format!("http://{}", server.address())).unwrap().connect_lazy();
    check(plain, "").await.unwrap_err();
    check(server.side_channel(), "").await.unwrap();
}

#[tokio::test]
async fn unusable_files_are_named_at_start_up() {
    let (folder, (cert, key), (_, other_key)) = (TempDir::new().unwrap(), issue(), issue());
    let mistakes =
        [(&key, &key, "no certificate"), (&cert, &cert, "no private key"), (&cert, &other_key, "matching pair")];
    for (cert, key, cause) in mistakes {
        let line = complaint(install(&folder, cert, key)).await;
        assert!(line.contains(cause), "{line}");
    }
    assert!(complaint(install(&folder, &cert, &key).flag("--tls-key-file", "gone.pem")).await.contains("gone.pem"));
}

#[tokio::test]
async fn a_certificate_that_stays_broken_is_a_background_error() {
    let (folder, (cert, key)) = (TempDir::new().unwrap(), issue());
    let server = install(&folder, &cert, &key).start().await;
    let errors = async || server.metric("parlor_background_errors_total", &[("task", "tls_reload")]).await;
    assert!(server.metrics().await.contains("parlor_background_errors_total{task=\"tls_reload\"} 0"));
    install(&folder, "", &key);
    eventually("the error to be counted", async || (errors().await > 0.0).then_some(())).await;
}
