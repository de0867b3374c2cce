//! A spec as it was written, in a file or in Rust, and how it becomes a [`Spec`].

use rustc_hash::FxHashMap;

use super::{Declared, Level, Missing, Property, Role, Span, Spec};
use crate::formula::{Domain, Formulas, Logic, Value};
use crate::syntax::diagnostic::{code, one_of};
use crate::syntax::{
    Declarations, Diagnostic, Errors, Host, Name, Scope, Steps, Text, print_domain,
};

pub(super) type Levels = Vec<(String, Span, Level)>;

pub(super) const LEVELS: [(&str, Level); 3] =
    [("allow", Level::Allow), ("warn", Level::Warn), ("deny", Level::Deny)];

#[derive(Default)]
pub(super) struct Draft<'a> {
    pub logic: Logic,
    pub declarations: Declarations<'a>,
    /// Whether it declares signals, even if none of them could be read.
    pub has_signals: bool,
    /// By the signal's name.
    pub recordings: FxHashMap<String, Recording>,
    /// The levels set on the whole spec.
    pub levels: Levels,
    pub properties: Vec<Written<'a>>,
    pub errors: Errors,
}

/// How a signal is found in a recorded trace.
#[derive(Default)]
pub(super) struct Recording {
    pub field: Option<String>,
    pub holds: bool,
    pub missing: Option<(String, Span)>,
}

/// A property whose formula or trace has not been read yet.
pub(super) struct Written<'a> {
    pub name: Name,
    pub role: Role,
    pub body: Text<'a>,
    pub text: Option<String>,
    pub levels: Levels,
}

impl Draft<'_> {
    pub fn set_logic(&mut self, name: &str, span: Span) {
        let names = ["ltl", "ltlf", "mltl"];
        match name {
            "ltl" => self.logic = Logic::Ltl,
            "ltlf" | "mltl" => self.logic = Logic::Ltlf,
            _ => self.errors.push(
                Diagnostic::new(span, format!("there is no logic {}", code(name)))
                    .did_you_mean(name, names)
                    .note(format!("a logic is {}; each has every operator", one_of(names))),
            ),
        }
    }

    pub fn finish(mut self, name: &str, host: Host) -> Result<Spec, Vec<Diagnostic>> {
        let (mut formulas, mut scope) = (Formulas::new(), Scope::new(self.logic));
        scope.host = host;
        if self.has_signals {
            scope.close();
        }
        self.declarations.signals.sort_by_key(|(name, ..)| name.span);
        let signals = self.declarations.enter(&mut scope, &mut formulas, &mut self.errors);
        let mut declared = Vec::new();
        for ((name, ..), signals) in self.declarations.signals.into_iter().zip(signals) {
            let Recording { field, holds, missing } =
                self.recordings.remove(&name.text).unwrap_or_default();
            let level = missing.zip(signals.first()).and_then(|((value, span), &signal)| {
                let level = level_of(&formulas[signal].domain, &value, span);
                level.map_err(|error| self.errors.push(error)).ok()
            });
            let missing = Missing { holds, level };
            declared.push(Declared { name: name.text, span: name.span, signals, field, missing });
        }

        self.properties.sort_by_key(|property| property.name.span);
        let (mut places, mut properties) = (FxHashMap::default(), Vec::new());
        for Written { name, role, body, text, levels } in self.properties {
            if let Some(first) = places.insert(name.text.clone(), name.span) {
                self.errors.push(name.repeats(first));
            }
            let read = if role.is_example() {
                let steps = Steps::read(&body, &mut scope, &mut formulas, &mut self.errors);
                steps.map(|steps| {
                    (steps.formula(&mut formulas, self.logic), Vec::new(), Vec::new(), Vec::new())
                })
            } else {
                scope.property(&mut formulas, &body, &mut self.errors)
            };
            properties.extend(read.map(|(formula, occurrences, triggers, patterns)| Property {
                name: name.text,
                name_span: name.span,
                role,
                formula,
                span: body.whole(),
                text,
                levels: self.levels.iter().cloned().chain(levels).collect(),
                occurrences,
                triggers,
                patterns,
            }));
        }
        self.errors.or(Some(()), &mut scope)?;
        Ok(Spec { name: name.to_owned(), logic: self.logic, formulas, properties, declared, scope })
    }
}

fn level_of(domain: &Domain, text: &str, span: Span) -> Result<u64, Diagnostic> {
    let value = match domain {
        Domain::Bool => text.parse().ok().map(Value::Bool),
        Domain::Enum(_) => Some(Value::Variant(text)),
        Domain::Range(_) => text.parse().ok().map(Value::Number),
    };
    value.and_then(|value| domain.level(value)).ok_or_else(|| {
        let message = format!("{} is not a value of {}", code(text), code(&print_domain(domain)));
        let error = Diagnostic::new(span, message);
        if text == "hold" {
            error.help("to keep the last value, write `hold = true`")
        } else {
            error
        }
    })
}
