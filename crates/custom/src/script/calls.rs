//! Calls a script's hooks, and holds what they give to the contract.

use std::sync::atomic::Ordering::Relaxed;

use parlor_engine::{Chance, FairChance, Seat, SeatSet};
use parlor_games::Fault;
use rquickjs::function::Args;
use rquickjs::{Ctx, Object, Value};

use super::exports::Exports;
use super::instance::Instance;
use super::thrown::{Kind, Thrown};
use super::values::{KeyOrder, Unfit, Writer, length};
use crate::hooks::{Hook, Hooks, Result};
use crate::limits::{Budget, CALL, LEGAL_MOVES, LEGAL_MOVES_BYTES, MESSAGE, STATE, Size};

pub(super) struct Calls<'a, 'js> {
    instance: &'a Instance,
    js: Ctx<'js>,
    exports: Exports<'js>,
    writer: Writer<'js>,
    state: State<'js>,
    /// The hook that last changed the state.
    author: Hook,
    /// What that hook returned.
    returned: Option<Value<'js>>,
}

enum State<'js> {
    /// Not parsed until a hook that the game has needs it.
    Text(String),
    Value(Value<'js>),
}

impl<'a, 'js> Calls<'a, 'js> {
    pub fn new(instance: &'a Instance, js: Ctx<'js>) -> Result<Self> {
        let Some((exports, writer)) = Exports::kept_in(&js).zip(Writer::new(&js).ok()) else {
            instance.cut_off.store(true, Relaxed);
            return Err(instance.source.fault(None, "holds too much memory; keep nothing outside `state`"));
        };
        Ok(Self {
            instance,
            js,
            exports,
            writer,
            state: State::Text(String::new()),
            author: Hook::Start,
            returned: None,
        })
    }

