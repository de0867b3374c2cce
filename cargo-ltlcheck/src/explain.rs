//! `explain`: a property's expansion, its meaning in English, and a trace on each side of it.

use ltl_core::assurance::{Lint, UnknownName, waveform};
use ltl_core::explain::{self, example, in_english};
use ltl_core::formula::{Formula, Formulas, Logic};
use ltl_core::inquiry::Inquiry;
use ltl_core::solver::Verdict;
use ltl_core::spec::{Property, Spec};
use ltl_core::syntax::{Patterns, print, print_parenthesised, print_trace};
use serde_json::json;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::flags::{Declarations, Limits};
use crate::inquiry::inquire;
use crate::source::Source;
use crate::status::Status;
use crate::words::indented;
use crate::{explain_lint, load, typed};

#[derive(clap::Args)]
pub struct Args {
    /// A lint, `lints` for all of them, or a spec: its path, its name, or `package::Name`
    #[arg(
        value_name = "LINT|SPEC",
        required_unless_present = "formula",
        conflicts_with = "Declarations"
    )]
    topic: Option<String>,
    /// The properties of the spec to explain [default: all]
    #[arg(value_name = "PROPERTY", conflicts_with = "formula")]
    properties: Vec<String>,
    /// A formula to explain, over the signals of the spec if one is given
    #[arg(short, long)]
    formula: Option<String>,
    #[command(flatten)]
    declared: Declarations,
    #[command(flatten)]
    limits: Limits,
}

/// What is explained.
struct Subject<'a> {
    property: Option<&'a Property>,
    written: &'a str,
    formula: Formula,
    patterns: &'a Patterns,
}

pub fn run(args: &Args, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
    let is_bare = args.properties.is_empty() && args.formula.is_none();
    if args.topic.as_ref().is_some_and(|topic| is_bare && explain_lint::run(topic, console)) {
        return Ok(());
    }
    let loaded = args
        .topic
        .as_ref()
        .map(|topic| {
            load::spec(topic)
                .map_err(|errors| if is_bare { no_topic(topic, errors) } else { errors })
        })
        .transpose()?;
    let logic = loaded.as_ref().map_or(args.declared.logic.unwrap_or_default(), |it| it.spec.logic);
    let (mut formulas, mut scope) = match &loaded {
        Some(loaded) => (loaded.spec.formulas.clone(), loaded.spec.scope.clone()),
        None => args.declared.scope(logic)?,
    };
    inquire(&args.limits, console, |inquiry, console| {
        if let Some(written) = &args.formula {
            let source = Source::new("<formula>", written.clone());
            let (formula, patterns) = &explain::read(&mut scope, &mut formulas, written)
                .map_err(|errors| Diagnostic::from_syntax(&source, &errors))?;
            let subject = Subject { property: None, written, formula: *formula, patterns };
            show(&subject, &mut formulas, logic, inquiry, console);
        } else if let Some(loaded) = &loaded {
            for property in chosen(&loaded.spec, &args.properties)? {
                let written = loaded.source.text.get(property.span.range()).unwrap_or_default();
                let Property { formula, patterns, .. } = property;
                let subject =
                    Subject { property: Some(property), written, formula: *formula, patterns };
                show(&subject, &mut formulas, logic, inquiry, console);
            }
        }
        Ok(())
    })
}

/// A word or formula that names no spec was perhaps not meant to.
fn no_topic(topic: &str, errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let is_about_spec =
        |it: &Diagnostic| it.source.is_some() || it.message.contains("did you mean");
    if errors.iter().any(is_about_spec) || topic.contains(['/', '\\', '.', ':']) {
        return errors;
    }
    let unknown = UnknownName::new("lint or spec", topic, Lint::all().map(Lint::name));
    let usage =
        "a property is explained by `explain SPEC PROPERTY`, and a formula by `explain -f FORMULA`";
    Diagnostic::bad_input(unknown.to_string()).help(usage.to_owned()).into()
}

fn chosen<'a>(spec: &'a Spec, names: &[String]) -> Result<Vec<&'a Property>, Diagnostic> {
    if names.is_empty() {
        return Ok(spec.properties.iter().filter(|it| !it.role.is_example()).collect());
    }
    let formula = |at: usize| match &spec.properties[at] {
        Property { name, role, .. } if role.is_example() => {
            Err(Diagnostic::bad_input(format!("`{name}` is a trace, not a formula")))
        }
        property => Ok(property),
    };
    typed::properties(spec, names)?.into_iter().map(formula).collect()
}

fn show(
    subject: &Subject<'_>,
    formulas: &mut Formulas,
    logic: Logic,
    inquiry: &Inquiry,
    console: &mut Console,
) {
    let &Subject { property, written, formula, patterns } = subject;
    let english = in_english(formulas, formula, patterns, logic);
    let examples = [true, false].map(|truth| example(formulas, formula, truth, logic, inquiry));
    if examples.iter().any(|it| matches!(it, Verdict::Unknown(_))) {
        console.raise(Status::Undecided);
    }
    let signals = formulas.support(&[formula]);
    let human = || {
        let mut lines = vec![match property {
            Some(property) => {
                format!("{} {}: {}", property.role.name(), property.name, written.trim())
            }
            None => written.trim().to_owned(),
        }];
        lines.extend(
            property
                .and_then(|it| it.text.as_ref())
                .map(|text| format!("Its author says:\n{}", indented(text))),
        );
        lines.push(format!("Expands to:\n{}", indented(&print(formulas, formula))));
        lines.extend(
            (!english.is_empty()).then(|| format!("Means:\n{}", indented(&english.join("\n")))),
        );
        lines.extend(examples.iter().zip(["Passes", "Fails"]).map(
            |(example, verb)| match example {
                Verdict::Sat(trace) => {
                    format!("{verb} on:\n{}", indented(&waveform(formulas, trace, &signals)))
                }
                Verdict::Unsat(_) => format!("{verb} on no trace."),
                Verdict::Unknown(undecided) => {
                    format!("{verb} on no trace that was found: {}.", undecided.limit)
                }
            },
        ));
        lines.join("\n\n") + "\n\n"
    };
    console.result(human, || {
        let [passes, fails] = examples.each_ref().map(|example| match example {
            Verdict::Sat(trace) => json!(print_trace(formulas, trace, &signals)),
            Verdict::Unsat(_) => json!(null),
            Verdict::Unknown(undecided) => json!({"undecided": undecided.limit.to_string()}),
        });
        json!({
            "reason": "explanation", "property": property.map(|it| &it.name), "written": written.trim(),
            "formula": print_parenthesised(formulas, formula), "english": english, "passes": passes, "fails": fails,
        })
    });
}
