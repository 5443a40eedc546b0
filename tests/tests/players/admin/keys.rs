//! Who gets into which port, what each key may do, and the audit log of it.

use parlor_proto::v1::ErrorReason;
use prost::Message;
use prost_reflect::{DynamicMessage, MethodDescriptor};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::prelude::*;

on_both_stores!(every_method_answers_each_caller_on_each_port_as_its_row_says);

/// What a method answers a staff key and a full key, and whether a success is audited.
#[rustfmt::skip]
const ROWS: &[(&str, ErrorReason, ErrorReason, bool)] = &[
    ("GetOverview",      OK,               OK,               false),
    ("EnsurePlayer",     OK,               OK,               true),
    ("IssueSession",     KeyNotAllowed,    OK,               true),
    ("InspectPlayer",    OK,               OK,               false),
    ("EditPlayer",       KeyNotAllowed,    OK,               true),
    ("BanPlayer",        OK,               OK,               true),
    ("UnbanPlayer",      OK,               OK,               true),
    ("ExportPlayer",     OK,               OK,               true),
    ("ErasePlayer",      OK,               OK,               true),
    ("ArrangeMatch",     OK,               OK,               true),
    ("InspectMatch",     KeyNotAllowed,    OK,               true),
    ("SearchMatches",    OK,               OK,               false),
    ("EndMatch",         OK,               OK,               true),
    ("ListReports",      OK,               OK,               false),
    ("ResolveReport",    ReportNotFound,   ReportNotFound,   true),
    ("ListDeliveries",   OK,               OK,               false),
    ("Redeliver",        DeliveryNotFound, DeliveryNotFound, true),
    ("ListAuditEntries", OK,               OK,               false),
    ("Backup",           KeyNotAllowed,    OK,               true),
];
const OK: ErrorReason = Unspecified;

/// The boldest valid request, about a new account and its running match.
async fn request(service: &Service, method: &MethodDescriptor) -> Vec<u8> {
    let (name, takes) =
        (format!("p{}", rand::random::<u32>()), |field| method.input().get_field_by_name(field).is_some());
    let player = if takes("password") { service.account(&name).await } else { service.guest(&name).await };
    let id = seat(table(GAME, 2), &[&player, &service.guest("Other").await]).await;
    let mut fields = json!({
        "player_id": player.id, "match_id": id, "delivery_id": id, "report_id": id, "game_id": GAME, "reveal": true,
        "password": "another long password", "seats": [{"player_id": player.id}, {"bot": "BOT_LEVEL_EASY"}],
    });
    fields.as_object_mut().unwrap().retain(|field, _| method.input().get_field_by_name(field).is_some());
    if method.name() == "EnsurePlayer" {
        fields["subject"] = Value::from(name);
    }
    DynamicMessage::deserialize(method.input(), fields).unwrap().encode_to_vec()
}

async fn reason(caller: &Player, method: &MethodDescriptor, request: &[u8]) -> ErrorReason {
    caller.call(method, request.into()).await.map_or_else(|status| reason_of(&status).expect("a reason"), |()| OK)
}

async fn every_method_answers_each_caller_on_each_port_as_its_row_says(site: &mut Site) {
    let (service, admin) = site.with_admin(Launch::new().flag("--log-level", "debug")).await;
    let player = service.guest("Ann").await;
    let secrets = ["", &player.session.access_token, Admin::STAFF, Admin::FULL];
    let [main_port, admin_port] = [&player, &admin.caller].map(|port| secrets.map(|secret| port.with_token(secret)));

    let mut audited = Vec::new();
    assert_eq!(admin_methods().len(), ROWS.len());
    for method in admin_methods() {
        let &(name, staff, full, is_audited) = ROWS.iter().find(|row| row.0 == method.name()).expect("a row");
        for (number, expected) in [TokenMissing, TokenInvalid, staff, full].into_iter().enumerate() {
            let request = request(service, &method).await;
            let elsewhere = main_port[number].call(&method, request.clone()).await.unwrap_err();
            assert_eq!(elsewhere.code(), tonic::Code::Unimplemented, "{name} on the main port");
            assert_eq!(reason(&admin_port[number], &method, &request).await, expected, "{name} by caller {number}");
            if is_audited && expected == OK {
                audited.push((["support", "backend"][number - 2].to_owned(), name.to_owned()));
            }
        }
    }
    let log = admin.audit_log().await;
    assert!(log.iter().all(|entry| entry.time.is_some() && entry.target.is_empty() == (entry.method == "Backup")));
    assert_eq!(log.into_iter().map(|entry| (entry.key_name, entry.method)).collect::<Vec<_>>(), audited);

    for method in player_methods() {
        for caller in &admin_port {
            let status = caller.call(&method, Vec::new()).await.unwrap_err();
            assert_eq!(status.code(), tonic::Code::Unimplemented, "{} on the admin port", method.name());
        }
        // A key is worth no more than any other wrong token.
        let wrong = reason(&player.with_token("wrong"), &method, &[]).await;
        for key in &main_port[2..] {
            assert_eq!(reason(key, &method, &[]).await, wrong, "{}", method.name());
        }
    }
    assert!(!secrets[1..].iter().any(|secret| service.logs().contains(secret)));
}

#[tokio::test]
async fn wrong_keys_are_rate_limited_but_lock_out_no_key_that_has_worked() {
    let service = Service::start(Store::Embedded, 1, Launch::new().admin()).await;
    let (admin, guess) = (service.admin(), "a-guess-that-is-long-enough-to-be-a-key");
    admin.overview().await.unwrap();
    let guesser = admin.with_key(guess);
    let answers = join_all((0..250).map(|_| guesser.overview())).await;
    let count =
        |reason| answers.iter().filter(|answer| answer.as_ref().err().and_then(reason_of) == Some(reason)).count();
    assert!(count(TokenInvalid) >= 99 && count(RateLimited) > 0 && count(TokenInvalid) + count(RateLimited) == 250);
    assert_eq!(admin.overview().await.unwrap().key_name, "backend");
    assert_eq!(service.replicas[0].metric("parlor_admin_wrong_keys_total", &[]).await, 250.0);
    assert!(!service.logs().contains(guess));
}

#[tokio::test]
async fn a_key_file_may_have_crlf_blank_lines_and_comments() {
    let file = NamedTempFile::new().unwrap();
    let text = format!("\u{feff}# keys\r\n\r\nZoë:{}:staff # until May\r\ncups:{}", Admin::STAFF, Admin::FULL);
    std::fs::write(&file, text).unwrap();
    let launch = Launch::new().admin().without("PARLOR_ADMIN_KEY").flag("--admin-key-file", file.path().display());
    let service = Service::start(Store::Embedded, 1, launch).await;
    for (secret, expected) in [(Admin::STAFF, ("Zoë", true)), (Admin::FULL, ("cups", false))] {
        let overview = service.admin().with_key(secret).overview().await.unwrap();
        assert_eq!((overview.key_name.as_str(), overview.staff), expected);
    }
}
