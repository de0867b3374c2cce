use ltl_core::formula::{Logic, Side};
use ltl_core::spec::{Level, Missing, Origin, Role, Spec, is_suite};
use ltl_core::syntax::print;

const ARBITER: &str = r#"
logic = "ltl"
allow = ["dead_trigger"]

[constants]
N = 2
LAST = "N - 1"
[types]
Mode = ["idle", "busy"]
[inputs]
r = "bool[N]"
[outputs]
g = "bool[N]"
mode = { type = "Mode", field = "bus.mode", missing = "busy", hold = true }
[define]
owned = "exists i in 0..=LAST: g[i]"

[require]
served = "forall i in 0..N: G(r[i] -> F g[i])"
exclusive = { formula = "G !(g[0] & g[1])", text = "The bus has one owner.", deny = ["vacuous"] }
[assert]
shown = "G(owned -> mode == busy)"
[forbidden]
starved = "r[0] & !g[0]; cycle{!g[0]}"
"#;

pub fn formulas(spec: &Spec) -> Vec<String> {
    spec.properties.iter().map(|property| print(&spec.formulas, property.formula)).collect()
}

fn errors(source: &str) -> Vec<String> {
    crate::shown(source, &Spec::from_toml("spec", source).unwrap_err())
}

#[test]
fn reads_every_table() {
    let spec = Spec::from_toml("arbiter", ARBITER).unwrap();
    assert_eq!(
        formulas(&spec),
        [
            "G(r[0] -> F g[0]) & G(r[1] -> F g[1])",
            "G !(g[0] & g[1])",
            "G(g[0] | g[1] -> mode == busy)",
            "r[0] & !g[0] & X G !g[0]"
        ]
    );
    let roles: Vec<Role> = spec.properties.iter().map(|property| property.role).collect();
    assert_eq!(roles, [Role::Require, Role::Require, Role::Assert, Role::Forbidden]);
    let exclusive = &spec.properties[1];
    assert_eq!(&ARBITER[exclusive.span.range()], "G !(g[0] & g[1])");
    assert_eq!(exclusive.text.as_deref(), Some("The bus has one owner."));
    let levels: Vec<_> = exclusive.levels.iter().map(|set| (&*set.0, set.2)).collect();
    assert_eq!(levels, [("dead_trigger", Level::Allow), ("vacuous", Level::Deny)]);
    let mode = &spec.declared[2];
    assert_eq!(mode.field.as_deref(), Some("bus.mode"));
    assert_eq!(mode.missing, Missing { holds: true, level: Some(1) });
    assert_eq!((spec.formulas[mode.signals[0]].side, spec.logic), (Side::Output, Logic::Ltl));
}

#[test]
fn a_file_as_windows_saves_it_reads_the_same() {
    let clean = formulas(&Spec::from_toml("a", ARBITER).unwrap());
    let saved = format!("\u{feff}{}", ARBITER.replace('\n', "\r\n").replace("->", "→"));
    assert_eq!(formulas(&Spec::from_toml("a", &saved).unwrap()), clean);
}

#[test]
fn spans_survive_escapes_and_line_breaks() {
    for formula in [
        r#""\"größe\" & \u0061 &\ttypo & a""#,
        "\"\"\"\r\n  a & \\\r\n   a &\r\n typo\"\"\"",
        "'''\n\"größe\" & typo'''",
    ] {
        let source = format!("signals = {{ a = 'bool', 'größe' = 'bool' }}\nrequire.r = {formula}");
        assert!(errors(&source)[0].starts_with("typo: `typo` is not declared"), "{formula}");
    }
}

