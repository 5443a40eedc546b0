//! Bad input gets its own refusal, and changes nothing.

use parlor_proto::games::battle_sheep::v1 as sheep;
use parlor_proto::games::droid_rps::v1::{self as droid, Weapon};
use parlor_proto::games::pachisi::v1 as pachisi;
use parlor_proto::v1::r#move::Game;
use parlor_proto::v1::{ErrorReason, GameOptions, game_options};
use tonic::Code;

use crate::prelude::*;

/// Sends each move for whoever is to move. All must be invalid arguments, for one of these reasons.
async fn refuse_all(id: &str, players: &[Player], moves: &[Move], reasons: &[ErrorReason]) {
    let (player, before) = RandomPlay::new(id, players, 0).turn().await.expect("the match runs");
    for bad in moves {
        let status = player.play(&before, bad).await.expect_err("the move is refused");
        let reason = reason_of(&status).filter(|reason| reasons.contains(reason));
        status.clone().refused(reason.unwrap_or_else(|| panic!("{bad:?} got {status:?}")));
    }
    assert_eq!(player.get(id).await.expect("the match can be read"), before);
}

const MALFORMED: &[ErrorReason] = &[InvalidField, IllegalMove];

#[tokio::test]
async fn an_unknown_match_is_not_found_by_any_call() {
    let service = Service::redis(1).await;
    let ann = service.guest("Ann").await;
    for id in ["00000000-0000-4000-8000-000000000000", "no such match", "*", "{0}:m:\r\nFLUSHALL", &"x".repeat(2000)] {
        let status = ann.get(id).await.refused(MatchNotFound);
        assert!(status.message().len() < 500 && !status.message().contains('\r'), "{}", status.message());
        ann.join(id).await.refused(MatchNotFound);
        ann.join_by_code(id).await.refused(MatchNotFound);
        ann.submit(id, &roll(), 0, 0).await.refused(MatchNotFound);
        ann.start(id).await.refused(MatchNotFound);
        ann.add_bot(id, BotLevel::Easy, None).await.refused(MatchNotFound);
        ann.leave(id).await.refused(MatchNotFound);
        ann.resign(id).await.refused(MatchNotFound);
        ann.export(id).await.refused(MatchNotFound);
        stream_refusal(ann.stream(id).await).await.refused(MatchNotFound);
    }
    ann.get("").await.refused(InvalidField);
}

#[tokio::test]
async fn an_unknown_game_is_refused_with_the_known_ids() {
    let service = Service::embedded().await;
    let ann = service.guest("Ann").await;
    let listing = v1::ListMatchesRequest { game_id: "chess".into(), ..Default::default() };
    for status in [
        ann.create(table("chess", 2)).await.refused(UnknownGame),
        ann.create(table("", 2)).await.refused(UnknownGame),
        ann.page(listing).await.refused(UnknownGame),
    ] {
        assert!(GAMES.iter().all(|game| status.message().contains(game)), "{}", status.message());
    }
}

#[tokio::test]
async fn a_table_with_a_bad_field_is_refused_by_the_fields_name() {
    let service = Service::embedded().await;
    let ann = service.guest("Ann").await;
    let with = |settings| table_with("pachisi", 2, settings);
    let timeout = |seconds, nanos| {
        let turn_timeout = Some(prost_types::Duration { seconds, nanos });
        ("turn_timeout", with(TableSettings { turn_timeout, ..Default::default() }))
    };
    for (field, request) in [
        ("seat_count", table("pachisi", 1)),
        ("seat_count", table("pachisi", 5)),
        ("seat_count", table("droid_rps", 3)),
        ("seat_count", table("battle_sheep", u32::MAX)),
        ("seat_count", table("battle_sheep", 258)),
        ("entropy", CreateMatchRequest { entropy: vec![0; 33], ..table("pachisi", 2) }),
        ("request_id", CreateMatchRequest { request_id: "r".repeat(129), ..table("pachisi", 2) }),
        ("access", with(TableSettings { access: 99, ..Default::default() })),
        ("on_timeout", with(TableSettings { on_timeout: -1, ..Default::default() })),
        ("min_rating", with(TableSettings { min_rating: Some(2), max_rating: Some(1), ..Default::default() })),
        timeout(0, 1),
        timeout(0, 999_000_000),
        timeout(14 * 86_400 + 1, 0),
        timeout(-5, 0),
        timeout(i64::MAX, i32::MAX),
        timeout(i64::MIN, i32::MIN),
    ] {
        let status = ann.create(request).await.refused(InvalidField);
        assert!(status.message().contains(field), "{field} is not named in: {}", status.message());
        assert_eq!(field_of(&status).map(|path| path.trim_start_matches("settings.")), Some(field));
    }
    assert_eq!(ann.list(Listing::Joinable).await.unwrap(), []);
    ann.create(timeout(14 * 86_400, 0).1).await.unwrap();
}

