//! Traces as text: `req & !ack; (ack)*1000; cycle{!req}`.

use super::constant::Constants;
use super::diagnostic::code;
use super::elaborate::Elaborator;
use super::grammar::{Infix, Kind};
use super::parser::Parser;
use super::print::{print_signal, print_value};
use super::program::{Op, Program};
use super::{Diagnostic, Errors, Failure, Scope, Span, Syntax, Text, is_helper};
use crate::formula::{
    Arithmetic, Comparison, Connective, Domain, Formula, Formulas, Interval, Logic, Node, Shift,
    SignalId, TermNode, Unary, Value,
};
use crate::trace::Trace;

/// A trace as it was written.
pub(crate) struct Steps {
    runs: Vec<Run>,
    /// The first run of the cycle, and where the word `cycle` is.
    cycle: Option<(usize, Span)>,
    span: Span,
}

/// `(condition)*count`.
#[derive(Clone, Copy)]
struct Run {
    condition: Formula,
    count: u32,
    span: Span,
}

type Programs = (Vec<(Program, Span)>, Option<(usize, Span)>);

impl Parser<'_> {
    fn steps(&mut self) -> Result<Programs, Diagnostic> {
        let (mut steps, mut cycle) = (Vec::new(), None);
        if self.token.kind == Kind::End {
            return Err(Diagnostic::new(self.token.span, "a trace has at least one step"));
        }
        loop {
            if cycle.is_none() && self.token.text == "cycle" && self.peek(1).kind == Kind::OpenBrace
            {
                cycle = Some((steps.len(), self.advance().span));
                self.advance();
            }
            steps.push(self.program()?);
            let close = if cycle.is_some() { Kind::CloseBrace } else { Kind::End };
            let goes_on = self.eat(Kind::Semicolon);
            if self.eat(close) {
                self.eat(Kind::Semicolon);
                let ends = self.expect(Kind::End, "the end of the trace");
                return ends
                    .map(|_| (steps, cycle))
                    .map_err(|error| error.note("a cycle repeats for ever"));
            }
            if !goes_on {
                return Err(self.expected_operator(if cycle.is_some() {
                    "`;` or `}`"
                } else {
                    "`;`"
                }));
            }
        }
    }
}

impl Steps {
    pub(crate) fn read(
        text: &Text<'_>,
        scope: &mut Scope,
        formulas: &mut Formulas,
        errors: &mut Errors,
    ) -> Option<Self> {
        let parsed = Parser::new(text, Syntax::Native, scope).steps();
        let (programs, cycle) = parsed.map_err(|error| errors.push(error)).ok()?;
        if let (Some((_, span)), Logic::Ltlf) = (cycle, scope.logic) {
            let error = Diagnostic::new(span, "a finite trace has no cycle");
            errors.push(error.note("the logic is `ltlf`, in which a trace ends at its last step"));
            return None;
        }
        let mut elaborator = Elaborator::new(scope, formulas, errors);
        let runs = programs.into_iter().map(|(program, span)| run(&mut elaborator, program, span));
        let runs: Vec<Run> = runs.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;

        let conditions: Vec<Formula> = runs.iter().map(|run| run.condition).collect();
        let mut is_temporal = rustc_hash::FxHashSet::default();
        for formula in formulas.subformulas(&conditions) {
            let node = formulas[formula];
            if matches!(node, Node::Shift(..) | Node::Unary(..) | Node::Binary(..))
                || node.operands().any(|operand| is_temporal.contains(&operand))
            {
                is_temporal.insert(formula);
            }
        }
        for run in runs.iter().filter(|run| is_temporal.contains(&run.condition)) {
            let error = Diagnostic::new(run.span, "a step of a trace cannot speak of other steps");
            errors.push(error.help("a scenario with temporal operators is a `possible` property"));
        }
        Some(Self { runs, cycle, span: text.whole() })
    }

