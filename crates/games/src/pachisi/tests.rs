//! A test for each rule and ruling.

use parlor_engine::{Game, Seat};
use parlor_proto::v1 as pb;

use super::foul::Foul;
use super::rules::{Effect, Hit, Move, Options, Pachisi};
use super::team::{Progress, Team};
use crate::adapter::Wire;
use crate::scripted::{Draws, Scripted};

const PLAIN: Options = Options { must_hit: false, must_clear_start: false };
const MUST_HIT: Options = Options { must_hit: true, ..PLAIN };
const MUST_CLEAR_START: Options = Options { must_clear_start: true, ..PLAIN };
const YARD: [u8; 4] = [0; 4];

/// A game with these pieces, by seat, and seat 0 to roll.
fn position(options: Options, teams: &[[u8; 4]]) -> Pachisi {
    let mut game = Pachisi::start(teams.len() as u8, options, &mut Draws(&[5, 0, 0, 0]));
    for (team, pieces) in game.teams.iter_mut().zip(teams) {
        *team = Team::GONE;
        pieces.iter().for_each(|&piece| team.put(Progress(piece)));
    }
    game
}

/// The same, after seat 0 has rolled `die`.
fn rolled(options: Options, teams: &[[u8; 4]], die: u8) -> Pachisi {
    let mut game = position(options, teams);
    roll(&mut game, die);
    game
}

fn roll(game: &mut Pachisi, die: u8) {
    assert_eq!(game.make_as(game.mover(), Move::Roll, &[u32::from(die) - 1]), Effect::Rolled(die));
}

fn advance(origin: u8) -> Move {
    Move::Advance(Progress(origin))
}

fn view(game: &Pachisi) -> parlor_proto::games::pachisi::v1::View {
    let pb::game_view::Game::Pachisi(view) = Pachisi::view_to(game) else { panic!("another game") };
    view
}

#[test]
fn all_pieces_begin_in_the_yard_and_start_fields_depend_on_the_seats() {
    for fields in [&[0, 20][..], &[0, 10, 20], &[0, 10, 20, 30]] {
        let teams = view(&Pachisi::start(fields.len() as u8, PLAIN, &mut Draws(&[5, 0, 0, 0]))).teams;
        assert_eq!(teams.iter().map(|team| team.start_field).collect::<Vec<_>>(), fields);
        assert!(teams.iter().all(|team| team.pieces == [0; 4] && team.place == 0));
    }
}

#[test]
fn the_highest_opening_roll_begins_and_only_those_tied_for_it_roll_again() {
    let game = Pachisi::start(4, PLAIN, &mut Draws(&[4, 1, 4, 4, 0, 2, 2, 0, 1]));
    let rolls: Vec<_> = view(&game).opening_rolls.iter().map(|roll| (roll.seat, roll.die)).collect();
    assert_eq!(rolls, [(0, 5), (1, 2), (2, 5), (3, 5), (0, 1), (2, 3), (3, 3), (2, 1), (3, 2)]);
    assert_eq!(game.mover(), Seat(3));
}

#[test]
fn any_number_of_tied_opening_rolls_is_settled() {
    let game = Pachisi::start(2, PLAIN, &mut Draws(&[[0; 201].as_slice(), &[1]].concat()));
    assert_eq!((game.mover(), view(&game).opening_rolls.len()), (Seat(1), 60));
}

#[test]
fn a_turn_is_a_roll_and_then_a_move() {
    let mut game = position(PLAIN, &[[0, 0, 0, 5], YARD]);
    assert_eq!((game.foul(advance(5)), game.foul(Move::DeclineHit)), (Foul::RollDue, Foul::RollDue));
    roll(&mut game, 3);
    assert!(game.turn_goes_on(Seat(0)));
    assert_eq!((game.foul(Move::Roll), game.foul(advance(6))), (Foul::AdvanceDue(3), Foul::NoSuchPiece(Progress(6))));
    assert_eq!(game.make(advance(5)), Effect::Advanced { target: Progress(8), hit: None });
    assert_eq!((game.mover(), game.die, game.turn_goes_on(Seat(0))), (Seat(1), 0, false));
}

