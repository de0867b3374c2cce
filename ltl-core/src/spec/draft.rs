//! A spec as it was written, in a file or in Rust, and how it becomes a [`Spec`].

use rustc_hash::FxHashMap;

use super::{Declared, Level, Missing, Property, Role, Span, Spec};
use crate::formula::{Domain, Formulas, Logic, Value};
use crate::syntax::diagnostic::{code, one_of};
use crate::syntax::{
    Declarations, Diagnostic, Errors, Host, Name, Scope, Steps, Text, checked, print_domain,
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
    pub snapshot: bool,
    pub errors: Errors,
}

/// How a signal is found in a recorded trace.
#[derive(Default)]
pub(super) struct Recording {
    pub field: Option<String>,
    pub equals: Option<(String, Span)>,
    pub holds: bool,
    pub missing: Option<(String, Span)>,
}

/// A property whose formula or trace has not been read yet.
pub(super) struct Written<'a> {
    pub name: Name,
    pub role: Role,
    pub body: Text<'a>,
    pub remarks: Remarks,
}

/// What is said about a property.
#[derive(Default)]
pub(super) struct Remarks {
    pub text: Option<String>,
    pub priority: i32,
    pub levels: Levels,
}

impl Written<'_> {
    fn read(self, spec: &mut Spec, errors: &mut Errors) -> Option<Property> {
        let Self { name, role, body, remarks: Remarks { text, priority, levels } } = self;
        let Spec { scope, formulas, .. } = spec;
        let (formula, occurrences, triggers, patterns) = if role.is_example() {
            let steps = Steps::read(&body, scope, formulas, errors)?;
            (steps.formula(formulas, spec.logic), Vec::new(), Vec::new(), Vec::new())
        } else {
            scope.property(formulas, &body, errors)?
        };
        Some(Property {
            name: name.text,
            name_span: name.span,
            role,
            formula,
            span: body.whole(),
            text,
            priority,
            levels: spec.levels.iter().cloned().chain(levels).collect(),
            occurrences,
            triggers,
            patterns,
        })
    }
}

impl Spec {
    /// Reads one more property in this spec's names, without adding it to [`Self::properties`].
    /// Spans are bytes of `text`, but for those inside a definition.
    pub fn read_property(
        &mut self,
        name: &str,
        role: Role,
        text: &str,
    ) -> Result<Property, Vec<Diagnostic>> {
        let (body, mut errors) = (checked(text)?, Errors::default());
        let name = Name { text: name.to_owned(), span: body.whole() };
        let property =
            Written { name, role, body, remarks: Remarks::default() }.read(self, &mut errors);
        errors.or(property, &mut self.scope)
    }
}

pub(super) fn priority(text: &str, span: Span) -> Result<i32, Diagnostic> {
    let digits = text.replace([' ', '_'], "");
    digits.parse().map_err(|_| Diagnostic::new(span, "a priority is a whole number, such as `2`"))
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
            let Recording { field, equals, holds, missing } =
                self.recordings.remove(&name.text).unwrap_or_default();
            let level = missing.zip(signals.first()).and_then(|((value, span), &signal)| {
                let level = level_of(&formulas[signal].domain, &value, span);
                level.map_err(|error| self.errors.push(error)).ok()
            });
            if let Some((_, span)) = equals
                && signals.first().is_some_and(|&first| {
                    formulas[first].domain != Domain::Bool || formulas[first].index.is_some()
                })
            {
                self.errors
                    .push(Diagnostic::new(span, "only a signal of type `bool` takes `equals`"));
            }
            let (equals, missing) = (equals.map(|(text, _)| text), Missing { holds, level });
            declared.push(Declared {
                name: name.text,
                span: name.span,
                signals,
                field,
                equals,
                missing,
            });
        }

        self.properties.sort_by_key(|property| property.name.span);
        let Self { logic, levels, snapshot, .. } = self;
        let (name, properties) = (name.to_owned(), Vec::new());
        let mut spec =
            Spec { name, logic, formulas, properties, declared, scope, levels, snapshot };
        let mut places = FxHashMap::default();
        for written in self.properties {
            if let Some(first) = places.insert(written.name.text.clone(), written.name.span) {
                self.errors.push(written.name.repeats(first));
            }
            let property = written.read(&mut spec, &mut self.errors);
            spec.properties.extend(property);
        }
        self.errors.or(Some(()), &mut spec.scope)?;
        Ok(spec)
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
