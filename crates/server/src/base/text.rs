//! Checks of the text that callers ask to have stored.

use super::refusal::{Refusal, Result};

pub(crate) const MAX_REQUEST_ID: usize = 128;
const MAX_KEY_BYTES: usize = 64;
const MAX_VALUE_BYTES: usize = 512;

/// Whether it can change how the text around it is shown. Joiners and emoji tags cannot, and names need them.
pub(crate) fn disrupts(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}')
}

pub(crate) fn check_size(field: &str, text: &str, max_bytes: usize) -> Result<()> {
    if text.len() > max_bytes {
        return Err(Refusal::bad_field(field, format!("has {} bytes; send at most {max_bytes}", text.len())));
    }
    Ok(())
}

/// Checks one line of text that others will be shown.
pub(crate) fn check_line(field: &str, text: &str, max_bytes: usize) -> Result<()> {
    check_size(field, text, max_bytes)?;
    text.chars().find(|&c| disrupts(c)).map_or(Ok(()), |c| Err(disruption(field, c)))
}

/// Checks what a person has written for others to read, and gives it without the spaces around it.
pub(crate) fn prose(field: &str, typed: &str, max_chars: usize, lines: Lines) -> Result<String> {
    let text = if lines == Lines::Several { typed.replace("\r\n", "\n") } else { typed.to_owned() };
    if let Some(c) = text.chars().find(|&c| disrupts(c) && (c != '\n' || lines == Lines::One)) {
        return Err(disruption(field, c));
    }
    match text.trim().chars().count() {
        count if count > max_chars => {
            Err(Refusal::bad_field(field, format!("has {count} characters; send at most {max_chars}")))
        }
        _ => Ok(text.trim().to_owned()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lines {
    One,
    Several,
}

/// The refusal of a character that [`disrupts`].
pub(crate) fn disruption(field: &str, c: char) -> Refusal {
    let code = u32::from(c);
    Refusal::bad_field(field, format!("holds U+{code:04X}, a control or direction-override character; leave it out"))
}

/// Checks a small map of strings, such as labels.
pub(crate) fn check_map<'a>(
    field: &str,
    entries: impl ExactSizeIterator<Item = (&'a String, &'a String)>,
    max_entries: usize,
) -> Result<()> {
    if entries.len() > max_entries {
        return Err(Refusal::bad_field(
            field,
            format!("would have {} entries; the most is {max_entries}", entries.len()),
        ));
    }
    for (key, value) in entries {
        if key.is_empty() {
            return Err(Refusal::bad_field(field, "has an empty key; give each entry a name"));
        }
        check_line(&format!("a key of {field}"), key, MAX_KEY_BYTES)
            .and_then(|()| check_line(&format!("a value of {field}"), value, MAX_VALUE_BYTES))
            .map_err(|refusal| refusal.about(field))?;
    }
    Ok(())
}
