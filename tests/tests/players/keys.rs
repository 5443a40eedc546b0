//! The key that signs access tokens, and identity settings that stop the start.

use crate::prelude::*;

const OLD: &str = "old-0123456789abcdef0123456789abcdef";
const NEW: &str = "new-0123456789abcdef0123456789abcdef";

on_both_stores!(the_signing_key_rotates_without_signing_anyone_out, a_generated_key_outlives_a_restart);

async fn the_signing_key_rotates_without_signing_anyone_out(site: &mut Site) {
    let service = site.start_with(Launch::new().env("PARLOR_SIGNING_KEY", OLD)).await;
    let ann = service.guest("Ann").await;
    let server = &mut service.replicas[0];

    std::fs::write(server.folder().join("keys"), format!("\u{feff}{NEW}\r\n{OLD}\r\n")).unwrap();
    server.restart_with(|launch| launch.without("PARLOR_SIGNING_KEY").flag("--signing-key-file", "keys")).await;
    ann.on(server).me().await.expect("the old key is still accepted");
    let bob = server.guest("Bob").await;

    server.restart_with(|launch| launch.without("--signing-key-file").flag("--signing-key", NEW)).await;
    bob.on(server).me().await.expect("the first key signed");
    ann.on(server).me().await.refused(TokenExpired);
    assert_eq!(ann.on(server).refresh().await.unwrap().me().await.unwrap().id, ann.id);
    assert!(!service.logs().contains("0123456789abcdef"));
}

async fn a_generated_key_outlives_a_restart(site: &mut Site) {
    let service = site.start().await;
    let ann = service.guest("Ann").await;
    for replica in &mut service.replicas {
        replica.restart().await;
        ann.on(replica).me().await.unwrap();
    }
    let elsewhere = Launch::new().start().await;
    assert_eq!(ann.on(&elsewhere).me().await.unwrap_err().code(), tonic::Code::Unauthenticated, "no default secret");
}

#[tokio::test]
async fn a_bad_setting_gets_one_line_that_names_the_mend() {
    let studio = [("--jwt-issuer", "studio"), ("--jwt-audience", "parlor"), ("--jwks", "missing.json")];
    for (flags, mend) in [
        (&[("--signing-key", "hunter2")][..], "openssl rand"),
        (&[("--signing-key-file", "missing")], "--signing-key-file missing"),
        (&[("--signing-key", OLD), ("--signing-key-file", "keys")], "not both"),
        (&[("--access-token-ttl", "0s")], "from 1s to 30d"),
        (&[("--guests", "off"), ("--accounts", "off")], "turn one on"),
        (&studio[..1], "also set --jwt-audience and --jwks"),
        (&studio, "--jwks missing.json"),
    ] {
        let mut server = flags.iter().fold(Launch::new(), |launch, (name, value)| launch.flag(name, value)).spawn();
        assert!(!server.exit().await.success());
        let logs = server.logs();
        assert!(logs.lines().last().unwrap().contains(mend) && !logs.contains("hunter2"), "{logs}");
    }
}
