//! Checks the object that a game's file exports.

use parlor_games::{Description, Fault, same_id};
use rquickjs::{Ctx, Function, Object, Value};

use super::source::Source;
use super::values::{KeyOrder, Unfit, Writer, length};
use crate::hooks::{Declaration, Hook, Result};
use crate::limits::MESSAGE;

/// Turns an error of the engine into the file's fault.
type Failed<'a> = &'a dyn Fn(rquickjs::Error) -> Box<Fault>;

#[derive(Clone)]
pub(super) struct Exports<'js> {
    pub game: Object<'js>,
    /// What the hooks get as `ctx`.
    pub ctx: Object<'js>,
    /// In the order of [`Hook::ALL`].
    hooks: Vec<Option<Function<'js>>>,
}

impl<'js> Exports<'js> {
    pub fn find(source: &Source, exported: Value<'js>, ctx: Object<'js>, failed: Failed<'_>) -> Result<Self> {
        let Some(game) = exported.into_object().filter(|game| !game.is_function() && !game.is_array()) else {
            let problem = "exports no game; write `export default { id: …, … }`, as `parlor game new` shows";
            return Err(source.fault_at("", problem));
        };
        // An optional hook that is misspelt would be left out without a word.
        for key in game.keys::<String>() {
            let key = key.map_err(failed)?;
            let mut members = Hook::ALL.into_iter().map(Hook::name).chain(["id", "title", "seats", "options"]);
            if let Some(meant) = members.find(|member| *member != key && same_id(member, &key)) {
                return Err(source.fault_at(&key, format!("`{key}` is not a member of a game; spell it `{meant}`")));
            }
        }
        let find = |hook: Hook| {
            let (name, signature) = (hook.name(), hook.signature());
            let value: Value = game.get(name).map_err(failed)?;
            let problem = match value.as_function() {
                Some(function) if is_ordinary(function) => return Ok(Some(function.clone())),
                Some(_) => format!("`{name}` must be an ordinary function; take `async` or `*` away"),
                None if !value.is_undefined() => format!("`{name}` must be a function, as in `{signature}`"),
                None if hook.is_required() => format!("the game has no `{name}`; add `{signature}`"),
                None => return Ok(None),
            };
            Err(source.fault_at(if value.is_undefined() { "" } else { name }, problem))
        };
        let hooks = Hook::ALL.into_iter().map(find).collect::<Result<_>>()?;
        Ok(Self { game, ctx, hooks })
    }

    /// The game's id and description.
    pub fn declared(&self, source: &Source, failed: Failed<'_>) -> Result<(String, Description)> {
        let member = |name: &str| self.game.get::<_, Value>(name).map_err(failed);
        let text = |name| Ok::<_, Box<Fault>>(member(name)?.get::<String>().unwrap_or_default());
        let (id, title, options) = (text("id")?, text("title")?, member("options")?);
        let pair = member("seats")?.into_array().filter(|list| length(list).is_ok_and(|length| length == 2));
        let seats = pair.and_then(|pair| pair.get(0).ok().zip(pair.get(1).ok())).unwrap_or_default();
        let refuse = |member, problem| source.fault_at(member, format!("`{member}` {problem}"));
        let options = match Writer::new(options.ctx()).map_err(failed)?.write(&options, MESSAGE, KeyOrder::Canonical) {
            _ if options.is_undefined() => "{}".into(),
            Ok(options) => options,
            Err(Unfit::Thrown(error)) => return Err(failed(error)),
            Err(Unfit::Value { problem, .. }) => return Err(refuse("options", problem)),
        };
        let declaration =
            Declaration { id: &id, title: &title, seats, options, has_check: self.get(Hook::Check).is_some() };
        let description = declaration.check().map_err(|(member, problem)| refuse(member, problem))?;
        Ok((id, description))
    }

    pub fn get(&self, hook: Hook) -> Option<&Function<'js>> {
        self.hooks[hook as usize].as_ref()
    }

    pub fn keep_in(self, js: &Ctx<'js>) {
        // Of the types that an engine may keep, it holds one value each.
        js.store_userdata(vec![self.game, self.ctx]).ok();
        js.store_userdata(self.hooks).ok();
    }

    pub fn kept_in(js: &Ctx<'js>) -> Option<Self> {
        let [game, ctx] = js.userdata::<Vec<Object<'js>>>()?.clone().try_into().ok()?;
        Some(Self { game, ctx, hooks: js.userdata::<Vec<Option<Function<'js>>>>()?.clone() })
    }
}

/// Async functions and generators are tagged as such.
fn is_ordinary(function: &Function<'_>) -> bool {
    function.get::<_, Value>(rquickjs::atom::PredefinedAtom::SymbolToStringTag).is_ok_and(|tag| tag.is_undefined())
}
