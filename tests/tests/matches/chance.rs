//! Fair chance, checked against the published recipe with none of the server's code.

use parlor_proto::games::droid_rps::v1::{Kind, Weapon};
use parlor_proto::v1::{Fairness, game_view};
use sha2::{Digest, Sha256};

use crate::prelude::*;

also_archived!(the_commitment_is_public_from_creation_and_the_seed_only_at_the_end,);

struct Draws {
    key: Vec<u8>,
    made: u64,
}

impl Draws {
    fn of(over: &Match) -> Self {
        let Fairness { commitment, entropies, seed } = fairness(over);
        assert_eq!((seed.len(), &commitment[..]), (32, &Sha256::digest(seed)[..]));
        let mut key = Sha256::new_with_prefix(seed);
        for entropy in entropies {
            key.update([entropy.len() as u8]);
            key.update(entropy);
        }
        Self { key: key.finalize().to_vec(), made: 0 }
    }

    fn below(&mut self, bound: u64) -> u64 {
        let hash = Sha256::new_with_prefix(&self.key).chain_update(self.made.to_be_bytes()).finalize();
        self.made += 1;
        u64::from_be_bytes(std::array::from_fn(|i| hash[i])) % bound
    }
}

fn fairness(snapshot: &Match) -> &Fairness {
    snapshot.fairness.as_ref().expect("every snapshot has its fairness")
}

async fn join_giving(player: &Player, id: &str, entropy: &[u8]) -> Match {
    let request = JoinMatchRequest { match_id: id.into(), entropy: entropy.into(), ..Default::default() };
    player.join_with(request).await.expect("the player joins")
}

#[tokio::test]
async fn every_die_follows_from_the_seed_and_a_refused_or_repeated_move_draws_nothing() {
    let service = Service::redis(2).await;
    let [ann, bob] = service.guests().await;
    let id = ann.create(CreateMatchRequest { entropy: vec![7; 32], ..table("pachisi", 3) }).await.unwrap().id;
    ann.add_bot(&id, BotLevel::Medium, None).await.unwrap();
    join_giving(&bob, &id, b"bob").await;

    let players = [ann.clone(), bob.clone()];
    let mut play = RandomPlay::new(&id, &players, 1);
    for _ in 0..30 {
        let (player, from) = play.turn().await.unwrap();
        let other = if player.id == ann.id { &bob } else { &ann };
        other.submit(&id, &roll(), 0, 0).await.refused(NotYourTurn);
        if legal_moves(&from) != [roll()] {
            player.play(&from, &roll()).await.refused(IllegalMove);
        }
        let chosen = play.choose(&from);
        for _ in 0..2 {
            player.play(&from, &chosen).await.unwrap();
        }
    }
    ann.resign(&id).await.unwrap();
    let over = bob.resign(&id).await.unwrap();

    let Some(game_view::Game::Pachisi(board)) = view(&over.position) else { panic!("no Pachisi view") };
    let opening = board.opening_rolls.iter().map(|roll| roll.die);
    let dice: Vec<_> = opening.chain(ann.history(&id).await.iter().filter_map(die)).collect();
    let mut draws = Draws::of(&over);
    assert!(dice.len() > 15);
    assert_eq!(dice, dice.iter().map(|_| draws.below(6) as u32 + 1).collect::<Vec<_>>());
    assert_eq!(fairness(&over).entropies, [&[7; 32][..], b"", b"bob"]);
}

#[tokio::test]
async fn shuffled_weapons_follow_from_the_seed_in_the_order_of_deployment() {
    let service = Service::embedded().await;
    let (id, players) = service.running(table("droid_rps", 2)).await;
    players[1].submit(&id, &deploy((2, 4), (2, 4), &[]), 0, 0).await.refused(IllegalMove);
    players[1].submit(&id, &deploy((2, 4), (6, 5), &[]), 0, 0).await.unwrap();
    let armed = players[0].submit(&id, &deploy((0, 0), (3, 1), &[]), 0, 0).await.unwrap();
    let views = [armed.position, players[1].get(&id).await.unwrap().position];
    let mut draws = Draws::of(&players[0].resign(&id).await.unwrap());

    for seat in [1, 0] {
        let mut expected = [[Weapon::Rock; 4], [Weapon::Paper; 4], [Weapon::Scissors; 4]].concat();
        for i in (1..12).rev() {
            expected.swap(i, draws.below(i as u64 + 1) as usize);
        }
        let droids = droid_view(&views[seat]).pieces.iter().filter(|piece| piece.kind() == Kind::Droid);
        assert_eq!(droids.map(|piece| piece.weapon()).collect::<Vec<_>>(), expected);
    }
}

#[tokio::test]
async fn the_commitment_is_public_from_creation_and_the_seed_only_at_the_end() {
    let service = Service::embedded().await;
    let [ann, bob] = service.guests().await;
    let created = ann.create(table("pachisi", 2)).await.unwrap();
    let id = &created.id;
    let waiting = service.anonymous().list(Listing::Joinable).await.unwrap().remove(0);
    let running = bob.join(id).await.unwrap();
    let over = bob.resign(id).await.unwrap();
    service.put_away(id).await;

    let events = ann.history(id).await;
    let at_start = events.iter().find_map(started).unwrap().fairness.as_ref().unwrap();
    for before in [fairness(&created), fairness(&waiting), fairness(&running), at_start] {
        assert_eq!((&before.commitment[..], before.seed.len()), (&Sha256::digest(&fairness(&over).seed)[..], 0));
    }
    assert_eq!(events.iter().find_map(ended).unwrap().fairness, over.fairness);
    assert_ne!(fairness(&ann.create(table("pachisi", 2)).await.unwrap()).commitment, fairness(&over).commitment);
}

#[tokio::test]
async fn joining_again_replaces_ones_own_entropy_until_the_start() {
    let service = Service::redis(2).await;
    let [ann, bob, cat] = service.guests().await;
    let id = ann.create(CreateMatchRequest { entropy: b"early".into(), ..table("pachisi", 3) }).await.unwrap().id;
    join_giving(&bob, &id, b"bob").await;
    join_giving(&ann, &id, b"late").await;
    join_giving(&bob, &id, b"").await;
    let frozen = [&b"late"[..], b"bob", b""];
    assert_eq!(fairness(&cat.join(&id).await.unwrap()).entropies, frozen);

    assert_eq!(fairness(&join_giving(&ann, &id, b"too late").await).entropies, frozen);
    bob.leave(&id).await.unwrap();
    assert_eq!(fairness(&join_giving(&service.guest("Heir").await, &id, b"heir").await).entropies, frozen);
}

#[tokio::test]
async fn entropy_leaves_a_waiting_table_with_its_player() {
    let service = Service::embedded().await;
    let [ann, bob, cat] = service.guests().await;
    let id = ann.create(table("pachisi", 3)).await.unwrap().id;
    join_giving(&bob, &id, b"bob").await;
    bob.leave(&id).await.unwrap();
    assert!(fairness(&cat.join(&id).await.unwrap()).entropies.iter().all(Vec::is_empty));
}
