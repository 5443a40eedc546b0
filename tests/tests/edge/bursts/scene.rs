//! A store with enough in it to make every method's answer large, and a valid request for each method.

use bytes::Bytes;
use futures_util::future::join_all;
use parlor_proto::v1::game_view::Game;
use parlor_proto::v1::{
    AddFriendRequest, Match, PlayMove, PlayRequest, StreamEventsRequest, SubmitMoveRequest, play_request,
};
use parlor_testbed::Redis;
use parlor_tests::{Launch, Player, RandomPlay, Server, Service, Store, legal_moves, table};
use prost_reflect::{DescriptorPool, DynamicMessage, MethodDescriptor, Value};

use crate::http1::framed;

pub struct Scene {
    service: Service,
    /// It has many friends, each of whom has opened a table, and some tables of its own.
    pub player: Player,
    friend: String,
    /// A match that is over.
    pub long_match: String,
    /// One that `player` has made. Sending it again is answered as the first time.
    pub a_move: SubmitMoveRequest,
}

/// Every method that the server has.
pub fn methods() -> Vec<MethodDescriptor> {
    let sets = [
        tonic_health::pb::FILE_DESCRIPTOR_SET,
        tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET,
        tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET,
    ];
    let services = sets.map(|set| DescriptorPool::decode(set).unwrap().services().collect::<Vec<_>>());
    parlor_tests::player_methods().into_iter().chain(services.iter().flatten().flat_map(|it| it.methods())).collect()
}

pub fn path(method: &MethodDescriptor) -> String {
    format!("/{}/{}", method.parent_service().full_name(), method.name())
}

impl Scene {
    pub async fn new(friends: usize, events: u32) -> Self {
        let service = Service::redis(1).await;
        service.account("ann").await;
        let (id, players) = service.running(table("pachisi", 2)).await;
        let (player, from) = RandomPlay::new(&id, &players, 1).turn().await.unwrap();
        let chosen = legal_moves(&from)[0].clone();
        player.play(&from, &chosen).await.unwrap();
        let (expected_sequence, expected_tag) = (from.sequence, from.tag);
        let a_move = SubmitMoveRequest { match_id: id, r#move: Some(chosen), expected_sequence, expected_tag };

        let mut friend = player.id.clone();
        for _ in 0..friends {
            let other = player.new_guest("A friend with a name of some length").await;
            for (from, to) in [(&player, &other), (&other, &player)] {
                from.players().add_friend(AddFriendRequest { player_id: to.id.clone() }).await.unwrap();
            }
            other.create(table("pachisi", 4)).await.unwrap();
            friend = other.id;
        }
        for _ in 0..friends / 11 {
            player.create(table("pachisi", 4)).await.unwrap();
        }
        Self { long_match: long_match(&service, events).await, service, player, friend, a_move }
    }

    pub fn redis(&self) -> &Redis {
        let Store::Redis(redis) = &self.service.store else { unreachable!() };
        redis
    }

    /// A replica with the default limits, which has no peak of memory yet.
    pub async fn replica(&self) -> Server {
        Launch::new().flag("--redis-url", self.redis().url()).start().await
    }

    /// The access token and the message for a call. Fields are filled by their names, so new methods get them too.
    pub async fn request(&self, method: &MethodDescriptor) -> (String, Bytes) {
        let caller = match method.name() {
            "SubmitMove" => return (self.player.session.access_token.clone(), framed(&self.a_move).into()),
            "Play" => {
                let follow = StreamEventsRequest {
                    match_id: self.long_match.clone(),
                    after_sequence: Some(0),
                    ..Default::default()
                };
                let chosen = PlayMove { r#move: self.a_move.r#move.clone(), ..Default::default() };
                let items = [play_request::Item::Follow(follow), play_request::Item::Move(chosen)];
                return (String::new(), items.map(|item| framed(&PlayRequest { item: Some(item) })).concat().into());
            }
            "CreateMatch" | "QuickMatch" | "CreateAccount" | "SignOut" | "DeleteAccount" => {
                &self.service.guest("Spent").await
            }
            _ => &self.player,
        };
        let text = |text: &str| Value::String(text.to_owned());
        let mut request = DynamicMessage::new(method.input());
        for field in method.input().fields() {
            let value = match field.name() {
                "match_id" if method.name() == "ReportPlayer" => continue,
                "match_id" => text(&self.long_match),
                "player_id" => text(&self.friend),
                "text" => text("Hello"),
                "game_id" => text("pachisi"),
                "display_name" => text("Bob"),
                "username" if method.name() == "CreateAccount" => text("bob"),
                "username" => text("ann"),
                "password" => text(Player::PASSWORD),
                "refresh_token" => text(&caller.session.refresh_token),
                "file_containing_symbol" => text("parlor.v1.MatchService"),
                "seat_count" => Value::U32(2),
                "after_sequence" => Value::U32(0),
                "page_size" => Value::I32(100),
                _ => continue,
            };
            request.set_field(&field, value);
        }
        // A player may have only so many streams, and an address far more.
        let token = if method.name() == "StreamEvents" { "" } else { &caller.session.access_token };
        let repeats = if method.is_client_streaming() { 4 } else { 1 };
        (token.to_owned(), framed(&request).repeat(repeats).into())
    }
}

/// Plays Droid RPS at random until two droids tie. Both then keep picking the same weapon.
async fn long_match(service: &Service, events: u32) -> String {
    for seed in 0.. {
        let (id, players) = service.running(table("droid_rps", 2)).await;
        let mut play = RandomPlay::new(&id, &players, seed);
        while let Some(event) = play.step().await {
            let view = event.position.and_then(|position| position.view?.game);
            if !matches!(view, Some(Game::DroidRps(view)) if view.shootout.is_some()) {
                continue;
            }
            let mut from: Match = players[0].get(&id).await.unwrap();
            let weapon = legal_moves(&from)[0].clone();
            while from.sequence < events {
                let picks = join_all(players.iter().map(|player| player.play(&from, &weapon))).await;
                let last = picks.into_iter().map(Result::unwrap).max_by_key(|event| event.sequence).unwrap();
                (from.sequence, from.tag) = (last.sequence, last.tag);
            }
            players[0].resign(&id).await.unwrap();
            return id;
        }
    }
    unreachable!()
}
