//! The monitor compiler: from a [`Spec`] to what [`monitor`](crate::monitor) runs.

mod alphabet;
pub mod circuit;
#[cfg(feature = "full")]
mod interpret;
pub(crate) mod lower;
mod outlook;
mod tabulate;
#[cfg(all(test, feature = "full"))]
mod tests;

pub use bumpalo::Bump as Arena;
use rustc_hash::FxHashSet;

use crate::assurance::Parts;
use crate::formula::{Connective, Domain, Formula, Formulas, Logic, Node, Unary};
use crate::monitor::Ending;
use crate::monitor::definition::{Clause, Definition, Part, Range, Signal, Values};
use crate::spec::{Origin, Property, Role, Span, Spec};
use crate::syntax::{is_helper, print, print_excerpt};
use alphabet::Alphabets;
use circuit::Circuit;
#[cfg(feature = "full")]
pub use interpret::Interpreter;
use lower::{Lowered, Tenses};

/// The most transitions that a table has.
pub const MAX_TRANSITIONS: usize = 4096;
/// Each transition of a table costs a step through all the nodes.
const MAX_TABULATED_NODES: usize = 1024;
/// A property with more triggers than this has only these many watched.
const MAX_TRIGGERS: usize = 256;

/// A spec, ready to be run.
#[derive(Debug)]
pub struct Compiled<'a> {
    /// The parts. Its signals are numbered as the spec's are; a helper among them has no name.
    pub definition: &'a Definition<'a>,
    /// How their letters follow from the signals.
    pub circuit: Circuit,
}

/// How messages quote a spec's source.
pub trait Sources {
    /// The text at `span`.
    fn text(&self, span: Span) -> String;
    /// Where `span` is, as `file:line`.
    fn place(&self, span: Span) -> String;
}

/// A spec file's name and text. The default is for messages that nobody reads.
#[derive(Debug, Default)]
pub struct SpecFile<'a> {
    name: &'a str,
    text: &'a str,
    line_ends: Vec<usize>,
}

impl<'a> SpecFile<'a> {
    /// `name` is how messages call it.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text, line_ends: text.match_indices('\n').map(|(at, _)| at).collect() }
    }
}

impl Sources for SpecFile<'_> {
    fn text(&self, span: Span) -> String {
        Vec::from_iter(self.text.get(span.range()).unwrap_or_default().split_whitespace()).join(" ")
    }

    fn place(&self, span: Span) -> String {
        let line = 1 + self.line_ends.partition_point(|&end| end < span.start as usize);
        format!("{}:{line}", self.name)
    }
}

/// Compiles the assumptions and requirements of `spec`. No table has more than `max_transitions`,
/// which is at most [`MAX_TRANSITIONS`]. The result is the same on every machine.
pub fn compile<'a>(
    spec: &Spec,
    sources: &dyn Sources,
    max_transitions: usize,
    arena: &'a Arena,
) -> Compiled<'a> {
    build(spec, sources, Some(max_transitions), arena)
}

/// Compiles each assumption and requirement to one part with no table, and watches no trigger.
pub fn compile_whole<'a>(spec: &Spec, sources: &dyn Sources, arena: &'a Arena) -> Compiled<'a> {
    build(spec, sources, None, arena)
}

fn build<'a>(
    spec: &Spec,
    sources: &dyn Sources,
    max_transitions: Option<usize>,
    arena: &'a Arena,
) -> Compiled<'a> {
    let mut compiler = Compiler {
        formulas: spec.formulas.clone(),
        arena,
        max_transitions: max_transitions.unwrap_or(0).min(MAX_TRANSITIONS),
        tenses: Tenses::default(),
        alphabets: Alphabets::default(),
        parts: Vec::new(),
        letters: Vec::new(),
    };
    let mut clauses = Vec::new();
    for property in &spec.properties {
        if matches!(property.role, Role::Assume | Role::Require) {
            if max_transitions.is_some() {
                compiler.clause(clauses.len(), property.formula, spec.logic);
                compiler.triggers(clauses.len(), property, sources);
            } else {
                let part = compiler.part(clauses.len(), property.formula, spec.logic);
                compiler.add(part);
            }
            let signals = spec.formulas.support(&[property.formula]);
            clauses.push(Clause {
                name: arena.alloc_str(&property.name),
                is_assumption: property.role == Role::Assume,
                source: arena.alloc_str(&sources.text(property.span)),
                expanded: arena.alloc_str(&print(&spec.formulas, property.formula)),
                text: property.text.as_ref().map(|text| &*arena.alloc_str(text)),
                place: arena.alloc_str(&sources.place(property.name_span)),
                signals: arena.alloc_slice_fill_iter(signals.iter().map(|id| id.index() as u32)),
            });
        }
    }
    let circuit = Circuit::new(&compiler.formulas, &compiler.letters);
    let mut signals: Vec<_> = spec.formulas.signals().map(|(_, signal)| signal).collect();
    while signals.pop_if(|last| is_helper(last)).is_some() {}
    let signals = signals.into_iter().map(|signal| Signal {
        name: arena.alloc_str(&signal.to_string()),
        index: signal.index,
        values: values(&signal.domain, arena),
    });
    let definition = arena.alloc(Definition {
        name: arena.alloc_str(&spec.name),
        is_finite: spec.logic == Logic::Ltlf,
        signals: arena.alloc_slice_fill_iter(signals),
        clauses: arena.alloc_slice_copy(&clauses),
        parts: arena.alloc_slice_copy(&compiler.parts),
        letters: circuit.letters.len(),
        memory: circuit.remembered.len(),
    });
    Compiled { definition, circuit }
}

