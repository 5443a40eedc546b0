//! `parlor verify`, on real exports and on doctored ones.

use parlor_proto::v1::ExportMatchResponse;
use parlor_tests::{GAMES, Launch, RandomPlay, Service, Store, pairing, play_out, table};
use prost_reflect::{DescriptorPool, DynamicMessage, SerializeOptions};
use serde_json::{Value, json};

use crate::command::{Ended, run, start};

pub fn to_json(record: &ExportMatchResponse, options: SerializeOptions) -> Value {
    let pool = DescriptorPool::decode(parlor_proto::DESCRIPTORS).unwrap();
    let mut message = DynamicMessage::new(pool.get_message_by_name("parlor.v1.ExportMatchResponse").unwrap());
    message.transcode_from(record).unwrap();
    message.serialize_with_options(serde_json::value::Serializer, &options).unwrap()
}

/// Three seats of Pachisi, two of which resign.
async fn short_match() -> ExportMatchResponse {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("pachisi", 3)).await;
    let mut play = RandomPlay::new(&id, &players, 1);
    while play.step().await.is_some_and(|event| !format!("{:?}", event.kind).contains("Advance")) {}
    players[0].resign(&id).await.unwrap();
    players[1].resign(&id).await.unwrap();
    players[2].export(&id).await.unwrap()
}

async fn verify(bytes: impl Into<Vec<u8>>) -> Ended {
    start(&["verify", "-"]).typing(bytes).end().await
}

#[tokio::test]
async fn a_match_of_every_game_is_verified_by_its_id() {
    let service = Service::redis(1).await;
    for game in GAMES {
        let (id, players) = service.running(table(game, 2)).await;
        let command = ["verify", &id.to_uppercase(), "--server", service.replicas[0].url()];
        run(&command).await.fails_with("over");
        let finished = play_out(&id, &players, 3).await;
        let shown = run(&command).await.succeeds();
        assert!(shown.contains(&format!("places {:?}", finished.outcome.unwrap().places)), "{shown}");
    }
}

#[tokio::test]
async fn a_match_that_is_abandoned_before_or_after_its_start_is_verified() {
    let service = Service::embedded().await;
    let host = service.guest("Ann").await;
    let waiting = host.create(table("pachisi", 2)).await.unwrap().id;
    for (id, players) in [(waiting, vec![host]), service.running(table("droid_rps", 2)).await] {
        for player in &players {
            player.leave(&id).await.unwrap();
        }
        assert!(run(&["verify", &id, "--server", service.replicas[0].url()]).await.succeeds().contains("abandoned"));
    }
}

#[tokio::test]
async fn a_match_that_the_operator_arranged_and_ended_is_verified() {
    let service = Service::start(Store::Embedded, 1, Launch::new().admin()).await;
    let (admin, players) = (service.admin(), service.guests::<2>().await);
    for places in [&[][..], &[2, 1]] {
        let id = admin.arrange(pairing("pachisi", &players.each_ref())).await.unwrap().id;
        RandomPlay::new(&id, &players, 1).steps(5).await;
        admin.end(&id, places).await.unwrap();
        assert!(run(&["verify", &id, "--server", service.replicas[0].url()]).await.succeeds().contains("operator"));
    }
}

#[tokio::test]
async fn a_draw_is_verified_only_if_every_seat_in_play_agreed() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("pachisi", 3)).await;
    players[1].resign(&id).await.unwrap();
    for seat in [0, 2] {
        players[seat].offer_draw(&id, 0).await.unwrap();
    }
    let record = to_json(&players[0].export(&id).await.unwrap(), SerializeOptions::new());
    assert!(verify(record.to_string()).await.succeeds().contains("by agreement, places [1, 3, 1]"));

    let last_offer = format!("/events/{}/drawOffersChanged", record["events"].as_array().unwrap().len() - 2);
    for (offers, complaint) in [(json!([0, 2]), "drawOffers"), (json!([0]), "not all seats in play agreed")] {
        let mut forged = record.clone();
        *forged.pointer_mut(&last_offer).unwrap() =
            json!({"seat": 0, "change": "DRAW_CHANGE_OFFERED", "drawOffers": offers});
        verify(forged.to_string()).await.fails_with(complaint);
    }
}

