use ltl_core::formula::{Formula, Formulas, Logic};
use ltl_core::solver::{Options, Query, Verdict, solve};
use ltl_core::syntax::{self, Diagnostic, MAX_NESTING, Scope, Syntax, print, print_parenthesised};

const SIGNALS: [&str; 6] = [
    "x=0..=10",
    "big=u64",
    "volts=-1.0..=5.0 step 0.1",
    "mode=enum { idle, busy }",
    "r=bool[3]",
    "Fuel=bool",
];

fn read(text: &str) -> Result<(Formulas, Formula), Vec<Diagnostic>> {
    let (mut formulas, mut scope) = (Formulas::new(), Scope::new(Logic::Ltl));
    SIGNALS.iter().for_each(|signal| scope.declare(&mut formulas, signal).unwrap());
    let formula = scope.formula(&mut formulas, text, Syntax::Native)?;
    Ok((formulas, formula))
}

pub fn is_sat(formulas: &Formulas, formula: Formula, logic: Logic) -> bool {
    let outcome = solve(Query { formulas, conjuncts: &[formula], logic }, &Options::default());
    assert_eq!(outcome.incidents, []);
    match outcome.verdict {
        Verdict::Unknown(undecided) => panic!("{}", undecided.limit),
        verdict => matches!(verdict, Verdict::Sat(_)),
    }
}

#[test]
fn every_pitfall_gives_its_answer() {
    for row in include_str!("pitfalls.tsv").lines().skip(1) {
        let [id, logic, syntax, text, expected, _] = Vec::from_iter(row.split('\t'))[..] else {
            panic!("{row}")
        };
        let logic = if logic == "ltl" { Logic::Ltl } else { Logic::Ltlf };
        let (formulas, formula) = syntax::parse(text, syntax.parse().unwrap(), logic).unwrap();
        assert_eq!(is_sat(&formulas, formula, logic), expected == "sat", "{id}");
    }
}

#[test]
fn operators_bind_as_documented() {
    for (text, grouped) in [
        ("a | b ^ c & d U e -> f", "((a | (b ^ (c & (d U e)))) -> f)"),
        ("G a -> b", "((G a) -> b)"),
        ("!a U X b", "((! a) U (X b))"),
        ("!x == 3", "(! (x == 3))"),
        ("F x + 2 * x > -x", "(F ((x + (2 * x)) > (-x)))"),
        ("a <-> b <-> c", "((a <-> b) <-> c)"),
        ("a & forall i in 0..2: r[i] | b", "(a & ((r[0] | b) & (r[1] | b)))"),
    ] {
        let (formulas, formula) = read(text).unwrap();
        assert_eq!(print_parenthesised(&formulas, formula), grouped);
    }
}

#[test]
fn other_spellings_and_shorthands_mean_the_same() {
    for (text, plain) in [
        ("[](a && ~b => <> c || TRUE)", "G(a & !b -> F c | true)"),
        ("□(a ∧ ¬b → ◇ ○ c) ↔ ⊥", "G(a & !b -> F X c) <-> false"),
        ("always(a until next b) & never c", "G(a U X b) & G !c"),
        ("GF a & XX[2] b & (a V b)", "G F a & X X[2] b & (a R b)"),
        ("Fuel & \"Grant\" /* why */ // and more", "\"Fuel\" & \"Grant\""),
        ("rose(a) | fell(b)", "(a & !Y a) | (!b & Y b)"),
        ("prev(a, true) != r[1 + 1]", "Z a ^ r[2]"),
        ("exists i in 0..3, j in 0..i if j != 1: r[i] & r[j]", "(r[1] & r[0]) | (r[2] & r[0])"),
        ("forall i in 0..0: r[i]", "true"),
        ("x <= 0x0a - 1_0 % 3", "x <= 9"),
    ] {
        let (formulas, formula) = read(text).unwrap();
        assert_eq!(print(&formulas, formula), plain);
    }
}

#[test]
fn signals_have_their_types_and_arithmetic_is_exact() {
    for (text, expected) in [
        ("mode == idle & mode == busy", false),
        ("mode != idle & mode != busy", false),
        ("x > 5 & x < 3", false),
        ("x > 10", false),
        ("x * x == 49 & x % 4 == 3", true),
        ("big + 1 < big", false),
        ("big + 1 > 18446744073709551615", true),
        ("volts == 0.1 + 0.2", true),
        ("volts > 0.1 & volts < 0.2", false),
        ("prev(x, 7) != 7", false),
        ("x == 0 & G(abs(x - prev(x, 0)) <= 1) & F[0,3](x == 4)", false),
        ("x == 0 & G(abs(x - prev(x, 0)) <= 1) & F[0,4](x == 4)", true),
        ("G(x > prev(x, -1))", false),
        ("rose(a) & !a", false),
    ] {
        let (formulas, formula) = read(text).unwrap();
        assert_eq!(is_sat(&formulas, formula, Logic::Ltl), expected, "{text}");
    }
}

