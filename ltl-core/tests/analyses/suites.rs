use ltl_core::inquiry::Inquiry;
use ltl_core::suite::{Fault, Report, Suite};

/// Response-between, as a user might write it, with room for other variants.
fn response_between(variants: &str, array: &str) -> String {
    format!(
        r#"
        [suite]
        pattern = "response"
        scope = "between"
        array = "{array}"
        template = [{variants} "G !{{L then !{{R begins}} & !{{rest}}}}"]

        [parts]
        open = "!{{R begins}}"
        answered = "{{open}} U {{Q while {{open}} then {{open}}}}"
        rest = "F {{R begins}} -> !({{open}} U {{P while {{open}} then {{open}} & !{{answered}}}})"
        "#
    )
}

/// Prospec's `G(L & !R -> rest)` became `G(L & !R) -> rest` where R was an event.
const LOST_AROUND_THE_SCOPE: &str =
    r#"{ when = { R = "event" }, text = "G({L begins} & {open}) -> {rest}" },"#;

/// The parentheses that hold the rest of an `EventualE` L under its last `U` were lost.
const LOST_INSIDE_L: &str = r#"{ when = { L = "EventualE", R = "condition" }, text = """
    G !(!(l1 | l2 | l3) & X(l1 & !(l2 | l3) & X(!(l2 | l3) U (l2 & !l3 & X(
        !l3 U l3 & {open} & !{rest})))))""" },"#;

fn run(text: &str) -> (Suite, Report) {
    let suite = Suite::read(text).unwrap();
    let report = suite.run(&suite.plan().unwrap().rows, &Inquiry::new(None));
    (suite, report)
}

fn causes(text: &str) -> Vec<String> {
    let (suite, report) = run(text);
    for row in &report.rows {
        let explained = report.causes.iter().any(|cause| cause.region.contains(&row.row));
        assert_eq!(row.fails(), Some(explained), "{row:?}");
    }
    let mut causes: Vec<_> =
        report.causes.iter().map(|it| suite.space.describe(&it.region)).collect();
    causes.sort();
    causes
}

#[test]
fn the_catalogue_passes_pairwise_in_both_logics() {
    let bounded =
        "pattern = ['existence at most 2 times', 'existence within 2', 'response within 0']";
    for keys in ["", "logic = 'ltlf'\npropositions = 2", bounded] {
        assert!(causes(&format!("[suite]\n{keys}")).is_empty());
    }
}

#[test]
fn both_published_defects_are_caught_and_traced_by_either_array() {
    assert!(causes(&response_between("", "both")).is_empty());
    for array in ["first", "second"] {
        let found = causes(&response_between(LOST_AROUND_THE_SCOPE, array));
        assert_eq!(found, ["every row where R is an event"]);
        let found = causes(&response_between(LOST_INSIDE_L, array));
        assert_eq!(found, ["every row where L is EventualE and R is a condition"]);
    }
    let both = response_between(&format!("{LOST_AROUND_THE_SCOPE}{LOST_INSIDE_L}"), "first");
    assert_eq!(causes(&both), ["every row where L is EventualE", "every row where R is an event"]);
}

const DEADLINES: &str = r#"
    [slots]
    trigger = ["a", "a | c", "mode == busy"]
    n = [1, 2, 3]
    answer = { plain = "b", both = "b & d" }
    [signals]
    mode = ["idle", "busy"]
"#;

#[test]
fn a_template_is_compared_with_its_reference() {
    let suite = |template| {
        let reference = "response({answer} responds to {trigger} within {n})";
        format!("[suite]\nreference = '{reference}'\ntemplate = {template}\n{DEADLINES}")
    };
    assert!(causes(&suite("'G(!{trigger} | F[0,{n}] {answer})'")).is_empty());
    assert_eq!(
        causes(&suite("'G({trigger} -> F[0,2] {answer})'")),
        ["every row where n is 1 or 3"]
    );
    // Only the solver finds a difference that needs 21 steps.
    let late = "'G({trigger} -> F[0,{n}] {answer}) | G[0,20] (rose(e) | fell(e))'";
    let (_, report) = run(&suite(late));
    let found = report.rows[0].fault.as_deref();
    assert!(
        matches!(found, Some(Fault::Mismatch(it)) if it.name == "found by the solver"),
        "{found:?}"
    );
}

#[test]
fn a_template_is_run_on_the_users_traces_and_must_be_able_to_hold_and_to_fail() {
    let text = r#"
        suite.template = "G(a -> {op} b)"
        slots.op = ["F", "X", "G"]
        allowed.answered_next = "a & !b; !a & b; cycle{!a & b}"
        forbidden.ignored = "a & !b; cycle {!b}"
    "#;
    assert_eq!(causes(text), ["every row where op is G"]);
    let text =
        "suite = { template = '{f}', reference = '{f}' }\nslots.f = ['a', 'a | !a', 'G a & F !a']";
    let faults: Vec<_> = run(text).1.rows.iter().map(|row| format!("{:?}", row.fault)).collect();
    assert_eq!(faults, ["None", "Some(Valid)", "Some(Unsatisfiable)"]);
}

#[test]
fn mistakes_in_a_suite_file_are_named() {
    for (text, message) in [
        ("[suite]\npatern = 'response'", "unknown key: `patern`"),
        ("[suite]\nstrength = 7", "expected 1 to 6"),
        ("[suite]\nscope = []", "this list is empty"),
        ("[suite]\n[slots]\nP = 'Eventual'", "unknown class `Eventual`"),
        ("[suite]\n[[exclude]]\nS = 'event'", "unknown slot: `S`"),
        (
            "[suite]\ntemplate = 'G {x}'\n[slots]\nx = ['a']",
            "nothing says what the template should mean",
        ),
        ("[suite]\npattern = 'absence'\ntemplate = 'G {p}'", "no slot or part is called `p`"),
        ("[suite]\npattern = 'absence'\ntemplate = 'G {P'", "a `{` is never closed"),
        ("[suite]\npattern = 'absence'\ntemplate = ['a', 'b']", "this variant is never used"),
    ] {
        assert_eq!(Suite::read(text).unwrap_err().message, message);
    }
    let (_, report) = run(
        "suite = { pattern = 'absence', scope = 'global', template = '{a}' }\nparts.a = '{a}{a}'",
    );
    assert!(matches!(report.rows[0].fault.as_deref(), Some(Fault::Unreadable { .. })));
}