#[test]
fn one_mistake_gives_one_error() {
    for (source, expected) in [
        ("[requires]\na = 'G p'", "requires: unknown table `requires` [did you mean `require`?]"),
        (
            "[input]\np = 'bool'\n[outputs]\nq = 'bool'\n[require]\na = 'p U q'",
            "input: unknown table",
        ),
        ("logic = 'ctl'", "'ctl': there is no logic `ctl`"),
        ("a = 'G p'", "a: unknown key `a` [a property goes under a header such as `[require]`]"),
        ("[require]\nlogic = 'ltlf'", "logic: `logic` is inside `[require]`"),
        ("[require]\nR-1.2 = 'G p'", "2: unknown key `2` in `R-1` [a name with a dot in it"),
        ("[require]\na = { formla = 'G p' }", "formla: unknown key `formla` in `a` [did you mean"),
        ("[require]\na = { text = 'G p' }", "a: `a` has no `formula`"),
        ("[require]\na = 3", "3: expected a string, found an integer"),
        ("[require]\na = 'p'\n[assert]\na = 'p'", "a: `a` is declared twice"),
        ("[signals]\np = 7\n[require]\na = 'G p'\nb = 'F p'", "7: expected a type"),
        ("[signals]\np = 'bool'\n[require]\na = 'G q'\nb = 'F q'", "q: `q` is not declared"),
        ("[signals]\np = { type = 'u8', missing = 300 }", "300: `300` is not a value of `0..=255`"),
        (
            "[define]\na = 'b'\nb = 'a'\n[require]\nr = 'a & b'",
            "a: `a` is defined in terms of itself",
        ),
        (
            "[require]\na = 'x > 5'",
            "x: `x` is not declared [declare it under `[signals]`: `x = \"0..=100\"`]",
        ),
        ("logic = 'ltlf'\n[allowed]\na = 'p; cycle{p}'", "cycle: a finite trace has no cycle"),
        ("[require]\na = 'response(q responds p)'", "p: expected `to`, found `p`"),
        ("[require]\na = 'absence(any_of(p, q) & r)'", "&: expected `)`, `,`, `before`"),
        (
            "[require]\na = 'G any_of(p, q)'",
            "any_of: `any_of` is not an operator or a function [it fills",
        ),
        (
            "[require]\na = 'existence(p at most 5000 times)'",
            "existence(p at most 5000 times): `at most`",
        ),
    ] {
        let errors = errors(source);
        assert!(errors.len() == 1 && errors[0].starts_with(expected), "{source}: {errors:#?}");
    }
    assert!(errors("[require]\na = G p")[0].ends_with("[text goes in quotes: `a = \"G p\"`]"));
}

#[test]
fn patterns_stand_in_any_formula() {
    let source = "constants.N = 2\n[require]\n\
        a = 'response(q responds to p within N + 1)'\n\
        b = 'on -> forall i in 0..N: absence(r[i] | (p U q))'\n\
        c = 'existence(absence(p))'\n\
        d = 'response(in_order(q, r[0]) responds to p, after start until (a until b))'";
    let spec = Spec::from_toml("spec", source).unwrap();
    assert_eq!(
        formulas(&spec)[..3],
        ["G(p -> F[0,3] q)", "on -> G !(r[0] | (p U q)) & G !(r[1] | (p U q))", "F G !p"]
    );
    let scoped = &spec.properties[3];
    let triggers: Vec<&str> =
        scoped.triggers.iter().map(|slot| &source[slot.span.range()]).collect();
    assert_eq!(triggers, ["start", "p"]);
    assert_eq!(print(&spec.formulas, scoped.triggers[0].fires), "F start");
    let written = scoped.occurrences.iter().filter(|part| part.origin == Origin::Written);
    let written: Vec<&str> = written.map(|part| &source[part.span.range()]).collect();
    assert_eq!(written.len(), 8, "{written:?}");
    assert_eq!(scoped.occurrences.last().unwrap().formula, scoped.formula);
}

#[test]
fn tells_a_suite_from_a_spec() {
    assert!(is_suite("[suite]\npattern = 'response'"));
    assert!(!is_suite("[require]\nsuite = 'G suite'"));
}
