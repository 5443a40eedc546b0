//! Droid RPS: a chequered board with squares from a1 to g6, and the viewer's camp at the bottom.

use parlor_proto::games::droid_rps::v1::r#move::Action;
use parlor_proto::games::droid_rps::v1::{self as droid, Encounter, Kind, Piece, Square, Verdict, View, Weapon};
use parlor_proto::v1::{Move, Moved, game_effect, r#move};

use super::{Board, Scene, Word, counted, faint, mark, paint};

const COLUMNS: &str = "abcdefg";
const ROWS: u32 = 6;
const WEAPONS: [(Weapon, &str); 3] = [(Weapon::Rock, "rock"), (Weapon::Paper, "paper"), (Weapon::Scissors, "scissors")];
const LEGEND: [&str; 6] = [
    "R P S  rock, paper, scissors",
    "F T    flag, trap",
    "?      hidden",
    "~      hidden, but has moved",
    "!      seen by both",
    "[ ]    in a shootout",
];

fn action(made: &Move) -> Option<&Action> {
    match &made.game {
        Some(r#move::Game::DroidRps(made)) => made.action.as_ref(),
        _ => None,
    }
}

fn square_name(square: Option<Square>) -> String {
    let Square { column, row } = square.unwrap_or_default();
    format!("{}{}", COLUMNS.chars().nth(column as usize).unwrap_or('?'), row.saturating_add(1))
}

fn weapon_name(number: i32) -> &'static str {
    WEAPONS.iter().find(|(weapon, _)| *weapon as i32 == number).map_or("?", |(_, name)| name)
}

fn face(piece: &Piece) -> String {
    let letter = match piece.kind() {
        Kind::Droid => weapon_name(piece.weapon)[..1].to_uppercase(),
        Kind::Flag => "F".into(),
        Kind::Trap => "T".into(),
        _ if piece.moved => "~".into(),
        _ => "?".into(),
    };
    paint(piece.seat, format!("{}{letter}{}", mark(piece.seat), if piece.revealed { '!' } else { ' ' }))
}

fn outcome(met: &Encounter) -> String {
    let (attacker, defender) = (weapon_name(met.attacker_weapon), weapon_name(met.defender_weapon));
    match met.verdict() {
        Verdict::AttackerWins => format!("the attacker's {attacker} beats {defender}"),
        Verdict::DefenderWins => format!("the defender's {defender} beats {attacker}"),
        Verdict::Tie => format!("{attacker} meets {defender}, so both pick anew"),
        Verdict::Trapped => "it is the trap".into(),
        Verdict::FlagTaken => "it is the flag".into(),
        Verdict::Unspecified => "a fight".into(),
    }
}

impl Board for View {
    fn draw(&self, scene: &Scene) -> Vec<String> {
        let cell = |column, row| {
            let here = Some(Square { column, row });
            let fighting = self.shootout.is_some_and(|shootout| shootout.attacker == here || shootout.defender == here);
            match self.pieces.iter().find(|piece| piece.square == here) {
                Some(piece) if fighting => format!("[{}]", face(piece)),
                Some(piece) => format!(" {} ", face(piece)),
                None => faint("  ·  "),
            }
        };
        let mut rows: Vec<u32> = (0..ROWS).collect();
        if scene.seat != Some(1) {
            rows.reverse();
        }
        let letters: String = COLUMNS.chars().map(|letter| format!("  {letter}  ")).collect();
        let rule = faint(format!("  +{}+", "-".repeat(letters.len())));
        let body = rows.into_iter().zip(LEGEND).map(|(row, legend)| {
            let cells: String = (0..COLUMNS.len() as u32).map(|column| cell(column, row)).collect();
            format!("{} {wall}{cells}{wall}   {}", row + 1, faint(legend), wall = faint('|'))
        });
        [rule.clone()].into_iter().chain(body).chain([rule, format!("   {letters}")]).collect()
    }

    fn standing(&self, seat: u32) -> Option<String> {
        Some(counted(self.pieces.iter().filter(|piece| piece.seat == seat).count(), "piece", "pieces"))
    }

    fn describe(&self, moved: &Moved) -> Option<String> {
        let Some(game_effect::Game::DroidRps(effect)) = &moved.effect.as_ref()?.game else { return None };
        Some(match (moved.r#move.as_ref().and_then(action), &effect.encounter) {
            (Some(Action::Step(step)), None) => {
                format!("steps from {} to {}", square_name(step.origin), square_name(step.target))
            }
            (Some(Action::Step(step)), Some(met)) => {
                format!("attacks {} from {}: {}", square_name(step.target), square_name(step.origin), outcome(met))
            }
            (_, Some(met)) => format!("picks a weapon: {}", outcome(met)),
            _ if self.shootout.is_some() => "picks a weapon".into(),
            _ => "deploys".into(),
        })
    }

    fn spell(&self, chosen: &Move, _: &[Move]) -> Vec<Word> {
        match action(chosen) {
            Some(Action::Deploy(deploy)) => vec![
                Word::new("Where does your flag stand?", square_name(deploy.flag)),
                Word::new("And your trap?", square_name(deploy.trap)),
            ],
            Some(Action::Step(step)) => {
                vec![
                    Word::new("Which droid?", square_name(step.origin)),
                    Word::new("Where to?", square_name(step.target)),
                ]
            }
            Some(Action::Shoot(weapon)) => vec![Word::new("A shootout! Which weapon?", weapon_name(*weapon))],
            None => Vec::new(),
        }
    }

    fn last_question(&self, chosen: &Move) -> Option<&'static str> {
        matches!(action(chosen), Some(Action::Deploy(_))).then_some(
            "Press Enter to shuffle your droids, or type their 12 weapons, four each of\n\
             r, p and s, from a to g and the lower-numbered row first",
        )
    }

    fn complete(&self, chosen: &Move, answer: &str) -> Result<Move, &'static str> {
        let Some(Action::Deploy(deploy)) = action(chosen) else { return Ok(chosen.clone()) };
        let weapon =
            |letter| WEAPONS.iter().find(|(_, name)| name.starts_with(letter)).map(|&(weapon, _)| weapon as i32);
        let weapons: Vec<i32> = answer.chars().map(weapon).collect::<Option<_>>().ok_or("Use only r, p and s.")?;
        let four_of = |kind: Weapon| weapons.iter().filter(|&&weapon| weapon == kind as i32).count() == 4;
        if !weapons.is_empty() && !WEAPONS.iter().all(|&(kind, _)| four_of(kind)) {
            return Err("It takes four each of r, p and s, as in rpsrpsrpsrps.");
        }
        let action = Some(Action::Deploy(droid::Deploy { weapons, ..deploy.clone() }));
        Ok(Move { game: Some(r#move::Game::DroidRps(droid::Move { action })) })
    }
}
