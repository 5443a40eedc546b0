//! Recognises files that were written for another toolchain, and says what to do with them.

use std::path::Path;

const TYPESCRIPT: &str =
    "compile it to one ES module, as with `esbuild game.ts --bundle --format=esm --outfile=game.js`";
const COMMON_JS: &str = "write `export default {` in place of `module.exports = {`, and copy in what it requires";

/// For a file whose extension says that it is a program, but not one that is loaded.
pub(crate) fn advice_for_name(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_str()?;
    match name.rsplit_once('.')? {
        (stem, "ts" | "mts" | "cts" | "tsx") if !stem.ends_with(".d") => Some(format!("is TypeScript; {TYPESCRIPT}")),
        (_, "cjs") => Some(format!("is CommonJS; name it *.js, {COMMON_JS}")),
        (_, "js") => None,
        (_, other) if other == "mjs" || other.eq_ignore_ascii_case("js") => {
            Some("must be named *.js; rename it".into())
        }
        _ => None,
    }
}

/// For an error of a file's top level. `line` is the text of the line where it arose.
pub(super) fn advice_for_error(error: &str, line: &str) -> Option<String> {
    let undefined = |name: &&str| error == format!("ReferenceError: {name} is not defined");
    if ["module", "exports", "require"].iter().any(undefined) {
        return Some(format!("this is CommonJS, but a game is an ES module; {COMMON_JS}"));
    }
    if error.starts_with("SyntaxError") && has_types(line) {
        return Some(format!("this looks like TypeScript; take the types out, or {TYPESCRIPT}"));
    }
    error.contains("could not load module").then(|| {
        "a game has no imports; copy the code in, or bundle it, as with `esbuild --bundle --format=esm`".into()
    })
}

/// Whether a line declares a type, or gives one to a variable, a parameter or a result.
fn has_types(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches("export ");
    let starts_with = |words: &[&str]| words.iter().any(|word| line.starts_with(word));
    let is_type = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_uppercase())
            || ["number", "string", "boolean", "any", "unknown", "void"].iter().any(|name| text.starts_with(name))
    };
    let annotates = line.match_indices(':').any(|(at, _)| {
        let (before, after) = (&line[..at], line[at + 1..].trim_start());
        let variable = starts_with(&["const ", "let "]) && !before.contains('=');
        // Within parentheses, and within no object or condition there.
        let parameter = before.rfind(['(', '{', '?']).is_some_and(|open| before[open..].starts_with('('));
        is_type(after) && (variable || parameter)
    });
    let casts = [" as const", " satisfies "].iter().any(|cast| line.contains(cast));
    annotates || casts || starts_with(&["interface ", "type ", "enum ", "import type ", "declare "])
}
