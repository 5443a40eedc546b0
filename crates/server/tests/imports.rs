//! The server's modules import each other in one direction only, and the model of a match stays pure.
//!
//! A path counts as an import of the file that defines its item, whichever re-exports it goes through. Test code is
//! left out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};

/// The top-level modules, lowest first. Each may import those on earlier rows and on its own.
const LAYERS: &[&[&str]] = &[
    &["base"],
    &["jobs", "archive"],
    &["games", "presence"],
    &["players"],
    &["matches"],
    &["chat"],
    &["lobby", "notices", "reports"],
    &["webhooks"],
    &["admin"],
    &["edge"],
    &["storage", "settings", "error", "app", "server", "lib"],
];

const MODEL: &str = "matches/model";
/// What the model may not name, anywhere in a path.
const IMPURE: &[&str] =
    &["parlor_store", "clap", "tokio", "prost", "rand", "getrandom", "metrics", "stored", "jobs", "clock::now"];

/// The parts of a path, such as `["crate", "base", "clock"]`.
type Segments = Vec<String>;

/// What one file declares and names.
#[derive(Default)]
struct Module {
    file: String,
    /// The modules that it declares, and that have files of their own.
    children: Vec<String>,
    /// The names that its `use` items bind, and what they stand for.
    aliases: BTreeMap<String, Segments>,
    /// The paths in its code and its private `use` items. A re-export that it does not use itself is not among them.
    paths: BTreeSet<Segments>,
    /// How many inline modules the visitor is inside.
    depth: usize,
}

impl Module {
    /// Rewrites a path inside an inline module as seen from the file.
    fn seen_from_file(&self, mut path: Segments) -> Segments {
        let inside = path.iter().take(self.depth).take_while(|segment| *segment == "super").count();
        if inside > 0 {
            path.splice(..inside, ["self".to_owned()]);
        }
        path
    }

    fn note(&mut self, path: Segments) {
        self.paths.insert(self.seen_from_file(path));
    }

