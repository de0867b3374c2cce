//! Each lint against its own examples, and on random specs against its definition, run naively.

use std::collections::BTreeSet;

use fastrand::Rng;
use ltl_core::assurance::{Budget, Finding, Levels, Lint, Selector, check};
use ltl_core::formula::{Formula, Formulas};
use ltl_core::spec::{Level, Role, Spec};

use crate::{read, satisfiable};

const SEEDS: u64 = 150;

/// The findings of `lints`, with the others allowed.
fn findings(spec: &Spec, lints: &[Lint], budget: &Budget) -> Vec<Finding> {
    let mut levels = Levels::default();
    for lint in Lint::all() {
        let is_on = lints.contains(&lint) || lint == Lint::Undecided;
        levels.set(Selector::Lint(lint), if is_on { Level::Warn } else { Level::Allow });
    }
    let report = check(spec, &levels, budget).unwrap();
    assert!(report.is_complete && report.bugs.is_empty(), "{report:?}");
    report.findings
}

fn budget() -> Budget {
    Budget::fixed(2_000_000_000)
}

fn lints_of(text: &str) -> Vec<Lint> {
    let all: Vec<Lint> = Lint::all().collect();
    findings(&Spec::from_toml("spec", text).unwrap(), &all, &budget())
        .iter()
        .map(|it| it.lint)
        .collect()
}

#[test]
fn each_lints_example_fires_and_its_near_miss_is_silent() {
    for lint in Lint::all().filter(|lint| ![Lint::Undecided, Lint::Unreadable].contains(lint)) {
        let blocks = lint.explanation().split("```toml").skip(1);
        let mut found = blocks.map(|block| lints_of(block.split_once("```").unwrap().0));
        // A vacuous requirement is often a redundant one too, which is then the better word for it.
        let alone =
            lint.explanation().split("```toml").nth(1).unwrap().split_once("```").unwrap().0;
        assert_eq!(
            findings(&Spec::from_toml("spec", alone).unwrap(), &[lint], &budget()).len(),
            1,
            "{lint}"
        );
        assert_eq!(
            found.next().map(|lints| lints.len()),
            Some(1),
            "one cause, one finding: {lint}"
        );
        assert_eq!(found.next(), Some(Vec::new()), "{lint}");
    }
}

#[test]
fn what_a_property_says_outright_is_no_finding() {
    assert_eq!(lints_of("require.a = 'G !error'\nrequire.b = '!F(late | lost)'"), []);
    assert_eq!(
        lints_of("require.a = 'G ready'\nrequire.b = 'G(ready <-> go | stop)'")[..1],
        [Lint::ConstantSignal]
    );
    assert_eq!(lints_of("signals.x = '0..=8'\nrequire.a = 'G(x <= 8)'"), []);
    assert_eq!(lints_of("signals.x = '0..=8'\nrequire.a = 'G(x <= 9)'"), [Lint::Tautology]);
}

#[test]
fn a_turn_of_phrase_is_not_vacuous_but_a_slip_is() {
    let lints = |formula: &str| lints_of(&format!("require.r = '{formula}'"));
    for phrase in ["G(busy -> F !busy)", "G[0,5] a | G a", "G(!a & X a -> X X !a) & (a -> X !a)"] {
        assert_eq!(lints(phrase), [], "{phrase}");
    }
    for slip in ["G(a & a -> b)", "G(a -> b | b & c)", "G(a -> F(c U b))"] {
        assert_eq!(lints(slip), [Lint::Vacuous], "{slip}");
    }
}

#[test]
fn many_findings_of_one_kind_are_one() {
    let many = |line: &str| (0..30).map(|n| line.replace('#', &n.to_string())).collect::<String>();
    assert_eq!(lints_of(&many("require.t# = 'G(a# -> F a#)'\n")), [Lint::Tautology]);
    assert_eq!(lints_of(&many("require.r# = 'G(a -> F b)'\n")), [Lint::Redundant]);
    let overlaps = many("require.wide# = 'G(a# -> b#)'\nrequire.narrow# = 'G(a# & c -> b#)'\n");
    let found = findings(&Spec::from_toml("spec", &overlaps).unwrap(), &[Lint::Vacuous], &budget());
    assert_eq!((found.len(), found[0].labels.len()), (1, 30));
}

