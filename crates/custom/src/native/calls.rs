//! Calls a Rust game's methods, and holds what they give to the contract.

use parlor_engine::{Chance, FairChance, Seat, SeatSet};
use parlor_games::Fault;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::values::{self, Form};
use super::{Context, Game, panics};
use crate::hooks::{Hook, Hooks, Result};
use crate::limits::{LEGAL_MOVES, LEGAL_MOVES_BYTES};

pub(super) struct Calls<G> {
    has_options: bool,
    state: Option<G>,
    /// The text that the state was read from, if it has not changed since. A `Sync` state holds no `Cell`, so only a
    /// method that takes `&mut self` changes it.
    loaded: Option<String>,
    /// The hook that last changed the state.
    author: Hook,
}

impl<G: Game> Calls<G> {
    pub fn new(has_options: bool) -> Self {
        Self { has_options, state: None, loaded: None, author: Hook::Start }
    }

    fn state(&self) -> Result<&G> {
        self.state.as_ref().ok_or_else(|| blame::<G>(self.author, "has left no state"))
    }

    /// Calls a method that only reads the state.
    fn ask<T>(&self, hook: Hook, method: impl FnOnce(&G) -> T) -> Result<T> {
        let state = self.state()?;
        call::<G, _>(hook, || method(state))
    }

    /// Calls a method that makes the next state from this one, and gives its effect.
    fn change(
        &mut self,
        hook: Hook,
        chance: &mut FairChance,
        method: impl FnOnce(&mut Option<G>, &mut Context),
    ) -> Result<Option<String>> {
        (self.loaded, self.author) = (None, hook);
        let mut ctx = Context::new(chance.clone());
        let mut state = self.state.take();
        let result = call::<G, _>(hook, || {
            method(&mut state, &mut ctx);
            state
        });
        *chance = ctx.chance;
        self.state = result.map_err(|mut fault| {
            if let Some(misuse) = ctx.misuse {
                (fault.problem, fault.detail) = (format!("`{}` failed: {misuse}", name(hook)), None);
            }
            fault
        })?;
        Ok(ctx.effect)
    }

    fn listed_moves(&self, seat: Seat) -> Result<Vec<G::Move>> {
        let listed = self.ask(Hook::LegalMoves, |state| state.legal_moves(seat.index()))?;
        if listed.is_empty() {
            let problem = "gives no move for a seat that is to move; list a pass, or leave the seat out of `toMove`";
            return Err(blame::<G>(Hook::LegalMoves, problem));
        }
        if listed.len() > LEGAL_MOVES { Err(too_many::<G>(format!("{LEGAL_MOVES} moves"))) } else { Ok(listed) }
    }

    /// Gives the effect.
    fn make_move(&mut self, seat: Seat, chosen: G::Move, chance: &mut FairChance) -> Result<String> {
        let effect = self.change(Hook::Apply, chance, |state, ctx| {
            if let Some(state) = state {
                state.apply(seat.index(), chosen, ctx);
            }
        })?;
        Ok(effect.unwrap_or_else(|| "null".into()))
    }

    /// The JSON of the options that the game's type reads.
    fn options<'a>(&self, options: &'a str) -> &'a str {
        if self.has_options { options } else { "null" }
    }
}

/// As the trait spells it.
fn name(hook: Hook) -> String {
    let letters = hook.name().chars().flat_map(|c| [c.is_ascii_uppercase().then_some('_'), Some(c)]);
    letters.flatten().map(|c| c.to_ascii_lowercase()).collect()
}

fn blame<G: Game>(hook: Hook, problem: &str) -> Box<Fault> {
    let respell = |text: String, hook: Hook| text.replace(&format!("`{}`", hook.name()), &format!("`{}`", name(hook)));
    Fault::new(G::ID, None, Hook::ALL.into_iter().fold(format!("`{}` {problem}", hook.name()), respell))
}

fn too_many<G: Game>(limit: String) -> Box<Fault> {
    blame::<G>(Hook::LegalMoves, &format!("gives over {limit}; list some, and judge them in `CHECK`"))
}

/// Runs any code of the game's, its `Serialize` and `Deserialize` too.
fn call<G: Game, T>(hook: Hook, code: impl FnOnce() -> T) -> Result<T> {
    panics::catch(code).map_err(|panic| panic.fault(G::ID, format!("`{}` panicked; mend that line", name(hook))))
}

/// `subject` is what the value is to the hook.
fn write<G: Game>(hook: Hook, subject: &str, value: &impl Serialize, form: Form) -> Result<String> {
    call::<G, _>(hook, || values::write(value, form))?.map_err(|unfit| {
        let mut fault = blame::<G>(hook, &format!("gives a {subject} that {}", unfit.problem));
        fault.detail = unfit.message.or((!unfit.path.is_empty()).then(|| format!("at {subject}{}", unfit.path)));
        fault
    })
}

/// Reads a value that the game wrote, or has accepted.
fn read<G: Game, T: DeserializeOwned>(hook: Hook, subject: &str, text: &str) -> Result<T> {
    call::<G, _>(hook, || values::read(text))?.map_err(|message| {
        let mend = "see to its serde attributes, and give a type that has changed a new `VERSION`";
        Fault::new(G::ID, None, format!("a {subject} cannot be read back from its JSON; {mend}")).with_detail(message)
    })
}

