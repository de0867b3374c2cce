//! `check --report`: one HTML page, with no script and nothing to fetch.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::Renderer;
use ltl_core::assurance::Budget;
use ltl_core::chart::printable;
use ltl_core::formula::SignalId;
use ltl_core::simulation::{Tree, representatives, tree};
use ltl_core::spec::{Role, Spec};
use ltl_core::trace::Trace;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;

use crate::diagnostic::Diagnostic;
use crate::draw::html::{Extras, STYLE, legend, prose, table};
use crate::files;
use crate::formats::Case;
use crate::load::Loaded;
use crate::status::Status;
use crate::words::count;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// A spec shows this many representative traces, of its first few requirements, for little work.
const MAX_TRACES: usize = 6;
const MAX_REQUIREMENTS: usize = 12;
const WORK: u64 = 20_000_000;
/// A suite lists this many rows, those that do not pass first.
const MAX_ROWS: usize = 500;

pub fn write(
    path: &Path,
    cases: &[Case],
    specs: &[&Loaded],
    summary: &str,
) -> Result<(), Diagnostic> {
    let specs: HashMap<_, _> =
        specs.iter().map(|&it| ((&it.source.name, &it.spec.name), it)).collect();
    let loaded = |case: &Case| specs.get(&(&case.file, &case.name)).copied();
    let mut cases: Vec<&Case> = cases.iter().collect();
    cases.sort_by_key(|case| std::cmp::Reverse((case.status(), !case.diagnostics.is_empty())));
    let sections: Vec<Markup> = cases.par_iter().map(|case| section(case, loaded(case))).collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "ltlcheck report" }
                style { (PreEscaped(STYLE)) (PreEscaped(include_str!("draw/report.css"))) }
            }
            body { main {
                h1 { "ltlcheck report" }
                p.dim { "Checked " (summary) "." }
                table.list {
                    tr { th { "Spec or suite" } th { "File" } th { "Size" } th { "Result" } }
                    @for (at, case) in cases.iter().enumerate() {
                        tr {
                            td { a href={ "#case-" (at) } { (printable(&case.name)) } }
                            td { code.dim { (printable(&case.file)) } }
                            td { @match loaded(case) {
                                Some(it) => (count(it.spec.properties.len(), "property", "properties")),
                                None if case.rows.is_empty() => "",
                                None => (count(case.rows.len(), "row", "rows")),
                            } }
                            td { (badges(case)) }
                        }
                    }
                }
                (legend())
                @for (at, markup) in sections.iter().enumerate() { "\n" section id={ "case-" (at) } { (markup) } }
            } }
        }
    };
    files::write(path, &page.into_string())
}

fn badges(case: &Case) -> Markup {
    let warnings = case.diagnostics.iter().filter(|it| it.is_warning()).count();
    let errors = case.diagnostics.len() - warnings;
    html! {
        @if errors > 0 { span.badge.bad { (count(errors, "error", "errors")) } " " }
        @if warnings > 0 { span.badge.warn { (count(warnings, "warning", "warnings")) } }
        @if case.diagnostics.is_empty() { span.badge.good { "clean" } }
    }
}

fn section(case: &Case, loaded: Option<&Loaded>) -> Markup {
    html! {
        h2 { (printable(&case.name)) code.dim { (printable(&case.file)) } (badges(case)) }
        @for diagnostic in &case.diagnostics { (finding(diagnostic, loaded)) }
        @if let Some(loaded) = loaded { (properties(loaded)) (traces(loaded)) }
        @if !case.rows.is_empty() { (rows(case)) }
    }
}

