//! The explorer's HTML. A control carries its [`Action`] in `data-action`.

use std::collections::HashMap;
use std::ops::Range;

use annotate_snippets::Renderer;
use ltl_core::chart::{Subject, printable};
use ltl_core::formula::{Domain, Logic, SignalId};
use ltl_core::simulation::{Constraint, Tree, Verdict};
use ltl_core::spec::{Property, Role};
use ltl_core::syntax::print_signal;
use maud::{DOCTYPE, Markup, html};

use super::Entry;
use super::save::Example;
use super::scene::{Scene, Status};
use super::state::{Action, Mode, Pin, State};
use crate::console::count;
use crate::diagnostic::Diagnostic;
use crate::draw::html::{Extras, legend, prose, table};

const PATTERNS: [&str; 9] = [
    "absence(P)",
    "absence(P, between L and R)",
    "existence(P, before R)",
    "existence(P within 3)",
    "universality(P, after L until R)",
    "precedence(Q precedes P)",
    "response(Q responds to P)",
    "response(Q responds to P within 3)",
    "response(Q responds to P, between L and R)",
];

/// The contents of the elements with these IDs.
type Parts = [(&'static str, Markup); 5];

fn act(action: &Action) -> String {
    serde_json::to_string(action).unwrap_or_default()
}

/// All that stays the same.
pub fn frame() -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "ltlcheck explorer" }
                link rel="icon" href="data:,";
                link rel="stylesheet" href="page.css";
                script type="module" src="page.js" {}
            }
            body {
                aside {
                    header { b { "ltlcheck" } #specs {} }
                    form data-action=(act(&Action::Try { value: String::new() })) {
                        input name="value" list="patterns" required autocomplete="off" spellcheck="false"
                            placeholder="Try a formula or a pattern" aria-label="A formula or a pattern";
                        datalist #patterns { @for pattern in PATTERNS { option value=(pattern) {} } }
                        button { "Try" }
                    }
                    #properties {}
                }
                main {

                    .bar {
                        input #filter type="search" placeholder="Filter signals" aria-label="Filter signals";
                        #tools {}
                    }
                    #waves.scroll {}
                    (legend())
                    #notice role="alert" {}
                    #status role="status" {}
                    footer {
                        form data-action=(act(&Action::Save(Example::default()))) {
                            input name="name" required autocomplete="off" placeholder="Name this trace" aria-label="Name";
                            input name="note" autocomplete="off" placeholder="Why it matters" aria-label="Note";
                            button name="role" value="allowed" { "Save as allowed" }
                            button name="role" value="forbidden" { "Save as forbidden" }
                        }
                        details { summary.dim { "The trace as text" } pre #text {} }
                    }
                }
            }
        }
    };
    page.into_string()
}

pub fn specs(entries: &[Entry], state: &State) -> Markup {
    html! {
        select aria-label="Spec" data-action=(act(&Action::Choose { value: String::new() })) {
            @for Entry { id, .. } in entries { option value=(id) selected[*id == state.spec] { (printable(id)) } }
        }
    }
}

pub fn notice(notice: &Result<Option<String>, Vec<Diagnostic>>) -> Markup {
    html! {
        @match notice {
            Ok(None) => {}
            Ok(Some(done)) => .box.good { p { (prose(done)) } },
            Err(errors) => .box.bad { (diagnostics(errors)) },
        }
    }
}

fn diagnostics(all: &[Diagnostic]) -> Markup {
    html! {
        @for one in all {
            @if one.labels.is_empty() && one.helps.is_empty() { p { (prose(&one.message)) } }
            @else { pre { (one.render(&Renderer::plain())) } }
        }
    }
}

pub fn broken(errors: &[Diagnostic]) -> Parts {
    let status = html! { .box.bad { b { "The spec has an error." } " The page follows the file." (diagnostics(errors)) } };
    [
        ("status", status),
        ("properties", html! {}),
        ("tools", html! {}),
        ("waves", html! {}),
        ("text", html! {}),
    ]
}