/// Has the game judge what a player sent, if that fits its type. Gives the sentence that refuses it.
fn judge<T: Serialize + DeserializeOwned>(
    field: &str,
    text: &str,
    check: impl FnOnce(&T) -> std::result::Result<(), String>,
) -> Option<String> {
    let value = match values::read(text) {
        Ok(value) => value,
        Err(message) => return Some(format!("{field} does not fit this game: {message}")),
    };
    // A large whole number may have been rounded on its way here.
    if let Err(unfit) = values::write(&value, Form::Canonical) {
        return Some(format!("{field} {}", unfit.problem.split(';').next().unwrap_or_default()));
    }
    check(&value).err().map(|sentence| if sentence.is_empty() { format!("the game refuses {field}") } else { sentence })
}

impl<G: Game> Hooks for Calls<G> {
    fn load(&mut self, state: &str) -> Result<()> {
        if self.loaded.as_deref() != Some(state) {
            self.state = Some(read::<G, _>(self.author, "state", state)?);
            self.loaded = Some(state.into());
        }
        Ok(())
    }

    fn save(&mut self) -> Result<String> {
        write::<G>(self.author, "state", self.state()?, Form::State)
    }

    fn check_options(&mut self, options: &str, seats: u8) -> Result<Option<String>> {
        let check = |options: &_| G::check_options(options, seats.into());
        call::<G, _>(Hook::CheckOptions, || judge("options.json", self.options(options), check))
    }

    fn start(&mut self, seats: u8, options: &str, chance: &mut FairChance) -> Result<()> {
        let options = read::<G, _>(Hook::Start, "table's options", self.options(options))?;
        self.change(Hook::Start, chance, |state, ctx| *state = Some(G::start(seats.into(), options, ctx))).map(drop)
    }

    fn seats_to_move(&mut self, seats: u8) -> Result<SeatSet> {
        let named = self.ask(Hook::ToMove, G::to_move)?;
        let found: SeatSet = Seat::all(seats).filter(|seat| named.contains(&seat.index())).collect();
        if found.len() == named.len() {
            return Ok(found);
        }
        Err(self.blame(Hook::ToMove, &format!("must give different seats from 0 to {}, or none at the end", seats - 1)))
    }

    fn legal_moves(&mut self, seat: Seat) -> Result<Vec<String>> {
        let (listed, mut bytes) = (self.listed_moves(seat)?, 0);
        let write = |listed| {
            let text = write::<G>(Hook::LegalMoves, "move", listed, Form::Canonical)?;
            bytes += text.len();
            if bytes > LEGAL_MOVES_BYTES {
                Err(too_many::<G>(format!("{} KiB", LEGAL_MOVES_BYTES >> 10)))
            } else {
                Ok(text)
            }
        };
        listed.iter().map(write).collect()
    }

    fn check(&mut self, seat: Seat, chosen: &str) -> Result<Option<String>> {
        let Some(check) = G::CHECK else { return Ok(None) };
        self.ask(Hook::Check, |state| judge("move.json", chosen, |chosen| check(state, seat.index(), chosen)))
    }

    fn apply(&mut self, seat: Seat, chosen: &str, chance: &mut FairChance) -> Result<String> {
        let chosen = read::<G, _>(Hook::Apply, "move", chosen)?;
        self.make_move(seat, chosen, chance)
    }

    fn apply_any(&mut self, seat: Seat, chance: &mut FairChance) -> Result<usize> {
        let mut listed = self.listed_moves(seat)?;
        let count = listed.len();
        self.make_move(seat, listed.swap_remove(chance.below(count as u32) as usize), chance).map(|_| count)
    }

    fn view(&mut self, seat: Option<Seat>) -> Result<String> {
        let view = self.ask(Hook::View, |state| state.view(seat.map(Seat::index)))?;
        write::<G>(Hook::View, "view", &view, Form::View)
    }

    fn scores(&mut self, seats: u8) -> Result<Vec<f64>> {
        let scores = self.ask(Hook::Scores, G::scores)?;
        if scores.len() != usize::from(seats) || !scores.iter().all(|score| score.is_finite()) {
            return Err(self.blame(Hook::Scores, &format!("must give {seats} finite numbers, one for each seat")));
        }
        // Adding zero turns -0 into 0.
        Ok(scores.into_iter().map(|score| score + 0.0).collect())
    }

    fn is_secret(&mut self, seat: Seat, chosen: &str) -> Result<Option<bool>> {
        let chosen = read::<G, _>(Hook::IsSecret, "move", chosen)?;
        self.ask(Hook::IsSecret, |state| state.is_secret(seat.index(), &chosen))
    }

    fn turn_goes_on(&mut self, seat: Seat) -> Result<Option<bool>> {
        self.ask(Hook::TurnGoesOn, |state| Some(state.turn_goes_on(seat.index())))
    }

    fn can_forfeit(&mut self, seat: Seat) -> Result<Option<bool>> {
        self.ask(Hook::CanForfeit, |state| Some(state.can_forfeit(seat.index())))
    }

    fn forfeit(&mut self, seat: Seat, chance: &mut FairChance) -> Result<bool> {
        let mut goes_on = false;
        self.change(Hook::Forfeit, chance, |state, ctx| {
            goes_on = state.as_mut().is_some_and(|state| state.forfeit(seat.index(), ctx));
        })?;
        Ok(goes_on)
    }

    fn imagine(&mut self, view: &str, seat: Seat, chance: &mut FairChance) -> Result<bool> {
        let (view, mut imagined) = (read::<G, _>(Hook::Imagine, "view", view)?, false);
        self.change(Hook::Imagine, chance, |state, ctx| {
            if let Some(fitting) = G::imagine(view, seat.index(), ctx) {
                (*state, imagined) = (Some(fitting), true);
            }
        })?;
        Ok(imagined)
    }

    fn blame(&self, hook: Hook, problem: &str) -> Box<Fault> {
        blame::<G>(hook, problem)
    }
}
