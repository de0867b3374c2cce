use ltl_core::formula::Logic;
use ltl_core::spec::{Body, Invocation, Level};
use ltl_core::syntax::Diagnostic;

use crate::specs::formulas;

fn read(source: &str) -> Result<Invocation, Diagnostic> {
    Invocation::read(source.parse().unwrap(), |span, _| span.byte_range().into())
}

fn body(source: &str) -> Result<Body, Diagnostic> {
    Ok(match read(source)? {
        Invocation::Formula(body) => *body,
        Invocation::Blocks(mut blocks) => blocks.remove(0).body.unwrap(),
    })
}

const POOL: &str = r#"
    /// A connection pool.
    #[allow(dead_trigger)]
    pub(crate) spec PoolSpec for Pool<u8> {
        logic ltlf;
        const SIZE: usize = 8;
        type Phase = enum { Open, Closed };
        input waiting: bool = |p| !p.queue.is_empty();
        input r#in: [bool; 2];
        output in_use: 0..=SIZE = |p| p.leased.len();
        output phase: Phase = |p| p.phase;
        signal "load %": 0.0..=1.0 step 0.5;
        define full: in_use == SIZE;

        assume returns: G F !full;
        /// Nobody waits
        /// for ever.
        #[deny(vacuous, reason = "it matters")]
        require served: G(waiting&&phase==Open->F[0,2](in_use>prev(in_use,0)-1|r#in[1]));
        assert calm: [] <> ("load %" <= 0.5 <-> waiting);
        forbidden reopens: { phase == Closed; (phase == Open)*2 };
    }
    spec Arbiter for Bus from "specs/arbiter.toml" { r = |bus| bus.r; }
"#;

#[test]
fn reads_the_whole_grammar() {
    let Ok(Invocation::Blocks(blocks)) = read(POOL) else { panic!() };
    let [pool, arbiter] = &blocks[..] else { panic!() };
    assert_eq!(pool.visibility.to_string(), "pub (crate)");
    assert_eq!(pool.subject.as_ref().unwrap().to_string(), "Pool < u8 >");
    assert_eq!(pool.bindings[1].closure.to_string(), "| p | p . leased . len ()");
    assert_eq!(arbiter.file.as_ref().unwrap().0, "specs/arbiter.toml");
    assert_eq!(arbiter.bindings[0].signal, "r");

    let body = pool.body.as_ref().unwrap();
    let spec = body.spec.as_ref().unwrap();
    assert_eq!((&*spec.name, spec.logic), ("PoolSpec", Logic::Ltlf));
    assert_eq!(formulas(spec)[2], "G F(\"load %\" <= 0.5 <-> waiting)");
    let served = &spec.properties[1];
    assert_eq!(served.text.as_deref(), Some("Nobody waits for ever."));
    assert_eq!(
        served.levels.iter().map(|set| set.2).collect::<Vec<_>>(),
        [Level::Allow, Level::Deny]
    );
    assert!(POOL[served.span.range()].ends_with("|r#in[1]))"));
    assert_eq!(
        body.source(served.span),
        "G(waiting && phase == Open -> F[0,2](in_use > prev(in_use, 0) - 1 | \"in\"[1]))"
    );
}

#[test]
fn a_formula_may_set_its_logic_and_mention_spec() {
    let spec = body("logic ltlf; spec U from").unwrap().spec.unwrap();
    assert_eq!((formulas(&spec), spec.logic), (vec!["spec U from".to_owned()], Logic::Ltlf));
    assert_eq!(formulas(&body("spec U from").unwrap().spec.unwrap()), ["spec U from"]);
}

#[test]
fn one_mistake_gives_one_error() {
    for (source, expected) in [
        ("a -> b -> c", "->: `->` followed by `->` needs parentheses [write `(a -> b) -> c` or"),
        ("G(x > 5)", "x: `x` is not declared [declare it in a `spec` block: `signal x: 0..=100;`]"),
        ("spec { }", "{: expected the spec's name, found `{`"),
        ("pub spec A", "A: expected `{`, `for` or `from` after this"),
        ("spec A { input a: bool require r: G a; }", "bool: expected `;` after this"),
        (
            "spec A { inptu a: bool; input b: bool; require r: a U b; }",
            "inptu: expected a statement",
        ),
        ("spec A { require G(a); }", "(: expected `:`, found `(` [write `require name: …;`]"),
        ("spec A { input a bool; require r: G a; }", "bool: expected `:`"),
        ("spec A { input a: bool = |s| s.a; }", "a: this signal is bound, but to no type"),
        (
            "spec A { #[cfg(test)] require r: G a; }",
            "cfg: this attribute cannot stand inside a spec",
        ),
        ("spec A { require r: G a; require r: F a; }", "r: `r` is declared twice"),
        (
            "spec A { input m: enum { On, Off }; require r: m == Of; }",
            "Of: `Of` is not a value of `m`",
        ),
    ] {
        let errors = body(source).map_or_else(Vec::from, |body| body.spec.unwrap_err());
        let errors = crate::shown(source, &errors);
        assert!(errors.len() == 1 && errors[0].starts_with(expected), "{source}: {errors:#?}");
    }
}
