//! Which specs `check` finds in a Cargo workspace.

use crate::common::Project;

/// Each spec has one fault, named after the place that it is in.
fn workspace() -> Project {
    let package = |name| format!("[package]\nname = '{name}'\nedition = '2024'\n");
    let file = |name| format!("require.{name} = 'G a & F !a'");
    let block = |name| format!("ltl! {{ spec Spec {{ require {name}: G a & F !a; }} }}");
    let root =
        "[workspace]\nmembers = ['one', 'two']\nmetadata.ltlcheck.exclude = ['specs/drafts']";
    let library = "mod inner;\n#[path = \"odd.rs\"] mod moved;\n// ltl!(a & !a)\nconst TEXT: &str = \"ltl!(a & !a)\";";
    let renamed = "use ltl_macros::ltl as temporal;\nfn main() { const RENAMED: Property = temporal!(G a & F !a); }";
    Project::new(&[
        ("Cargo.toml", root),
        ("specs/deep/root.toml", &file("root")),
        ("specs/drafts/draft.toml", &file("excluded")),
        ("one/Cargo.toml", &package("one")),
        ("one/specs/own.toml", &file("package")),
        ("one/src/lib.rs", library),
        ("one/src/inner/mod.rs", &block("module")),
        ("one/src/odd.rs", &block("moved")),
        ("one/src/stray.rs", &block("undeclared")),
        ("one/tests/test.rs", &block("test")),
        ("one/examples/example.rs", renamed),
        ("two/Cargo.toml", &package("two")),
        ("two/src/lib.rs", "ltl! { spec Included from \"elsewhere.toml\"; }"),
        ("two/elsewhere.toml", &file("included")),
    ])
}

fn found(project: &Project, args: &[&str]) -> String {
    let mut names = project.json(args).findings();
    names.sort();
    names.join(" ").replace("unsatisfiable: ", "")
}

#[test]
fn every_declared_module_and_spec_file_is_found_once() {
    assert_eq!(found(&workspace(), &[]), "RENAMED included module moved package root test");
}

#[test]
fn cargos_flags_and_paths_narrow_the_search() {
    let project = workspace();
    assert_eq!(found(&project, &["-p", "two"]), "included");
    assert_eq!(found(&project, &["--workspace", "--exclude", "one"]), "included root");
    assert_eq!(
        found(&project, &["one/src/stray.rs", "specs/drafts/draft.toml"]),
        "excluded undeclared"
    );
    let run = project.run(&["-p", "twoo"]);
    assert!(run.status == 2 && run.stderr.contains("did you mean `two`?"), "{run:?}");
}

#[test]
fn a_finding_points_at_the_tokens_in_rust_source() {
    let source = "ltl! {
    spec Lift {
        /// It never moves with its door open.
        require safe: G(moving -> !open);
        possible rescue: F(moving & open);
    }
}";
    insta::assert_snapshot!(Project::new(&[("lift.rs", source)]).run(&["lift.rs"]).diagnostics());
}

#[test]
fn a_call_that_cannot_be_read_is_reported() {
    let project = workspace();
    let source = "macro_rules! served { ($r:ident) => { ltl!(G($r -> F grant)) }; }\nconst A: Property = ltl!(G F a);";
    project.write("two/src/lib.rs", source);
    let run = project.json(&["-p", "two"]);
    assert_eq!(run.findings(), ["unreadable:"]);
    assert_eq!(run.messages("finding")[0]["spans"][0]["line_start"], 1);
}
