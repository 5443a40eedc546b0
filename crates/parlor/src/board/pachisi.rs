//! Pachisi: the cross of 40 fields, with a yard in each corner. Pieces that may move are numbered.

use parlor_proto::games::pachisi::v1::r#move::Action;
use parlor_proto::games::pachisi::v1::{Hit, Team, View};
use parlor_proto::v1::{Move, Moved, game_effect, r#move};

use super::{Board, Scene, Word, faint, mark, paint};

const SIDE: usize = 11;
const FIELDS: u32 = 40;
/// A quarter of the ring, as row and column. The other quarters are this one, turned.
const QUARTER: [(usize, usize); 10] = [(4, 0), (4, 1), (4, 2), (4, 3), (4, 4), (3, 4), (2, 4), (1, 4), (0, 4), (0, 5)];
const YARD: [(usize, usize); 4] = [(0, 0), (0, 1), (1, 0), (1, 1)];
const ARROWS: [char; 4] = ['>', 'v', '<', '^'];

/// Turns a square clockwise into the quarter that holds `field`.
fn turned(square: (usize, usize), field: u32) -> (usize, usize) {
    (0..field % FIELDS / 10).fold(square, |(row, column), _| (column, SIDE - 1 - row))
}

fn field_square(field: u32) -> (usize, usize) {
    turned(QUARTER[field as usize % 10], field)
}

/// Where a team's piece number `index` stands with this progress.
fn square(team: &Team, index: usize, progress: u32) -> (usize, usize) {
    match progress {
        0 => turned(YARD[index % 4], team.start_field),
        1..=FIELDS => field_square(team.start_field % FIELDS + progress - 1),
        _ => turned((5, (progress - FIELDS).min(4) as usize), team.start_field),
    }
}

fn action(made: &Move) -> Option<&Action> {
    match &made.game {
        Some(r#move::Game::Pachisi(made)) => made.action.as_ref(),
        _ => None,
    }
}

/// An advance in words, after "enter" or "move".
fn journey(origin: u32, target: u32, hit: Option<Hit>) -> String {
    let way = match (origin, target) {
        (0, _) => "a piece out of the yard".into(),
        (_, ..=FIELDS) => format!("from step {origin} to {target}"),
        (..=FIELDS, _) => format!("from step {origin} into the finish"),
        _ => "further into the finish".into(),
    };
    way + &hit.map(|hit| format!(", sending {} back", paint(hit.seat, mark(hit.seat)))).unwrap_or_default()
}

impl Board for View {
    fn draw(&self, scene: &Scene) -> Vec<String> {
        let mut grid = vec![vec!["   ".to_owned(); SIDE]; SIDE];
        let mut put = |(row, column): (usize, usize), text: String| grid[row][column] = text;
        for field in 0..FIELDS {
            put(field_square(field), faint(" · "));
        }
        for (seat, team) in (0..).zip(&self.teams) {
            put(square(team, 0, 1), paint(seat, format!(" {} ", ARROWS[(team.start_field % FIELDS / 10) as usize])));
            for index in 0..4 {
                put(square(team, index, 0), faint(" _ "));
                put(square(team, index, FIELDS + 1 + index as u32), paint(seat, " + "));
            }
        }
        for (seat, team) in (0..).zip(&self.teams) {
            for (index, &progress) in team.pieces.iter().enumerate() {
                let moves_it =
                    |made| matches!(action(made), Some(Action::Advance(advance)) if advance.origin == progress);
                let number = scene.legal.iter().position(moves_it).filter(|_| scene.seat == Some(seat));
                let number =
                    number.filter(|_| progress > 0 || index == 0).map_or(" ".into(), |at| (at + 1).to_string());
                put(square(team, index, progress), format!(" {}{number}", paint(seat, mark(seat))));
            }
        }
        if (1..=6).contains(&self.die) {
            put((5, 5), format!("[{}]", self.die));
        }
        grid.iter().map(|row| row.concat()).collect()
    }

    fn standing(&self, seat: u32) -> Option<String> {
        let pieces = &self.teams.get(seat as usize)?.pieces;
        Some(format!("{} of 4 in the finish", pieces.iter().filter(|&&progress| progress > FIELDS).count()))
    }

    fn describe(&self, moved: &Moved) -> Option<String> {
        let Some(game_effect::Game::Pachisi(effect)) = &moved.effect.as_ref()?.game else { return None };
        Some(match action(moved.r#move.as_ref()?)? {
            Action::Roll(_) if self.die == 0 => format!("rolls a {}, and cannot move", effect.die),
            Action::Roll(_) => format!("rolls a {}", effect.die),
            Action::Advance(advance) => format!("moves {}", journey(advance.origin, effect.target, effect.hit)),
            Action::DeclineHit(_) => "declines to hit".into(),
        })
    }

    fn spell(&self, chosen: &Move, legal: &[Move]) -> Vec<Word> {
        let numbered = Word::new("Which move?", legal.iter().take_while(|&other| other != chosen).count() + 1);
        let landing =
            |origin| self.landings.iter().find(|landing| landing.origin == origin).copied().unwrap_or_default();
        vec![match action(chosen) {
            Some(Action::Advance(advance)) => {
                let landing = landing(advance.origin);
                numbered.meaning(format_args!("move {}", journey(advance.origin, landing.target, landing.hit)))
            }
            Some(Action::DeclineHit(_)) => numbered.meaning("move nothing, rather than hit"),
            _ => Word::new("Throw the die.", "roll"),
        }]
    }
}
