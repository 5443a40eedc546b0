//! Rust games on servers in this process, each of which knows other versions.

use std::ops::RangeInclusive;
use std::process::Command;
use std::time::Duration;

use clap::{Args, FromArgMatches};
use parlor_games::{Catalog, Rules};
use parlor_proto::v1::{self, EndReason, ErrorReason, Listing, MatchState, OnTimeout};
use parlor_server::{Server, Settings, Telemetry};
use parlor_testbed::Redis;
use parlor_tests::{Player, Refused, clock, eventually, play_out, reason_of, table, table_with};
use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;
use tonic::transport::Endpoint;

use super::*;
use crate::verify::{self, Rulebook};
use crate::{Context, Seat};

/// Two seats add to a count in turn, with a die of `SIDES`. Whoever brings it to 20 wins.
#[derive(Clone, Serialize, Deserialize)]
struct Race<const SIDES: usize> {
    count: usize,
    turn: Seat,
}

type Old = Race<4>;
type New = Race<6>;
/// Its `apply` panics.
type Broken = Race<1>;
type Misspelt = Race<2>;
type Unversioned = Race<0>;

impl<const SIDES: usize> Game for Race<SIDES> {
    const ID: &'static str = if SIDES == 2 { "dice-race" } else { "dice_race" };
    const TITLE: &'static str = "Dice Race";
    const VERSION: &'static str = ["", "d1", "d2", "d3", "d4", "d5", "d6"][SIDES];
    const SEATS: RangeInclusive<usize> = 2..=2;
    type Options = ();
    type Move = ();
    type View = Self;

    fn start(_: usize, (): (), _: &mut Context) -> Self {
        Self { count: 0, turn: 0 }
    }

    fn to_move(&self) -> Vec<Seat> {
        if self.count < 20 { vec![self.turn] } else { vec![] }
    }

    fn legal_moves(&self, _: Seat) -> Vec<()> {
        vec![()]
    }

    fn apply(&mut self, seat: Seat, (): (), ctx: &mut Context) {
        assert!(SIDES > 1, "a hidden card");
        ctx.announce(SIDES);
        (self.count, self.turn) = (self.count + 1 + ctx.random(SIDES), 1 - seat);
    }

    fn view(&self, _: Option<Seat>) -> Self {
        self.clone()
    }

    fn scores(&self) -> Vec<f64> {
        vec![self.turn as f64, 1.0 - self.turn as f64]
    }
}

fn catalog(parlor: Parlor) -> Catalog {
    RustGames::new(parlor.games).expect("the games are sound").catalog()
}

/// It stops when it is dropped.
struct Replica {
    anonymous: Player,
    channel: tonic::transport::Channel,
    serving: JoinSet<()>,
}

impl Replica {
    async fn on(redis: &Redis, parlor: Parlor, flags: &[&str]) -> Self {
        let url = redis.url();
        let usual = ["serve", "--listen=127.0.0.1:0", "--rate-limits=off", "--call-timeout=50s", "--redis-url", &url];
        let command = Settings::augment_args(clap::Command::new("serve")).mut_args(|flag| flag.env(None));
        let settings = Settings::from_arg_matches(&command.get_matches_from([&usual, flags].concat()));
        Self::start(settings.expect("the flags are sound"), parlor).await
    }

    async fn start(settings: Settings, parlor: Parlor) -> Self {
        let server = Server::bind_with(settings, catalog(parlor)).await.expect("the server starts");
        let channel = Endpoint::from_shared(server.url()).expect("a URL").connect_lazy();
        let mut serving = JoinSet::new();
        serving.spawn(async { server.run(std::future::pending()).await.expect("the server runs") });
        Self { anonymous: Player::anonymous([channel.clone()]), channel, serving }
    }

    async fn stop(mut self) {
        self.serving.shutdown().await;
    }

    /// Opens the table and fills it. Gives the match's id, and its players by seat.
    async fn running(&self, table: v1::CreateMatchRequest) -> (String, [Player; 2]) {
        let players = [self.anonymous.new_guest("Ann").await, self.anonymous.new_guest("Bob").await];
        let id = players[0].create(table).await.expect("the table opens").id;
        players[1].join(&id).await.expect("the match starts");
        (id, players)
    }

