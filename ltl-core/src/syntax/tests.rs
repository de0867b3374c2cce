//! Printing against parsing.

use super::*;
use crate::arbitrary::Arbitrary;
use crate::evaluate::holds;

/// What is read back, or something that no trace tells from it, is what was printed.
fn assert_same_meaning(random: &mut Arbitrary, logic: Logic, pair: [Formula; 2], text: &str) {
    for _ in 0..if pair[0] == pair[1] { 0 } else { 20 } {
        let trace = random.trace(logic, 5);
        let [before, after] = pair.map(|formula| holds(&random.formulas, formula, &trace));
        assert_eq!(before, after, "{text} for {}", print(&random.formulas, pair[0]));
    }
}

#[test]
fn a_native_formula_reads_back() {
    for seed in 0..3000 {
        let mut random = Arbitrary::new(seed);
        let (formula, logic) = (random.formula(12), random.logic());
        let mut scope = Scope::of(&random.formulas, logic);
        for printer in [print, print_parenthesised] {
            let text = printer(&random.formulas, formula);
            let read = scope.formula(&mut random.formulas, &text, Syntax::Native).expect(&text);
            // Arithmetic on constants is done while reading, and nothing else changes.
            assert!(read == formula || random.formulas.signals().len() > 2, "{text}");
            assert_same_meaning(&mut random, logic, [formula, read], &text);
        }
    }
}

#[test]
fn a_trace_reads_back() {
    for seed in 0..500 {
        let mut random = Arbitrary::new(seed);
        let logic = random.logic();
        let trace = random.trace(logic, 6);
        let signals = Vec::from_iter(random.formulas.signals().map(|(id, _)| id));
        let text = print_trace(&random.formulas, &trace, &signals);
        let mut scope = Scope::of(&random.formulas, logic);
        let read = scope.complete_trace(&mut random.formulas, &text).expect(&text);
        assert_eq!((read.steps(), read.loop_start()), (trace.steps(), trace.loop_start()));
        assert!(signals.iter().all(|&signal| read.changes(signal) == trace.changes(signal)));
    }
}

#[test]
fn any_name_reads_back() {
    for name in ["Fuel", "G", "true", "forall", "two words", "a\"b\\", "{x}", "größe", "1", "rose"]
    {
        let mut formulas = Formulas::new();
        let atom = formulas.new_atom(name);
        for syntax in Syntax::ALL {
            let Ok(text) = print_in(&formulas, atom, syntax, Logic::Ltl) else { continue };
            let (read, _) = parse(&text, syntax, Logic::Ltl).expect(&text);
            assert_eq!(Vec::from_iter(read.signals().map(|(_, it)| &it.name)), [name], "{text}");
        }
    }
}

#[test]
fn a_formula_keeps_its_meaning_in_every_syntax() {
    for syntax in Syntax::ALL {
        let mut printed = 0;
        for seed in 0..1500 {
            let mut random = Arbitrary::new(seed);
            let (formula, logic) = (random.formula(2 + seed as usize % 6), random.logic());
            // The `mltl` syntax numbers its atoms.
            let renamed = |text: String| match syntax {
                Syntax::Mltl => text.replace("a0", "a").replace("a1", "b"),
                _ => text,
            };
            let mut shown = (random.formulas.clone(), formula);
            if syntax == Syntax::Mltl {
                let text = print(&random.formulas, formula).replace("false", "0");
                let text = text.replace('a', "a0").replace('b', "a1").replace(" 0", " false");
                let Ok(numbered) = parse(&text, Syntax::Native, logic) else { continue };
                shown = numbered;
            }
            let Ok(text) = print_in(&shown.0, shown.1, syntax, logic) else { continue };
            let mut scope = Scope::of(&random.formulas, logic);
            let read = scope.formula(&mut random.formulas, &renamed(text.clone()), syntax);
            assert_same_meaning(&mut random, logic, [formula, read.expect(&text)], &text);
            printed += 1;
        }
        assert!(printed > 300, "{syntax:?} printed only {printed}");
    }
}

#[test]
fn the_short_cut_changes_no_result() {
    let operands = ["a", "b1", "True", "true", "( a )", "Fa", "OH", "r[0]", "é", "rose(a)", "_"];
    let prefixes =
        ["", "", "", "(", "(", "!", "X ", "wX ", "G ", "F[1, 2]", "X[2]", "<>", "[]", "never "];
    let infixes = [
        "&", "&&", "|", "^", "->", "<->", "=>", " U ", " S[0,3]", " W ", " W[0,1]", " AND ", "<",
        "!=",
    ];
    let (mut rng, mut taken) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..30_000 {
        let (mut text, variety) = (String::new(), rng.usize(3..15));
        for place in 0..rng.usize(1..6) {
            let mut pick =
                |all: &[&'static str], most: usize| all[rng.usize(..all.len().min(most))];
            let infix = if place > 0 { pick(&infixes, 2 * variety) } else { "" };
            text.extend([infix, pick(&prefixes, variety + 3), pick(&operands, variety - 2)]);
            text += if text.matches('(').count() > text.matches(')').count() && rng.bool() {
                ")"
            } else {
                ""
            };
        }
        text += &")".repeat(text.matches('(').count() - text.matches(')').count());
        for syntax in [Syntax::Native, Syntax::Black] {
            let (mut formulas, mut scope) = (Formulas::new(), Scope::new(Logic::Ltl));
            let slow =
                scope.any_formula(&mut formulas, &text, syntax).map(|it| print(&formulas, it));
            let fast = parse(&text, syntax, Logic::Ltl).map(|(formulas, it)| print(&formulas, it));
            assert_eq!(fast, slow, "{syntax:?} {text}");
            taken += plain::read(&text, syntax, &mut Scope::new(Logic::Ltl), &mut Formulas::new())
                .iter()
                .count();
        }
    }
    assert!(taken > 10_000, "{taken}");
}