pub fn parts(scene: &Scene, state: &State) -> Parts {
    let level = |constraint: &Constraint| match *constraint {
        Constraint::Level(step, signal, level) => Some(((signal, step.into()), level)),
        _ => None,
    };
    let view = View { scene, state, pins: scene.constraints.iter().filter_map(level).collect() };
    let waves = match &scene.tree {
        Ok(tree) => table(&tree.chart, &view.rows(tree), &Waves { view: &view, tree }),
        Err(error) => html! { p.bad { "The trace cannot be drawn: " (error) } },
    };
    let text = html! { (state.trace.as_deref().unwrap_or_default()) };
    [
        ("status", view.status()),
        ("properties", view.properties()),
        ("tools", view.tools()),
        ("waves", waves),
        ("text", text),
    ]
}

struct View<'a> {
    scene: &'a Scene,
    state: &'a State,
    pins: HashMap<(SignalId, u64), u64>,
}

impl View<'_> {
    fn property(&self, at: usize) -> &Property {
        &self.scene.loaded.spec.properties[at]
    }

    /// Whether the trace should satisfy the property, and does not.
    fn is_broken(&self, verdict: &Verdict) -> bool {
        let property = self.property(verdict.property);
        let is_counterexample =
            property.role == Role::Assert && matches!(self.scene.status, Status::Accepted);
        verdict.failure.is_some() && (self.state.mode(property) == Mode::On || is_counterexample)
    }

    fn pin(&self, signal: SignalId, step: u64, value: &str) -> String {
        let signal = print_signal(&self.scene.loaded.spec.formulas[signal]);
        act(&Action::Pin(Pin {
            signal,
            step: step.try_into().unwrap_or(u32::MAX),
            value: value.to_owned(),
        }))
    }

    fn status(&self) -> Markup {
        let failures = self.scene.tree.iter().flat_map(|tree| {
            tree.verdicts
                .iter()
                .filter(|it| self.is_broken(it))
                .filter_map(|it| Some((it.property, tree.reason(it)?)))
        });
        let failures = html! {
            @for (property, reason) in failures.take(3) {
                @let name = printable(&self.property(property).name);
                p { button.link title="Show its rows" { (name) } " fails: " (prose(&reason)) "." }
            }
        };
        html! {
            @match &self.scene.status {
                Status::Accepted => .box.good {
                    p { b.good { "Accepted." } " This trace meets all that is switched on or pinned. Click a signal's cell to pin it." }
                    (failures)
                },
                Status::Refused { clash, is_minimal, is_close } => .box.bad {
                    p.chips {
                        b.bad { "Refused." } " No trace meets all of these"
                        @if !is_minimal { ", and perhaps of fewer" } ": "
                        @for &constraint in clash { (self.chip(constraint)) }
                    }
                    @if *is_close { (failures) } @else { p.dim { "Below is the trace from before." } }
                },
                Status::Undecided(limit) => .box.warn {
                    p { b.warn { "Undecided: " } (limit) ". Below is the trace from before." }
                },
            }
            @if !self.scene.bugs.is_empty() { .box.bad { (diagnostics(&self.scene.bugs)) } }
        }
    }

    /// A button that lifts `constraint`.
    fn chip(&self, constraint: Constraint) -> Markup {
        let (label, action) = match constraint {
            Constraint::Property(at, holds) => {
                let property = self.property(at).name.clone();
                let label = if holds { property.clone() } else { format!("violate {property}") };
                (label, act(&Action::Switch { property, mode: Mode::Off }))
            }
            Constraint::Level(step, id, level) => {
                let signal = &self.scene.loaded.spec.formulas[id];
                let value = signal.domain.value(level).map(|it| it.to_string()).unwrap_or_default();
                (format!("{signal} = {value} at {step}"), self.pin(id, step.into(), ""))
            }
            _ => (self.shape(), act(&Action::Shape { shape: None })),
        };
        html! { button.chip title="Lift this" data-action=(action) { (printable(&label)) " ×" } }
    }

    fn shape(&self) -> String {
        let (steps, start) = self.state.shape.unwrap_or_default();
        count(steps as usize, "step", "steps")
            + &start.map(|start| format!(", loop from {start}")).unwrap_or_default()
    }

    /// The length and loop that the user asked for, or else those of the trace.
    fn current_shape(&self) -> (u32, Option<u32>) {
        let (trace, narrow) = (&self.scene.trace, |it: u64| it.try_into().unwrap_or(u32::MAX));
        self.state.shape.unwrap_or((narrow(trace.steps()), trace.loop_start().map(narrow)))
    }

    fn tools(&self) -> Markup {
        let (steps, start) = self.current_shape();
        let resize = |steps: u32| {
            let start = start.map(|start| start.min(steps.saturating_sub(1)));
            act(&Action::Shape { shape: Some((steps, start)) })
        };
        let extra =
            self.scene.tree.as_ref().map_or(0, |tree| tree.chart.steps - self.scene.trace.steps());
        html! {
            span.group {
                button aria-label="Fewer steps" disabled[steps <= 1] data-action=(resize(steps.saturating_sub(1))) { "−" }
                button aria-label="More steps" data-action=(resize(steps.saturating_add(1))) { "+" }
            }
            @if self.state.shape.is_some() {
                button.chip title="Let the solver choose" data-action=(act(&Action::Shape { shape: None })) { (self.shape()) " ×" }
            } @else {
                span.dim { "any length" @if start.is_some() { "; click a step to loop from there" } }
            }
            @if extra > 0 { span.badge.dim title="The loop is unrolled until the past operators repeat too" { (extra) " unrolled" } }
            button.last disabled[self.pins.is_empty()] data-action=(act(&Action::ReleaseAll)) { "Release pins" }
            button data-action=(act(&Action::Restart)) { "Start again" }
        }
    }

    fn properties(&self) -> Markup {
        let (own, all) = (self.scene.own_properties, self.scene.loaded.spec.properties.len());
        html! {
            @if own < all { h2 { "trying" } }
            @for (at, (_, text)) in (own..).zip(&self.state.tries) { (self.card(at, text)) }
            @for at in 0..own {
                @let property = self.property(at);
                @if at == 0 || self.property(at - 1).role != property.role { h2 { (property.role.name()) } }
                (self.card(at, self.scene.loaded.text(property.span).unwrap_or_default()))
            }
        }
    }

    fn card(&self, at: usize, written: &str) -> Markup {
        let Property { name, role, text, .. } = self.property(at);
        let mode = self.state.mode(self.property(at));
        let modes = [(Mode::On, "on"), (Mode::Off, "off"), (Mode::Violate, "violate")];
        html! {
            .card.off[mode == Mode::Off].clash[self.scene.clashes(Constraint::Property(at, mode == Mode::On))] {
                b title=(printable(name)) { (printable(name)) }
                span.group role="group" aria-label=(name) {
                    @for &(choice, label) in &modes[..if role.is_example() { 2 } else { 3 }] {
                        button aria-pressed=(choice == mode) data-action=(act(&Action::Switch { property: name.clone(), mode: choice })) { (label) }
                    }
                    @if at >= self.scene.own_properties {
                        button aria-label="Remove" data-action=(act(&Action::Forget { property: name.clone() })) { "×" }
                    }
                }
                code title=(written) { (written) }
                @if let Some(text) = text { p.dim { (text) } }
            }
        }
    }

    /// The signals, and then the properties: first those that are broken or being tried.
    fn rows(&self, tree: &Tree) -> Vec<usize> {
        let signals =
            tree.verdicts.first().map_or(tree.chart.rows.len(), |verdict| verdict.rows.start);
        let (mut rows, mut verdicts) = (Vec::from_iter(0..signals), Vec::from_iter(&tree.verdicts));
        verdicts.sort_by_key(|it| (!self.is_broken(it), it.property < self.scene.own_properties));
        for verdict in verdicts {
            let property = self.property(verdict.property);
            let is_notable = self.is_broken(verdict) || self.state.mode(property) == Mode::Violate;
            match verdict.failure {
                _ if self.state.open.contains(&property.name) => rows.extend(verdict.rows.clone()),
                Some((failure, _)) if is_notable => rows.extend(way_to(tree, verdict, failure)),
                _ => rows.push(verdict.rows.start),
            }
        }
        rows
    }
}

