//! How fast the rules run: `make bench-games`.

use divan::Bencher;
use divan::counter::ItemsCount;
use parlor_engine::{Chance, Game, QuickChance, Seat, Viewer};
use parlor_games::{AnyGame, BattleSheep, DroidRps, GAMES, Pachisi};
use parlor_proto::v1 as pb;
use prost::Message;

/// The games in each sample.
const GAMES_PLAYED: usize = 100;

fn main() {
    for game in GAMES {
        let sizes: Vec<_> = recorded_moves(*game).iter().map(|(packed, ..)| packed.len()).collect();
        let (mean, most) = (sizes.iter().sum::<usize>() as f64 / sizes.len() as f64, sizes.iter().max().unwrap_or(&0));
        println!("{}: a two-seat state packs into {mean:.1} bytes on average, and at most {most}", game.id());
    }
    divan::main();
}

/// Counts the draws made from it.
struct Counted(QuickChance, usize);

impl Chance for Counted {
    fn below(&mut self, n: u32) -> u32 {
        self.1 += 1;
        self.0.below(n)
    }
}

/// Plays the same random games each time, listing every legal move at every step. Gives the moves and the draws made.
fn play_at_random<G: Game>(seats: u8) -> (usize, usize) {
    let (mut dice, mut player) = (Counted(QuickChance::new(divan::black_box(1)), 0), QuickChance::new(2));
    let (mut moves, mut made, mut drawn_at_start) = (Vec::new(), 0, 0);
    for _ in 0..GAMES_PLAYED {
        let before = dice.1;
        let mut state = G::start(seats, G::Options::default(), &mut dice);
        drawn_at_start += dice.1 - before;
        while let Some(seat) = state.to_move().first() {
            moves.clear();
            state.legal_moves(seat, &mut moves);
            state.apply(seat, player.pick(&moves), &mut dice);
            made += 1;
        }
    }
    (made, dice.1 - drawn_at_start)
}

/// An item is one move.
#[divan::bench(types = [BattleSheep, Pachisi, DroidRps])]
fn random_playouts<G: Game>(bencher: Bencher) {
    bencher.counter(ItemsCount::new(play_at_random::<G>(2).0)).bench(|| play_at_random::<G>(2));
}

/// An item is one roll, together with the move that it allows.
#[divan::bench(args = [2, 4], sample_count = 200)]
fn pachisi_roll_and_move_steps(bencher: Bencher, seats: u8) {
    bencher.counter(ItemsCount::new(play_at_random::<Pachisi>(seats).1)).bench(|| play_at_random::<Pachisi>(seats));
}

/// The packed state, the seat and the move at every step of some random two-seat games.
fn recorded_moves(game: &dyn AnyGame) -> Vec<(Vec<u8>, Seat, pb::Move)> {
    let (mut chance, mut record) = (QuickChance::new(1), Vec::new());
    for _ in 0..10 {
        let mut state = game.start(2, &pb::GameOptions::default(), &mut chance).expect("two seats can play");
        while let Some(seat) = state.to_move().first() {
            let chosen = state.legal_moves(seat);
            let chosen = chosen[chance.below(chosen.len() as u32) as usize].clone();
            record.push((state.pack(), seat, chosen.clone()));
            state.play(seat, &chosen, &mut chance).expect("a listed move is legal");
        }
    }
    record
}

/// What a move costs the server: unpack, play, pack, then both seats' views and legal moves, encoded.
#[divan::bench(args = GAMES.iter().map(|game| game.id()), sample_count = 30)]
fn served_moves(bencher: Bencher, id: &str) {
    let game = parlor_games::find(id).expect("the game is listed");
    let record = recorded_moves(game);
    bencher.counter(ItemsCount::new(record.len())).bench(|| {
        for (packed, seat, chosen) in &record {
            let mut state = game.unpack(packed).expect("it was packed here");
            divan::black_box((state.play(*seat, chosen, &mut QuickChance::new(1)).is_ok(), state.pack()));
            for seat in Seat::all(2) {
                let (view, legal_moves) = (Some(state.view(Viewer::Seat(seat))), state.legal_moves(seat));
                divan::black_box(pb::Position { view, legal_moves, ..Default::default() }.encode_to_vec());
            }
        }
    });
}