#[tokio::test]
async fn a_seat_level_or_listing_that_does_not_exist_is_an_invalid_field() {
    let service = Service::embedded().await;
    let [ann, bob] = service.guests().await;
    let created = ann.create(table("pachisi", 2)).await.unwrap();
    let id = &created.id;
    for seat in [2, 257, u32::MAX] {
        bob.join_seat(id, seat).await.refused(InvalidField);
        ann.add_bot(id, BotLevel::Easy, Some(seat)).await.refused(InvalidField);
    }
    let entropy = vec![0; 33];
    bob.join_with(JoinMatchRequest { match_id: id.clone(), entropy, ..Default::default() }).await.refused(InvalidField);
    ann.matches().add_bot(v1::AddBotRequest { match_id: id.clone(), level: 9, seat: None }).await.refused(InvalidField);
    ann.page(v1::ListMatchesRequest { listing: 9, ..Default::default() }).await.refused(InvalidField);
    assert_eq!(ann.get(id).await.unwrap(), created);
}

#[tokio::test]
async fn a_move_or_options_for_another_game_are_the_wrong_game() {
    let service = Service::embedded().await;
    for (game, others) in GAMES.into_iter().zip([[roll(), army(0)], [first_tile(), army(0)], [first_tile(), roll()]]) {
        let (id, players) = service.running(table(game, 2)).await;
        refuse_all(&id, &players, &others, &[WrongGame]).await;
    }
    let options = Some(GameOptions { game: Some(game_options::Game::DroidRps(Default::default())) });
    service.guest("Ann").await.create(CreateMatchRequest { options, ..table("pachisi", 2) }).await.refused(WrongGame);
}

#[tokio::test]
async fn an_empty_oneof_is_refused() {
    let service = Service::embedded().await;
    let empty =
        [Game::BattleSheep(Default::default()), Game::Pachisi(Default::default()), Game::DroidRps(Default::default())];
    for (game, no_action) in GAMES.into_iter().zip(empty) {
        let (id, players) = service.running(table(game, 2)).await;
        refuse_all(&id, &players, &[Move { game: None }], &[InvalidField]).await;
        refuse_all(&id, &players, &[Move { game: Some(no_action) }], MALFORMED).await;
        let (player, _) = RandomPlay::new(&id, &players, 0).turn().await.unwrap();
        let no_move = v1::SubmitMoveRequest { match_id: id, ..Default::default() };
        player.matches().submit_move(no_move).await.refused(InvalidField);
    }
}