/// A formula with no implication, and each way of writing it with `z` for one of its parts.
pub fn formula(rng: &mut Rng, size: usize, atoms: &str) -> (String, Vec<String>) {
    let (text, mut variants) = match (size, rng.bool()) {
        (..=1, _) => {
            (rng.choice(atoms.chars().collect::<Vec<_>>()).unwrap().to_string(), Vec::new())
        }
        (2, _) | (_, true) => {
            let op = rng.choice(["!", "!", "X", "F", "G", "Y", "O", "F[0,2]"]).unwrap();
            let ((text, variants), join) =
                (formula(rng, size - 1, atoms), |it: &String| format!("({op} {it})"));
            (join(&text), variants.iter().map(join).collect())
        }
        _ => {
            let (op, split) = (
                rng.choice(["&", "|", "|", "U", "W", "S", "<->"]).unwrap(),
                rng.usize(1..size - 1),
            );
            let (left, right) = (formula(rng, split, atoms), formula(rng, size - 1 - split, atoms));
            let join = |left: &String, right: &String| format!("({left} {op} {right})");
            let variants = left.1.iter().map(|it| join(it, &right.0));
            (
                join(&left.0, &right.0),
                variants.chain(right.1.iter().map(|it| join(&left.0, it))).collect(),
            )
        }
    };
    variants.push("z".to_owned());
    (text, variants)
}

/// A random spec, with what the definitions need to know of it.
struct Case {
    text: String,
    spec: Spec,
    formulas: Formulas,
    /// The requirements come first. Then come an assertion, a scenario and two traces.
    required: Vec<usize>,
    triggers: Vec<Option<String>>,
    variants: Vec<Vec<String>>,
}

impl Case {
    /// Every fourth is large enough for queries to be cut down to some of its requirements.
    fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let is_large = seed.is_multiple_of(4);
        let (count, atoms) = if is_large { (10, "abcdefghijkl") } else { (rng.usize(1..6), "abc") };
        let mut text =
            format!("logic = '{}'\n", if seed.is_multiple_of(3) { "ltlf" } else { "ltl" });
        let (mut triggers, mut variants) = (Vec::new(), Vec::new());
        for number in 0..count {
            let [left, right] =
                [rng.usize(1..3), rng.usize(1..5)].map(|size| formula(rng, size, atoms));
            let is_guarded = rng.u8(..10) < if is_large { 9 } else { 5 };
            let whole = |left: &String, right: &String| match is_guarded {
                true => format!("G({left} -> {right})"),
                false => right.clone(),
            };
            text += &format!("require.r{number} = '{}'\n", whole(&left.0, &right.0));
            let on_the_left = left.1.iter().filter(|_| is_guarded).map(|it| whole(it, &right.0));
            variants.push(on_the_left.chain(right.1.iter().map(|it| whole(&left.0, it))).collect());
            triggers.push(is_guarded.then_some(left.0));
        }
        for role in ["assert", "possible"] {
            text += &format!("{role}.{role} = '{}'\n", formula(rng, 3, atoms).0);
        }
        for role in ["allowed", "forbidden"] {
            let mut step =
                || format!("{}{}", rng.choice(["", "!"]).unwrap(), formula(rng, 1, atoms).0);
            text += &format!("{role}.{role} = '{}; {}'\n", step(), step());
        }
        let spec = Spec::from_toml("random", &text).unwrap();
        Self {
            text,
            formulas: spec.formulas.clone(),
            spec,
            required: (0..count).collect(),
            triggers,
            variants,
        }
    }

    fn allows(&self, given: &[usize], goal: Option<Formula>) -> bool {
        let conjuncts: Vec<_> =
            given.iter().map(|&at| self.spec.properties[at].formula).chain(goal).collect();
        satisfiable(&self.formulas, &conjuncts, self.spec.logic)
    }

    fn can(&mut self, text: &str) -> bool {
        let goal = read(&mut self.formulas, text);
        self.allows(&self.required, Some(goal))
    }

    fn implies(&mut self, given: &[usize], property: usize) -> bool {
        let failure = self.formulas.not(self.spec.properties[property].formula);
        !self.allows(given, Some(failure))
    }

    fn is_minimal_core(&self, core: &[usize], goal: Option<Formula>) -> bool {
        !self.allows(core, goal)
            && core.iter().all(|member| self.allows(&without(core, &[*member]), goal))
    }

    fn found(&self, lint: Lint) -> Vec<Finding> {
        findings(&self.spec, &[lint], &budget())
    }

    /// The properties in which `lint` underlines something.
    fn underlined(&self, lint: Lint) -> Vec<usize> {
        let labels = self.found(lint).into_iter().flat_map(|it| it.labels).filter(|it| it.primary);
        let owner = |at: u32| {
            self.spec.properties.iter().position(|it| it.span.range().contains(&(at as usize)))
        };
        Vec::from_iter(labels.map(|it| owner(it.span.start).unwrap()).collect::<BTreeSet<_>>())
    }

    fn select(&mut self, mut test: impl FnMut(&mut Self, usize) -> bool) -> Vec<usize> {
        self.required.clone().into_iter().filter(|&at| test(self, at)).collect()
    }

    fn dead(&mut self) -> Vec<usize> {
        self.select(|it, at| {
            !it.implies(&[], at)
                && it.triggers[at].clone().is_some_and(|on| !it.can(&format!("F {on}")))
        })
    }
}