    /// A formula whose models are the completions of the trace. Its size does not follow the counts.
    pub(crate) fn formula(&self, formulas: &mut Formulas, logic: Logic) -> Formula {
        let (stem, cycle) = self.runs.split_at(self.cycle.map_or(self.runs.len(), |cycle| cycle.0));
        let ending = match (cycle, logic) {
            ([], Logic::Ltl) => Ending::Open,
            ([], Logic::Ltlf) => Ending::Last,
            ([only], _) => Ending::Then(formulas.always(only.condition)),
            _ => {
                // A helper signal ticks where each round starts; no formula without one can count.
                let tick = formulas.new_atom("");
                let between = formulas.not(tick);
                let mut round = cycle.to_vec();
                let first = Run { count: 1, ..round[0] };
                round[0].count -= 1;
                round.retain(|run| run.count > 0);
                for run in &mut round {
                    run.condition = formulas.and(run.condition, between);
                }
                round.insert(0, first);
                let round = sequence(formulas, &round, Ending::Then(tick));
                let starts_round = formulas.implies(tick, round);
                let always = formulas.always(starts_round);
                Ending::Then(formulas.and(tick, always))
            }
        };
        sequence(formulas, stem, ending)
    }

    /// The trace, if it gives each signal a value at each step.
    pub(crate) fn complete(&self, formulas: &Formulas, logic: Logic) -> Result<Trace, Diagnostic> {
        let mut trace = Trace::new();
        for (place, run) in self.runs.iter().enumerate() {
            if self.cycle.is_some_and(|cycle| cycle.0 == place) {
                trace.loop_back_to(trace.steps());
            }
            let levels = levels(formulas, run)?;
            for (id, signal) in formulas.signals().filter(|(_, signal)| !is_helper(signal)) {
                let missing =
                    || format!("this step gives no value to {}", code(&signal.to_string()));
                trace.set(
                    id,
                    levels[id.index()].ok_or_else(|| Diagnostic::new(run.span, missing()))?,
                );
            }
            trace.push(run.count.into());
        }
        if trace.logic() != logic {
            let error = Diagnostic::new(self.span, "an infinite trace needs a cycle");
            return Err(error.help("end it with the steps that repeat, as in `cycle{…}`"));
        }
        Ok(trace)
    }
}

/// A step is never a number, so a product at its top can only be `condition * count`.
fn run(elaborator: &mut Elaborator<'_>, mut program: Program, span: Span) -> Option<Run> {
    let is_product = |op| matches!(op, Op::Infix(Infix::Arithmetic(Arithmetic::Multiply), _));
    let mut count = Ok(1);
    if program.items.pop_if(|root| is_product(root.op) && root.span == span).is_some() {
        let items = program.items.split_off(program.last_operand());
        let constants = Constants { scope: elaborator.scope, program: &program, variables: &[] };
        count = constants.number(&items).and_then(|number| {
            let count = number.to_integer().and_then(|whole| u32::try_from(whole).ok());
            count.filter(|&count| count > 0).ok_or_else(|| {
                let message =
                    format!("a step is repeated from 1 to {} times, not {number}", u32::MAX);
                Failure::from(Diagnostic::new(span, message))
            })
        });
    }
    let condition = elaborator.formula(&program, span);
    Some(Run { count: elaborator.report(count)?, condition: condition?, span })
}

/// What follows a sequence of runs.
#[derive(Clone, Copy)]
enum Ending {
    Open,
    Last,
    Then(Formula),
}

fn sequence(formulas: &mut Formulas, runs: &[Run], mut ending: Ending) -> Formula {
    for &Run { condition, count, .. } in runs.iter().rev() {
        let held = match count {
            1 => condition,
            _ => formulas.add(Node::Unary(Unary::Always, Interval::new(0, count - 1), condition)),
        };
        let rest = match ending {
            Ending::Open => None,
            Ending::Then(rest) => Some((count, rest)),
            Ending::Last => {
                let never = formulas.constant(false);
                Some((count - 1, formulas.add(Node::Shift(Shift::WeakNext, 1, never))))
            }
        };
        let rest = rest.map(|(steps, rest)| match steps {
            0 => rest,
            _ => formulas.add(Node::Shift(Shift::Next, steps, rest)),
        });
        ending = Ending::Then(rest.map_or(held, |rest| formulas.and(held, rest)));
    }
    match ending {
        Ending::Then(whole) => whole,
        _ => formulas.constant(true),
    }
}

