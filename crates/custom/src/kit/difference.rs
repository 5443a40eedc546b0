//! Says where two JSON values differ.

use crate::json::Json;
use crate::limits::STATE;

const SHOWN_CHARS: usize = 60;

/// The first difference, as in `state.hands[0] is 3, and then 4`. The order of keys makes none.
pub(super) fn difference(subject: &str, one: &str, between: &str, other: &str) -> Option<String> {
    if one == other {
        return None;
    }
    let (one, other) = (Json::parse(one, STATE).ok(), Json::parse(other, STATE).ok());
    let (path, one, other) = first(subject.into(), one.as_ref(), other.as_ref())?;
    Some(format!("{} is {}, {between} {}", shortened(&path), shown(one), shown(other)))
}

type Side<'a> = Option<&'a Json>;

fn first<'a>(path: String, one: Side<'a>, other: Side<'a>) -> Option<(String, Side<'a>, Side<'a>)> {
    match (one, other) {
        _ if one == other => None,
        (Some(Json::List(ones)), Some(Json::List(others))) if ones.len() == others.len() => {
            (0..ones.len()).find_map(|at| first(format!("{path}[{at}]"), ones.get(at), others.get(at)))
        }
        (Some(Json::Object(ones)), Some(Json::Object(others))) => ones.iter().chain(others).find_map(|(key, _)| {
            let member = |members: &'a [(String, Json)]| members.iter().find(|it| it.0 == *key).map(|it| &it.1);
            first(format!("{path}.{key}"), member(ones), member(others))
        }),
        _ => Some((path, one, other)),
    }
}

fn shown(value: Side<'_>) -> String {
    value.and_then(|value| value.to_text(STATE).ok()).map_or("missing".into(), |text| shortened(&text))
}

/// Short enough for a sentence.
pub(super) fn shortened(text: &str) -> String {
    text.char_indices().nth(SHOWN_CHARS).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}