fn without(all: &[usize], dropped: &[usize]) -> Vec<usize> {
    all.iter().copied().filter(|it| !dropped.contains(it)).collect()
}

/// Runs `test` on the consistent cases, or on the others. It says whether its lint fired, which
/// must be so on some cases and not on all.
fn on_cases(consistent: bool, mut test: impl FnMut(&mut Case) -> bool) {
    let cases = (0..SEEDS * if consistent { 1 } else { 8 }).map(Case::new);
    let cases = cases.filter(|case| case.allows(&case.required, None) == consistent);
    let fired: Vec<bool> = cases.map(|mut case| test(&mut case)).collect();
    for outcome in [true, false] {
        assert!(
            fired.iter().filter(|&&it| it == outcome).count() >= 5,
            "too few cases with {outcome}"
        );
    }
}

#[test]
fn unsatisfiable_and_inconsistent_give_every_minimal_core_and_the_least_to_drop() {
    on_cases(false, |case| {
        let alone = case.select(|it, at| !it.allows(&[at], None));
        assert_eq!(case.underlined(Lint::Unsatisfiable), alone, "{}", case.text);
        if !alone.is_empty() || case.required.len() > 5 {
            return false;
        }
        let subsets = (0..1 << case.required.len()).map(|bits: u32| {
            Vec::from_iter(case.required.iter().copied().filter(|at| bits >> at & 1 == 1))
        });
        let found = findings(&case.spec, &[Lint::Inconsistent], &Budget { cores: 99, ..budget() });
        let cores: BTreeSet<_> =
            subsets.clone().filter(|it| case.is_minimal_core(it, None)).collect();
        assert_eq!(cores, found.iter().map(|it| it.properties.clone()).collect(), "{}", case.text);

        let helps = |dropped: &Vec<usize>| case.allows(&without(&case.required, dropped), None);
        let remedy = found.iter().find_map(|it| it.remedy.as_ref()).unwrap();
        assert!(remedy.is_least && helps(&remedy.properties), "{}", case.text);
        assert_eq!(subsets.filter(helps).map(|it| it.len()).min(), Some(remedy.properties.len()));
        true
    });
}

#[test]
fn tautology_is_its_definition() {
    on_cases(true, |case| {
        let valid = case.select(|it, at| it.implies(&[], at));
        assert_eq!(case.underlined(Lint::Tautology), valid, "{}", case.text);
        !valid.is_empty()
    });
}

#[test]
fn claims_fail_by_their_definitions() {
    on_cases(true, |case| {
        let required = case.required.clone();
        let mut expected = Vec::new();
        for at in required.len()..case.spec.properties.len() {
            let (role, goal) =
                (case.spec.properties[at].role, Some(case.spec.properties[at].formula));
            let fails = match role {
                Role::Assert => !case.implies(&required, at),
                role => case.allows(&required, goal) == (role == Role::Forbidden),
            };
            expected.extend(fails.then_some(at));
        }
        let lints = [Lint::AssertionFails, Lint::Impossible, Lint::ExampleMismatch];
        let found = findings(&case.spec, &lints, &budget());
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| it.properties[0])),
            expected,
            "{}",
            case.text
        );
        for finding in found.iter().filter(|finding| finding.evidence.is_none()) {
            let goal = case.spec.properties[finding.properties[0]].formula;
            assert!(case.is_minimal_core(&finding.properties[1..], Some(goal)), "{}", case.text);
        }
        found.iter().any(|finding| finding.lint == Lint::Impossible)
    });
}

