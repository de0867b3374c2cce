use fastrand::Rng;
use ltl_core::batch::Sampler;
use ltl_core::counting::draw_model;
use ltl_core::evaluate::holds;
use ltl_core::formula::{Formula, Formulas, Logic, SignalId};
use ltl_core::inquiry::Inquiry;
use ltl_core::mining::{Effort, Error, Options, Report, Template, mine, separate};
use ltl_core::syntax::print;
use ltl_core::trace::Trace;

use crate::{MINE_PUMP, equivalent, read, satisfiable};

/// A log in which `ack` answers `req` within 3 steps but for a share of `lapses`, `busy` is never on
/// with `idle`, `fault` never comes, and `x` and `y` are noise.
fn log(seed: u64, steps: u32, lapses: f64) -> (Formulas, Trace) {
    let mut formulas = Formulas::new();
    let all = read(&mut formulas, "req & ack & busy & idle & fault & x & y");
    let (signals, mut rng): (Vec<SignalId>, _) = (formulas.support(&[all]), Rng::with_seed(seed));
    let (mut trace, mut due) = (Trace::new(), Vec::new());
    for step in 0..steps {
        let req = step + 4 < steps && rng.u8(..10) == 0;
        due.extend((req && rng.f64() >= lapses).then(|| step + rng.u32(1..=3)));
        let (ack, mode) = (due.contains(&step) || rng.u8(..20) == 0, rng.u8(..3));
        let values = [req, ack, mode == 0, mode == 1, false, rng.bool(), rng.u8(..4) == 0];
        signals.iter().zip(values).for_each(|(&signal, value)| trace.set(signal, value.into()));
        trace.push(1);
    }
    (formulas, trace)
}

fn texts(report: &Report) -> Vec<&str> {
    let mut texts: Vec<&str> = report.proposals.iter().map(|it| &*it.text).collect();
    texts.sort_unstable();
    texts
}

#[test]
fn the_rules_of_a_log_come_back_and_nothing_else() {
    let (mut formulas, trace) = log(1, 3000, 0.0);
    let report =
        mine(&mut formulas, std::slice::from_ref(&trace), &Options::default(), &Inquiry::new(None))
            .unwrap();
    assert_eq!(texts(&report), ["G !fault", "G(idle -> !busy)", "G(req -> F[0,3] ack)"]);
    assert!(report.holding > 100 * report.proposals.len());
    assert!(report.proposals.iter().all(|it| holds(&formulas, it.formula, &trace) == Ok(true)));
    let answered = report.proposals.iter().find(|it| it.text.contains("req")).unwrap();
    let req = formulas.signals().next().unwrap().0;
    assert_eq!(
        answered.support,
        (0..trace.steps()).filter(|&step| trace.level(req, step) == 1).count()
    );
}

#[test]
fn a_few_hundred_steps_are_evidence_enough() {
    let (mut formulas, trace) = log(3, 300, 0.0);
    let report = mine(&mut formulas, &[trace], &Options::default(), &Inquiry::new(None)).unwrap();
    assert!(
        texts(&report).contains(&"G(req -> F[0,3] ack)") && report.proposals.len() <= 4,
        "{:?}",
        texts(&report)
    );
}

#[test]
fn a_confidence_below_one_tolerates_lapses() {
    let (mut formulas, trace) = log(2, 3000, 0.03);
    let mut answered = |confidence| {
        let options = Options { confidence, ..Options::default() };
        let report =
            mine(&mut formulas, std::slice::from_ref(&trace), &options, &Inquiry::new(None))
                .unwrap();
        assert!(report.proposals.len() <= 5, "{:?}", texts(&report));
        report.proposals.into_iter().find(|it| it.text == "G(req -> F[0,3] ack)")
    };
    assert!(answered(1.0).is_none());
    assert!((1..20).contains(&answered(0.95).unwrap().exceptions));
}

#[test]
fn noise_gives_next_to_nothing() {
    let (mut proposals, mut holding) = (0, 0);
    for seed in 0..12 {
        let (mut formulas, logic) =
            (Formulas::new(), if seed % 2 == 0 { Logic::Ltl } else { Logic::Ltlf });
        let all = read(&mut formulas, "a & b & c & d & e");
        let mut sampler = Sampler::new(&formulas, &[all], logic, seed);
        let (count, steps) = [(1, 400), (5, 20), (25, 8)][seed as usize % 3];
        let traces: Vec<Trace> = (0..count).map(|_| sampler.uniform(steps)).collect();
        let report =
            mine(&mut formulas, &traces, &Options::default(), &Inquiry::new(None)).unwrap();
        (proposals, holding) = (proposals + report.proposals.len(), holding + report.holding);
    }
    assert!(proposals <= 6 && holding > 3000, "{proposals} of {holding}");
}

#[test]
fn templates_bring_back_the_mine_pump_from_its_lassos() {
    let originals: Vec<&str> = MINE_PUMP.split('\'').skip(1).step_by(2).collect();
    let mut formulas = Formulas::new();
    let wanted: Vec<Formula> = originals.iter().map(|text| read(&mut formulas, text)).collect();
    let whole = formulas.all(wanted.clone());
    let lassos: Vec<Trace> =
        (0..25).map(|seed| draw_model(&formulas, whole, Logic::Ltl, 10, seed).unwrap()).collect();
    let mut mined = |templates: &[&str]| {
        let templates = templates.iter().map(|text| Template::read(text).unwrap()).collect();
        mine(
            &mut formulas,
            &lassos,
            &Options { templates, ..Options::default() },
            &Inquiry::new(None),
        )
    };
    assert_eq!(texts(&mined(&["G({a} -> X !p)"]).unwrap()), ["G(m -> X !p)"]);
    assert_eq!(mined(&["G({a} -> q)"]).unwrap_err(), Error::UnknownSignal("q".to_owned()));
    let found: Vec<Formula> =
        mined(&originals).unwrap().proposals.iter().map(|it| it.formula).collect();
    assert!(wanted.iter().all(|&it| found.iter().any(|&other| equivalent(
        &mut formulas,
        it,
        other
    ))));
    for &formula in &found {
        let others = found
            .iter()
            .map(|&it| if it == formula { formulas.not(it) } else { it })
            .collect::<Vec<_>>();
        assert!(
            satisfiable(&formulas, &others, Logic::Ltl),
            "{} is implied",
            print(&formulas, formula)
        );
    }
}

