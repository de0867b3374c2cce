//! The explorer's table: which rows it has, and the controls that lie over its cells.

use std::ops::Range;

use ltl_core::chart::{Subject, printable};
use ltl_core::formula::{Domain, Logic};
use ltl_core::simulation::{Constraint, Tree, Verdict};
use maud::{Markup, html};

use super::page::{View, act};
use super::state::{Action, Mode};
use crate::draw::html::{Extras, table};

impl View<'_> {
    /// The table of waveforms.
    pub fn waves(&self) -> Markup {
        match &self.scene.tree {
            Ok(tree) => table(&tree.chart, &self.rows(tree), &Waves { view: self, tree }),
            Err(error) => html! { p.bad { "The trace cannot be drawn: " (error) } },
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
            let is_notable =
                self.is_broken(verdict) || self.mode(verdict.property) == Mode::Violate;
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
        let is_violated = |it: &Verdict| self.view.mode(it.property) == Mode::Violate;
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
        let is_theirs = scene.play().is_some_and(|play| !play.yours.contains(&id));
        if is_theirs || state.shape.is_some_and(|(steps, _)| step >= steps.into()) {
            return html! {};
        }
        let (signal, pinned) = (&scene.loaded.spec.formulas[id], pins.get(&(id, step)).copied());
        let value =
            pinned.and_then(|level| signal.domain.value(level)).map(|value| value.to_string());
        let clashes =
            pinned.is_some_and(|level| scene.clashes(Constraint::Level(step as u32, id, level)));
        let (label, action) = (format!("{signal} at step {step}"), self.view.pin(id, step, ""));
        html! {
            @if state.is_game { span.yours {} }
            @if pinned.is_some() { span.pin.clash[clashes] {} }
            @match &signal.domain {
                Domain::Bool => {
                    @let next = pinned.map_or("true", |level| if level == 1 && !state.is_game { "false" } else { "" });
                    @let title = if state.is_game { "Switch it" } else { "Pin to true, then to false, then release" };
                    button.cell aria-label=(label) title=(title) data-action=(self.view.pin(id, step, next)) {}
                }
                Domain::Enum(names) => select.cell aria-label=(label) data-action=(action) {
                    option value="" selected[value.is_none()] { @if state.is_game { "(the first)" } @else { "(free)" } }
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
