//! Named equivalence-class and boundary traces for a pattern.
//!
//! Each trace is built so that its verdict turns on one thing: where an edge falls, how the scope
//! opens and closes, or the form of one composite. The verdict itself comes from the oracle, so a
//! mistake here can weaken a suite but cannot make it expect the wrong thing.

mod scene;
mod shapes;
mod stage;

use rustc_hash::FxHashSet;

use crate::formula::{Logic, SignalId};
use crate::oracle::{self, Positions};
use crate::patterns::{Kind, Pattern, Scope, Slot};
use crate::trace::Trace;
use scene::{Ending, Scene};
use stage::Stage;

/// The most propositions that a composite of a suite may have.
pub const MAX_PROPOSITIONS: usize = 64;

/// The greatest deadline or count that a pattern of a suite may have.
pub const MAX_BOUND: u32 = 100;

/// A complete trace, and whether a formula must hold on it.
#[derive(Clone, Debug)]
pub struct Case {
    /// What the trace is an example of.
    pub name: String,
    /// The trace.
    pub trace: Trace,
    /// Whether the formula must hold.
    pub accepted: bool,
}

/// The traces for `pattern`, whose propositions are bool signals, with the oracle's verdicts.
/// `None` if a signal stands in it twice, or it is past [`MAX_PROPOSITIONS`] or [`MAX_BOUND`].
pub fn boundary_cases(pattern: &Pattern<SignalId>, logic: Logic) -> Option<Vec<Case>> {
    let mut signals = FxHashSet::default();
    let suits = pattern.slots().all(|(_, composite)| {
        composite.atoms.len() <= MAX_PROPOSITIONS
            && composite.atoms.iter().all(|it| signals.insert(it))
    });
    if !suits || pattern.kind().bound().is_some_and(|bound| bound > MAX_BOUND) {
        return None;
    }
    let stage = Stage::new(pattern);
    let mut scenes = Scenes { stage: &stage, named: Vec::new() };
    scenes.scopes();
    scenes.starts();
    scenes.edges();
    scenes.cuts();
    scenes.relations();
    scenes.bounds();
    scenes.composites();
    if logic == Logic::Ltlf {
        scenes.endings();
    }

    let mut seen = FxHashSet::default();
    let cases = scenes.named.into_iter().filter_map(|(name, scene)| {
        let steps = stage.steps(&scene)?;
        let loop_start = match (logic, scene.ending) {
            (Logic::Ltl, Ending::Repeat) => Some(0),
            (Logic::Ltl, _) => Some(steps.len() - 1),
            (Logic::Ltlf, Ending::Repeat) => return None,
            (Logic::Ltlf, _) => None,
        };
        let positions = Positions { steps: steps.len(), loop_start };
        let trace = trace(pattern, &steps, loop_start);
        seen.insert((steps, loop_start)).then(|| {
            let truth = |signal: &SignalId, step| trace.level(*signal, step as u64) == 1;
            Case { name, accepted: oracle::holds(pattern, positions, truth), trace }
        })
    });
    Some(cases.collect())
}

fn trace(pattern: &Pattern<SignalId>, steps: &[scene::Step], loop_start: Option<usize>) -> Trace {
    let mut trace = Trace::new();
    let mut before = [0; 4];
    for step in steps {
        for (slot, composite) in pattern.slots() {
            let (bits, old) = (step[slot as usize], before[slot as usize]);
            let changed =
                composite.atoms.iter().enumerate().filter(|(i, _)| (bits ^ old) >> i & 1 == 1);
            changed.for_each(|(i, &signal)| trace.set(signal, bits >> i & 1));
        }
        trace.push(1);
        before = *step;
    }
    if let Some(start) = loop_start {
        trace.loop_back_to(start as u64);
    }
    trace
}

struct Scenes<'a> {
    stage: &'a Stage,
    named: Vec<(String, Scene)>,
}