fn values<'a>(domain: &Domain, arena: &'a Arena) -> Values<'a> {
    match domain {
        Domain::Bool => Values::Bool,
        Domain::Enum(names) => Values::Enum(
            arena.alloc_slice_fill_iter(names.iter().map(|name| &*arena.alloc_str(name))),
        ),
        Domain::Range(_) => Values::Range(range(domain)),
    }
}

/// The numbers that stand for the values of `domain`, in units.
fn range(domain: &Domain) -> Range {
    let numbers = domain.numbers();
    let scale = numbers.low().scale().max(numbers.step().scale());
    let [low, step] =
        [numbers.low(), numbers.step()].map(|number| number.units_at(scale).unwrap_or(i128::MAX));
    Range { low, step, top: domain.top_level(), scale }
}

struct Compiler<'a> {
    formulas: Formulas,
    arena: &'a Arena,
    max_transitions: usize,
    tenses: Tenses,
    alphabets: Alphabets,
    parts: Vec<Part<'a>>,
    /// For each word of the letters, its conditions.
    letters: Vec<Vec<Formula>>,
}

impl<'a> Compiler<'a> {
    /// One table if it fits, and otherwise a part for each conjunct.
    fn clause(&mut self, clause: usize, formula: Formula, logic: Logic) {
        let conjuncts = self.conjuncts(formula);
        let whole = (conjuncts.len() <= 64).then(|| self.part(clause, formula, logic));
        match whole.filter(|(part, _)| part.table.is_some() || conjuncts.len() == 1) {
            Some(whole) => self.add(whole),
            None => conjuncts.into_iter().for_each(|conjunct| {
                let part = self.part(clause, conjunct, logic);
                self.add(part);
            }),
        }
    }

    /// Splits at `&`, also under one `G`, as far as there are temporal operators.
    fn conjuncts(&mut self, formula: Formula) -> Vec<Formula> {
        self.tenses.learn(&self.formulas, formula);
        let (mut pending, mut found) = (vec![(formula, None)], Vec::new());
        let mut seen = FxHashSet::default();
        while let Some((formula, always)) = pending.pop() {
            match (self.formulas[formula], always) {
                _ if !seen.insert((formula, always)) => {}
                (Node::Connective(Connective::And, f, g), _)
                    if self.tenses.is_temporal(formula) =>
                {
                    pending.extend([(g, always), (f, always)]);
                }
                (Node::Unary(Unary::Always, window, f), None) => pending.push((f, Some(window))),
                (_, Some(window)) => {
                    found.push(self.formulas.add(Node::Unary(Unary::Always, window, formula)))
                }
                (_, None) => found.push(formula),
            }
        }
        found
    }

    /// A watch for each trigger that a finite run can show to have fired.
    fn triggers(&mut self, clause: usize, property: &Property, sources: &dyn Sources) {
        let parts = Parts::new(&self.formulas, property);
        let patterns = property
            .triggers
            .iter()
            .map(|slot| (slot.pattern as usize, slot.fires, sources.text(slot.span)));
        let mut triggers: Vec<_> = patterns.collect();
        for (owner, occurrence) in property.occurrences.iter().enumerate() {
            if let Node::Connective(Connective::Implies, event, _) =
                self.formulas[occurrence.formula]
                && occurrence.origin == Origin::Written
                && !self.tenses.is_unbounded_ahead(event)
                && !property.triggers.iter().any(|slot| slot.pattern as usize == owner)
                && let Some(left) = parts.operands(owner).next()
            {
                let is_member = parts.siblings(owner).next().is_some();
                let written = sources.text(property.occurrences[left].span);
                triggers.push((
                    owner,
                    event,
                    if is_member || written.is_empty() {
                        print_excerpt(&self.formulas, event)
                    } else {
                        written
                    },
                ));
            }
        }
        for (owner, event, name) in triggers.into_iter().take(MAX_TRIGGERS) {
            let fires = parts.reached(&mut self.formulas, owner, event);
            let (part, conditions) = self.part(clause, fires, Logic::Ltlf);
            // A family may switch off some of its own members, as in `i != j & r[i] -> …`.
            if part
                .table
                .is_none_or(|table| table.states.iter().any(|state| state.ending == Ending::Held))
            {
                let trigger = Some(&*self.arena.alloc_str(&name));
                self.add((Part { trigger, ..part }, conditions));
            }
        }
    }

    fn part(&mut self, clause: usize, formula: Formula, logic: Logic) -> (Part<'a>, Vec<Formula>) {
        let arena = self.arena;
        self.tenses.learn(&self.formulas, formula);
        let Lowered { nodes, sources, conditions } =
            Lowered::new(&self.formulas, &self.tenses, formula);
        let fits = nodes.len() <= MAX_TABULATED_NODES
            && conditions.len() <= alphabet::MAX_CONDITIONS
            && 2 << conditions.len() <= self.max_transitions;
        let table = fits.then(|| {
            let alphabet = self.alphabets.of(&mut self.formulas, &conditions);
            tabulate::table(&nodes, alphabet, logic, self.max_transitions, arena)
        });
        let part = Part {
            clause,
            trigger: None,
            letter: self.letters.len(),
            nodes: arena.alloc_slice_copy(&nodes),
            sources: arena
                .alloc_slice_fill_iter(sources.iter().map(|source| &*arena.alloc_str(source))),
            table: table.flatten(),
        };
        (part, conditions)
    }

    fn add(&mut self, (part, conditions): (Part<'a>, Vec<Formula>)) {
        self.parts.push(part);
        self.letters.extend(conditions.chunks(64).map(Vec::from));
        self.letters.extend(conditions.is_empty().then(Vec::new));
    }
}
