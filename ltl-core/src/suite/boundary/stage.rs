//! The pieces that one pattern's traces are put together from.

use super::scene::{Ending, Scene, Step};
use super::shapes::{self, Shape};
use crate::patterns::{Class, Kind, Pattern, Scope, Slot};

pub(super) struct Stage {
    pub kind: Kind,
    pub scope: Scope,
    /// Each slot's class and number of propositions.
    slots: [Option<(Class, usize)>; 4],
    /// Empty for an unused slot. Under universality P holds wherever nothing is placed, and its
    /// usual shape is a step without it.
    usual: [Shape; 4],
}

impl Stage {
    pub fn new<A>(pattern: &Pattern<A>) -> Self {
        let slots = Slot::ALL.map(|slot| pattern.slot(slot).map(|it| (it.class, it.atoms.len())));
        let mut usual =
            slots.map(|slot| slot.map_or(Vec::new(), |(class, n)| shapes::usual(class, n)));
        if pattern.kind() == Kind::Universality {
            usual[Slot::P as usize] = vec![0];
        }
        Self { kind: pattern.kind(), scope: pattern.scope(), slots, usual }
    }

    pub fn uses(&self, slot: Slot) -> bool {
        self.slots[slot as usize].is_some()
    }

    pub fn slots(&self) -> impl Iterator<Item = (Slot, Class, usize)> {
        let used = |slot| self.slots[slot as usize].map(|(class, n)| (slot, class, n));
        Slot::ALL.into_iter().filter_map(used)
    }

    pub fn usual(&self, slot: Slot) -> &[u64] {
        &self.usual[slot as usize]
    }

    /// What P's usual shape is called.
    pub fn subject(&self) -> &'static str {
        if self.kind == Kind::Universality { "a lapse of P" } else { "P" }
    }

    pub fn responds(&self) -> bool {
        matches!(self.kind, Kind::Response | Kind::ResponseWithin(_))
    }

    pub fn needs_p(&self) -> bool {
        matches!(self.kind, Kind::Existence | Kind::ExistenceWithin(_))
    }

    /// How many steps to leave before something, so that it is clear of an edge but in time.
    fn lead(&self) -> i64 {
        match self.kind {
            Kind::ExistenceWithin(n) | Kind::ResponseWithin(n) => n.min(2).into(),
            _ => 2,
        }
    }

    /// How many Ps a bounded existence tolerates.
    fn spare(&self) -> i64 {
        if let Kind::AtMost(n) = self.kind { n.into() } else { 0 }
    }

    /// `count` Ps, well apart.
    pub fn ps(&self, count: i64) -> Scene {
        (0..count).fold(Scene::default(), |scene, _| scene.then(2, Slot::P, self.usual(Slot::P)))
    }

    /// `scene`, and then as many Ps as are tolerated.
    pub fn spare_ps(&self, scene: Scene) -> Scene {
        let offset = scene.end;
        scene.with(offset, &self.ps(self.spare()))
    }

    /// Contents for a segment whose verdict turns on whether `shape` is an occurrence of P or Q.
    pub fn deciding(&self, slot: Slot, shape: &[u64]) -> Scene {
        let (empty, p) = (Scene::default(), self.usual(Slot::P));
        match slot {
            Slot::Q if self.responds() => {
                empty.at(2, Slot::P, p).then(self.lead() - 1, slot, shape)
            }
            Slot::Q => empty.at(1, slot, shape).then(1, Slot::P, p),
            _ => self.ps(self.spare()).then(self.lead(), slot, shape),
        }
    }

    /// Contents that should satisfy the pattern and contents that should not, with their names.
    pub fn contents(&self) -> [(String, Scene); 2] {
        let with = |slot| self.deciding(slot, self.usual(slot));
        let none = Scene::default().at(0, Slot::Q, &[0]);
        let [good, bad] = match self.kind {
            Kind::Absence => [("no P", none), ("a P", with(Slot::P))],
            Kind::Universality => [("P throughout", none), ("a lapse of P", with(Slot::P))],
            Kind::Existence | Kind::ExistenceWithin(_) => [("a P", with(Slot::P)), ("no P", none)],
            Kind::AtMost(_) => {
                [("just enough Ps", self.ps(self.spare())), ("one P too many", with(Slot::P))]
            }
            _ => [("a P with its Q", with(Slot::Q)), ("a P with no Q", with(Slot::P))],
        };
        [good, bad].map(|(name, scene)| (name.to_owned(), scene))
    }

    /// With an L that ends at 0.
    pub fn opened(&self, scene: Scene) -> Scene {
        let l = self.usual(Slot::L);
        if l.is_empty() { scene } else { scene.at(1 - l.len() as i64, Slot::L, l) }
    }

    /// With an R that begins at `position`.
    pub fn closed_at(&self, position: i64, scene: Scene) -> Scene {
        if self.uses(Slot::R) { scene.at(position, Slot::R, self.usual(Slot::R)) } else { scene }
    }

    /// With an R that is clear of everything.
    pub fn closed(&self, scene: Scene) -> Scene {
        self.closed_at(scene.end + 1, scene)
    }

    pub fn framed(&self, scene: Scene) -> Scene {
        self.opened(self.closed(scene))
    }

    /// The steps of `scene`, unless it has none or needs some before the trace's first.
    pub fn steps(&self, scene: &Scene) -> Option<Vec<Step>> {
        let mut scene = scene.clone();
        let p = &mut scene.background[Slot::P as usize];
        if let (Kind::Universality, Some((class, n)), 0) = (self.kind, self.slots[0], *p) {
            *p = shapes::usual(class, n)[0];
        }
        // L mostly comes a step into the trace, and in a loop at its very start.
        let margin = i64::from(scene.ending != Ending::Repeat && !scene.is_prompt);
        let from = if self.uses(Slot::L) { scene.start() - margin } else { 0 };
        (from <= scene.start()).then(|| scene.steps(from)).filter(|steps| !steps.is_empty())
    }
}