#[test]
fn dead_trigger_is_its_definition() {
    on_cases(true, |case| {
        let dead = case.dead();
        assert_eq!(case.underlined(Lint::DeadTrigger), dead, "{}", case.text);
        for finding in case.found(Lint::DeadTrigger) {
            let owner = finding.properties[0];
            let fires =
                read(&mut case.formulas, &format!("F {}", case.triggers[owner].as_ref().unwrap()));
            assert!(!case.allows(&finding.properties, Some(fires)), "{}", case.text);
            let is_needed = |cause: &usize| {
                case.allows(&without(&finding.properties, &[owner, *cause]), Some(fires))
            };
            assert!(
                finding.properties.iter().filter(|it| !dead.contains(it)).all(is_needed),
                "{}",
                case.text
            );
        }
        !dead.is_empty()
    });
}

#[test]
fn vacuous_is_its_definition() {
    on_cases(true, |case| {
        let (mut vacuous, mut because_of_others) = (Vec::new(), Vec::new());
        for at in case.select(|it, at| !it.implies(&[], at)) {
            for variant in case.variants[at].clone() {
                let failure = read(&mut case.formulas, &format!("!({variant})"));
                if !case.allows(&case.required, Some(failure)) {
                    vacuous.push(at);
                    because_of_others.extend(case.allows(&[at], Some(failure)).then_some(at));
                }
            }
        }
        let mut found = case.underlined(Lint::Vacuous);
        found.retain(|at| case.required.contains(at));
        assert!(found.iter().all(|at| vacuous.contains(at)), "{}", case.text);
        // A dead trigger is the better name for its cause, and for all that follows from it.
        let is_complete = because_of_others.iter().all(|at| found.contains(at));
        assert!(is_complete || !case.dead().is_empty(), "{}", case.text);
        !found.is_empty()
    });
}

#[test]
fn redundant_is_its_definition() {
    on_cases(true, |case| {
        let redundant = case
            .select(|it, at| !it.implies(&[], at) && it.implies(&without(&it.required, &[at]), at));
        let found = case.found(Lint::Redundant);
        for finding in &found {
            let first = finding.properties[0];
            assert!(case.implies(&finding.properties[1..], first), "{}", case.text);
        }
        assert!(
            redundant.iter().all(|at| found.iter().any(|it| it.properties.contains(at))),
            "{}",
            case.text
        );
        !found.is_empty()
    });
}

#[test]
fn constant_signal_is_its_definition() {
    on_cases(true, |case| {
        let found: Vec<_> =
            case.found(Lint::ConstantSignal).into_iter().flat_map(|it| it.signals).collect();
        for (id, signal) in case.spec.clone().formulas.signals() {
            let is_stuck = ["", "!"].iter().any(|sign| !case.can(&format!("F {sign}{signal}")));
            let readers = case.select(|it, at| {
                it.formulas.support(&[it.spec.properties[at].formula]).contains(&id)
            });
            // With one reader, it may be what that one says outright.
            assert!(
                found.contains(&id) == is_stuck || is_stuck && readers.len() == 1,
                "{signal} in {}",
                case.text
            );
        }
        !found.is_empty()
    });
}

#[test]
fn unused_signal_is_its_definition() {
    on_cases(true, |case| {
        let names = "abcdefghijkl".chars().take(if case.required.len() > 5 { 12 } else { 3 });
        let declared: String =
            names.clone().map(|name| format!("signals.{name} = 'bool'\n")).collect();
        let spec = Spec::from_toml("declared", &(case.text.clone() + &declared)).unwrap();
        let unused =
            names.filter(|name| case.formulas.signals().all(|(_, it)| it.name != name.to_string()));
        let found =
            findings(&spec, &[Lint::UnusedSignal], &budget()).into_iter().flat_map(|it| it.signals);
        let found: String = found.map(|signal| spec.formulas[signal].name.clone()).collect();
        assert_eq!(found, unused.collect::<String>(), "{}", case.text);
        !found.is_empty()
    });
}

#[test]
fn suspicious_scope_tells_each_shape_from_its_near_miss() {
    let cases = [
        ("ltl", "G a -> b", "(G a) -> b"),
        ("ltl", "a -> F b", "G(a -> F b)"),
        ("ltl", "F(a -> b)", "F(a & b)"),
        ("ltlf", "G(a -> X b)", "G(a -> wX b)"),
    ];
    for (logic, odd, fine) in cases {
        let lints = |formula| lints_of(&format!("logic = '{logic}'\nrequire.r = '{formula}'"));
        assert_eq!((lints(odd), lints(fine)), (vec![Lint::SuspiciousScope], vec![]), "{odd}");
    }
}