#[test]
fn a_mistake_is_pointed_at_with_its_fix() {
    for (text, expected) in [
        ("a -> b -> c", "[write `(a -> b) -> c` or `a -> (b -> c)`]"),
        ("a U b U c & d", "[write `(a U b) U c` or `a U (b U c)`]"),
        ("a -> b <-> c | d", "[write `(a -> b) <-> c | d` or `a -> (b <-> c | d)`]"),
        ("F[3] a", "F[3]: `F[3]` needs two bounds [write `F[0,3]` for up to 3 steps away, or"),
        ("GFa", "GFa: `GFa` could be one name, or `G F a`"),
        ("1 < x < 5", "[write `1 < x & x < 5`]"),
        ("G(a -> F b", "(: this `(` is never closed"),
        ("a)", "): this `)` closes nothing"),
        ("a and b", "and: expected an operator, found `and` [write `&` for conjunction]"),
        ("alwys a", "[did you mean `always`?]"),
        ("x = 3", "[write `==` to compare]"),
        ("x / 2 > 1", "there is no division"),
        ("speed > 3", "`speed` is not declared [declare it: `--signal 'speed=0..=100'`]"),
        ("mode == idel", "idel: `idel` is not a value of `mode` [did you mean `idle`?]"),
        ("mode < busy", "only numbers have an order"),
        ("G mode", "[compare it, as in `mode == idle`]"),
        ("forall i in 0..5: r[i]", "r[i]: `r` has no element 3"),
        ("r", "r: `r` is an array"),
        ("F[5,2] a", "5,2: the interval `[5,2]` is empty"),
        ("F[0,4294967296] a", "4294967295"),
        ("a W[0,1] b", "`W` takes no interval"),
        ("prev(x) > 0", "[the second is its value at step 0"),
        ("F[0,10ms] a", "10ms: `10ms` is not a number"),
        ("big * big * big > 0", "38 digits"),
        ("x % x == 0", "must always be greater than zero"),
        ("", "the formula is empty"),
    ] {
        let errors = crate::shown(text, &read(text).unwrap_err());
        assert!(errors.len() == 1 && errors[0].contains(expected), "{text}: {errors:#?}");
    }
}

#[test]
fn nesting_costs_no_stack_up_to_its_limit() {
    let nested = |depth| format!("{}a{}", "X(".repeat(depth), ")".repeat(depth));
    let (formulas, formula) = read(&nested(MAX_NESTING)).unwrap();
    assert_eq!(print(&formulas, formula), format!("{}a", "X ".repeat(MAX_NESTING)));
    assert!(read(&nested(MAX_NESTING + 1)).unwrap_err()[0].message.contains("100000 levels"));
    let huge = read("forall i in 0..100000000: a").unwrap_err();
    assert!(huge[0].message.contains("10 million nodes"));
}

#[test]
fn a_trace_stands_for_its_completions() {
    for (trace, also, expected) in [
        ("a; !a", "X X G b", true),
        ("a; !a", "X a", false),
        ("(a)*1000; cycle{!a}", "X[999] a & X[1000] !a", true),
        ("cycle{a; !a}", "F(a & X a)", false),
        ("cycle{a; !a}", "G F(a & b) & G F(a & !b)", true),
    ] {
        let (mut formulas, mut scope) = (Formulas::new(), Scope::new(Logic::Ltl));
        let steps = scope.trace(&mut formulas, trace).unwrap();
        let also = scope.formula(&mut formulas, also, Syntax::Native).unwrap();
        let both = formulas.and(steps, also);
        assert_eq!(is_sat(&formulas, both, Logic::Ltl), expected, "{trace}");
    }
}

#[test]
fn no_text_makes_a_reader_panic() {
    let pieces = "a x r[ ] ( ) [ , 0 3 1.5 .. : ; { } \" F G X U S W Y GF ! & | -> <-> == < + - * % \
        forall i in if prev rose mode idle absence response to after until cycle ◇ é /* */ // \\ # \n";
    let pieces = Vec::from_iter(pieces.split(' '));
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..10_000 {
        let words = (0..rng.usize(1..9)).map(|_| pieces[rng.usize(..pieces.len())]);
        let text = Vec::from_iter(words).join(if rng.bool() { " " } else { "" });
        let results = Syntax::ALL.map(|syntax| syntax::parse(&text, syntax, Logic::Ltl).err());
        let trace = Scope::new(Logic::Ltl).trace(&mut Formulas::new(), &text).err();
        for errors in results.into_iter().chain([trace, read(&text).err()]).flatten() {
            assert!(!crate::shown(&text, &errors).is_empty(), "{text}");
        }
    }
}
