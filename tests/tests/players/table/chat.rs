//! Chat.

use parlor_proto::v1::stream_notices_response::Item;

use crate::prelude::*;

on_both_stores!(
    those_seated_chat_before_during_and_after_and_hear_only_from_when_they_sat_down,
    messages_from_many_at_once_arrive_once_each_and_in_order,
    bad_text_is_refused_by_name_and_none_is_logged,
);
and_in_the_archive!(those_seated_chat_before_during_and_after_and_hear_only_from_when_they_sat_down,);

async fn texts(reader: &Player, id: &str) -> Vec<String> {
    reader.chat(id).await.unwrap().into_iter().map(|message| message.text).collect()
}

async fn those_seated_chat_before_during_and_after_and_hear_only_from_when_they_sat_down(site: &mut Site) {
    let service = site.start_with(Launch::new().flag("--heartbeat", "10m")).await;
    let [ann, bob, cat] = service.guests().await;
    let (id, (mut early, _)) = (seat(table(GAME, 3), &[&ann, &cat]).await, Notices::open(&bob).await);
    ann.send_chat(&id, "before", "").await.unwrap();
    cat.leave(&id).await.unwrap();
    bob.join(&id).await.unwrap();
    let running = ann.start(&id).await.unwrap();
    let said = ann.send_chat(&id, "  during 🎲 ", "").await.unwrap();
    assert_eq!((said.number, &said.player_id, &*said.text, &said.match_id), (2, &ann.id, "during 🎲", &id));
    assert!(early.before(("chat", "during 🎲")).await.iter().all(|(kind, _)| kind != "chat"));
    assert_eq!(ann.get(&id).await.unwrap(), running);
    cat.chat(&id).await.refused(NotSeated);

    bob.resign(&id).await.unwrap();
    service.put_away_with_chat(&id, "during").await;
    let (mut late, waiting) = Notices::open(&ann).await;
    let after = bob.send_chat(&id, "after", "").await.unwrap();
    assert_eq!((waiting, late.next().await.unwrap()), (vec![], Item::Chat(after)));
    service.put_away_with_chat(&id, "after").await;
    assert_eq!((texts(&ann, &id).await.len(), texts(&bob, &id).await), (3, vec!["during 🎲".into(), "after".into()]));
    assert!(!format!("{:?}", ann.export(&id).await.unwrap()).contains("during"));
}

async fn messages_from_many_at_once_arrive_once_each_and_in_order(site: &mut Site) {
    let (id, players) = site.start().await.running(table(GAME, 3)).await;
    let (mut notices, _) = Notices::open(&players[0]).await;
    let sent = join_all(players.iter().map(async |player| {
        let mut sent = Vec::new();
        for text in (0..70).map(|number| number.to_string()) {
            let (one, again) = tokio::join!(player.send_chat(&id, &text, &text), player.send_chat(&id, &text, &text));
            sent.push(one.unwrap());
            assert_eq!(sent.last(), Some(&again.unwrap()));
        }
        sent
    }));
    let mut sent = sent.await.concat();
    sent.sort_by_key(|message| message.number);
    assert!(sent.iter().map(|message| message.number).eq(1..=210));
    assert_eq!(players[1].chat(&id).await.unwrap(), sent);
    let mut heard = Vec::new();
    while heard.len() < sent.len() {
        heard.extend(if let Item::Chat(message) = notices.next().await.unwrap() { Some(message) } else { None });
    }
    assert_eq!(heard, sent);
}

async fn bad_text_is_refused_by_name_and_none_is_logged(site: &mut Site) {
    let service = site.start_with(Launch::new().flag("--log-level", "debug")).await;
    let (id, players) = service.running(table(GAME, 2)).await;
    for text in ["", " ", "secret\n", "secret\u{1b}[2J", "secret\u{202e}", "\u{2066}secret", &"secret".repeat(84)] {
        let status = players[0].send_chat(&id, text, "").await.refused(InvalidField);
        assert!(status.message().starts_with("text") && !status.message().contains("secret"));
    }
    assert!(
        players[0]
            .send_chat(&id, "secret", &"x".repeat(129))
            .await
            .refused(InvalidField)
            .message()
            .contains("request_id")
    );
    let longest = format!("secret{}", "👩\u{200d}🚀".repeat(164) + "אב");
    assert_eq!(players[0].send_chat(&id, &longest, "").await.unwrap().number, 1);
    assert!(!service.logs().contains("secret"));
}

#[tokio::test]
async fn chat_profiles_and_reports_each_have_a_rate_and_chat_can_be_off() {
    let rates = ["--chat-rate", "--profile-rate", "--report-rate"];
    let launch = rates.iter().fold(Launch::new().flag("--rate-limits", "on"), |launch, flag| launch.flag(flag, "2/1h"));
    let mut service = Service::start(Store::Embedded, 1, launch).await;
    let (id, players) = service.running(table(GAME, 2)).await;
    for expected in [None, None, Some(RateLimited)] {
        let (ann, bob) = (&players[0], &players[1]);
        let refusals = [
            ann.send_chat(&id, "hi", "").await.err(),
            ann.update(Some("A"), &[]).await.err(),
            ann.report(&bob.id, &id, "").await.err(),
        ];
        assert_eq!(refusals.map(|status| status.as_ref().and_then(reason_of)), [expected; 3]);
    }
    assert_eq!(players[1].send_chat(&id, "hi", "").await.unwrap().number, 3);

    service.replicas[0].restart_with(|launch| launch.flag("--chat", "off")).await;
    let bob = players[1].on(&service.replicas[0]);
    bob.send_chat(&id, "hi", "").await.refused(ChatDisabled);
    bob.chat(&id).await.refused(ChatDisabled);
    assert!(answer(bob.games().list_games(v1::ListGamesRequest {})).await.unwrap().chat_disabled);
}
