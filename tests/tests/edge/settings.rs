//! docs/settings.md lists what `parlor serve --help` does. `make settings-docs` rewrites it.

use std::fs;

use parlor_tests::parlor;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/settings.md");
const MARK: &str = "<!-- `make settings-docs` writes the rest of this page from `parlor serve --help`. -->\n";

#[test]
fn the_settings_page_agrees_with_the_help() {
    let help = String::from_utf8(parlor().args(["serve", "--help"]).output().unwrap().stdout).unwrap();
    let page = fs::read_to_string(PAGE).unwrap();
    let (introduction, _) = page.split_once(MARK).expect("the page has its mark");
    let wanted = format!("{introduction}{MARK}{}", tables(&help));
    assert!(wanted.contains("| `--listen HOST:PORT` | `127.0.0.1:50051` |"), "{wanted}");
    if std::env::var_os("REWRITE_SETTINGS_PAGE").is_some() {
        fs::write(PAGE, &wanted).unwrap();
    } else {
        assert!(page == wanted, "docs/settings.md is stale: run `make settings-docs`");
    }
}

/// A table for each heading of the help.
fn tables(help: &str) -> String {
    let mut tables = String::new();
    for section in help.split("\n\n").filter(|section| section.contains("[env:")) {
        let (heading, flags) = section.split_once(':').unwrap();
        tables += &format!("\n## {heading}\n\n| Flag | Default | Meaning |\n|---|---|---|\n");
        tables.extend(flags.split("\n      --").skip(1).map(row));
    }
    tables
}

fn row(entry: &str) -> String {
    let words: Vec<_> = entry.split_whitespace().collect();
    let mut meaning = words[2..].join(" ");
    let mut note = |label: &str| {
        let (before, rest) = meaning.split_once(&format!(" [{label}: "))?;
        let (note, after) = rest.split_once(']')?;
        let note = note.to_owned();
        meaning = format!("{before}{after}");
        Some(note)
    };
    note("env").expect("every flag has its twin");
    let default = note("default").map(|value| if value.contains(' ') { value } else { format!("`{value}`") });
    let choices = note("possible values").map(|choices| choices.replace(", ", "|"));
    let value = choices.unwrap_or_else(|| words[1].trim_matches(['<', '>']).to_owned());
    let cells = [format!("`--{} {value}`", words[0]), default.unwrap_or_default(), format!("{meaning}.")];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}
