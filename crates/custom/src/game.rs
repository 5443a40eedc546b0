//! The [`Rules`] of a studio's game, made from its hooks.

use parlor_engine::{FairChance, Level, Seat, SeatSet, Viewer};
use parlor_games::{Description, Detail, GameError, Made, Rejection, Rules, Saved, Sight, Step};
use parlor_proto::v1 as pb;

use crate::hooks::{Code, Hook, Hooks, Purpose};
use crate::limits::{MESSAGE, one_line};
use crate::packing::{self, Base};
use crate::recent::{RecentViews, Views};
use crate::table::Table;
use crate::{bot, json, options};

type Result<T> = std::result::Result<T, GameError>;

/// One version of a studio's game. A [`Source`](crate::Source) makes one.
pub struct CustomGame {
    id: String,
    version: String,
    code: Box<dyn Code>,
    recent: RecentViews,
}

impl CustomGame {
    pub(crate) fn new(id: &str, version: &str, code: impl Code + 'static) -> Self {
        Self { id: id.into(), version: version.into(), code: Box::new(code), recent: RecentViews::default() }
    }

    pub(crate) fn with_hooks<T>(&self, purpose: Purpose, work: impl FnOnce(&mut dyn Hooks) -> Result<T>) -> Result<T> {
        let mut result = Err(GameError::Damaged);
        self.code.run(purpose, Box::new(|hooks| result = work(hooks)))?;
        result
    }

    /// Finishes a step whose hook has left `state`: finds who is to move, and makes sure that everyone can see it.
    fn settle(&self, hooks: &mut dyn Hooks, base: &Base, mut table: Table, state: &str, by: Cause) -> Result<Step> {
        let mut to_move = fresh(hooks, state)?.seats_to_move(table.seats)?;
        let scores = if to_move.is_empty() { fresh(hooks, state)?.scores(table.seats)? } else { Vec::new() };
        if by == Cause::LastForfeit {
            to_move = SeatSet::NONE;
        } else if to_move.iter().any(|seat| table.has_forfeited(seat)) {
            return Err(hooks
                .blame(Hook::ToMove, "names a seat that has forfeited; have `forfeit` take it out")
                .into());
        }
        table.pass_turn(to_move, if let Cause::Move(seat) = by { Some(seat) } else { None });

        let spectator = fresh(hooks, state)?.view(None)?;
        let mut views = Views { spectator, seats: Vec::new(), legal_moves: Vec::new() };
        for seat in Seat::all(table.seats) {
            views.seats.push(fresh(hooks, state)?.view(Some(seat))?);
            views.legal_moves.push(if to_move.contains(seat) {
                fresh(hooks, state)?.legal_moves(seat)?
            } else {
                vec![]
            });
        }
        let mut step = Step::new(base.pack(&table, state)?, to_move, to_move.is_empty().then(|| table.places(&scores)));
        step.scores = scores;
        self.recent.put(&step.game, views);
        Ok(step)
    }

    /// The sentence that refuses a move.
    fn judge(
        &self,
        hooks: &mut dyn Hooks,
        game: &Saved,
        state: &str,
        seat: Seat,
        chosen: &str,
    ) -> Result<Option<String>> {
        if self.description()?.partial_legal_moves {
            return Ok(fresh(hooks, state)?.check(seat, chosen)?);
        }
        let has_it = |moves: &[String]| moves.iter().any(|listed| listed == chosen);
        let listed = match self.recent.get(game) {
            Some(views) => has_it(&views.legal_moves[seat.index()]),
            None => has_it(&fresh(hooks, state)?.legal_moves(seat)?),
        };
        Ok((!listed).then(|| "that is not one of your legal moves; send one from position.legal_moves".into()))
    }

    fn wrong_game(&self, field: &str) -> GameError {
        Rejection::WrongGame(format!("`{field}` is for another game than {}; set `{field}.json`", self.id)).into()
    }
}

/// What led to a state.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    Start,
    Move(Seat),
    Forfeit,
    /// A forfeit after which the game cannot go on, whatever `toMove` says.
    LastForfeit,
}