impl Scenes<'_> {
    fn add(&mut self, name: String, scene: Scene) {
        self.named.push((name, scene));
    }

    /// A scope that is ordinary, never opens, never closes, is empty or repeats.
    fn scopes(&mut self) {
        let stage = self.stage;
        let (opens, closes) = (stage.uses(Slot::L), stage.uses(Slot::R));
        let [good, bad] = stage.contents();
        for (name, content) in [&good, &bad] {
            self.add(name.clone(), stage.framed(content.clone()));
        }
        self.add("nothing happens".into(), Scene::default());
        self.add("an idle scope".into(), stage.framed(Scene::default()));
        for (name, content) in [&good, &bad] {
            let (opened, closed) = (stage.opened(content.clone()), stage.closed(content.clone()));
            if opens {
                self.add(format!("the scope never opens, with {name}"), closed.clone());
                let scene = content.clone().followed_by(&stage.framed(Scene::default()));
                self.add(format!("{name}, then an idle scope"), scene);
            }
            if closes {
                self.add(format!("the scope never closes, with {name}"), opened.clone());
                for (width, scope) in [(0, "an empty scope"), (1, "a one-step scope")] {
                    let scene = stage.opened(stage.closed_at(width, Scene::default()));
                    self.add(format!("{scope}, then {name}"), scene.followed_by(content));
                }
            }
            let framed = stage.opened(closed);
            self.add(format!("{name}, for ever again"), framed.clone().ending(Ending::Repeat));
            for (first, earlier) in [&good, &bad] {
                let again = if opens || closes { "the scope repeats" } else { "two parts" };
                let scene = stage.framed(earlier.clone()).followed_by(&framed);
                self.add(format!("{again}: {first}, then {name}"), scene);
                if opens && closes && first != name {
                    let scene = stage.opened(earlier.clone()).followed_by(&framed);
                    self.add(format!("the scope opens twice: {first}, then {name}"), scene);
                    let scene = stage.framed(earlier.clone()).followed_by(&opened);
                    self.add(format!("the second scope never closes: {first}, then {name}"), scene);
                }
            }
        }
    }

    /// What comes at the very first step of the trace or of the scope.
    fn starts(&mut self) {
        let stage = self.stage;
        let (p, subject) = (stage.usual(Slot::P), stage.subject());
        let [(_, good), (name, bad)] = stage.contents();
        if stage.uses(Slot::L) {
            self.add(
                format!("L begins the trace, then {name}"),
                stage.framed(bad.clone()).prompt(),
            );
            let early = good.at(1 - stage.usual(Slot::L).len() as i64, Slot::P, p);
            let scene = stage.opened(early).followed_by(&stage.framed(bad));
            self.add(format!("{subject} begins with L, and the scope opens twice"), scene);
        }
        if stage.uses(Slot::Q) {
            let scene = Scene::default().at(0, Slot::P, p).then(0, Slot::Q, stage.usual(Slot::Q));
            self.add("P begins the scope, and Q follows at once".into(), stage.framed(scene));
        }
        if stage.uses(Slot::R) {
            let scene = stage.closed_at(0, Scene::default().at(1, Slot::P, p));
            self.add(format!("an empty scope, and {subject} at once"), stage.opened(scene));
        }
    }

    /// The scope closes at a step where P is not as usual.
    fn cuts(&mut self) {
        let stage = self.stage;
        let Some((_, class, n)) = stage.slots().next().filter(|_| stage.uses(Slot::R)) else {
            return;
        };
        let (p, subject) = (stage.usual(Slot::P), stage.subject());
        let cut = |shape: &[u64], offset: i64| {
            let scene = stage.deciding(Slot::P, shape);
            stage.opened(stage.closed_at(scene.end - shape.len() as i64 + offset, scene))
        };
        self.add(format!("the scope closes as {subject} comes twice"), cut(&p.repeat(2), 0));
        for (place, offset) in
            places("P", p).into_iter().filter(|it| (0..p.len() as i64).contains(&it.1))
        {
            let scene = cut(&shapes::spoiled(class, n, offset as usize), offset);
            self.add(format!("the scope closes {place}, which is wrong there"), scene);
        }
    }

    /// Each edge of the scope at each place around P, and the closing edge around L.
    fn edges(&mut self) {
        let stage = self.stage;
        let (p, subject) = (stage.usual(Slot::P), stage.subject());
        for (place, offset) in places(subject, p) {
            let scene = stage.spare_ps(Scene::default().at(-offset, Slot::P, p));
            self.add(format!("the scope opens {place}"), stage.framed(scene));
            if stage.uses(Slot::R) {
                let scene = stage.deciding(Slot::P, p);
                let close = scene.end - p.len() as i64 + offset;
                self.add(
                    format!("the scope closes {place}"),
                    stage.opened(stage.closed_at(close, scene)),
                );
            }
        }
        if stage.uses(Slot::L) && stage.uses(Slot::R) {
            let [_, (name, bad)] = stage.contents();
            let l = stage.usual(Slot::L);
            for (place, offset) in places("L", l) {
                let early =
                    stage.opened(stage.closed_at(offset + 1 - l.len() as i64, Scene::default()));
                let scene = early.followed_by(&stage.closed(bad.clone()));
                self.add(format!("R begins {place}, then {name}"), scene);
            }
        }
    }

    /// Q before, at and after P, and cut by an edge.
    fn relations(&mut self) {
        let stage = self.stage;
        if !stage.uses(Slot::Q) {
            return;
        }
        let (p, q) = (stage.usual(Slot::P), stage.usual(Slot::Q));
        let (just_p, just_q) =
            (Scene::default().at(0, Slot::P, p), Scene::default().at(0, Slot::Q, q));
        let from_one =
            |scene: Scene| stage.framed(Scene::default().with(1 - scene.start(), &scene));
        self.add("Q with no P".into(), from_one(just_q.clone()));
        self.add("Q well before P".into(), from_one(just_q.clone().then(2, Slot::P, p)));
        self.add("Q well after P".into(), from_one(just_p.clone().then(2, Slot::Q, q)));
        self.add(
            "Q between two Ps".into(),
            from_one(just_p.clone().followed_by(&just_q).followed_by(&just_p)),
        );
        self.add(
            "P between two Qs".into(),
            from_one(just_q.clone().followed_by(&just_p).followed_by(&just_q)),
        );
        if stage.responds() {
            for (place, offset) in places("P", p) {
                self.add(
                    format!("Q begins {place}"),
                    from_one(just_p.clone().at(offset, Slot::Q, q)),
                );
            }
        }
        for (place, offset) in places("Q", q) {
            if !stage.responds() {
                self.add(
                    format!("P begins {place}"),
                    from_one(just_q.clone().at(offset, Slot::P, p)),
                );
                let scene = Scene::default().at(-offset, Slot::Q, q).then(1, Slot::P, p);
                self.add(format!("the scope opens {place}"), stage.framed(scene));
            } else if stage.uses(Slot::R) {
                let scene = stage.deciding(Slot::Q, q);
                let close = scene.end - q.len() as i64 + offset;
                self.add(
                    format!("the scope closes {place}"),
                    stage.opened(stage.closed_at(close, scene)),
                );
            }
        }
        if stage.uses(Slot::R) {
            let [first, second] =
                if stage.responds() { [just_p, just_q] } else { [just_q, just_p] };
            let scene = from_one(first).followed_by(&from_one(second));
            self.add("P and Q on either side of an R".into(), scene);
        }
    }

    /// Either side of a deadline or a count.
    fn bounds(&mut self) {
        let stage = self.stage;
        let (p, q) = (stage.usual(Slot::P), stage.usual(Slot::Q));
        let Some(bound) = stage.kind.bound().map(i64::from) else {
            return;
        };
        if let Kind::AtMost(_) = stage.kind {
            for (gap, name) in [(0, "two Ps back to back"), (1, "two Ps a step apart")] {
                let scene = stage.deciding(Slot::P, p);
                let fewer = stage.ps(bound - 1).then(2, Slot::P, p).then(gap, Slot::P, p);
                self.add(format!("{name}, at the count"), stage.framed(fewer));
                self.add(
                    format!("{name}, over the count"),
                    stage.framed(scene.then(gap, Slot::P, p)),
                );
            }
            for count in [1, bound].into_iter().filter(|_| stage.uses(Slot::R)) {
                let scene =
                    stage.closed_at(stage.ps(count).end + 1 - p.len() as i64, stage.ps(bound + 1));
                self.add(
                    format!("one P too many, with R just after number {count} begins"),
                    stage.opened(scene),
                );
                let scene = stage.closed_at(stage.ps(count).end, stage.ps(bound + 1));
                self.add(
                    format!("one P too many, with R just after number {count}"),
                    stage.opened(scene),
                );
            }
            return;
        }
        for (delay, when) in [(bound - 1, "just before"), (bound, "at"), (bound + 1, "just after")]
        {
            let (slot, scene) = if stage.responds() {
                ("Q", Scene::default().at(1, Slot::P, p).then(delay - 1, Slot::Q, q))
            } else {
                ("P", Scene::default().at(delay, Slot::P, p))
            };
            self.add(format!("{slot} begins {when} the deadline"), stage.framed(scene));
        }
    }

    /// Each form of each composite, placed where it decides the verdict.
    fn composites(&mut self) {
        let stage = self.stage;
        let [(_, good), (_, bad)] = stage.contents();
        for (slot, class, n) in stage.slots() {
            let scene = |shape: &[u64]| match slot {
                Slot::P | Slot::Q => stage.framed(stage.deciding(slot, shape)),
                Slot::L => stage.closed(bad.clone()).at(1 - shape.len() as i64, slot, shape),
                // With `until`, an R matters only by keeping what follows out of the scope.
                Slot::R if stage.scope == Scope::Until => {
                    let ps = stage.deciding(Slot::P, stage.usual(Slot::P));
                    let short = stage.opened(Scene::default()).at(1, slot, shape);
                    if stage.needs_p() { short.with(1, &ps) } else { short.followed_by(&ps) }
                }
                Slot::R => stage.opened(bad.clone()).then(1, slot, shape),
            };
            let name = slot.name();
            for (form, shape) in shapes::variations(class, n) {
                self.add(format!("{name} {form}"), scene(&shape));
            }
            for (form, before, shape, after) in shapes::unending(class, n) {
                let mut scene = scene(&shape);
                (scene.prelude, scene.background[slot as usize]) = (Some((slot, before)), after);
                self.add(format!("{name} {form}"), scene);
            }
            if let Some(echo) = shapes::echo(class, n) {
                let scene = stage.framed(good.clone().then(1, slot, &echo));
                self.add(format!("{name}'s later propositions come again by themselves"), scene);
            }
        }
    }

    /// A finite trace that ends in each composite.
    fn endings(&mut self) {
        let stage = self.stage;
        for (slot, ..) in stage.slots() {
            let [_, (_, bad)] = stage.contents();
            let shape = stage.usual(slot);
            let scene = match slot {
                Slot::P | Slot::Q => stage.opened(stage.deciding(slot, shape)),
                Slot::L => stage.opened(Scene::default()),
                Slot::R => stage.framed(bad),
            };
            for (place, offset) in places(slot.name(), shape) {
                let last = scene.end - shape.len() as i64 + offset;
                self.add(
                    format!("the trace ends {place}"),
                    scene.clone().ending(Ending::StopAt(last)),
                );
            }
        }
    }
}

/// The places in and next to `shape`, as offsets from its first step. The middle of a long one is
/// left out.
fn places(what: &str, shape: &[u64]) -> Vec<(String, i64)> {
    let last = shape.len() as i64 - 1;
    let name = |offset| match offset {
        -1 => format!("just before {what}"),
        0 if last == 0 => format!("at {what}"),
        0 => format!("at the first step of {what}"),
        _ if offset < last => format!("at step {} of {what}", offset + 1),
        _ if offset == last => format!("at the last step of {what}"),
        _ => format!("just after {what}"),
    };
    let offsets = (-1..=last + 1).filter(|&offset| offset < 3 || offset > last - 3);
    offsets.map(|offset| (name(offset), offset)).collect()
}