#[tokio::test]
async fn battle_sheep_refuses_integer_limits_and_unknown_enums_in_every_phase() {
    use sheep::r#move::Action;
    let service = Service::embedded().await;
    let (id, players) = service.running(table("battle_sheep", 2)).await;
    let origin = Some(sheep::Hex::default());
    let mut moves = vec![lay_tile(0, 0, 0), lay_tile(0, 0, 99), lay_tile(0, 0, -1)];
    moves.push(sheep_move(Action::Split(Default::default())));
    for (q, r) in [(i32::MAX, i32::MAX), (i32::MIN, i32::MIN), (i32::MIN, i32::MAX), (256, 0), (0, 65_536), (127, -128)]
    {
        let far = sheep::Hex { q, r };
        moves.extend([lay_tile(q, r, 1), sheep_move(Action::PlaceHerd(far))]);
        moves.push(sheep_move(Action::Split(sheep::Split { origin, target: Some(far), count: 1 })));
        moves.push(sheep_move(Action::Split(sheep::Split { origin: Some(far), target: origin, count: u32::MAX })));
    }

    let mut play = RandomPlay::new(&id, &players, 1);
    for to_next_phase in [8, 2, 0] {
        refuse_all(&id, &players, &moves, MALFORMED).await;
        play.steps(to_next_phase).await;
    }
    let (_, splitting) = play.turn().await.unwrap();
    let Some(Game::BattleSheep(sheep::Move { action: Some(Action::Split(legal)) })) = play.choose(&splitting).game
    else {
        panic!("a split is due");
    };
    let counts = [0, 16, 257, u32::MAX].map(|count| sheep_move(Action::Split(sheep::Split { count, ..legal })));
    refuse_all(&id, &players, &counts, MALFORMED).await;
}

#[tokio::test]
async fn pachisi_refuses_pieces_that_do_not_exist() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("pachisi", 2)).await;
    let moves = [45, 256, 65_536, u32::MAX]
        .map(|origin| pachisi_move(pachisi::r#move::Action::Advance(pachisi::Advance { origin })));
    refuse_all(&id, &players, &moves, MALFORMED).await;

    let mut play = RandomPlay::new(&id, &players, 1);
    while die(&play.step().await.unwrap()) != Some(6) {}
    refuse_all(&id, &players, &moves, MALFORMED).await;
}

#[tokio::test]
async fn droid_rps_refuses_integer_limits_and_unknown_enums_in_every_phase() {
    use droid::r#move::Action;
    let service = Service::embedded().await;
    let mut moves = vec![shoot(Weapon::Unspecified), droid_move(Action::Shoot(99))];
    moves.extend([droid_move(Action::Deploy(Default::default())), droid_move(Action::Step(Default::default()))]);
    for weapons in [&[Weapon::Rock; 12][..], &[Weapon::Unspecified; 12], &[Weapon::Paper], &[Weapon::Rock; 1000]] {
        moves.push(deploy((0, 0), (1, 0), weapons));
    }
    for far in [(u32::MAX, u32::MAX), (7, 0), (7, 1), (256, 0), (0, 258), (0, 6)] {
        moves.extend([deploy(far, (1, 0), &[]), deploy((1, 0), far, &[]), step((0, 1), far), step(far, (0, 2))]);
    }

    let (id, players) = service.running(table("droid_rps", 2)).await;
    refuse_all(&id, &players, &moves, MALFORMED).await;
    for (player, seat) in players.iter().zip(0..) {
        player.submit(&id, &army(seat), 0, 0).await.unwrap();
    }
    refuse_all(&id, &players, &moves, MALFORMED).await;
    let (id, players) = service.running(table("droid_rps", 2)).await;
    reach_shootout(&id, &players, [army(0), army(1)]).await;
    refuse_all(&id, &players, &moves, MALFORMED).await;
}

#[tokio::test]
async fn an_oversized_name_or_message_is_refused() {
    let service = Service::embedded().await;
    let ann = service.guest(&"é".repeat(64)).await;
    ann.players().create_guest(v1::CreateGuestRequest { display_name: "é".repeat(65) }).await.refused(InvalidName);
    let huge = CreateMatchRequest { entropy: vec![0; 5 << 20], ..table("pachisi", 2) };
    assert_eq!(ann.create(huge).await.refused(MessageTooLarge).code(), Code::ResourceExhausted);
    ann.create(table("pachisi", 2)).await.unwrap();
}
