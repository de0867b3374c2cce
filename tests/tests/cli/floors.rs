//! The code keeps to its map, `docs/code.md`: imports point down, and checkers stand apart.

use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Attribute, ItemMod, UseTree};
use walkdir::WalkDir;

use crate::common::repository;
use crate::docs::page;

/// Modules, and what they may not import although it is no higher.
const APART: [(&str, &[&str]); 6] = [
    ("solver", &["solver/solve"]),
    ("solver/checker", &["solver/engine", "solver/backend", "solver/encoding/obligations"]),
    ("solver/engine", &["solver/checker"]),
    ("solver/encoding/circuit", &["solver/encoding/obligations"]),
    ("solver/encoding/obligations", &["solver/encoding/circuit", "solver/backend/bdd"]),
    ("realize/referee", &["solver/backend", "realize"]),
];
/// The plain data that a game hands to its referee.
const HANDED_OVER: [&str; 3] = ["realize/claim", "realize/machine", "realize/referee"];

fn is_in(path: &str, module: &str) -> bool {
    Path::new(path).starts_with(module)
}

/// The paths in one module that lead elsewhere in its crate, as `solver/engine/Answer`.
struct Imports {
    module: Vec<String>,
    found: Vec<String>,
}

impl Imports {
    fn add(&mut self, path: &[String]) {
        let up = path.iter().take_while(|it| *it == "super").count();
        match path.first().map(String::as_str) {
            Some("crate") => self.found.push(path[1..].join("/")),
            Some("super") => self
                .found
                .push([&self.module[..self.module.len() - up], &path[up..]].concat().join("/")),
            _ => {}
        }
    }

    fn add_tree(&mut self, start: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [start, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_tree(&with(&path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|it| self.add_tree(start, it)),
            UseTree::Name(it) => self.add(&with(&it.ident)),
            UseTree::Rename(it) => self.add(&with(&it.ident)),
            UseTree::Glob(_) => self.add(start),
        }
    }
}

impl Visit<'_> for Imports {
    fn visit_use_tree(&mut self, tree: &UseTree) {
        self.add_tree(&[], tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add(&Vec::from_iter(path.segments.iter().map(|it| it.ident.to_string())));
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_attribute(&mut self, _: &Attribute) {}

    fn visit_item_mod(&mut self, module: &ItemMod) {
        if module.ident != "tests" {
            self.module.push(module.ident.to_string());
            visit::visit_item_mod(self, module);
            self.module.pop();
        }
    }
}

fn imports(module: &str, source: &str) -> Vec<String> {
    let mut imports =
        Imports { module: module.split('/').map(str::to_owned).collect(), found: Vec::new() };
    imports.visit_file(&syn::parse_file(source).unwrap());
    imports.found
}

/// Each module of a crate, but for its root and its tests, with its source.
fn modules(package: &str) -> Vec<(String, String)> {
    let root = repository().join(package).join("src");
    let module = |entry: Result<walkdir::DirEntry, walkdir::Error>| {
        let path = entry.unwrap().into_path();
        let file = path.strip_prefix(&root).ok()?.to_str()?.replace('\\', "/");
        let name = file.strip_suffix(".rs")?.trim_end_matches("/mod");
        let is_left_out = ["lib", "main", "arbitrary"].contains(&name) || name.ends_with("/tests");
        (!is_left_out).then(|| (name.to_owned(), fs::read_to_string(&path).unwrap()))
    };
    WalkDir::new(&root).into_iter().filter_map(module).collect()
}

/// The modules that each row of the map's table for `package` names in its last cell.
fn rows(package: &str) -> Vec<Vec<String>> {
    let map = page("docs/code.md");
    let section = map.split("\n## ").find(|it| it.starts_with(&format!("`{package}`"))).unwrap();
    let cells =
        section.lines().filter(|it| it.starts_with('|')).filter_map(|it| it.rsplit('|').nth(1));
    cells.map(|cell| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect()).collect()
}

/// Why `module` may not import `target`, if it may not.
fn offence(floors: &[Vec<String>], module: &str, target: &str) -> Option<&'static str> {
    let depth = |path: &str| {
        let named = floors
            .iter()
            .enumerate()
            .flat_map(|(row, names)| names.iter().map(move |it| (it, row)));
        named.filter(|it| is_in(path, it.0)).max_by_key(|it| it.0.len()).map(|it| it.1)
    };
    let shuns = |(who, whom): &(&str, &[&str])| {
        is_in(module, who) && whom.iter().any(|it| is_in(target, it))
    };
    if APART.iter().any(shuns) && !HANDED_OVER.iter().any(|it| is_in(target, it)) {
        return Some("they must stand apart");
    }
    (depth(target)? < depth(module)?).then_some("that is on a higher floor")
}

#[test]
fn imports_point_down_and_checkers_stand_apart() {
    let floors = rows("ltl-core");
    for (module, source) in modules("ltl-core") {
        for target in imports(&module, &source) {
            assert_eq!(offence(&floors, &module, &target), None, "{module} imports {target}");
        }
    }
}

#[test]
fn a_wrong_import_is_caught_however_it_is_written() {
    let cases = [
        ("formula/node", "use crate::{trace::Trace, solver::portfolio};"),
        ("evaluate", "fn f() { crate::assurance::check() }"),
        ("solver/checker/steps", "use super::super::engine::*;"),
        ("solver/backend/bdd", "use crate::solver::engine::Answer as Reply;"),
        ("realize/referee", "use super::zielonka::Game;"),
    ];
    for (module, source) in cases {
        let found = imports(module, source);
        assert!(
            found.iter().any(|it| offence(&rows("ltl-core"), module, it).is_some()),
            "{source}"
        );
    }
}

#[test]
fn the_map_names_every_module_and_no_other() {
    for package in ["ltl-core", "ltl-macros", "cargo-ltlcheck"] {
        let (named, modules) = (rows(package).concat(), modules(package));
        for name in &named {
            assert!(modules.iter().any(|it| is_in(&it.0, name)), "{package} has no `{name}`");
        }
        for (module, _) in &modules {
            assert!(
                named.iter().any(|it| is_in(module, it)),
                "the map lacks {package}'s `{module}`"
            );
        }
    }
}