#[tokio::test]
async fn an_export_is_read_however_it_was_saved() {
    let mut record = short_match().await;
    record.r#match.as_mut().unwrap().seats[0].display_name = "Zoë".into();
    let text = format!("{:#}\n", to_json(&record, SerializeOptions::new()));
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let proto_style =
        SerializeOptions::new().use_proto_field_name(true).skip_default_fields(false).use_enum_numbers(true);
    let mut saved = vec![
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        utf16(&text, u16::to_le_bytes),
        text.chars().map(|latin| latin as u8).collect(),
        windows.into(),
        text.into(),
        to_json(&record, proto_style).to_string().into(),
    ];
    record.events.iter_mut().filter_map(|event| event.position.as_mut()).for_each(|position| position.view = None);
    saved.push(to_json(&record, SerializeOptions::new()).to_string().into());

    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in saved {
        std::fs::write(&file, bytes).unwrap();
        assert!(run(&["verify", file.path().to_str().unwrap()]).await.succeeds().contains("places [3, 2, 1]"));
    }
}

#[tokio::test]
async fn the_first_thing_wrong_in_a_record_is_named() {
    let record = short_match().await;
    let sound = to_json(&record, SerializeOptions::new().skip_default_fields(false));
    let events = sound["events"].as_array().unwrap();
    let first = |field: &str| events.iter().position(|event| event.pointer(field).is_some()).unwrap();
    let (started, roll, advance) = (first("/started"), first("/moved"), first("/moved/move/pachisi/advance"));
    let (forfeit, end) = (first("/forfeited"), first("/ended"));
    let die = events[roll]["moved"]["effect"]["pachisi"]["die"].as_u64().unwrap();
    let mover = events[roll]["moved"]["seat"].as_u64().unwrap();

    let in_event = |index: usize, field: &str, value: Value, named: &str| {
        (format!("/events/{index}{field}"), value, format!("event {}{named}", index + 1))
    };
    let anywhere = |field: &str, value: Value, named: &str| (field.to_owned(), value, named.to_owned());
    for (field, value, named) in [
        in_event(roll, "/moved/effect/pachisi/die", json!(die % 6 + 1), ": moved.effect.pachisi.die is"),
        in_event(roll, "/moved/seat", json!((mover + 1) % 3), ": seat"),
        in_event(roll, "/moved/seat", json!(u32::MAX), ": the table has no seat"),
        in_event(
            roll,
            "/position/view/pachisi/teams/0/pieces/3",
            json!(9),
            ": position.view.pachisi.teams[0].pieces[3] is 9",
        ),
        in_event(roll, "/sequence", json!(999), " is missing"),
        in_event(advance, "/moved/move/pachisi/advance/origin", json!(7), ": seat"),
        in_event(started, "/started/fairness/entropies/1", json!("AAAA"), ": started.fairness.entropies[1]"),
        in_event(forfeit + 1, "/forfeited/seat", json!(0), ": seat 0 forfeits"),
        in_event(end, "/ended/outcome/places/0", json!(1), ": ended.outcome.places[0] is 1"),
        in_event(end, "/ended/outcome/reason", json!("END_REASON_RULES"), ": ended.outcome.reason"),
        anywhere("/match/outcome/places/0", json!(1), "match.outcome.places[0]"),
        anywhere("/match/seats/2/playerId", json!("another"), "match.seats"),
        anywhere("/match/gameId", json!("\x1b[2J"), "`\u{fffd}[2J`"),
        anywhere("/events", json!(events[..end]), "before its end"),
    ] {
        let mut doctored = sound.clone();
        *doctored.pointer_mut(&field).unwrap() = value;
        verify(doctored.to_string()).await.fails_with(&named);
    }

    let mut reseeded = record.clone();
    reseeded.r#match.as_mut().unwrap().fairness.as_mut().unwrap().seed[31] ^= 1;
    verify(to_json(&reseeded, SerializeOptions::new()).to_string())
        .await
        .fails_with("seed does not match the commitment");

    let against = |seen: &str| start(&["verify", "-", "--commitment", seen]).typing(sound.to_string()).end();
    against(sound["match"]["fairness"]["commitment"].as_str().unwrap()).await.succeeds();
    against(&"ab".repeat(32)).await.fails_with("not the one that you saw");
}

#[tokio::test]
async fn what_is_no_export_is_refused_in_one_line() {
    verify("").await.fails_with("is empty");
    verify("{\"match\": {").await.fails_with("line 1");
    verify("{\"games\": []}").await.fails_with("lacks `match`");
    verify([0xff, 0xfe, 0xfd]).await.fails_with("is no export");
    run(&["verify", "missing.json"]).await.fails_with("cannot read missing.json");
}