/// Each hook that only reads gets the state as it is stored, so one that changes it harms nothing.
fn fresh<'a>(hooks: &'a mut dyn Hooks, state: &str) -> Result<&'a mut dyn Hooks> {
    hooks.load(state)?;
    Ok(hooks)
}

pub(crate) fn json_options(options: &pb::GameOptions) -> Option<&str> {
    if let Some(pb::game_options::Game::Json(text)) = &options.game { Some(text) } else { None }
}

pub(crate) fn json_move(text: String) -> pb::Move {
    pb::Move { game: Some(pb::r#move::Game::Json(text)) }
}

fn position(sight: Sight, table: &Table, view: String, legal_moves: Vec<String>) -> pb::Position {
    pb::Position {
        view: Some(pb::GameView { game: Some(pb::game_view::Game::Json(view)) }),
        legal_moves: legal_moves.into_iter().map(json_move).collect(),
        ..sight.summary(table.to_move)
    }
}

/// The viewer's seat, if the table has it.
fn seat_of(sight: Sight, table: &Table) -> Option<Seat> {
    if let Viewer::Seat(seat) = sight.viewer { Some(seat).filter(|seat| seat.0 < table.seats) } else { None }
}

impl Rules for CustomGame {
    fn id(&self) -> &str {
        &self.id
    }

    fn version(&self) -> &str {
        &self.version
    }

    fn description(&self) -> Result<&Description> {
        Ok(self.code.description()?)
    }

    fn options(&self, given: Option<&pb::GameOptions>, seats: u8) -> Result<pb::GameOptions> {
        let given = match given.filter(|given| given.game.is_some()) {
            Some(given) => json_options(given).ok_or_else(|| self.wrong_game("options"))?,
            None => "{}",
        };
        let options = options::overlay(json_options(&self.description()?.default_options).unwrap_or("{}"), given)?;
        match self.with_hooks(Purpose::Play, |hooks| Ok(hooks.check_options(&options, seats)?))? {
            Some(sentence) => Err(Rejection::Malformed(one_line(&sentence)).into()),
            None => Ok(pb::GameOptions { game: Some(pb::game_options::Game::Json(options)) }),
        }
    }

    fn start(&self, seats: u8, options: &pb::GameOptions, chance: &mut FairChance) -> Result<Step> {
        if !self.description()?.seats.contains(&seats) {
            return Err(Rejection::Illegal(format!("{} is not played with {seats} seats", self.id)).into());
        }
        // The table may have had more seats when its options were checked.
        let options = self.options(Some(options), seats)?;
        self.with_hooks(Purpose::Play, |hooks| {
            hooks.start(seats, json_options(&options).unwrap_or("{}"), chance)?;
            let state = hooks.save()?;
            self.settle(hooks, &Base::new(&state)?, Table::new(seats), &state, Cause::Start)
        })
    }

    fn play(&self, game: &Saved, seat: Seat, chosen: &pb::Move, chance: &mut FairChance) -> Result<(Step, Made)> {
        let chosen = match &chosen.game {
            Some(pb::r#move::Game::Json(text)) => canonical_move(text)?,
            Some(_) => return Err(self.wrong_game("move")),
            None => return Err(Rejection::Malformed("the move is empty; set `move.json`".into()).into()),
        };
        let (base, table, state) = packing::unpack(game)?;
        if !table.to_move.contains(seat) {
            return Err(Rejection::Illegal(format!("seat {} is not to move", seat.0)).into());
        }
        self.with_hooks(Purpose::Play, |hooks| {
            if let Some(sentence) = self.judge(hooks, game, &state, seat, &chosen)? {
                return Err(Rejection::Illegal(one_line(&sentence)).into());
            }
            let mut made = Made::default();
            made.secret = fresh(hooks, &state)?.is_secret(seat, &chosen)?.unwrap_or(table.contested.contains(seat));
            made.effect.game = Some(pb::game_effect::Game::Json(fresh(hooks, &state)?.apply(seat, &chosen, chance)?));
            let state = hooks.save()?;
            let step = self.settle(hooks, &base, table, &state, Cause::Move(seat))?;
            made.turn_goes_on = step.to_move.contains(seat) && fresh(hooks, &state)?.turn_goes_on(seat)? == Some(true);
            Ok((step, made))
        })
    }

    fn can_forfeit(&self, game: &Saved, seat: Seat) -> Result<bool> {
        let (_, table, state) = packing::unpack(game)?;
        if table.to_move.is_empty() || seat.0 >= table.seats || table.has_forfeited(seat) {
            return Ok(false);
        }
        self.with_hooks(Purpose::Play, |hooks| Ok(fresh(hooks, &state)?.can_forfeit(seat)?.unwrap_or(true)))
    }

    fn forfeit(&self, game: &Saved, seats: SeatSet, chance: &mut FairChance) -> Result<Step> {
        let (base, mut table, mut state) = packing::unpack(game)?;
        table.forfeits.push(seats);
        self.with_hooks(Purpose::Play, |hooks| {
            let mut goes_on = table.seats_left() >= 2;
            for seat in seats.iter() {
                // One of several forfeits may already have ended the game.
                if !fresh(hooks, &state)?.seats_to_move(table.seats)?.is_empty() {
                    goes_on &= fresh(hooks, &state)?.forfeit(seat, chance)?;
                    state = hooks.save()?;
                }
            }
            self.settle(hooks, &base, table, &state, if goes_on { Cause::Forfeit } else { Cause::LastForfeit })
        })
    }

    /// A studio's game gives no place before its end, so every seat that has not forfeited is in play.
    fn places_if_drawn(&self, game: &Saved) -> Result<Option<Vec<u32>>> {
        Ok(Some(packing::unpack(game)?.1.places(&[])))
    }

    fn show(&self, game: &Saved, sight: Sight) -> Result<pb::Position> {
        if let Some(shown) = self.show_at_once(game, sight) {
            return shown;
        }
        let (_, table, state) = packing::unpack(game)?;
        self.with_hooks(Purpose::Show, |hooks| {
            let view = fresh(hooks, &state)?.view(seat_of(sight, &table))?;
            let legal_moves = match sight.mover(table.to_move) {
                Some(seat) => fresh(hooks, &state)?.legal_moves(seat)?,
                None => Vec::new(),
            };
            Ok(position(sight, &table, view, legal_moves))
        })
    }

    fn show_at_once(&self, game: &Saved, sight: Sight) -> Option<Result<pb::Position>> {
        if sight.detail == Detail::Summary {
            return Some(packing::table(game).map(|table| sight.summary(table.to_move)));
        }
        if sight.viewer == Viewer::Referee {
            return Some(packing::unpack(game).map(|(_, table, state)| position(sight, &table, state, Vec::new())));
        }
        let views = self.recent.get(game)?;
        Some(packing::table(game).map(|table| {
            let view = seat_of(sight, &table).map_or(&views.spectator, |seat| &views.seats[seat.index()]);
            let legal_moves = sight.mover(table.to_move).map(|seat| views.legal_moves[seat.index()].clone());
            position(sight, &table, view.clone(), legal_moves.unwrap_or_default())
        }))
    }

    fn bot(&self, game: &Saved, seat: Seat, level: Level, seed: u64) -> Result<Vec<pb::Move>> {
        let (_, table, state) = packing::unpack(game)?;
        let (view, legal_moves) = self.with_hooks(Purpose::Show, |hooks| {
            Ok((fresh(hooks, &state)?.view(Some(seat))?, fresh(hooks, &state)?.legal_moves(seat)?))
        })?;
        let decision = bot::Decision { table: &table, seat, view: &view, legal_moves };
        Ok(bot::choose(self, decision, level, seed).into_iter().map(json_move).collect())
    }
}

/// A move's canonical JSON, or its refusal.
pub fn canonical_move(text: &str) -> std::result::Result<String, Rejection> {
    json::canonical(text, MESSAGE).map_err(|error| Rejection::Malformed(format!("move.json {error}")))
}