/// Random traces over `a`, `b` and `c`: those on which `text` holds, and the others.
fn labelled(text: &str, logic: Logic, count: usize) -> (Formulas, Vec<Trace>, Vec<Trace>) {
    let mut formulas = Formulas::new();
    let (all, formula) = (read(&mut formulas, "a & b & c"), read(&mut formulas, text));
    let mut sampler = Sampler::new(&formulas, &[all], logic, 5);
    let traces = (0..count).map(|at| sampler.calm(2 + at % 7));
    let (good, bad) = traces.partition(|trace| holds(&formulas, formula, trace) == Ok(true));
    (formulas, good, bad)
}

/// Every formula over `a`, `b` and `c` of each size below `limit`.
fn every_formula(formulas: &mut Formulas, limit: usize) -> Vec<Formula> {
    let mut by_size = vec![Vec::new(), ["a", "b", "c"].map(|name| read(formulas, name)).to_vec()];
    for size in 2..limit {
        let mut level = Vec::new();
        for &f in &by_size[size - 1] {
            level.extend(
                [Formulas::not, Formulas::next, Formulas::eventually, Formulas::always]
                    .map(|op| op(formulas, f)),
            );
        }
        for left in 1..size - 1 {
            for (&f, &g) in by_size[left]
                .iter()
                .flat_map(|f| by_size[size - 1 - left].iter().map(move |g| (f, g)))
            {
                level.extend(
                    [Formulas::and, Formulas::or, Formulas::implies, Formulas::until]
                        .map(|op| op(formulas, f, g)),
                );
            }
        }
        by_size.push(level);
    }
    by_size.concat()
}

#[test]
fn a_separator_that_is_proved_smallest_is_so_by_brute_force() {
    for (text, logic) in [
        ("G(a -> F b)", Logic::Ltl),
        ("F(a & X X b)", Logic::Ltlf),
        ("!a W b", Logic::Ltl),
        ("G F a & c", Logic::Ltl),
    ] {
        let (mut formulas, good, bad) = labelled(text, logic, 300);
        let found =
            separate(&mut formulas, &good, &bad, 0.0, Effort::Prove, &Inquiry::new(None)).unwrap();
        let smaller = every_formula(&mut formulas, found.size);
        let separates = |formula| {
            let gives = |trace, verdict| holds(&formulas, formula, trace) == Ok(verdict);
            good.iter().all(|it| gives(it, true)) && bad.iter().all(|it| gives(it, false))
        };
        assert!(separates(found.formula) && found.lower_bound == found.size, "{text}");
        assert_eq!(formulas.size_up_to(found.formula, 99), found.size);
        assert!(!smaller.into_iter().any(separates), "{text}");
    }
}

#[test]
fn wrong_labels_are_tolerated_on_request() {
    let (mut formulas, mut good, bad) = labelled("G(a -> F b)", Logic::Ltl, 200);
    good.push(bad[3].clone());
    let mut learn = |tolerance| {
        separate(&mut formulas, &good, &bad, tolerance, Effort::Brief, &Inquiry::new(None))
    };
    assert!(matches!(learn(0.0), Err(Error::Inseparable(at, _)) if at == good.len() - 1));
    let found = learn(0.005).unwrap();
    assert_eq!(
        (print(&formulas, found.formula), found.wrong),
        ("G(a -> F b)".to_owned(), vec![good.len() - 1])
    );
}

#[test]
fn with_no_time_and_no_rule_there_is_still_a_separator() {
    let mut formulas = Formulas::new();
    let all = read(&mut formulas, "a & b & c");
    let mut sampler = Sampler::new(&formulas, &[all], Logic::Ltlf, 6);
    let traces: Vec<Trace> = (0..60).map(|_| sampler.uniform(9)).collect();
    let late = Inquiry::new(Some(std::time::Duration::ZERO));
    let found =
        separate(&mut formulas, &traces[..30], &traces[30..], 0.0, Effort::Prove, &late).unwrap();
    assert!(found.lower_bound < found.size);
    assert!((0..60).all(|at| holds(&formulas, found.formula, &traces[at]) == Ok(at < 30)));
}

#[test]
fn bools_that_are_states_of_one_machine_make_one_property() {
    let mut formulas = Formulas::new();
    let all = read(&mut formulas, "red & noise & green & amber");
    let (signals, mut rng) = (formulas.support(&[all]), Rng::with_seed(7));
    let (mut trace, mut light) = (Trace::new(), 0);
    for _ in 0..2000 {
        let values = [light == 0, rng.bool(), light == 1, light == 2];
        signals.iter().zip(values).for_each(|(&signal, value)| trace.set(signal, value.into()));
        trace.push(1);
        light = (light + u8::from(rng.u8(..4) == 0)) % 3;
    }
    let report = mine(&mut formulas, &[trace], &Options::default(), &Inquiry::new(None)).unwrap();
    let expected = [
        "G((red | green | amber) & (green -> !red) & (amber -> !(red | green)))",
        "G(amber -> wX !green)",
        "G(green -> wX !red)",
        "G(red -> wX !amber)",
    ];
    assert_eq!(texts(&report), expected);
}
