//! The moves, options, views and effects of a studio's own game, as any serde type.

use std::any::type_name;

use parlor_proto::v1;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, LiveMatch, Result};

/// A message with a `json` arm: [`Move`](v1::Move), [`GameOptions`](v1::GameOptions), [`GameView`](v1::GameView) or
/// [`GameEffect`](v1::GameEffect).
///
/// ```
/// use parlor_client::{JsonMessage, v1};
/// use serde_json::{Value, json};
///
/// let chosen = v1::Move::from_value(&json!({ "take": 2 }))?;
/// assert_eq!(chosen.to_value::<Value>()?["take"], 2);
/// # Ok::<(), parlor_client::Error>(())
/// ```
pub trait JsonMessage: Sized + sealed::Sealed {
    /// The message that holds this text as it is. The server checks it.
    fn from_json_text(text: impl Into<String>) -> Self;

    /// The JSON text; `None` for a built-in game's message.
    fn json_text(&self) -> Option<&str>;

    /// The message that holds `value` as JSON.
    fn from_value(value: &(impl Serialize + ?Sized)) -> Result<Self> {
        let text = serde_json::to_string(value);
        text.map(Self::from_json_text).map_err(|error| Error::Json(format!("the value has no JSON form: {error}")))
    }

    /// Reads the JSON as a `serde_json::Value`, or as a type of your own.
    fn to_value<T: DeserializeOwned>(&self) -> Result<T> {
        let absent = || Error::Json("the message holds no JSON; for a built-in game, read its `game` field".into());
        serde_json::from_str(self.json_text().ok_or_else(absent)?)
            .map_err(|error| Error::Json(format!("the game's JSON does not fit `{}`: {error}", type_name::<T>())))
    }
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! json_messages {
    ($($message:ident in $module:ident),*) => {$(
        impl sealed::Sealed for v1::$message {}

        impl JsonMessage for v1::$message {
            fn from_json_text(text: impl Into<String>) -> Self {
                Self { game: Some(v1::$module::Game::Json(text.into())) }
            }

            fn json_text(&self) -> Option<&str> {
                if let Some(v1::$module::Game::Json(text)) = &self.game { Some(text) } else { None }
            }
        }
    )*};
}
json_messages!(Move in r#move, GameOptions in game_options, GameView in game_view, GameEffect in game_effect);

impl LiveMatch {
    /// The current view of a studio's own game; `None` before the start.
    pub fn view_as<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let view = self.current().position.as_ref().and_then(|position| position.view.as_ref());
        view.map(JsonMessage::to_value).transpose()
    }

    /// The [`legal_moves`](Self::legal_moves) of a studio's own game.
    pub fn legal_moves_as<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        self.legal_moves().iter().map(JsonMessage::to_value).collect()
    }

    /// Like [`submit`](Self::submit), for a studio's own game.
    pub async fn submit_value(&mut self, chosen: &(impl Serialize + ?Sized)) -> Result<Option<v1::Event>> {
        self.submit(v1::Move::from_value(chosen)?).await
    }
}
