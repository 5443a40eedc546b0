//! Every method in the protos, with arbitrary bytes as its request, and with a token that has outlived its player.

use prost::Message;
use prost_reflect::{DynamicMessage, Value};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::noise::{assert_calm, garble, message, rounds};
use crate::prelude::*;

#[tokio::test]
async fn no_request_makes_the_server_fault() {
    let service = Service::start(Store::redis().await, 1, Launch::new().admin().flag("--heartbeat", "20ms")).await;
    let (bystander, bystanders) =
        service.running(table_with("pachisi", 2, clock(Duration::ZERO, OnTimeout::Forfeit))).await;
    let untouched = bystanders[0].get(&bystander).await.unwrap();
    let (admin, methods) = (service.admin().caller, [player_methods(), admin_methods()].concat());
    assert!(methods.len() > 40);

    let mut random = StdRng::seed_from_u64(1);
    for method in methods {
        let [ann, bob] = service.guests().await;
        let mut matches = vec![ann.create(table("pachisi", 4)).await.unwrap().id];
        for game in GAMES {
            matches.push(bob.join(&ann.create(table(game, 2)).await.unwrap().id).await.unwrap().id);
        }
        let mut known = vec![("player_id", ann.id.as_str()), ("player_id", &bob.id)];
        known.extend(matches.iter().map(|id| ("match_id", id.as_str())).chain(GAMES.map(|game| ("game_id", game))));

        let callers = if admin_methods().contains(&method) { [&admin; 2] } else { [&ann, &bob] };
        for _ in 0..rounds(40) {
            let mut bytes = message(&method.input(), &known, &mut random).encode_to_vec();
            if random.random_ratio(1, 3) {
                garble(&mut bytes, &mut random);
            }
            assert_calm(callers[usize::from(random.random_ratio(1, 4))].call(&method, bytes).await);
        }
    }
    assert_eq!(bystanders[0].get(&bystander).await.unwrap(), untouched);
    assert!(!service.logs().contains("panic"));
}

#[tokio::test]
async fn no_method_serves_the_token_of_a_deleted_host() {
    const TOKENLESS: [&str; 5] = ["ListGames", "CreateGuest", "SignIn", "RefreshSession", "SignOut"];
    let service = Service::redis(2).await;
    let settings = TableSettings { access: Access::Invited.into(), ..clock(Duration::ZERO, OnTimeout::Forfeit) };
    let (id, players) = service.running(table_with("pachisi", 3, settings)).await;
    let ([host, heir, _], other) = (&players[..], service.guest("Other").await) else { unreachable!() };
    host.players().delete_account(v1::DeleteAccountRequest::default()).await.unwrap();
    let before = heir.get(&id).await.unwrap();
    assert_eq!(before.seats.iter().map(|seat| seat.host).collect::<Vec<_>>(), [false, true, false]);

    let fields = [("match_id", &*id), ("player_id", &other.id), ("game_id", "pachisi")];
    let fields = [&fields[..], &[("username", "newcomer"), ("password", Player::PASSWORD)]].concat();
    for method in player_methods() {
        let mut request = DynamicMessage::new(method.input());
        for (name, text) in &fields {
            request.try_set_field_by_name(name, Value::String((*text).into())).ok();
        }
        let reason = host.call(&method, request.encode_to_vec()).await.err().and_then(|status| reason_of(&status));
        match method.name() {
            "DeleteAccount" => assert_eq!(reason, None, "it is safe to retry"),
            name => assert!(reason == Some(TokenInvalid) || TOKENLESS.contains(&name), "{name} gave {reason:?}"),
        }
    }
    assert_eq!(heir.get(&id).await.unwrap(), before);
    other.get(&id).await.refused(NotAdmitted);
    heir.matches()
        .invite_player(v1::InvitePlayerRequest { match_id: id.clone(), player_id: other.id.clone() })
        .await
        .unwrap();
    other.get(&id).await.unwrap();
}
