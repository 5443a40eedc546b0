//! What a display name or a username may be.

use parlor_proto::v1::ErrorReason;
use unicode_general_category::{GeneralCategory as Category, get_general_category as category};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::base::refusal::{Refusal, Result};
use crate::base::text::{disruption, disrupts};

/// For a studio's player whose token has no name that can be shown.
pub(super) const UNNAMED: &str = "Player";
const MAX_DISPLAY_NAME: usize = 64;
const MAX_USERNAME: usize = 32;
/// No valid name is this long in any Unicode form, so no work is spent on more.
pub(super) const MAX_TYPED_BYTES: usize = 1024;
/// After ours come signs that Catalan, Hebrew, Tibetan and Japanese words cannot do without.
const USERNAME_SIGNS: [char; 8] = ['_', '-', '.', '\u{b7}', '\u{5f3}', '\u{5f4}', '\u{f0b}', '\u{30fb}'];

/// The name without spaces around it, or `None` if none was given.
pub(super) fn display_name(typed: &str) -> Result<Option<String>> {
    if let Some(c) = typed.chars().find(|&c| disrupts(c)) {
        return Err(Refusal { reason: ErrorReason::InvalidName, ..disruption("display_name", c) });
    }
    let name = typed.trim();
    if name.chars().count() > MAX_DISPLAY_NAME {
        return Err(refuse("display_name", format!("is too long; use at most {MAX_DISPLAY_NAME} characters")));
    }
    if !name.is_empty() && !name.chars().any(shows) {
        return Err(refuse("display_name", "has no visible character; add one, or leave it empty"));
    }
    Ok((!name.is_empty()).then(|| name.to_owned()))
}

/// The nearest valid display name to one that its owner cannot correct here.
pub(super) fn tidied(name: &str) -> Option<String> {
    let kept: String = name.trim().chars().filter(|&c| !disrupts(c)).take(MAX_DISPLAY_NAME).collect();
    display_name(&kept).ok().flatten()
}

/// A new account's username, as it is shown.
pub(super) fn username(typed: &str) -> Result<String> {
    let too_long = || refuse("username", format!("is too long; use at most {MAX_USERNAME} characters"));
    if typed.len() > MAX_TYPED_BYTES {
        return Err(too_long());
    }
    let name: String = typed.trim_matches(|c: char| c.is_whitespace() && !disrupts(c)).nfc().collect();
    if name.chars().count() > MAX_USERNAME {
        return Err(too_long());
    }
    if let Some(c) = name.chars().find(|&c| !c.nfkc().all(fits_username)) {
        return Err(refuse(
            "username",
            format!("holds U+{:04X}; use only letters and digits of any script, `_`, `-` and `.`", u32::from(c)),
        ));
    }
    if !name.nfkc().any(|c| c.is_alphanumeric() && shows(c)) {
        return Err(refuse("username", "needs at least one letter or digit"));
    }
    Ok(name)
}

fn fits_username(c: char) -> bool {
    // The case folding of a character is fixed only once it is assigned.
    let letter = (c.is_alphanumeric() || is_combining_mark(c)) && category(c) != Category::Unassigned;
    (letter && !blank(c)) || USERNAME_SIGNS.contains(&c) || matches!(c, '\u{200c}' | '\u{200d}' | '\u{180e}')
}

/// Whether it is left out when usernames are compared, which makes this list part of the stored format.
pub(super) fn invisible(c: char) -> bool {
    let filler = matches!(c, '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{3164}' | '\u{ffa0}');
    let selector = matches!(c, '\u{180b}'..='\u{180f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}');
    filler || selector || category(c) == Category::Format
}

/// Whether it is drawn as an empty space or not at all, though Unicode counts it as no white space.
fn blank(c: char) -> bool {
    let empty = matches!(c, '\u{2800}' | '\u{303f}' | '\u{fffc}' | '\u{13441}' | '\u{13442}' | '\u{1d159}');
    let reserved = matches!(c, '\u{2065}' | '\u{fff0}'..='\u{fff8}' | '\u{e0000}'..='\u{e0fff}') && !invisible(c);
    let noncharacter = matches!(c, '\u{fdd0}'..='\u{fdef}') || u32::from(c) & 0xfffe == 0xfffe;
    empty || reserved || noncharacter
}

fn shows(c: char) -> bool {
    !(c.is_whitespace() || invisible(c) || blank(c) || is_combining_mark(c))
}

fn refuse(field: &str, problem: impl std::fmt::Display) -> Refusal {
    Refusal { reason: ErrorReason::InvalidName, ..Refusal::bad_field(field, problem) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const WORDS: [&str; 9] =
        ["Zoë", "李", "Ψυχή", "प्रिया", "น้ำฝน", "علی\u{200c}رضا", "ශ්\u{200d}රී", "བཀྲ་ཤིས", "ジョン・ドウ"];

    #[test]
    fn names_in_any_script_are_kept_as_they_are() {
        for name in WORDS {
            assert_eq!(username(name).unwrap(), name);
        }
        let flag = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
        for name in WORDS.into_iter().chain(["👩\u{200d}🚀", "❤\u{fe0f}", flag, "⠁\u{2800}⠃", "<b>O'Neil & co</b>"])
        {
            assert_eq!(display_name(&format!(" {name} ")).unwrap().unwrap(), name);
        }
    }

    #[test]
    fn a_name_that_disrupts_or_shows_nothing_is_refused() {
        for name in ["a\nb", "a\n", "\u{1b}[2J", "a\0", "a\u{202e}b", "a\u{2067}b", "\u{200d}", "\u{3164}", "\u{301}"] {
            assert_eq!(display_name(name).unwrap_err().reason, ErrorReason::InvalidName, "{name:?}");
            assert_eq!(username(name).unwrap_err().reason, ErrorReason::InvalidName, "{name:?}");
        }
        for name in ["\u{2800}", "\u{2800} \u{200b}\u{301}", "\u{13441}", "\u{1d159}", "\u{e0002}", "\u{ffff}"] {
            assert!(display_name(name).is_err() && username(name).is_err() && tidied(name).is_none(), "{name:?}");
        }
        for name in ["", " ", "a\u{13441}", "a b", "a@b", "{a}", "...", "🙂"] {
            assert_eq!(username(name).unwrap_err().reason, ErrorReason::InvalidName, "{name:?}");
        }
    }

    #[test]
    fn length_is_counted_in_characters() {
        assert!(display_name(&"語".repeat(64)).is_ok() && display_name(&"a".repeat(65)).is_err());
        assert!(username(&"e\u{301}".repeat(32)).is_ok() && username(&"a".repeat(33)).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

        #[test]
        fn any_text_tidies_to_a_valid_name_or_none(typed in ".{0,100}") {
            if let Some(name) = tidied(&typed) {
                prop_assert_eq!(display_name(&name).unwrap(), Some(name));
            }
        }
    }
}