    fn state(&mut self, hook: Hook) -> Result<Value<'js>> {
        let value = match &mut self.state {
            State::Value(value) => return Ok(value.clone()),
            State::Text(text) => self.js.json_parse(std::mem::take(text)).map_err(|error| self.thrown(hook, error))?,
        };
        self.state = State::Value(value.clone());
        Ok(value)
    }

    fn parse(&self, hook: Hook, text: &str) -> Result<Value<'js>> {
        self.js.json_parse(text).map_err(|error| self.thrown(hook, error))
    }

    fn number(&self, number: u8) -> Value<'js> {
        Value::new_int(self.js.clone(), number.into())
    }

    /// A hook that the game lacks gives `undefined`.
    fn call(&self, hook: Hook, arguments: &[Value<'js>]) -> Result<Value<'js>> {
        let Some(function) = self.exports.get(hook) else { return Ok(Value::new_undefined(self.js.clone())) };
        self.instance.meter.lock().begin_call();
        self.instance.host.lock().lines = 0;
        let mut list = Args::new(self.js.clone(), arguments.len());
        let pushed = list.this(self.exports.game.clone()).and_then(|()| list.push_args(arguments));
        pushed.and_then(|()| function.call_arg(list)).map_err(|error| self.thrown(hook, error))
    }

    /// Calls a hook with `ctx` as its last argument, and gives its effect too.
    fn call_with_ctx(
        &mut self,
        hook: Hook,
        arguments: &[Value<'js>],
        chance: &mut FairChance,
    ) -> Result<(Value<'js>, Option<String>)> {
        self.author = hook;
        self.instance.host.lock().chance = Some(chance.clone());
        let result = self.call(hook, &[arguments, &[self.exports.ctx.clone().into_value()]].concat());
        let mut host = self.instance.host.lock();
        *chance = host.chance.take().unwrap_or(chance.clone());
        let effect = host.effect.take();
        Ok((self.returned.insert(result?).clone(), effect))
    }

    /// Calls an optional hook with the state, the seat and perhaps a move.
    fn ask(&mut self, hook: Hook, seat: Seat, chosen: Option<&str>) -> Result<Value<'js>> {
        if self.exports.get(hook).is_none() {
            return Ok(Value::new_undefined(self.js.clone()));
        }
        let mut arguments = vec![self.state(hook)?, self.number(seat.0)];
        arguments.extend(chosen.map(|chosen| self.parse(hook, chosen)).transpose()?);
        self.call(hook, &arguments)
    }

    fn yes_or_no(&mut self, hook: Hook, seat: Seat, chosen: Option<&str>) -> Result<Option<bool>> {
        let answer = self.ask(hook, seat, chosen)?;
        answer.get().map_err(|_| self.blame(hook, "must return true or false"))
    }

    /// `condition && "sentence"` gives false, which counts as nothing.
    fn sentence(&self, hook: Hook, answer: Value<'js>) -> Result<Option<String>> {
        match answer.as_string().map(|sentence| sentence.to_string_lossy()) {
            Some(sentence) => Ok(Some(sentence.map_err(|error| self.thrown(hook, error))?).filter(|it| !it.is_empty())),
            None if answer.type_of().is_void() || answer.as_bool() == Some(false) => Ok(None),
            None => Err(self.blame(hook, "must return a sentence that refuses, or nothing at all")),
        }
    }

    /// The items of a list of at most `most`; `None` for anything else.
    fn items(&self, hook: Hook, value: &Value<'js>, most: usize) -> Result<Option<Vec<Value<'js>>>> {
        let read = || {
            let Some(list) = value.as_array() else { return Ok(None) };
            let count = length(list)?;
            (count <= most).then(|| (0..count).map(|at| list.get(at)).collect()).transpose()
        };
        read().map_err(|error| self.thrown(hook, error))
    }

    /// The seat's legal moves as the script made them.
    fn listed_moves(&mut self, seat: Seat) -> Result<Vec<Value<'js>>> {
        let listed = self.ask(Hook::LegalMoves, seat, None)?;
        let problem = match self.items(Hook::LegalMoves, &listed, LEGAL_MOVES)? {
            Some(moves) if !moves.is_empty() => return Ok(moves),
            Some(_) => {
                "gives no move for a seat that is to move; list a pass, or leave the seat out of `toMove`".into()
            }
            None if listed.is_array() => {
                format!("gives over {LEGAL_MOVES} moves; list some, and judge them in `check`")
            }
            None => "must return a list of moves".into(),
        };
        Err(self.blame(Hook::LegalMoves, &problem))
    }

    /// `subject` is what the value is to the hook.
    fn write(&self, hook: Hook, subject: &str, value: &Value<'js>, limit: Size, order: KeyOrder) -> Result<String> {
        self.writer.write(value, limit, order).map_err(|unfit| match unfit {
            Unfit::Thrown(error) => self.thrown(hook, error),
            Unfit::Value { problem, path } => {
                let fault = self.blame(hook, &format!("gives a {subject} that {problem}"));
                fault.with_detail(format!(
                    "at {subject}{}",
                    path.chars().take(80).flat_map(char::escape_debug).collect::<String>()
                ))
            }
        })
    }

    fn thrown(&self, hook: Hook, error: rquickjs::Error) -> Box<Fault> {
        let overrun = self.instance.meter.lock().overrun.take();
        let Thrown { line, message, kind } = Thrown::catch(&self.js, error);
        if overrun.is_some() || kind == Kind::OutOfMemory {
            self.instance.cut_off.store(true, Relaxed);
        }
        let mut fault = match (overrun, kind) {
            (Some(limit), _) => self.blame(hook, &format!("takes over {limit}; look for a loop that does not end")),
            (_, Kind::OutOfMemory) => {
                self.blame(hook, &format!("takes over {} MiB; look for a list that keeps growing", CALL.memory >> 20))
            }
            (_, Kind::OutOfStack) => {
                self.blame(hook, "nests its calls too deeply; look for a recursion that does not end")
            }
            (_, Kind::Explained) => self.blame(hook, &format!("failed: {message}")),
            (_, Kind::Other) => self.blame(hook, "threw an error; mend that line").with_detail(message),
        };
        fault.line = line.or(fault.line);
        fault
    }
}

impl Hooks for Calls<'_, '_> {
    fn load(&mut self, state: &str) -> Result<()> {
        self.state = State::Text(state.into());
        Ok(())
    }

    fn save(&mut self) -> Result<String> {
        match &self.state {
            State::Text(text) => Ok(text.clone()),
            State::Value(value) => self.write(self.author, "state", value, STATE, KeyOrder::Kept),
        }
    }

    fn check_options(&mut self, options: &str, seats: u8) -> Result<Option<String>> {
        let hook = Hook::CheckOptions;
        self.sentence(hook, self.call(hook, &[self.parse(hook, options)?, self.number(seats)])?)
    }

    fn start(&mut self, seats: u8, options: &str, chance: &mut FairChance) -> Result<()> {
        let setup = self.parse(Hook::Start, &format!(r#"{{"seats":{seats},"options":{options}}}"#))?;
        self.state = State::Value(self.call_with_ctx(Hook::Start, &[setup], chance)?.0);
        Ok(())
    }

    fn seats_to_move(&mut self, seats: u8) -> Result<SeatSet> {
        let (hook, state) = (Hook::ToMove, self.state(Hook::ToMove)?);
        let named = self.items(hook, &self.call(hook, &[state])?, seats.into())?;
        let seat = |value: &Value<'_>| Seat::all(seats).find(|seat| value.as_number() == Some(seat.0.into()));
        let distinct =
            |named: Vec<_>| named.iter().map(seat).collect::<Option<SeatSet>>().filter(|set| set.len() == named.len());
        named.and_then(distinct).ok_or_else(|| {
            self.blame(
                hook,
                &format!("must return a list of different seats from 0 to {}, or [] at the end", seats - 1),
            )
        })
    }

    fn legal_moves(&mut self, seat: Seat) -> Result<Vec<String>> {
        let (hook, mut bytes) = (Hook::LegalMoves, 0);
        let listed = self.listed_moves(seat)?;
        let write = |value| {
            let text = self.write(hook, "move", value, MESSAGE, KeyOrder::Canonical)?;
            bytes += text.len();
            if bytes > LEGAL_MOVES_BYTES {
                let most = LEGAL_MOVES_BYTES >> 10;
                return Err(self.blame(hook, &format!("gives over {most} KiB; list some, and judge them in `check`")));
            }
            Ok(text)
        };
        listed.iter().map(write).collect()
    }

    fn check(&mut self, seat: Seat, chosen: &str) -> Result<Option<String>> {
        let answer = self.ask(Hook::Check, seat, Some(chosen))?;
        self.sentence(Hook::Check, answer)
    }

    fn apply(&mut self, seat: Seat, chosen: &str, chance: &mut FairChance) -> Result<String> {
        let arguments = [self.state(Hook::Apply)?, self.number(seat.0), self.parse(Hook::Apply, chosen)?];
        Ok(self.call_with_ctx(Hook::Apply, &arguments, chance)?.1.unwrap_or_else(|| "null".into()))
    }

    fn view(&mut self, seat: Option<Seat>) -> Result<String> {
        let seat = seat.map_or_else(|| Value::new_null(self.js.clone()), |seat| self.number(seat.0));
        let arguments = [self.state(Hook::View)?, seat];
        self.write(Hook::View, "view", &self.call(Hook::View, &arguments)?, STATE, KeyOrder::Kept)
    }

    fn scores(&mut self, seats: u8) -> Result<Vec<f64>> {
        let (hook, state) = (Hook::Scores, self.state(Hook::Scores)?);
        let scores =
            self.items(hook, &self.call(hook, &[state])?, seats.into())?.filter(|all| all.len() == usize::from(seats));
        // Adding zero turns -0 into 0.
        let finite = |score: &Value<'_>| score.as_number().filter(|score| score.is_finite()).map(|score| score + 0.0);
        let scores = scores.and_then(|scores| scores.iter().map(finite).collect());
        scores.ok_or_else(|| self.blame(hook, &format!("must return a list of {seats} numbers, one for each seat")))
    }

    fn is_secret(&mut self, seat: Seat, chosen: &str) -> Result<Option<bool>> {
        self.yes_or_no(Hook::IsSecret, seat, Some(chosen))
    }

    fn turn_goes_on(&mut self, seat: Seat) -> Result<Option<bool>> {
        self.yes_or_no(Hook::TurnGoesOn, seat, None)
    }

    fn can_forfeit(&mut self, seat: Seat) -> Result<Option<bool>> {
        self.yes_or_no(Hook::CanForfeit, seat, None)
    }

    fn forfeit(&mut self, seat: Seat, chance: &mut FairChance) -> Result<bool> {
        if self.exports.get(Hook::Forfeit).is_none() {
            return Ok(false);
        }
        let arguments = [self.state(Hook::Forfeit)?, self.number(seat.0)];
        self.call_with_ctx(Hook::Forfeit, &arguments, chance).map(|_| true)
    }

    fn imagine(&mut self, view: &str, seat: Seat, chance: &mut FairChance) -> Result<bool> {
        if self.exports.get(Hook::Imagine).is_none() {
            return Ok(false);
        }
        let arguments = [self.parse(Hook::Imagine, view)?, self.number(seat.0)];
        self.state = State::Value(self.call_with_ctx(Hook::Imagine, &arguments, chance)?.0);
        Ok(true)
    }

    fn blame(&self, hook: Hook, problem: &str) -> Box<Fault> {
        let (name, source) = (hook.name(), &self.instance.source);
        let line = self.exports.get(hook).and_then(|function| Object::get(function, "lineNumber").ok());
        let problem = format!("`{name}` {problem}");
        line.map_or_else(|| source.fault_at(name, &problem), |line| source.fault(Some(line), &problem))
    }

    fn apply_any(&mut self, seat: Seat, chance: &mut FairChance) -> Result<usize> {
        let moves = self.listed_moves(seat)?;
        let chosen = moves[chance.below(moves.len() as u32) as usize].clone();
        let arguments = [self.state(Hook::Apply)?, self.number(seat.0), chosen];
        self.call_with_ctx(Hook::Apply, &arguments, chance).map(|_| moves.len())
    }

    fn returned(&self) -> Option<String> {
        self.write(self.author, "result", self.returned.as_ref()?, STATE, KeyOrder::Kept).ok()
    }

    fn steps(&self) -> u64 {
        self.instance.meter.lock().steps
    }

    fn limit_calls(&mut self, steps: u64) {
        self.instance.meter.lock().begin_work(Budget { steps, ..CALL }, None);
    }

    fn file_bytes(&self) -> usize {
        self.instance.source.bytes().len()
    }

    fn discard(&mut self) {
        self.instance.cut_off.store(true, Relaxed);
    }
}
