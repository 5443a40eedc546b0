//! The kit and the search, tried on a game that lends them no knowledge: sound, and then with one flaw at a time.

use std::ops::RangeInclusive;

use parlor_engine::{
    BitReader, BitWriter, Chance, Game, Level, Places, Seat, SeatOrder, SeatSet, Tactics, Viewer, choose, kit,
};

const SOUND: u8 = 0;
const ENDLESS: u8 = 1;
const ACCEPTS_ANYTHING: u8 = 2;
const FORGETS_THE_TURN: u8 = 3;
const TRUSTS_STORAGE: u8 = 4;
const LEAKY_VIEW: u8 = 5;
const LEAKY_REFUSAL: u8 = 6;
const FORFEIT_WINS: u8 = 7;
const IMAGINES_WILDLY: u8 = 8;

/// Seat 0 hides a coin, which counts for nothing. Then the seats take 1 to 3 stones in turn, and the last stone wins.
#[derive(Clone, Debug, PartialEq)]
struct Nim<const FLAW: u8> {
    coin: Option<bool>,
    stones: u8,
    turn: Seat,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Move {
    Hide(bool),
    Take(u8),
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("that is not allowed")]
struct Foul(Option<bool>);

const STONES: u8 = 10;
/// By the stones left. A table, so that too many stones panic.
const MOST_TAKEN: [u8; 11] = [0, 1, 2, 3, 3, 3, 3, 3, 3, 3, 3];

impl<const FLAW: u8> Game for Nim<FLAW> {
    const SEATS: RangeInclusive<u8> = 2..=2;
    type Options = ();
    type Move = Move;
    type Effect = ();
    /// With the coin always false, unless the viewer may see it.
    type View = (Self, Viewer);
    type Foul = Foul;

    fn start(_: u8, (): (), _: &mut impl Chance) -> Self {
        Self { coin: None, stones: STONES, turn: Seat(0) }
    }

    fn to_move(&self) -> SeatSet {
        if self.stones == 0 { SeatSet::NONE } else { SeatSet::only(self.turn) }
    }

    fn legal_moves(&self, _: Seat, moves: &mut Vec<Move>) {
        match self.coin {
            None => moves.extend([false, true].map(Move::Hide)),
            Some(_) => moves.extend((1..=MOST_TAKEN[usize::from(self.stones)]).map(Move::Take)),
        }
    }

    fn check(&self, _: Seat, chosen: Move) -> Result<(), Foul> {
        match (self.coin, chosen) {
            (None, Move::Hide(_)) => Ok(()),
            (Some(_), Move::Take(count)) if count <= self.stones || FLAW == ACCEPTS_ANYTHING => Ok(()),
            _ => Err(Foul(self.coin.filter(|_| FLAW == LEAKY_REFUSAL))),
        }
    }

    fn apply(&mut self, seat: Seat, chosen: Move, _: &mut impl Chance) {
        match chosen {
            Move::Hide(coin) => self.coin = Some(coin),
            Move::Take(count) => self.stones -= if FLAW == ENDLESS { 0 } else { count },
        }
        self.turn = seat.next(2);
    }

    fn can_forfeit(&self, seat: Seat) -> bool {
        self.stones > 0 && seat.0 < 2
    }

    fn forfeit(&mut self, seat: Seat) {
        (self.stones, self.turn) = (0, if FLAW == FORFEIT_WINS { seat.next(2) } else { seat });
    }

    fn places(&self) -> Option<Places> {
        (self.stones == 0).then(|| Places::rank(2, &SeatOrder::default(), |seat| seat != self.turn))
    }

    fn view(&self, viewer: Viewer) -> (Self, Viewer) {
        let visible = FLAW == LEAKY_VIEW || matches!(viewer, Viewer::Seat(Seat(0)) | Viewer::Referee);
        (Self { coin: self.coin.map(|coin| coin && visible), ..*self }, viewer)
    }

    fn is_secret(chosen: Move) -> bool {
        matches!(chosen, Move::Hide(_))
    }