/// By signal, the level that the run's condition gives it.
fn levels(formulas: &Formulas, run: &Run) -> Result<Vec<Option<u64>>, Diagnostic> {
    let mut levels = vec![None; formulas.signals().len()];
    let mut conjuncts = vec![run.condition];
    while let Some(conjunct) = conjuncts.pop() {
        match formulas[conjunct] {
            Node::Const(true) => {}
            Node::Connective(Connective::And, f, g) => conjuncts.extend([f, g]),
            _ => {
                let Some((signal, level)) = assignment(formulas, conjunct) else {
                    let message = format!(
                        "{} does not give a signal one of its values",
                        code(&super::print(formulas, conjunct))
                    );
                    let help = "a step of a complete trace is like `req & !ack & mode == idle`";
                    return Err(Diagnostic::new(run.span, message).help(help));
                };
                if levels[signal.index()].replace(level).is_some_and(|other| other != level) {
                    let message = format!(
                        "this step gives {} two values",
                        code(&formulas[signal].to_string())
                    );
                    return Err(Diagnostic::new(run.span, message));
                }
            }
        }
    }
    Ok(levels)
}

/// The signal and level that `conjunct` gives, if it is like `req`, `!req` or `mode == idle`.
fn assignment(formulas: &Formulas, conjunct: Formula) -> Option<(SignalId, u64)> {
    match formulas[conjunct] {
        Node::Signal(signal) => Some((signal, 1)),
        Node::Not(f) => match formulas[f] {
            Node::Signal(signal) => Some((signal, 0)),
            _ => None,
        },
        Node::Compare(Comparison::Equal, x, y) => match (formulas[x], formulas[y]) {
            (TermNode::Signal(signal), TermNode::Variant(_, level)) => Some((signal, level.into())),
            (TermNode::Signal(signal), TermNode::Number(number)) => {
                Some((signal, formulas[signal].domain.level(Value::Number(number))?))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The values of `signals` in `trace`, as text that reads back. Helper signals are left out.
pub fn print_trace(formulas: &Formulas, trace: &Trace, signals: &[SignalId]) -> String {
    let shown: Vec<SignalId> =
        signals.iter().copied().filter(|&id| !is_helper(&formulas[id])).collect();
    let names: Vec<String> = shown.iter().map(|&id| print_signal(&formulas[id])).collect();
    let (mut stem, mut cycle) = (Vec::new(), Vec::new());
    for run in trace.runs(&shown) {
        let values = shown.iter().zip(&names).filter_map(|(&id, name)| {
            Some(match (&formulas[id].domain, trace.value(formulas, id, run.start)?) {
                (Domain::Bool, Value::Bool(true)) => name.clone(),
                (Domain::Bool, _) => format!("!{name}"),
                (_, value) => format!("{name} == {}", print_value(value)),
            })
        });
        let step = values.reduce(|step, value| step + " & " + &value).unwrap_or("true".to_owned());
        let steps = if trace.loop_start().is_some_and(|start| run.start >= start) {
            &mut cycle
        } else {
            &mut stem
        };
        let mut left = run.end - run.start;
        while left > 0 {
            let count = left.min(u32::MAX.into());
            steps.push(if count == 1 { step.clone() } else { format!("({step})*{count}") });
            left -= count;
        }
    }
    if !cycle.is_empty() {
        stem.push(format!("cycle{{{}}}", cycle.join("; ")));
    }
    stem.join("; ")
}
