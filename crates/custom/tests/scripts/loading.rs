//! A file loads however an editor saved it, or is refused with its line and the mend.

use std::path::Path;

use parlor_custom::Source;
use parlor_games::Rules;

use crate::table::*;

fn assert_refused(text: &str, line: u32, named: &str) {
    let fault = load(text).err().unwrap_or_else(|| panic!("it loads: {text}")).to_string();
    assert!(fault.starts_with(&format!("count.js:{line}: ")) && fault.contains(named), "{text} gave {fault}");
}

#[test]
fn a_byte_order_mark_and_crlf_load_and_count_towards_the_version() {
    let windows = format!("\u{feff}{}", source("").replace('\n', "\r\n"));
    assert_ne!(load(&windows).unwrap().version(), game("").version());
    assert_refused(&windows.replace("view: (state)", "view: state)"), 10, "SyntaxError");
}

#[test]
fn the_version_is_the_sha_256_of_the_bytes() {
    let version = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(Source::new("abc.js", "abc").version(), version);
}

#[test]
fn a_wrong_member_is_named_with_its_line() {
    for (from, to, line, named) in [
        (r#""count""#, r#""Battle Sheep""#, 2, "lower-case"),
        (r#""count""#, r#""battle-sheep""#, 2, "built-in game Battle Sheep"),
        (r#""count""#, r#""a:b""#, 2, "lower-case"),
        (r#""count""#, "7", 2, "lower-case"),
        (r#""Count""#, r#""two\nlines""#, 3, "one line"),
        ("[1, 16]", "[1, 17]", 4, "from 1 to 16"),
        ("[1, 16]", "[3, 2]", 4, "from 1 to 16"),
        ("[1, 16]", "[0, NaN]", 4, "from 1 to 16"),
        ("[1, 16]", "2", 4, "as in [2, 4]"),
        ("[1, 16]", "new Array(4294967295)", 4, "as in [2, 4]"),
        ("goal: 10", "goal: NaN", 5, "NaN"),
        ("legalMoves", "legalmoves", 8, "spell it `legalMoves`"),
        ("apply(", "async apply(", 9, "ordinary function"),
        ("view: (state) => state", "view: 1", 10, "must be a function"),
        ("view: (state) => state,", "", 1, "add `view(state, seat)`"),
    ] {
        assert_refused(&source("").replace(from, to), line, named);
    }
}

#[test]
fn a_file_for_another_toolchain_is_told_what_to_do() {
    let game = source("");
    assert_refused(&game.replace("export default", "module.exports ="), 1, "CommonJS");
    assert_refused(&format!("\nconst deck = require('./deck');\n{game}"), 2, "CommonJS");
    assert_refused(&format!("\nimport deck from './deck.js';\n{game}"), 2, "no imports");
    assert_refused(&format!("interface State {{ sum: number }}\n{game}"), 1, "TypeScript");
    assert_refused(&game.replace("view: (state)", "view: (state: State)"), 10, "TypeScript");
    assert_refused(&game.replace("apply(state, seat,", "apply(state, seat: number,"), 9, "TypeScript");
    assert_refused(&format!("const DECK: Card[] = [];\n{game}"), 1, "TypeScript");
    assert_refused(&game.replace("export default", "export const game ="), 1, "export default");
    assert_refused("", 1, "export default");
    for (name, named) in [("game.ts", "TypeScript"), ("game.cjs", "CommonJS"), ("game.mjs", "rename")] {
        assert!(Source::read(Path::new(name)).err().unwrap().problem.contains(named));
    }
}

#[test]
fn a_plain_slip_is_not_taken_for_typescript() {
    for (from, to) in [(r#"title: "Count","#, r#"title: "Count""#), ("? [state.turn] : [])", "? f(1): [)")] {
        let fault = load(&source("").replace(from, to)).err().unwrap();
        assert!(fault.problem.starts_with("SyntaxError"), "{fault}");
    }
}

#[test]
fn a_top_level_that_fails_or_hangs_is_refused() {
    assert_refused(&format!("\nconst seed = Math.random();\n{}", source("")), 2, "ctx.random");
    assert_refused(&format!("\n\nnull.x;\n{}", source("")), 3, "TypeError");
    assert_refused(&format!("await new Promise(() => {{}}); {}", source("")), 1, "never comes");
    assert_refused("const all = [];\nfor (;;) all.push(new Uint8Array(1 << 26));", 2, "256 MiB");
}

#[test]
fn a_file_that_is_no_utf_8_or_too_large_is_refused() {
    let utf_16: Vec<u8> = format!("\u{feff}{}", source("")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin_1 = [b"\n// caf\xe9\n", source("").as_bytes()].concat();
    for (bytes, named) in
        [(utf_16, ":1: holds a zero byte"), (latin_1, ":2: is not UTF-8"), (vec![b' '; 5 << 20], "4 MiB")]
    {
        let fault = Source::new("count.js", bytes).load(None).err().unwrap().to_string();
        assert!(fault.contains(named), "{fault}");
    }
}