    /// The same player, calling this replica.
    fn takes(&self, player: &Player) -> Player {
        let named = v1::Player { id: player.id.clone(), ..Default::default() };
        Player::anonymous([self.channel.clone()]).signed_in(Some(named), Some(player.session.clone()))
    }
}

fn roll() -> v1::Move {
    v1::Move { game: Some(v1::r#move::Game::Json("null".into())) }
}

#[test]
fn a_bad_declaration_or_a_version_given_twice_is_refused() {
    for (parlor, sentence) in [
        (Parlor::new().game::<New>().game::<Unversioned>(), "Race<0>: `VERSION` must be"),
        (Parlor::new().game::<Old>().game::<New>().game::<Old>(), "dice_race: version d4 is given twice"),
        (Parlor::new().game::<Old>().game::<Misspelt>(), "dice-race: people would type this `ID` as they do"),
    ] {
        let fault = RustGames::new(parlor.games).map(drop).unwrap_err();
        assert!(fault.to_string().contains(sentence), "{fault}");
    }
}

#[test]
fn the_game_to_test_is_the_last_version_and_a_path_is_a_file() {
    let games = RustGames::new(Parlor::new().game::<Old>().game::<New>().games).unwrap();
    let found = |typed| games.unless_file(typed).map(|game| game.map(Rules::version));
    assert_eq!((found("Dice Race").unwrap(), found("dice_race.js").unwrap()), (Some("d6"), None));
    assert!(found("dice").unwrap_err().to_string().ends_with("give a .js file, or one of dice_race"));
}

#[test]
#[should_panic = "`apply` panicked; mend that line (a hidden card)\nThe game with seed 1 and 2 seats failed"]
fn the_kit_fails_a_test_with_the_fault_and_its_seed() {
    test::<Broken>(());
}

#[tokio::test]
async fn a_match_is_played_and_verified_by_its_own_version_and_a_new_table_gets_the_last() {
    let redis = Redis::start().await;
    let before = Replica::on(&redis, Parlor::new().game::<Old>(), &[]).await;
    let (old, players) = before.running(table("dice_race", 2)).await;
    players[0].play(&players[0].get(&old).await.unwrap(), &roll()).await.unwrap();
    before.stop().await;

    let after = Replica::on(&redis, Parlor::new().game::<Old>().game::<New>(), &[]).await;
    let offered = after.anonymous.games().list_games(v1::ListGamesRequest {}).await.unwrap().into_inner().games;
    let versions: Vec<_> = offered.iter().filter(|game| game.id == "dice_race").map(|game| &game.version).collect();
    assert_eq!(versions, ["d6"]);
    let old = (old, players.map(|player| after.takes(&player)));
    let new = after.running(table("Dice Race", 2)).await;

    for ((id, players), sides) in [(old, "4"), (new, "6")] {
        let finished = play_out(&id, &players, 1).await;
        assert_eq!((finished.state(), &finished.game_version), (MatchState::Finished, &format!("d{sides}")));
        let record = players[0].export(&id).await.unwrap();
        let effect = |event: &v1::Event| match event.kind.clone()? {
            v1::event::Kind::Moved(moved) => moved.effect?.game,
            _ => None,
        };
        let mut effects: Vec<_> = record.events.iter().filter_map(effect).collect();
        effects.dedup();
        assert_eq!(effects, [v1::game_effect::Game::Json(sides.into())]);

        let verified_by = |parlor| {
            let rules = Rulebook { catalog: catalog(parlor), folder: None }.rules_of(&finished)?;
            verify::check(&record, &*rules).map(drop)
        };
        verified_by(Parlor::new().game::<Old>().game::<New>()).unwrap();
        assert!(verified_by(Parlor::new().game::<Broken>()).unwrap_err().to_string().contains("lacks version"));
    }
}

#[tokio::test]
async fn a_replica_without_the_version_lists_the_match_and_forgets_a_player_but_does_not_play() {
    let redis = Redis::start().await;
    let lacking = Replica::on(&redis, Parlor::new().game::<New>(), &[]).await;
    let having = Replica::on(&redis, Parlor::new().game::<Old>(), &[]).await;
    let (id, players) = having.running(table("dice_race", 2)).await;
    let snapshot = players[0].get(&id).await.unwrap();

    let [ann, bob] = [0, 1].map(|seat| lacking.takes(&players[seat]));
    let refusal = ann.play(&snapshot, &roll()).await.refused(ErrorReason::NewerFormat);
    assert_eq!(refusal.code(), tonic::Code::Unavailable);
    assert!(refusal.message().contains("lacks version d4 of the game dice_race"), "{refusal}");
    ann.get(&id).await.refused(ErrorReason::NewerFormat);
    ann.resign(&id).await.refused(ErrorReason::NewerFormat);
    bob.leave(&id).await.refused(ErrorReason::NewerFormat);
    match ann.stream(&id).await {
        Ok(_) => panic!("a stream opens"),
        Err(status) => _ = status.refused(ErrorReason::NewerFormat),
    }
    assert_eq!(players[0].get(&id).await.unwrap().sequence, snapshot.sequence);
    players[0].play(&snapshot, &roll()).await.unwrap();
    having.stop().await;

    for listing in [Listing::Mine, Listing::Watchable] {
        let listed = ann.list(listing).await.unwrap();
        assert_eq!(listed.iter().map(|it| (&*it.id, &*it.game_version)).collect::<Vec<_>>(), [(&*id, "d4")]);
    }
    bob.players().delete_account(v1::DeleteAccountRequest::default()).await.unwrap();
    let mine = async || format!("{:?}", ann.list(Listing::Mine).await.unwrap());
    let left = eventually("Bob's name to go", async || Some(mine().await).filter(|it| !it.contains("Bob"))).await;
    assert!(left.contains("Ann") && left.contains(&id), "{left}");
}

#[tokio::test]
async fn a_replica_without_the_version_fires_no_clock_and_lets_the_match_expire() {
    let redis = Redis::start().await;
    let retention = ["--idle-retention=3s"];
    let lacking = Replica::on(&redis, Parlor::new(), &retention).await;
    let having = Replica::on(&redis, Parlor::new().game::<Old>(), &retention).await;
    let (id, [ann, _]) =
        having.running(table_with("dice_race", 2, clock(Duration::from_secs(2), OnTimeout::Forfeit))).await;
    having.stop().await;

    let ann = lacking.takes(&ann);
    let outcome = eventually("the end", async || ann.list(Listing::Mine).await.unwrap().pop()?.outcome).await;
    assert_eq!(outcome.reason(), EndReason::Abandoned, "the clock would have made Ann forfeit");

    // Replicas share the work of applying a shorter retention, so none may keep the longer one.
    lacking.stop().await;
    let lacking = Replica::on(&redis, Parlor::new(), &["--ended-retention=1s"]).await;
    let ann = lacking.takes(&ann);
    let is_gone = async || reason_of(&ann.get(&id).await.err()?).filter(|&it| it == ErrorReason::MatchNotFound);
    eventually("the match to be deleted", is_gone).await;
}

/// A process has one log and one panic hook, so this test runs itself again as a process that is a server.
#[tokio::test]
async fn a_games_panic_is_logged_with_its_line_and_without_its_message() {
    const AS_SERVER: &str = "TEST_AS_SERVER";
    if std::env::var_os(AS_SERVER).is_some() {
        let (folder, parlor) = (tempfile::tempdir().unwrap(), Parlor::new().game::<Broken>());
        let settings = Settings::embedded(folder.path(), ([127, 0, 0, 1], 0).into());
        let _telemetry = Telemetry::start(&settings).unwrap();
        let replica = Replica::start(settings, parlor).await;
        let (id, [ann, _]) = replica.running(table("dice_race", 2)).await;
        let snapshot = ann.get(&id).await.unwrap();
        eprintln!("{:?}", ann.play(&snapshot, &roll()).await.refused(ErrorReason::GameFault));
        assert_eq!(ann.get(&id).await.unwrap().sequence, snapshot.sequence);
        std::panic::catch_unwind(|| panic!("outside a game")).unwrap_err();
        return;
    }
    let mut server = Command::new(std::env::current_exe().unwrap());
    let output = server.args(["a_games_panic_is_logged", "--nocapture"]).env(AS_SERVER, "1").output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");
    assert!(log.contains(&format!("game fault: {}:", file!())) && log.contains("`apply` panicked"), "{log}");
    assert!(log.contains("outside a game") && !log.contains("a hidden card"), "{log}");
}
