//! A test for each rule and ruling.

use parlor_engine::{Game, Level, Seat, Viewer, choose};
use parlor_proto::games::droid_rps::v1 as proto;
use parlor_proto::v1 as pb;

use super::board::Weapon::{self, Paper, Rock, Scissors};
use super::board::{Kind, arsenal};
use super::foul::Foul;
use super::rules::{DroidRps, Move, Options, Phase, Verdict};
use super::square::{BOARD, Square};
use crate::Rejection;
use crate::adapter::Wire;
use crate::scripted::{Draws, Scripted};

const WHITE: Seat = Seat(0);
const BLACK: Seat = Seat(1);

fn at(column: u32, row: u32) -> Square {
    Square::at(column, row).unwrap()
}

fn step(origin: (u32, u32), target: (u32, u32)) -> Move {
    Move::Step { origin: at(origin.0, origin.1), target: at(target.0, target.1) }
}

fn deploy(row: u32, weapons: Option<[Weapon; 12]>) -> Move {
    Move::Deploy { flag: at(0, row), trap: at(2, row), weapons }
}

fn new_game() -> DroidRps {
    DroidRps::start(2, Options::default(), &mut Draws(&[]))
}

/// White to move. The rows run from 0; capitals are White's rock, paper, scissors, flag and trap.
fn position(rows: &str) -> DroidRps {
    let mut game = DroidRps { phase: Phase::Play { turn: WHITE }, ..new_game() };
    for (square, letter) in Square::each(BOARD).zip(rows.chars().filter(|&letter| letter != ' ')) {
        if let Some(kind) = "rpsft".find(letter.to_ascii_lowercase()) {
            game.board.put(Seat(letter.is_lowercase().into()), square, Kind::ALL[kind]);
        }
    }
    game
}

/// White's rock at (1, 2) stands beside Black's rock, paper, scissors and flag.
fn melee() -> DroidRps {
    position("FT....P ....... .Rr.... psf.... ....... t......")
}

fn view(game: &DroidRps, viewer: Viewer) -> proto::View {
    let pb::game_view::Game::DroidRps(view) = DroidRps::view_to(&game.view(viewer)) else { panic!("another game") };
    view
}

fn seen(game: &DroidRps, viewer: Viewer, column: u32, row: u32) -> Option<(proto::Kind, proto::Weapon, bool, bool)> {
    let piece =
        view(game, viewer).pieces.into_iter().find(|piece| piece.square == Some(proto::Square { column, row }))?;
    Some((piece.kind(), piece.weapon(), piece.revealed, piece.moved))
}

fn verdict(game: &mut DroidRps, chosen: Move) -> Option<Verdict> {
    game.make(chosen).map(|encounter| encounter.verdict)
}

#[test]
fn both_seats_deploy_at_once_in_either_order_and_white_moves_first() {
    let mut game = new_game();
    assert_eq!((game.to_move().len(), game.moves().len(), game.foul(Move::Shoot(Rock))), (2, 182, Foul::DeployDue));
    game.make_as(BLACK, deploy(5, Some(arsenal())), &[]);
    assert_eq!((game.to_move().len(), view(&game, Viewer::Spectator).pieces.len()), (1, 14));
    game.make_as(WHITE, deploy(0, Some(arsenal())), &[]);
    assert_eq!((game.phase, game.foul(deploy(0, None))), (Phase::Play { turn: WHITE }, Foul::StepDue));
}

#[test]
fn the_flag_and_the_trap_take_two_squares_of_the_camp() {
    assert_eq!(new_game().foul(deploy(2, None)), Foul::OutsideCamp { first_row: 0 });
    assert_eq!(new_game().check(BLACK, deploy(1, None)), Err(Foul::OutsideCamp { first_row: 4 }));
    assert_eq!(new_game().foul(Move::Deploy { flag: at(3, 1), trap: at(3, 1), weapons: None }), Foul::SharedSquare);
}

#[test]
fn own_weapons_fill_the_camp_row_by_row_and_are_four_of_each() {
    let mut game = new_game();
    assert_eq!(game.foul(deploy(0, Some([Rock; 12]))), Foul::UnevenWeapons);
    game.make(deploy(0, Some(std::array::from_fn(|droid| Weapon::ALL[droid % 3]))));
    assert_eq!(game.board, position("FRTPSRP SRPSRPS").board);
}

