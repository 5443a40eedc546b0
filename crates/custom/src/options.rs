//! Lays a table's options over a game's defaults.

use parlor_games::Rejection;

use crate::json::Json;
use crate::limits::MESSAGE;

/// The canonical options of a table. An option whose default is `null` takes a value of any type.
pub(crate) fn overlay(defaults: &str, given: &str) -> Result<String, Rejection> {
    let refuse = |problem: &dyn std::fmt::Display| Rejection::Malformed(format!("options.json {problem}"));
    let parse = |text| Json::parse(text, MESSAGE).map_err(|error| refuse(&error));
    let (Json::Object(mut options), Json::Object(given)) = (parse(defaults)?, parse(given)?) else {
        return Err(refuse(&format_args!("must be an object, such as {{}}")));
    };
    for (key, value) in given {
        let Some((_, option)) = options.iter_mut().find(|(known, _)| *known == key) else {
            let known: Vec<_> = options.iter().map(|(known, _)| quoted(known)).take(20).collect();
            let mend = if known.is_empty() { "it has none".into() } else { format!("use {}", known.join(", ")) };
            return Err(refuse(&format_args!("has {}, which is no option of this game; {mend}", quoted(&key))));
        };
        if *option != Json::Null && option.kind() != value.kind() {
            return Err(refuse(&format_args!("has {} for {}; give {}", value.kind(), quoted(&key), option.kind())));
        }
        *option = value;
    }
    Json::Object(options).to_text(MESSAGE).map_err(|error| refuse(&error))
}

/// A key may be a caller's text, so it is cut and escaped.
fn quoted(key: &str) -> String {
    format!("{:?}", key.chars().take(40).collect::<String>())
}