    fn imagine((seen, viewer): &(Self, Viewer), chance: &mut impl Chance) -> Self {
        let known = *viewer == Viewer::Seat(Seat(0)) && FLAW != IMAGINES_WILDLY;
        Self { coin: seen.coin.map(|coin| if known { coin } else { chance.below(2) == 1 }), ..*seen }
    }

    fn write(&self, bits: &mut BitWriter) {
        bits.put(self.coin.map_or(2, u8::from), 2);
        bits.put(self.stones, 4);
        bits.put(if FLAW == FORGETS_THE_TURN { 0 } else { self.turn.0 }, 1);
    }

    fn read(bits: &mut BitReader) -> Option<Self> {
        let coin = [Some(false), Some(true), None][usize::from(bits.below(3, 2)?)];
        let stones = bits.take(4).filter(|&stones| stones <= STONES || FLAW == TRUSTS_STORAGE)?;
        Some(Self { coin, stones, turn: Seat(bits.take(1)?) })
    }
}

impl<const FLAW: u8> Tactics for Nim<FLAW> {}

#[test]
fn a_sound_game_passes_the_whole_kit() {
    kit::random_play_ends::<Nim<SOUND>>();
    kit::exactly_the_listed_moves_are_accepted::<Nim<SOUND>>();
    kit::forfeits_rank_last::<Nim<SOUND>>();
    kit::bots_make_legal_moves::<Nim<SOUND>>();
    kit::imagined_states_fit_the_view::<Nim<SOUND>>();
    kit::secrets_change_nothing_that_others_see::<Nim<SOUND>>();
    kit::state_survives_storage::<Nim<SOUND>>();
    kit::damaged_storage_never_panics::<Nim<SOUND>>();
}

#[test]
fn search_alone_finds_the_winning_move() {
    for stones in (1..=STONES).filter(|stones| stones % 4 != 0) {
        let view = Nim::<SOUND> { coin: Some(true), stones, turn: Seat(1) }.view(Viewer::Seat(Seat(1)));
        assert_eq!(choose::<Nim<SOUND>>(&view, Seat(1), Level::Hard, 1), Move::Take(stones % 4));
    }
}

#[test]
#[should_panic(expected = "the game does not end")]
fn the_kit_finds_an_endless_game() {
    kit::random_play_ends::<Nim<ENDLESS>>();
}

#[test]
#[should_panic(expected = "is not listed, but accepted")]
fn the_kit_finds_a_lax_check() {
    kit::exactly_the_listed_moves_are_accepted::<Nim<ACCEPTS_ANYTHING>>();
}

#[test]
#[should_panic(expected = "the state changed in storage")]
fn the_kit_finds_a_field_that_is_not_stored() {
    kit::state_survives_storage::<Nim<FORGETS_THE_TURN>>();
}

#[test]
#[should_panic(expected = "index out of bounds")]
fn the_kit_finds_a_reader_that_trusts_its_bytes() {
    kit::damaged_storage_never_panics::<Nim<TRUSTS_STORAGE>>();
}

#[test]
#[should_panic(expected = "the view tells")]
fn the_kit_finds_a_secret_in_a_view() {
    kit::secrets_change_nothing_that_others_see::<Nim<LEAKY_VIEW>>();
}

#[test]
#[should_panic(expected = "a refusal tells")]
fn the_kit_finds_a_secret_in_a_refusal() {
    kit::secrets_change_nothing_that_others_see::<Nim<LEAKY_REFUSAL>>();
}

#[test]
#[should_panic(expected = "forfeited in this order")]
fn the_kit_finds_a_forfeit_that_wins() {
    kit::forfeits_rank_last::<Nim<FORFEIT_WINS>>();
}

#[test]
#[should_panic(expected = "the view tells")]
fn the_kit_finds_an_imagined_state_that_does_not_fit() {
    kit::imagined_states_fit_the_view::<Nim<IMAGINES_WILDLY>>();
}
