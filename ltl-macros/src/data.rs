//! Writes a compiled spec out as Rust.
//!
//! None of this has a user's span, so it is written as text: a macro is built unoptimised, and
//! rustc's lexer makes tokens many times faster than it can. The derived `Debug` of the plain types
//! in `ltl_core::monitor::definition` is Rust already.

use ltl_core::compile::Compiled;
use ltl_core::compile::circuit::{Circuit, Number, Truth};
use ltl_core::formula::{Arithmetic, Comparison, Connective};
use ltl_core::monitor::definition::{Clause, Definition, Part, Signal, State, Table, Values};
use proc_macro2::TokenStream;

/// An expression of type `Property`.
pub fn property(compiled: &Compiled<'_>) -> TokenStream {
    let code = format!(
        "{{
            #[allow(unused_imports)]
            use ::ltl_core::monitor::definition::{{*, Force::*, Node::*}};
            #[allow(unused_imports)]
            use ::core::option::Option::{{None, Some}};
            #[inline]
            #[allow(unused_variables, clippy::all, clippy::pedantic)]
            fn letters(levels: &[u64], is_first: bool, memory: &mut [i128], letters: &mut [u64]) {{ {} }}
            const DEFINITION: &Definition<'static> = &{};
            ::ltl_core::Property {{ definition: DEFINITION, letters }}
        }}",
        letters(&compiled.circuit),
        definition(compiled.definition),
    );
    code.parse().expect("the generated code is Rust")
}

fn list<T>(items: &[T], write: impl Fn(&T) -> String) -> String {
    format!("&[{}]", Vec::from_iter(items.iter().map(write)).join(","))
}

fn definition(
    Definition { name, is_finite, signals, clauses, parts, letters, memory }: &Definition<'_>,
) -> String {
    let signals = list(signals, |Signal { name, index, values }| match values {
        Values::Enum(names) => {
            format!(
                "Signal {{ name: {name:?}, index: {index:?}, values: Values::Enum(&{names:?}) }}"
            )
        }
        plain => {
            format!("Signal {{ name: {name:?}, index: {index:?}, values: Values::{plain:?} }}")
        }
    });
    let clauses =
        list(clauses, |Clause { name, is_assumption, source, expanded, text, place, signals }| {
            format!(
                "Clause {{ name: {name:?}, is_assumption: {is_assumption}, source: {source:?},
                expanded: {expanded:?}, text: {text:?}, place: {place:?}, signals: &{signals:?} }}"
            )
        });
    let parts = list(parts, |Part { clause, trigger, letter, nodes, sources, table }| {
        // Nothing in a watch is ever blamed.
        let sources = if trigger.is_some() { &[][..] } else { *sources };
        let table = table.as_ref().map_or("None".to_owned(), self::table);
        format!(
            "Part {{ clause: {clause}, trigger: {trigger:?}, letter: {letter}, nodes: &{nodes:?},
                sources: &{sources:?}, table: {table} }}"
        )
    });
    format!(
        "Definition {{ name: {name:?}, is_finite: {is_finite}, signals: {signals}, clauses: {clauses},
            parts: {parts}, letters: {letters}, memory: {memory} }}"
    )
}

fn table(Table { conditions, transitions, states, decided }: &Table<'_>) -> String {
    let states = list(states, |State { verdict, ending, slot, node }| {
        format!(
            "State {{ verdict: ::ltl_core::Verdict::{verdict:?}, ending: ::ltl_core::monitor::Ending::{ending:?},
                slot: {slot:?}, node: {node:?} }}"
        )
    });
    format!(
        "Some(Table {{ conditions: {conditions}, transitions: &{transitions:?}, states: {states}, decided: {decided} }})"
    )
}

fn letters(circuit: &Circuit) -> String {
    let numbers = circuit
        .numbers
        .iter()
        .enumerate()
        .map(|(place, &gate)| format!("let n{place}: i128 = {};", number(gate)));
    let truths = circuit
        .truths
        .iter()
        .enumerate()
        .map(|(place, &gate)| format!("let t{place} = {};", truth(gate)));
    let memory =
        circuit.remembered.iter().enumerate().map(|(cell, x)| format!("memory[{cell}] = n{x};"));
    let letters = circuit.letters.iter().enumerate().map(|(word, bits)| {
        let bits = bits.iter().enumerate().map(|(bit, p)| format!("| (t{p} as u64) << {bit}"));
        format!("letters[{word}] = 0 {};", String::from_iter(bits))
    });
    numbers.chain(truths).chain(memory).chain(letters).collect()
}

fn number(gate: Number) -> String {
    match gate {
        Number::Constant(constant) => constant.to_string(),
        Number::Level(signal) => format!("levels[{signal}] as i128"),
        Number::Negate(x) => format!("-n{x}"),
        Number::Abs(x) => format!("n{x}.abs()"),
        Number::Previous(cell, start) => {
            format!("if is_first {{ n{start} }} else {{ memory[{cell}] }}")
        }
        Number::Arithmetic(op, x, y) => match op {
            Arithmetic::Add => format!("n{x} + n{y}"),
            Arithmetic::Subtract => format!("n{x} - n{y}"),
            Arithmetic::Multiply => format!("n{x} * n{y}"),
            Arithmetic::Remainder => format!("n{x} % n{y}"),
            Arithmetic::Min => format!("n{x}.min(n{y})"),
            Arithmetic::Max => format!("n{x}.max(n{y})"),
        },
    }
}

fn truth(gate: Truth) -> String {
    match gate {
        Truth::Constant(truth) => truth.to_string(),
        Truth::Signal(signal) => format!("levels[{signal}] != 0"),
        Truth::Not(p) => format!("!t{p}"),
        Truth::Compare(op, x, y) => match op {
            Comparison::Equal => format!("n{x} == n{y}"),
            Comparison::NotEqual => format!("n{x} != n{y}"),
            Comparison::Less => format!("n{x} < n{y}"),
            Comparison::AtMost => format!("n{x} <= n{y}"),
            Comparison::Greater => format!("n{x} > n{y}"),
            Comparison::AtLeast => format!("n{x} >= n{y}"),
        },
        Truth::Connective(op, p, q) => match op {
            Connective::And => format!("t{p} & t{q}"),
            Connective::Or => format!("t{p} | t{q}"),
            Connective::Xor => format!("t{p} != t{q}"),
            Connective::Implies => format!("!t{p} | t{q}"),
            Connective::Iff => format!("t{p} == t{q}"),
        },
    }
}
