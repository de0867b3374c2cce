//! The explorer's HTML. A control carries its [`Action`] in `data-action`.

use std::collections::HashMap;

use annotate_snippets::Renderer;
use ltl_core::chart::printable;
use ltl_core::formula::{Side, SignalId};
use ltl_core::simulation::{Constraint, Verdict};
use ltl_core::spec::{Property, Role};
use ltl_core::syntax::print_signal;
use maud::{DOCTYPE, Markup, html};

use super::Entry;
use super::save::Example;
use super::scene::{Scene, Status};
use super::state::{Action, Mode, Pin, State};
use crate::diagnostic::Diagnostic;
use crate::draw::html::{legend, prose};
use crate::words::count;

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

pub fn act(action: &Action) -> String {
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
    let text = html! { (state.trace.as_deref().unwrap_or_default()) };
    [
        ("status", view.status()),
        ("properties", view.properties()),
        ("tools", view.tools()),
        ("waves", view.waves()),
        ("text", text),
    ]
}

pub struct View<'a> {
    pub scene: &'a Scene,
    pub state: &'a State,
    pub pins: HashMap<(SignalId, u64), u64>,
}

impl View<'_> {
    pub fn property(&self, at: usize) -> &Property {
        &self.scene.loaded.spec.properties[at]
    }

    /// In a game, the properties at stake are on.
    pub fn mode(&self, at: usize) -> Mode {
        match self.scene.play() {
            Some(play) if play.winner.at_stake.contains(&at) => Mode::On,
            Some(_) => Mode::Off,
            None => self.state.mode(self.property(at)),
        }
    }

    /// Whether the trace should satisfy the property, and does not.
    pub fn is_broken(&self, verdict: &Verdict) -> bool {
        let property = self.property(verdict.property);
        let is_counterexample =
            property.role == Role::Assert && matches!(self.scene.status, Status::Accepted);
        verdict.failure.is_some() && (self.mode(verdict.property) == Mode::On || is_counterexample)
    }

    pub fn pin(&self, signal: SignalId, step: u64, value: &str) -> String {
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
                Status::Game(play) => (play.status(&self.scene.loaded.spec, failures)),
                Status::Undecided(limit) => .box.warn {
                    p { b.warn { "Undecided: " } (limit) ". Below is the trace from before." }
                },
            }
            @if !self.scene.errors.is_empty() { .box.bad { (diagnostics(&self.scene.errors)) } }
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
    pub fn current_shape(&self) -> (u32, Option<u32>) {
        let (trace, narrow) = (&self.scene.trace, |it: u64| it.try_into().unwrap_or(u32::MAX));
        self.state.shape.unwrap_or((narrow(trace.steps()), trace.loop_start().map(narrow)))
    }

    fn tools(&self) -> Markup {
        if let Some(play) = self.scene.play() {
            return play.tools(self.current_shape());
        }
        let has = |side| self.scene.loaded.spec.formulas.signals().any(|(_, it)| it.side == side);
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
            @if has(Side::Input) && has(Side::Output) {
                button title="Can any program meet this spec? Play against the winner" data-action=(act(&Action::Play)) { "Play" }
            }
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
        let mode = self.mode(at);
        let modes = [(Mode::On, "on"), (Mode::Off, "off"), (Mode::Violate, "violate")];
        html! {
            .card.off[mode == Mode::Off].clash[self.scene.clashes(Constraint::Property(at, mode == Mode::On))] {
                b title=(printable(name)) { (printable(name)) }
                span.group role="group" aria-label=(name) hidden[self.state.is_game] {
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
}
