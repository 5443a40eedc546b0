//! Playing a game by a script, for the tests of its rules.

use parlor_engine::{Chance, Game, Seat};

/// Gives these draws, and panics if asked for more.
pub(crate) struct Draws<'a>(pub(crate) &'a [u32]);

impl Chance for Draws<'_> {
    fn below(&mut self, n: u32) -> u32 {
        let draw = *self.0.split_off_first().expect("the game drew more than the script holds");
        assert!(draw < n, "{draw} is not below {n}");
        draw
    }
}

/// Short ways to ask and move, for the lowest seat that is to move.
pub(crate) trait Scripted: Game {
    fn mover(&self) -> Seat {
        self.to_move().first().expect("the game is over")
    }

    fn moves(&self) -> Vec<Self::Move> {
        let mut moves = Vec::new();
        self.legal_moves(self.mover(), &mut moves);
        moves
    }

    #[track_caller]
    fn foul(&self, chosen: Self::Move) -> Self::Foul {
        assert!(!self.moves().contains(&chosen), "{chosen:?} is listed");
        self.check(self.mover(), chosen).expect_err("the move is accepted")
    }

    /// Makes a legal move that draws nothing.
    #[track_caller]
    fn make(&mut self, chosen: Self::Move) -> Self::Effect {
        self.make_as(self.mover(), chosen, &[])
    }

    /// Makes a legal move that draws exactly `draws`.
    #[track_caller]
    fn make_as(&mut self, seat: Seat, chosen: Self::Move, draws: &[u32]) -> Self::Effect {
        assert!(self.to_move().contains(seat), "{seat:?} is not to move");
        assert_eq!(self.check(seat, chosen), Ok(()));
        let mut draws = Draws(draws);
        let effect = self.apply(seat, chosen, &mut draws);
        assert_eq!(draws.0, [0; 0], "draws are left over");
        effect
    }

    #[track_caller]
    fn result(&self) -> Vec<u8> {
        self.places().expect("the game is not over").to_vec()
    }
}

impl<G: Game> Scripted for G {}