#[test]
fn a_list_of_weapons_of_the_wrong_length_or_with_an_unknown_one_is_refused() {
    let read = |weapons: &[i32]| {
        let (flag, trap) = (Some(proto::Square::default()), Some(proto::Square { column: 1, row: 0 }));
        let action = Some(proto::r#move::Action::Deploy(proto::Deploy { flag, trap, weapons: weapons.into() }));
        DroidRps::move_from(&pb::r#move::Game::DroidRps(proto::Move { action }))
    };
    assert!(read(&[1, 2, 3].repeat(4)).is_ok());
    assert!(matches!(read(&[1, 2, 3]), Err(Rejection::Illegal(_))));
    assert!(matches!(read(&[1, 2, 3].repeat(5)), Err(Rejection::Illegal(_))));
    assert!(matches!(read(&[0, 1, 2].repeat(4)), Err(Rejection::Malformed(_))));
}

#[test]
fn empty_weapons_are_shuffled_with_eleven_draws() {
    let mut game = new_game();
    game.make_as(WHITE, deploy(0, None), &[0, 10, 9, 8, 7, 6, 5, 1, 3, 2, 1]);
    assert_eq!(game.board, position("FSTPRRR PPPSSSR").board);
}

#[test]
fn a_droid_steps_one_square_in_eight_directions_or_four_with_orthogonal_only() {
    let mut game = position("FT..... ....... ...R... ....... ....... ft....r");
    assert_eq!((game.moves().len(), game.foul(step((3, 2), (3, 4)))), (8, Foul::NotAdjacent(at(3, 2))));
    game.options.orthogonal_only = true;
    assert_eq!((game.moves().len(), game.foul(step((3, 2), (4, 3)))), (4, Foul::Diagonal));
}

#[test]
fn only_own_droids_move_never_onto_an_own_piece_or_round_the_edge() {
    let game = position(".....FT ......R ....... ....... ....... ft....r");
    assert_eq!(game.moves(), [step((6, 1), (5, 1)), step((6, 1), (5, 2)), step((6, 1), (6, 2))]);
    assert_eq!((game.foul(step((5, 0), (4, 0))), game.foul(step((6, 0), (5, 1)))), (Foul::NotADroid, Foul::NotADroid));
    assert_eq!(game.foul(step((6, 1), (6, 0))), Foul::OwnPiece(at(6, 0)));
    assert_eq!(game.foul(step((6, 5), (6, 4))), Foul::NotYourPiece(at(6, 5)));
}

#[test]
fn rock_beats_scissors_scissors_paper_and_paper_rock() {
    let wins = Weapon::ALL.map(|own| Weapon::ALL.map(|other| own.beats(other)));
    assert_eq!(wins, [[false, false, true], [true, false, false], [false, true, false]]);
}

#[test]
fn a_winning_attacker_takes_the_square_and_stays_revealed() {
    let mut game = melee();
    assert_eq!((verdict(&mut game, step((1, 2), (1, 3))), game.mover()), (Some(Verdict::AttackerWins), BLACK));
    game.make(step((2, 2), (3, 2)));
    game.make(step((1, 3), (1, 4)));
    assert_eq!(seen(&game, Viewer::Seat(BLACK), 1, 4), Some((proto::Kind::Droid, proto::Weapon::Rock, true, true)));
}

#[test]
fn a_winning_defender_is_revealed_but_has_not_moved() {
    let mut game = melee();
    assert_eq!((verdict(&mut game, step((1, 2), (0, 3))), game.mover()), (Some(Verdict::DefenderWins), BLACK));
    assert_eq!(seen(&game, Viewer::Spectator, 0, 3), Some((proto::Kind::Droid, proto::Weapon::Paper, true, false)));
    assert_eq!(seen(&game, Viewer::Referee, 1, 2), None);
}

#[test]
fn the_trap_destroys_a_droid_unseen_stays_revealed_and_works_again() {
    let mut game = position("FT....P ....... ..RS... ..t.... ....... f.....r");
    for (attack, reply) in [(step((2, 2), (2, 3)), step((6, 5), (5, 5))), (step((3, 2), (2, 3)), step((5, 5), (6, 5)))]
    {
        let encounter = game.make(attack).unwrap();
        assert_eq!((encounter.verdict, encounter.weapons), (Verdict::Trapped, None));
        assert_eq!(
            seen(&game, Viewer::Spectator, 2, 3),
            Some((proto::Kind::Trap, proto::Weapon::Unspecified, true, false))
        );
        game.make(reply);
    }
    assert_eq!(game.board.droids(WHITE), at(6, 0).bit());
}

#[test]
fn taking_the_flag_wins_and_then_everyone_sees_everything() {
    let mut game = melee();
    assert_eq!((verdict(&mut game, step((1, 2), (2, 3))), game.result()), (Some(Verdict::FlagTaken), vec![1, 2]));
    assert_eq!(seen(&game, Viewer::Spectator, 2, 3), Some((proto::Kind::Droid, proto::Weapon::Rock, false, true)));
    assert_eq!(view(&game, Viewer::Spectator), view(&game, Viewer::Referee));
}

#[test]
fn equal_weapons_shoot_it_out_until_the_picks_differ_and_a_pick_becomes_the_weapon() {
    let mut game = melee();
    assert_eq!((verdict(&mut game, step((1, 2), (2, 2))), game.to_move().len()), (Some(Verdict::Tie), 2));
    assert_eq!(game.foul(step((6, 0), (6, 1))), Foul::ShotDue);
    assert_eq!([Paper, Paper].map(|pick| verdict(&mut game, Move::Shoot(pick))), [None, Some(Verdict::Tie)]);
    assert_eq!(seen(&game, Viewer::Spectator, 1, 2), Some((proto::Kind::Droid, proto::Weapon::Paper, true, true)));
    game.make_as(BLACK, Move::Shoot(Paper), &[]);
    assert_eq!(game.make(Move::Shoot(Scissors)).unwrap().weapons, Some((Scissors, Paper)));
    assert_eq!((game.board.all(WHITE, Kind::Droid(Scissors)), game.mover()), (at(2, 2).bit(), BLACK));
}

#[test]
fn a_pending_pick_is_shown_only_to_its_seat() {
    let mut game = melee();
    game.make(step((1, 2), (2, 2)));
    game.make(Move::Shoot(Paper));
    let picks = [Viewer::Seat(WHITE), Viewer::Seat(BLACK), Viewer::Spectator];
    let picks = picks.map(|viewer| view(&game, viewer).shootout.unwrap().your_pick());
    assert_eq!(picks, [proto::Weapon::Paper, proto::Weapon::Unspecified, proto::Weapon::Unspecified]);
}

#[test]
fn others_see_only_where_a_piece_stands_and_whether_it_has_moved() {
    let mut game = melee();
    game.make(step((6, 0), (6, 1)));
    for viewer in [Viewer::Seat(BLACK), Viewer::Spectator] {
        assert_eq!(seen(&game, viewer, 6, 1), Some((proto::Kind::Hidden, proto::Weapon::Unspecified, false, true)));
        assert_eq!(seen(&game, viewer, 0, 0), Some((proto::Kind::Hidden, proto::Weapon::Unspecified, false, false)));
    }
    assert_eq!(seen(&game, Viewer::Seat(WHITE), 6, 1), Some((proto::Kind::Droid, proto::Weapon::Paper, false, true)));
    assert_eq!(
        [deploy(0, None), Move::Shoot(Rock), step((0, 0), (0, 1))].map(DroidRps::is_secret),
        [true, true, false]
    );
}

#[test]
fn a_seat_loses_with_its_last_droid_attacking_or_defending() {
    for (defender, places) in [('p', [2, 1]), ('s', [1, 2])] {
        let mut game = position(&format!("FT..... ....... ...R... ...{defender}... ....... ft....."));
        game.make(step((3, 2), (3, 3)));
        assert_eq!(game.result(), places);
    }
}

#[test]
fn a_seat_whose_droids_cannot_move_loses_even_on_the_hundredth_quiet_step() {
    let mut game = position("FT..... ....... ...R... ....... f...... rt.....");
    (game.options.orthogonal_only, game.quiet_steps) = (true, 99);
    game.make(step((3, 2), (4, 2)));
    assert_eq!(game.result(), [1, 2]);
}

#[test]
fn a_hundred_quiet_steps_in_a_row_are_a_draw_and_a_fight_starts_the_count_again() {
    let mut game = DroidRps { quiet_steps: 99, ..melee() };
    game.make(step((1, 2), (0, 3)));
    for _ in 0..25 {
        for quiet in [step((2, 2), (3, 2)), step((6, 0), (6, 1)), step((3, 2), (2, 2)), step((6, 1), (6, 0))] {
            game.make(quiet);
        }
    }
    assert_eq!(game.result(), [1, 1]);
}

#[test]
fn a_forfeit_loses_at_once_even_before_deploying() {
    let mut game = new_game();
    game.forfeit(WHITE);
    assert_eq!(game.result(), [2, 1]);
}

#[test]
fn a_bot_takes_a_piece_that_can_only_be_the_flag() {
    let mut game = position("FT....P ....... ....... .R..... ..f.... t.....r");
    (game.board.revealed, game.board.moved) = (at(0, 5).bit(), at(6, 5).bit());
    for level in [Level::Medium, Level::Hard] {
        assert_eq!(choose::<DroidRps>(&game.view(Viewer::Seat(WHITE)), WHITE, level, 1), step((1, 3), (2, 4)));
    }
}