    fn note_use(&mut self, tree: &syn::UseTree, prefix: &[String], private: bool) {
        let with = |last: &syn::Ident| [prefix, &[last.to_string()]].concat();
        let (item, alias) = match tree {
            syn::UseTree::Path(path) => return self.note_use(&path.tree, &with(&path.ident), private),
            syn::UseTree::Group(group) => return group.items.iter().for_each(|it| self.note_use(it, prefix, private)),
            syn::UseTree::Glob(_) => return self.note([prefix, &["*".to_owned()]].concat()),
            syn::UseTree::Name(name) => (&name.ident, None),
            syn::UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        let path = self.seen_from_file(if item == "self" { prefix.to_vec() } else { with(item) });
        self.aliases.extend(alias.or(path.last().cloned()).map(|name| (name, path.clone())));
        if private {
            self.paths.insert(path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &syn::Item) {
        if !is_for_tests(item) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        if !is_for_tests(item) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.content.is_none() && self.depth == 0 {
            self.children.push(item.ident.to_string());
        }
        self.depth += 1;
        visit::visit_item_mod(self, item);
        self.depth -= 1;
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.note_use(&item.tree, &[], matches!(item.vis, syn::Visibility::Inherited));
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.note(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// Finds the paths in the arguments of macros and attributes, which are not parsed.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        let (mut path, mut colons) = (Segments::new(), 0);
        for token in tokens.clone() {
            match token {
                TokenTree::Punct(punct) if punct.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(ident) if colons == 2 => {
                    path.push(ident.to_string());
                    self.note(path.clone());
                }
                TokenTree::Ident(ident) => path = vec![ident.to_string()],
                TokenTree::Group(group) => self.visit_token_stream(&group.stream()),
                _ => path.clear(),
            }
            colons = 0;
        }
    }
}

fn is_for_tests(item: &impl ToTokens) -> bool {
    let tokens: Vec<_> = item.to_token_stream().into_iter().map(|token| token.to_string().replace(' ', "")).collect();
    tokens.chunks(2).take_while(|attribute| attribute[0] == "#").any(|attribute| attribute[1] == "[cfg(test)]")
}

/// Every module that has a file, by its path from `crate`.
struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    fn parse(read: impl Fn(&str) -> Option<String>) -> Self {
        let mut modules = BTreeMap::new();
        let mut pending = vec![vec!["crate".to_owned()]];
        while let Some(path) = pending.pop() {
            let stem = if path.len() == 1 { "lib".to_owned() } else { path[1..].join("/") };
            let (file, text) = [format!("{stem}.rs"), format!("{stem}/mod.rs")]
                .into_iter()
                .find_map(|file| read(&file).map(|text| (file, text)))
                .unwrap_or_else(|| panic!("the module {stem} has no file"));
            let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{file}: {error}"));
            let mut module = Module { file, ..Module::default() };
            module.visit_file(&syntax);
            pending.extend(module.children.iter().map(|child| [&path[..], std::slice::from_ref(child)].concat()));
            modules.insert(path, module);
        }
        Self(modules)
    }

    /// Follows `path` from the module `at`, as far as a module that has a file. Gives that module, and the rest of the
    /// path. For a path into another crate, that is the last module that names it.
    fn resolve(&self, at: &[String], path: &[String]) -> (Segments, Segments) {
        let Some((first, rest)) = path.split_first() else { return (at.to_vec(), Vec::new()) };
        let module = &self.0[at];
        match (first.as_str(), module.aliases.get(first)) {
            ("crate", _) => self.resolve(&at[..1], rest),
            ("super", _) => self.resolve(&at[..at.len() - 1], rest),
            ("self", _) => self.resolve(at, rest),
            // A module and a function may share a name. The end of a path means the function.
            (_, alias) if module.children.contains(first) && (alias.is_none() || !rest.is_empty()) => {
                self.resolve(&[at, &path[..1]].concat(), rest)
            }
            (_, Some(alias)) if alias[0] != *first || (alias.len() > 1 && rest.is_empty()) => {
                self.resolve(at, &[alias, rest].concat())
            }
            _ => (at.to_vec(), path.to_vec()),
        }
    }

    /// Each pair of files of which the first uses an item of the second.
    fn imports(&self) -> BTreeSet<(&str, &str)> {
        let mut imports = BTreeSet::new();
        for (at, module) in &self.0 {
            for (target, item) in module.paths.iter().map(|path| self.resolve(at, path)) {
                if target != *at && !item.is_empty() {
                    imports.insert((module.file.as_str(), self.0[&target].file.as_str()));
                }
            }
        }
        imports
    }

    fn upward_imports(&self) -> Vec<String> {
        let layer = |file: &str| {
            LAYERS.iter().position(|row| file.split(['/', '.']).next().is_some_and(|top| row.contains(&top)))
        };
        let unplaced = self.0.iter().filter(|(at, module)| at.len() == 2 && layer(&module.file).is_none());
        let upward = self.imports().into_iter().filter(|(from, to)| layer(from).is_some() && layer(from) < layer(to));
        unplaced
            .map(|(_, module)| format!("{} has no place in LAYERS", module.file))
            .chain(upward.map(|(from, to)| format!("{from} imports {to}")))
            .collect()
    }

    /// The imports that tie the files and folders of one folder into a circle. A circle of files anywhere is one of those.
    fn circles(&self) -> Vec<String> {
        let siblings = |from: &str, to: &str| {
            let shared = from.split('/').zip(to.split('/')).take_while(|(a, b)| a == b).count();
            [from, to].map(|file| file.split('/').take(shared + 1).collect::<Vec<_>>().join("/"))
        };
        let edges: Vec<_> = self.imports().into_iter().map(|(from, to)| (siblings(from, to), from, to)).collect();
        let reaches = |start: &String, goal: &String| {
            let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
            while let Some(at) = pending.pop() {
                pending.extend(edges.iter().filter(|([a, b], ..)| a == at && seen.insert(b)).map(|([_, b], ..)| b));
            }
            seen.contains(goal)
        };
        edges.iter().filter(|([a, b], ..)| reaches(b, a)).map(|(_, from, to)| format!("{from} imports {to}")).collect()
    }

    fn impurities(&self) -> Vec<String> {
        let mut found = BTreeSet::new();
        for (at, module) in self.0.iter().filter(|(_, module)| module.file.starts_with(MODEL)) {
            // A lone word is a variable, or an alias whose `use` is checked.
            for path in module.paths.iter().filter(|path| path.len() > 1).chain(module.aliases.values()) {
                let (target, item) = self.resolve(at, path);
                let full = format!("{}::", [target, item].concat().join("::"));
                let named = IMPURE.iter().filter(|name| full.contains(&format!("::{name}::")));
                found.extend(named.map(|name| format!("{} names {name}", module.file)));
            }
        }
        found.into_iter().collect()
    }
}

fn server() -> Crate {
    Crate::parse(|file| std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(file)).ok())
}

#[test]
fn a_module_imports_only_those_below_it() {
    let found = server().upward_imports();
    assert!(found.is_empty(), "these break the order {LAYERS:?}:\n{}", found.join("\n"));
}

#[test]
fn no_files_or_folders_import_each_other_in_a_circle() {
    let found = server().circles();
    assert!(found.is_empty(), "these imports form circles:\n{}", found.join("\n"));
}

#[test]
fn the_model_of_a_match_is_pure() {
    let server = server();
    assert!(server.0.values().any(|module| module.file.starts_with(MODEL)), "there is no {MODEL}");
    let found = server.impurities();
    assert!(found.is_empty(), "the model must be given these as plain values:\n{}", found.join("\n"));
}

mod the_check {
    use super::Crate;

    fn parse(files: &[(&str, &str)]) -> Crate {
        Crate::parse(|name| files.iter().find(|(file, _)| *file == name).map(|(_, text)| text.to_string()))
    }

    fn upward_from_base(base: &str) -> Vec<String> {
        let lib = "mod base; mod edge; pub use edge::Call;";
        let edge = "mod call; pub use self::call::Call; use crate::base::Id;";
        parse(&[("lib.rs", lib), ("base.rs", base), ("edge/mod.rs", edge), ("edge/call.rs", "")]).upward_imports()
    }

    #[test]
    fn finds_an_upward_import_however_it_is_written() {
        for base in [
            "use crate::edge::{call::Call as Renamed};",
            "use crate::Call;",
            "use crate::edge::call::*;",
            "use crate::edge::{self}; fn f(_: Vec<edge::Call>) {}",
            "fn f() { super::edge::Call::new(); }",
            "fn f() { assert!(g(crate::edge::Call::new())); }",
            "#[command(flatten = crate::Call)] struct S;",
            "mod inner { use super::super::Call; }",
        ] {
            assert_eq!(upward_from_base(base), ["base.rs imports edge/call.rs"], "{base}");
        }
    }

    #[test]
    fn leaves_out_tests_comments_and_visibility() {
        let base = "/// See [`crate::Call`].
            #[cfg(test)] mod tests { use crate::Call; }
            #[cfg(test)] mod without_a_file;
            pub(in crate::edge::call) struct Id;
            impl Id { #[cfg(test)] fn f(_: crate::Call) {} }";
        assert_eq!(upward_from_base(base), [""; 0]);
    }

    #[test]
    fn asks_for_the_place_of_a_new_module() {
        let found = parse(&[("lib.rs", "mod shop;"), ("shop.rs", "")]).upward_imports();
        assert_eq!(found, ["shop.rs has no place in LAYERS"]);
    }

    #[test]
    fn names_the_files_of_a_circle_and_no_others() {
        let files = [
            ("lib.rs", "mod a; mod b; mod c; mod d; use a::A;"),
            ("a.rs", "use crate::b::B;"),
            ("b.rs", "use crate::c::C;"),
            ("c.rs", "use crate::{a::A, d::D};"),
            ("d.rs", ""),
        ];
        assert_eq!(parse(&files).circles(), ["a.rs imports b.rs", "b.rs imports c.rs", "c.rs imports a.rs"]);
    }

    #[test]
    fn finds_a_circle_of_folders_whose_files_form_none() {
        let files = [
            ("lib.rs", "mod a; mod b;"),
            ("a/mod.rs", "mod x; use crate::b::B;"),
            ("a/x.rs", ""),
            ("b/mod.rs", "mod y;"),
            ("b/y.rs", "use crate::a::x::X;"),
        ];
        assert_eq!(parse(&files).circles(), ["a/mod.rs imports b/mod.rs", "b/y.rs imports a/x.rs"]);
    }

    #[test]
    fn counts_a_re_export_only_where_it_is_used() {
        let circles = |lib| parse(&[("lib.rs", lib), ("a.rs", "use super::Top;")]).circles().len();
        assert_eq!(circles("mod a; pub use a::A; struct Top;"), 0);
        assert_eq!(circles("mod a; pub use a::A; struct Top(A);"), 2);
        assert_eq!(circles("mod a; pub use a::a; struct Top; fn f() { a() }"), 2);
    }

    #[test]
    fn finds_what_is_impure_behind_any_name() {
        let impurities = |model| {
            let files = [
                ("lib.rs", "mod clock; mod matches; mod stored; pub use {stored::Record, tokio::spawn};"),
                ("clock.rs", ""),
                ("stored.rs", ""),
                ("matches/mod.rs", "mod model; use tokio::sync;"),
                ("matches/model/mod.rs", model),
            ];
            parse(&files).impurities().join(", ")
        };
        for (model, name) in [
            ("#[derive(clap::Args)] struct S;", "clap"),
            ("fn f() { metrics::counter!(); }", "metrics"),
            ("use crate::spawn;", "tokio"),
            ("pub use crate::Record;", "stored"),
            ("use crate::clock as time; fn f() { time::now(); }", "clock::now"),
        ] {
            assert_eq!(impurities(model), format!("matches/model/mod.rs names {name}"));
        }
        assert_eq!(impurities("use crate::clock::Millis; fn f(stored: Millis) -> Millis { stored }"), "");
    }
}
