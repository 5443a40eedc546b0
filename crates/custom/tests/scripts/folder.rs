//! Following a folder of games.

use std::fs;
use std::os::unix::fs::symlink;

use parlor_custom::{Folder, News};
use parlor_games::Catalog;
use tempfile::TempDir;

use crate::table::source;

fn titled(id: &str, title: &str) -> String {
    source(&format!("id: {id:?}, title: {title:?},"))
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().expect("a temporary folder");
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).expect("a file is written"));
    folder
}

fn open(path: &TempDir) -> Folder {
    Folder::open(path.path(), &Catalog::new([]), None).expect("the folder loads").0
}

fn titles(folder: &Folder) -> Vec<String> {
    folder.catalog().iter().map(|game| game.description().expect("it is loaded").title.clone()).collect()
}

#[test]
fn only_visible_js_files_load_and_a_misnamed_game_is_pointed_out() {
    let (b, a) = (titled("b", "B"), titled("a", "A"));
    let files = [("1.js", &*b), ("1.ts", "?"), ("2.js", &a), (".#2.js", "?"), ("parlor.d.ts", "?"), ("3.ts", "?")];
    let path = folder_with(&files);
    let (folder, news) = Folder::open(path.path(), &Catalog::new([]), None).unwrap();
    assert_eq!(titles(&folder), ["A", "B"]);
    let skipped: Vec<_> =
        news.iter().filter_map(|news| if let News::Skipped(it) = news { Some(it) } else { None }).collect();
    assert!(matches!(&skipped[..], [one] if one.file.ends_with("3.ts")), "{news:?}");
}

#[test]
fn a_bad_file_a_taken_id_or_a_missing_folder_stops_the_opening() {
    let refusal = |path: &std::path::Path| Folder::open(path, &Catalog::default(), None).err().unwrap().to_string();
    assert!(refusal(folder_with(&[("bad.js", "\n)")]).path()).contains("bad.js:2: SyntaxError"));
    let twins = folder_with(&[("a.js", &titled("tic_tac", "A")), ("b.js", &titled("tictac", "B"))]);
    assert!(refusal(twins.path()).contains("is taken by"));
    assert!(refusal(&twins.path().join("none")).contains("cannot be read"));
}

#[test]
fn a_bad_save_is_told_once_and_the_last_good_version_stays() {
    let path = folder_with(&[("a.js", &titled("a", "First"))]);
    let mut folder = open(&path);
    fs::write(path.path().join("a.js"), "export default {").unwrap();
    assert!(matches!(folder.refresh()[..], [News::Refused(_)]));
    assert!(folder.refresh().is_empty());
    assert_eq!((titles(&folder), folder.refused()), (vec!["First".into()], 1));

    fs::write(path.path().join("a.js"), titled("a", "Second")).unwrap();
    assert!(matches!(folder.refresh()[..], [News::Loaded { .. }]));
    assert_eq!((titles(&folder), folder.refused()), (vec!["Second".into()], 0));
}

#[test]
fn a_copy_waits_until_the_file_that_holds_its_id_is_gone() {
    let path = folder_with(&[("z.js", &titled("a", "Old"))]);
    let mut folder = open(&path);
    fs::write(path.path().join("a.js"), titled("a", "New")).unwrap();
    assert!(matches!(folder.refresh()[..], [News::Refused(_)]));
    assert!(folder.refresh().is_empty() && titles(&folder) == ["Old"]);
    fs::remove_file(path.path().join("z.js")).unwrap();
    folder.refresh();
    assert_eq!(titles(&folder), ["New"]);
}

#[test]
fn a_change_behind_a_config_maps_links_is_seen() {
    let path = folder_with(&[]);
    let publish = |generation: &str| {
        fs::create_dir(path.path().join(generation)).unwrap();
        fs::write(path.path().join(generation).join("a.js"), titled("a", generation)).unwrap();
        symlink(generation, path.path().join("..next")).unwrap();
        fs::rename(path.path().join("..next"), path.path().join("..data")).unwrap();
    };
    publish("..1");
    symlink("..data/a.js", path.path().join("a.js")).unwrap();
    let mut folder = open(&path);
    publish("..2");
    folder.refresh();
    assert_eq!(titles(&folder), ["..2"]);
}

#[test]
fn a_folder_that_goes_away_keeps_its_games() {
    let path = folder_with(&[("a.js", &titled("a", "A"))]);
    let mut folder = open(&path);
    drop(path);
    assert!(matches!(folder.refresh()[..], [News::Refused(_)]));
    assert!(folder.refresh().is_empty() && titles(&folder) == ["A"]);
}