fn finding(diagnostic: &Diagnostic, loaded: Option<&Loaded>) -> Markup {
    let mut rest = diagnostic.clone();
    let drawn = diagnostic.figure.as_ref().zip(loaded).and_then(|(it, loaded)| {
        let Spec { mut scope, mut formulas, .. } = loaded.spec.clone();
        let trace =
            scope.complete_trace(&mut formulas, diagnostic.fields.get("trace")?.as_str()?).ok()?;
        let signals =
            formulas.signals().map(|(id, _)| id).filter(|id| it.signals.contains(&id.index()));
        let drawn =
            figure(loaded, &it.caption, &trace, &signals.collect::<Vec<_>>(), &it.properties)?;
        rest.notes.remove(it.note);
        Some(drawn)
    });
    rest.message.clear();
    let rendered = rest.render(&Renderer::plain());
    let is_warning = diagnostic.is_warning();
    html! {
        article.warning[is_warning] {
            h3 {
                span.badge.warn[is_warning].bad[!is_warning] { (diagnostic.lint.as_deref().unwrap_or("error")) }
                " " (prose(&diagnostic.message))
            }
            @if let Some((_, body)) = rendered.split_once('\n') { pre { (body) } }
            @if let Some(drawn) = drawn { (drawn) }
        }
    }
}

struct Failures<'a>(&'a Spec, &'a Tree);

impl Extras for Failures<'_> {
    fn is_failure(&self, row: usize, steps: &Range<u64>) -> bool {
        self.1
            .verdicts
            .iter()
            .any(|it| it.failure.is_some_and(|(at, step)| at == row && steps.contains(&step)))
    }

    fn prefix(&self, row: usize) -> Markup {
        let verdict = self.1.verdicts.iter().find(|verdict| verdict.rows.start == row);
        html! { @if let Some(it) = verdict { b { (printable(&self.0.properties[it.property].name)) } } }
    }
}

fn figure(
    loaded: &Loaded,
    caption: &str,
    trace: &Trace,
    signals: &[SignalId],
    properties: &[usize],
) -> Option<Markup> {
    let tree = tree(&loaded.spec, trace, signals, properties, |_, span| loaded.text(span)).ok()?;
    let rows = Vec::from_iter(0..tree.chart.rows.len());
    Some(html! {
        figure {
            figcaption { (prose(caption)) }
            .scroll { (table(&tree.chart, &rows, &Failures(&loaded.spec, &tree))) }
        }
    })
}

fn properties(loaded: &Loaded) -> Markup {
    html! {
        details {
            summary { "Properties" }
            table.list {
                @for property in &loaded.spec.properties {
                    tr {
                        td.dim { (property.role.name()) }
                        td { (printable(&property.name)) }
                        td {
                            code { (loaded.text(property.span).unwrap_or_default()) }
                            @if let Some(text) = &property.text { .dim { (text) } }
                        }
                    }
                }
            }
        }
    }
}

fn traces(loaded: &Loaded) -> Markup {
    let spec = &loaded.spec;
    let required =
        (0..spec.properties.len()).filter(|&at| spec.properties[at].role == Role::Require);
    let found = representatives(
        spec,
        &Vec::from_iter(required.take(MAX_REQUIREMENTS)),
        &Budget::fixed(WORK),
    );
    let shown = found.traces.iter().take(MAX_TRACES);
    let figures =
        shown.filter_map(|it| figure(loaded, &it.caption(spec), &it.trace, &it.signals, &[]));
    html! {
        @if !found.traces.is_empty() {
            details { summary { "Some traces that the spec allows" } @for drawn in figures { (drawn) } }
        }
    }
}

fn rows(case: &Case) -> Markup {
    let mut rows = Vec::from_iter(&case.rows);
    rows.sort_by_key(|row| row.fails == Some(false));
    html! {
        details open[case.status() != Status::Clean] {
            summary { (count(rows.len(), "row", "rows")) " on " (rows.iter().map(|row| row.traces).sum::<usize>()) " traces" }
            table.list {
                tr { th { "Row" } th { "Traces" } th { "Result" } }
                @for row in rows.iter().take(MAX_ROWS) {
                    tr {
                        td { code { (printable(&row.label)) } }
                        td { (row.traces) }
                        td { @match row.fails {
                            Some(true) => span.badge.bad { "fails" },
                            Some(false) => span.badge.good { "passes" },
                            None => span.badge.warn { "undecided" },
                        } }
                    }
                }
            }
            @if rows.len() > MAX_ROWS { p.dim { "and " (rows.len() - MAX_ROWS) " more" } }
        }
    }
}