/// The rows above `target` in its property's tree, itself, and those directly below it.
fn way_to(tree: &Tree, verdict: &Verdict, target: usize) -> Vec<usize> {
    let depth = |row: usize| tree.chart.rows[row].depth;
    let parent = |&row: &usize| (verdict.rows.start..row).rfind(|&above| depth(above) < depth(row));
    let mut rows: Vec<usize> = std::iter::successors(Some(target), parent).collect();
    rows.reverse();
    let below = (target + 1..verdict.rows.end).take_while(|&row| depth(row) > depth(target));
    rows.extend(below.filter(|&row| depth(row) == depth(target) + 1));
    rows
}

struct Waves<'a> {
    view: &'a View<'a>,
    tree: &'a Tree,
}

impl Waves<'_> {
    fn verdict(&self, row: usize) -> Option<&Verdict> {
        let verdicts = &self.tree.verdicts;
        verdicts[..verdicts.partition_point(|verdict| verdict.rows.start <= row)].last()
    }
}

impl Extras for Waves<'_> {
    fn is_failure(&self, row: usize, steps: &Range<u64>) -> bool {
        let is_here =
            |it: &&Verdict| it.failure.is_some_and(|(at, step)| at == row && steps.contains(&step));
        let is_violated =
            |it: &Verdict| self.view.state.mode(self.view.property(it.property)) == Mode::Violate;
        self.verdict(row)
            .filter(is_here)
            .is_some_and(|it| self.view.is_broken(it) || is_violated(it))
    }

    fn prefix(&self, row: usize) -> Markup {
        let Some(verdict) = self.verdict(row).filter(|verdict| verdict.rows.start == row) else {
            return html! {};
        };
        let (name, holds) = (&self.view.property(verdict.property).name, verdict.failure.is_none());
        let is_broken = self.view.is_broken(verdict);
        html! {
            button.opener aria-expanded=(self.view.state.open.contains(name)) data-action=(act(&Action::Toggle { property: name.clone() })) {
                b { (printable(name)) }
            }
            span.badge.good[holds].bad[is_broken].dim[!holds && !is_broken] { @if holds { "holds" } @else { "fails" } }
        }
    }

    fn control(&self, row: usize, step: u64) -> Markup {
        let View { scene, pins, state } = self.view;
        let Subject::Signal(id) = self.tree.chart.rows[row].subject else { return html! {} };
        if state.shape.is_some_and(|(steps, _)| step >= steps.into()) {
            return html! {};
        }
        let (signal, pinned) = (&scene.loaded.spec.formulas[id], pins.get(&(id, step)).copied());
        let value =
            pinned.and_then(|level| signal.domain.value(level)).map(|value| value.to_string());
        let clashes =
            pinned.is_some_and(|level| scene.clashes(Constraint::Level(step as u32, id, level)));
        let (label, action) = (format!("{signal} at step {step}"), self.view.pin(id, step, ""));
        html! {
            @if pinned.is_some() { span.pin.clash[clashes] {} }
            @match &signal.domain {
                Domain::Bool => {
                    @let next = pinned.map_or("true", |level| if level == 1 { "false" } else { "" });
                    button.cell aria-label=(label) title="Pin to true, then to false, then release" data-action=(self.view.pin(id, step, next)) {}
                }
                Domain::Enum(names) => select.cell aria-label=(label) data-action=(action) {
                    option value="" selected[value.is_none()] { "(free)" }
                    @for name in names.iter() { option value=(name) selected[value.as_ref() == Some(name)] { (printable(name)) } }
                },
                Domain::Range(_) => {
                    input.cell aria-label=(label) title="Type a number to pin, or nothing to release" value=[value] data-action=(action);
                }
            }
        }
    }

    fn heading_control(&self, step: u64) -> Markup {
        let (steps, _) = self.view.current_shape();
        let shape = u32::try_from(step)
            .ok()
            .filter(|&start| start < steps)
            .map(|start| (steps, Some(start)));
        html! {
            @if shape.is_some() && self.view.scene.loaded.spec.logic == Logic::Ltl {
                @let label = format!("Loop from step {step}");
                button.cell aria-label=(label) title=(label) data-action=(act(&Action::Shape { shape })) {}
            }
        }
    }
}
