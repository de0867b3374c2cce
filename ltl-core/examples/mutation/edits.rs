//! Every way to change a template by one edit.

use ltl_core::formula::{Binary, Connective, Unary};
use ltl_core::patterns::{Hole, Kind, Rule, Slot, Template};

/// What an edit changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Operator,
    Operand,
    Grouping,
}

/// The distinct templates that are one edit away from `template`, which is for `rule`.
pub fn mutants(rule: Rule, template: &Template) -> Vec<(Edit, Template)> {
    let mut distinct: Vec<(Edit, Template)> = Vec::new();
    for (edit, mutant) in anywhere(template, holes(rule)) {
        if mutant != *template && distinct.iter().all(|(_, known)| *known != mutant) {
            distinct.push((edit, mutant));
        }
    }
    distinct
}

/// The holes that are filled in a template for `rule`.
fn holes(rule: Rule) -> &'static [Hole] {
    use Hole::*;
    match rule {
        Rule::Scope(_) => &[Close, Subject, Body],
        Rule::Subject => &[Close],
        Rule::Body(Kind::AtMost(_)) | Rule::AnotherRun => &[Close, Subject, Rest],
        Rule::Body(_) | Rule::OneRun => &[Close, Subject],
        Rule::Last(_) => &[Meanwhile, Finally, This, Any, All],
        Rule::Earlier(_) => &[Meanwhile, Finally, This, Following, AnyLater, Any, All, Rest],
        Rule::Onset(_) => &[Meanwhile, Finally, This, Any, All, Rest],
    }
}

fn operands(template: &Template) -> &[Template] {
    match template {
        Template::Const(_) | Template::Hole(_) => &[],
        Template::Not(f) | Template::Next(f) | Template::Unary(_, f) => std::slice::from_ref(f),
        Template::Connective(_, pair)
        | Template::Binary(_, pair)
        | Template::InTime(pair)
        | Template::Occurs(_, pair) => pair.as_slice(),
    }
}

/// `template` with another operand at `place`.
fn with(template: &Template, place: usize, operand: &Template) -> Template {
    let mut copy = template.clone();
    match &mut copy {
        Template::Const(_) | Template::Hole(_) => {}
        Template::Not(f) | Template::Next(f) | Template::Unary(_, f) => **f = operand.clone(),
        Template::Connective(_, pair)
        | Template::Binary(_, pair)
        | Template::InTime(pair)
        | Template::Occurs(_, pair) => pair[place] = operand.clone(),
    }
    copy
}

fn anywhere(template: &Template, holes: &[Hole]) -> Vec<(Edit, Template)> {
    let mut found = Vec::new();
    found.extend(other_operators(template).into_iter().map(|it| (Edit::Operator, it)));
    found.extend(other_operands(template, holes).into_iter().map(|it| (Edit::Operand, it)));
    found.extend(other_groupings(template).into_iter().map(|it| (Edit::Grouping, it)));
    for (place, operand) in operands(template).iter().enumerate() {
        let below = anywhere(operand, holes).into_iter();
        found.extend(below.map(|(edit, mutant)| (edit, with(template, place, &mutant))));
    }
    found
}

/// A prefix operator is added, removed or replaced, or an infix one is replaced.
fn other_operators(template: &Template) -> Vec<Template> {
    let prefixed = |f: &Template| {
        let f = || Box::new(f.clone());
        let temporal = [Unary::Eventually, Unary::Always].map(|op| Template::Unary(op, f()));
        [Template::Not(f()), Template::Next(f())].into_iter().chain(temporal)
    };
    let mut found: Vec<_> = prefixed(template).collect();
    match operands(template) {
        [f] => found.extend(prefixed(f).chain([f.clone()])),
        [f, g] if !matches!(template, Template::Occurs(..)) => {
            use {Binary::*, Connective::*};
            let pair = || Box::new([f.clone(), g.clone()]);
            found.extend([And, Or, Xor, Implies, Iff].map(|op| Template::Connective(op, pair())));
            found.extend(
                [Until, WeakUntil, Release, StrongRelease].map(|op| Template::Binary(op, pair())),
            );
        }
        _ => {}
    }
    found
}

/// A leaf or slot is replaced, or two operands are swapped, or one is dropped.
fn other_operands(template: &Template, holes: &[Hole]) -> Vec<Template> {
    match (template, operands(template)) {
        (_, []) => {
            let constants = [true, false].map(Template::Const);
            holes.iter().copied().map(Template::Hole).chain(constants).collect()
        }
        (Template::Occurs(_, pair), [f, g]) => {
            let others = Slot::ALL.map(|slot| Template::Occurs(slot, pair.clone()));
            others.into_iter().chain([with(&with(template, 0, g), 1, f)]).collect()
        }
        (_, [f, g]) => vec![with(&with(template, 0, g), 1, f), f.clone(), g.clone()],
        _ => Vec::new(),
    }
}

/// A pair of parentheses moves, so that an operator and one just below it change places.
fn other_groupings(template: &Template) -> Vec<Template> {
    let mut found = Vec::new();
    let outer = operands(template);
    for (place, inner) in outer.iter().enumerate() {
        // The operand of `inner` that stands next to the outer operator.
        let nearest = match (outer.len(), place, operands(inner).len()) {
            (1, _, 2) | (2, 1, 2) | (2, 0, 1) => 0,
            (2, 0, 2) => 1,
            _ => continue,
        };
        found.push(with(inner, nearest, &with(template, place, &operands(inner)[nearest])));
    }
    found
}