#[test]
fn the_turn_passes_after_three_rolls_that_cannot_be_played_even_sixes_with_pieces_on_the_track() {
    for (pieces, die) in [(YARD, 5), ([39, 42, 43, 44], 6)] {
        let mut game = position(PLAIN, &[pieces, YARD]);
        for (seat, tries_left) in [(0, 2), (0, 1), (1, 3)] {
            roll(&mut game, die);
            assert_eq!((game.mover(), game.die, game.tries_left), (Seat(seat), 0, tries_left));
        }
    }
}

#[test]
fn tries_are_three_again_after_each_move() {
    let mut game = rolled(PLAIN, &[YARD, YARD], 1);
    roll(&mut game, 6);
    assert_eq!(game.tries_left, 2);
    game.make(advance(0));
    assert_eq!((game.mover(), game.tries_left), (Seat(0), 3));
}

#[test]
fn a_piece_passes_others_in_the_finish_too_but_never_lands_on_its_own_or_beyond_44() {
    let game = rolled(PLAIN, &[[0, 38, 40, 42], YARD], 4);
    assert_eq!(game.moves(), [advance(40)]);
    assert_eq!(game.foul(advance(38)), Foul::OwnPiece { origin: Progress(38), target: Progress(42) });
    assert_eq!(game.foul(advance(42)), Foul::BeyondTheFinish { origin: Progress(42), die: 4 });
    assert_eq!(game.foul(advance(0)), Foul::EnteringTakesASix(4));
}

#[test]
fn landing_on_an_opponent_sends_it_back_to_its_yard() {
    let mut game = rolled(PLAIN, &[[0, 0, 0, 2], YARD, [0, 0, 0, 25]], 3);
    let landing = view(&game).landings[0];
    assert_eq!(
        (landing.origin, landing.target, landing.hit.map(|hit| (hit.seat, hit.progress))),
        (2, 5, Some((2, 25)))
    );
    let hit = Some(Hit { seat: Seat(2), piece: Progress(25) });
    assert_eq!((game.make(advance(2)), game.teams[2]), (Effect::Advanced { target: Progress(5), hit }, Team::NEW));
}

#[test]
fn a_piece_in_the_finish_neither_hits_nor_is_hit() {
    let mut game = rolled(PLAIN, &[[0, 0, 19, 39], [0, 0, 21, 41]], 2);
    for (origin, target) in [(19, 21), (39, 41)] {
        assert_eq!(game.clone().make(advance(origin)), Effect::Advanced { target: Progress(target), hit: None });
    }
    game.make(advance(39));
    assert_eq!(view(&game).teams[1].pieces, [0, 0, 21, 41]);
}

#[test]
fn a_six_must_enter_a_piece_even_if_that_hits() {
    let mut game = rolled(PLAIN, &[[0, 0, 0, 9], [0, 0, 0, 21]], 6);
    assert_eq!((game.foul(advance(9)), game.foul(Move::DeclineHit)), (Foul::MustEnter, Foul::MustEnter));
    game.make(advance(0));
    assert_eq!((view(&game).teams[0].pieces.as_slice(), game.teams[1]), (&[0, 0, 1, 9][..], Team::NEW));
}

#[test]
fn a_six_must_clear_the_start_field_even_if_that_hits() {
    let game = rolled(PLAIN, &[[0, 0, 1, 9], [0, 0, 0, 27]], 6);
    assert_eq!((game.moves(), game.foul(advance(9))), (vec![advance(1)], Foul::MustClearStart));
}

#[test]
fn if_the_piece_on_the_start_field_cannot_move_any_other_may() {
    assert_eq!(rolled(PLAIN, &[[0, 1, 7, 20], YARD], 6).moves(), [advance(7), advance(20)]);
}

#[test]
fn with_an_empty_yard_a_six_is_a_free_choice() {
    assert_eq!(rolled(MUST_CLEAR_START, &[[1, 9, 43, 44], YARD], 6).moves(), [advance(1), advance(9)]);
}

#[test]
fn hitting_is_not_compulsory_but_may_be_declined_only_if_every_move_would_hit() {
    let game = rolled(PLAIN, &[[0, 0, 2, 9], [0, 0, 0, 25]], 3);
    assert_eq!(game.moves(), [advance(2), advance(9)]);
    assert_eq!(game.foul(Move::DeclineHit), Foul::NothingToDecline(Progress(9)));

    let mut game = rolled(PLAIN, &[[0, 0, 2, 9], [0, 0, 25, 32]], 3);
    let teams = game.teams;
    game.make(Move::DeclineHit);
    assert_eq!((game.teams, game.mover()), (teams, Seat(1)));
}

#[test]
fn a_six_played_or_declined_earns_another_roll_every_time() {
    let mut game = position(PLAIN, &[[2, 42, 43, 44], [0, 0, 0, 40]]);
    for chosen in [advance(2), advance(8), Move::DeclineHit, advance(14)] {
        roll(&mut game, 6);
        game.make(chosen);
        assert_eq!((game.mover(), game.moves()), (Seat(0), vec![Move::Roll]));
    }
}

#[test]
fn a_six_into_the_finish_earns_no_extra_roll() {
    let mut game = rolled(PLAIN, &[[5, 35, 43, 44], YARD], 6);
    game.make(advance(35));
    assert_eq!(game.mover(), Seat(1));
}

#[test]
fn a_seat_that_is_home_takes_the_next_place_is_skipped_and_cannot_forfeit() {
    let nearly_home = [40, 42, 43, 44];
    let mut game = rolled(PLAIN, &[nearly_home, [0, 0, 0, 5], [39, 42, 43, 44]], 1);
    game.make(advance(40));
    assert_eq!((view(&game).teams[0].place, game.can_forfeit(Seat(0))), (1, false));
    let drawn = game.places_if_drawn().unwrap();
    assert!(drawn[0] == 1 && drawn[1..].iter().all(|&place| place == 2), "a draw leaves its place to one who is home");
    for (seat, origin) in [(1, 5), (2, 39), (1, 6), (2, 40)] {
        assert_eq!(game.mover(), Seat(seat));
        roll(&mut game, 1);
        game.make(advance(origin));
    }
    assert_eq!(game.result(), [1, 3, 2]);
}

#[test]
fn a_seat_that_forfeits_takes_its_pieces_and_its_roll_with_it() {
    let mut game = rolled(PLAIN, &[[0, 0, 3, 9], YARD, YARD], 2);
    game.forfeit(Seat(0));
    assert_eq!((game.mover(), game.die, game.tries_left), (Seat(1), 0, 3));
    assert_eq!((view(&game).teams[0].pieces.len(), view(&game).teams[0].place), (0, 3));
}

#[test]
fn a_forfeit_off_turn_leaves_the_roll_and_the_last_racer_ranks_above_all_forfeits() {
    let mut game = rolled(PLAIN, &[[40, 42, 43, 44], YARD, YARD, YARD], 1);
    game.forfeit(Seat(2));
    game.make(advance(40));
    game.forfeit(Seat(3));
    assert_eq!(game.result(), [1, 2, 4, 3]);
}

#[test]
fn with_must_hit_only_hits_are_legal_and_none_is_declined() {
    let game = rolled(MUST_HIT, &[[0, 0, 2, 9], [0, 0, 0, 25]], 3);
    assert_eq!((game.moves(), game.foul(advance(9))), (vec![advance(2)], Foul::MustHit(Progress(2))));
    assert_eq!(rolled(MUST_HIT, &[[0, 0, 0, 2], [0, 0, 0, 25]], 3).foul(Move::DeclineHit), Foul::MustHit(Progress(2)));
}

#[test]
fn must_hit_does_not_override_entering() {
    assert_eq!(rolled(MUST_HIT, &[[0, 0, 0, 2], [0, 0, 0, 28]], 6).moves(), [advance(0)]);
}

#[test]
fn with_must_clear_start_the_start_piece_moves_first_on_any_roll_if_it_can() {
    assert_eq!(rolled(PLAIN, &[[0, 0, 1, 4], YARD], 2).moves(), [advance(1), advance(4)]);
    assert_eq!(rolled(MUST_CLEAR_START, &[[0, 0, 1, 4], YARD], 2).foul(advance(4)), Foul::MustClearStart);
    assert_eq!(rolled(MUST_CLEAR_START, &[[0, 0, 1, 4], YARD], 3).moves(), [advance(4)]);
}
