//! What a formula asks of a play, as a Boolean combination of things that an [`Observer`] sees
//! again and again (Emerson and Lei's acceptance, 1987). A GR(1) spec comes out as a GR(1) game.
//!
//! A formula is split as far as it will go. A piece that no automaton fits is split by cases on
//! whether one of its untils recurs (Esparza, Rubio and Sickert, 2022).

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::automaton::{Automaton, Kind, atoms, automaton};
use super::claim::Condition;
use super::normal::{Id, Normal, Normals, weak_until};
use super::observer::Observer;
use crate::formula::{Connective, Formula, Formulas, Logic, Node};
use crate::solver::meter::{Meter, Stop};

pub(super) enum Objective {
    /// Whether the formula holds at infinitely many steps.
    Often(Formula, bool),
    Junction {
        all: bool,
        parts: Vec<Objective>,
    },
}

/// An objective before its latches for "has happened" are chosen.
type Draft = Condition<Formula>;

impl Draft {
    fn junction(all: bool, drafts: impl IntoIterator<Item = Self>) -> Self {
        let parts = drafts.into_iter().flat_map(|draft| match draft {
            Self::Junction { all: inner, parts } if inner == all || parts.len() == 1 => parts,
            draft => vec![draft],
        });
        Self::Junction { all, parts: parts.collect() }
    }

    fn negated(self) -> Self {
        match self {
            Self::Ever(formula, truth) => Self::Ever(formula, !truth),
            Self::Often(formula, truth) => Self::Often(formula, !truth),
            Self::Junction { all, parts } => {
                Self::Junction { all: !all, parts: parts.into_iter().map(Self::negated).collect() }
            }
        }
    }
}

pub(super) struct Translator<'a, 'b> {
    pub observer: Observer,
    normals: Normals,
    watched: FxHashMap<Id, [Formula; 2]>,
    /// A formula and its negation often have one automaton.
    automata: FxHashMap<Automaton, [Formula; 2]>,
    meter: &'a mut Meter<'b>,
}

impl<'a, 'b> Translator<'a, 'b> {
    pub fn new(formulas: Formulas, meter: &'a mut Meter<'b>) -> Self {
        Self {
            observer: Observer::new(formulas),
            normals: Normals::default(),
            watched: FxHashMap::default(),
            automata: FxHashMap::default(),
            meter,
        }
    }

    /// What `formula` asks of a play. On finite traces, also what holds at a step at which it pays
    /// the one who may to end the trace.
    pub fn objective(
        &mut self,
        formula: Formula,
        logic: Logic,
        system_ends: bool,
    ) -> Result<(Objective, Option<Formula>), Stop> {
        let mut lasting = FxHashSet::default();
        let formulas = &self.observer.formulas;
        for part in formulas.subformulas(&[formula]) {
            let waits =
                matches!(formulas[part], Node::Unary(_, None, _) | Node::Binary(_, None, ..));
            let lasts = waits || formulas[part].operands().any(|it| lasting.contains(&it));
            lasting.extend(lasts.then_some(part));
        }
        let draft = self.outline(formula, true, logic, &lasting)?;
        let (draft, ending) = match logic {
            Logic::Ltl => (draft, None),
            Logic::Ltlf => {
                let holds = self.at_the_end(&draft);
                let ending = self.observer.formulas.signed(holds, system_ends);
                (Draft::Ever(ending, system_ends), Some(ending))
            }
        };
        Ok((self.finish(draft).unwrap_or_else(|stable| Objective::Often(stable, true)), ending))
    }

    /// Follows the connectives of `formula` while they join `lasting` formulas, and gives each part
    /// below them a condition that can be checked alone.
    fn outline(
        &mut self,
        formula: Formula,
        among_all: bool,
        logic: Logic,
        lasting: &FxHashSet<Formula>,
    ) -> Result<Draft, Stop> {
        self.meter.spend(20)?;
        self.meter.allocate(200)?;
        let (formulas, node) = (&self.observer.formulas, self.observer.formulas[formula]);
        let splits = lasting.contains(&formula) && weak_until(formulas, node).is_none();
        let chain = |op| formulas.chain(formula, op).into_iter().map(|it| (it, true)).collect();
        let cases: Vec<(bool, Vec<_>)> = match node {
            _ if let Some(known) = self.observer.conditions.get(&formula) => {
                return Ok(known.clone());
            }
            Node::Not(f) => return Ok(self.outline(f, !among_all, logic, lasting)?.negated()),
            Node::Connective(op, f, g) if splits => match op {
                Connective::And | Connective::Or => vec![(op == Connective::And, chain(op))],
                Connective::Implies => vec![(false, vec![(f, false), (g, true)])],
                Connective::Iff | Connective::Xor => [true, false]
                    .map(|it| (true, vec![(f, it), (g, it == (op == Connective::Iff))]))
                    .into(),
            },
            _ => {
                let root = self.normals.of(&mut self.observer, formula, logic, self.meter)?;
                let draft = match logic {
                    Logic::Ltl => self.draft(root, among_all)?,
                    Logic::Ltlf => Draft::Often(self.finite(root)?, true),
                };
                return Ok(self.observer.conditions.entry(formula).or_insert(draft).clone());
            }
        };
        let mut drafts = Vec::new();
        for (all, parts) in cases {
            let parts = parts.into_iter().map(|(part, truth)| {
                let draft = self.outline(part, all == truth, logic, lasting)?;
                Ok(if truth { draft } else { draft.negated() })
            });
            drafts.push(Draft::junction(all, parts.collect::<Result<Vec<_>, Stop>>()?));
        }
        Ok(if drafts.len() == 1 { drafts.remove(0) } else { Draft::junction(false, drafts) })
    }

    fn at_the_end(&mut self, draft: &Draft) -> Formula {
        match *draft {
            Draft::Ever(formula, truth) | Draft::Often(formula, truth) => {
                self.observer.formulas.signed(formula, truth)
            }
            Draft::Junction { all, ref parts } => {
                let parts: Vec<_> = parts.iter().map(|part| self.at_the_end(part)).collect();
                self.observer.formulas.meet(all, parts)
            }
        }
    }

    /// What holds at a step if `id` would hold on a trace that ended there.
    fn finite(&mut self, id: Id) -> Result<Formula, Stop> {
        let Normal::Junction { all, parts } = self.normals.get(id) else {
            return Ok(self.watch(id, Kind::Finite)?[0]);
        };
        if self.normals.traits(id).has == [false; 2] && !parts.is_empty() {
            return Ok(self.watch(id, Kind::Finite)?[0]);
        }
        let parts: Vec<_> =
            parts.iter().map(|&part| self.finite(part)).collect::<Result<_, _>>()?;
        Ok(self.observer.formulas.meet(all, parts))
    }

    fn watch(&mut self, id: Id, kind: Kind) -> Result<[Formula; 2], Stop> {
        if let Some(&known) = self.watched.get(&id) {
            return Ok(known);
        }
        let automaton = self.meter.scoped(|meter| {
            automaton(&self.normals, &mut self.observer.formulas, id, kind, meter)
        })?;
        self.meter.allocate(500 * automaton.iter().map(Vec::len).sum::<usize>())?;
        let signs = *self.automata.entry(automaton).or_insert_with_key(|it| self.observer.run(it));
        Ok(*self.watched.entry(id).or_insert(signs))
    }

    /// `among_all` says whether `id` is a part of a conjunction.
    fn draft(&mut self, id: Id, among_all: bool) -> Result<Draft, Stop> {
        self.meter.spend(100)?;
        self.meter.allocate(200)?;
        let traits = self.normals.traits(id);
        if let Normal::Junction { all, parts } = self.normals.get(id)
            && (parts.is_empty() || traits.has != [false; 2])
        {
            return self.drafts(all, &parts);
        }
        if traits.is_lookahead() {
            let too_late = self.observer.reached(traits.depth.saturating_add(1));
            let in_time = self.observer.formulas.signed(too_late, false);
            return self.glimpse(id, !among_all, in_time);
        }
        for always in [true, false] {
            let Some(inner) = self.normals.quantified(id, always) else { continue };
            let pieces = self.pieces(inner, always);
            if let Some(limit) = self.normals.quantified(inner, !always) {
                return self.limit(limit, always);
            } else if self.normals.traits(inner).is_lookahead() {
                let at_any_step = self.observer.reached(0);
                return self.glimpse(inner, !always, at_any_step);
            } else if pieces.len() > 1 {
                let pieces: Vec<_> =
                    pieces.into_iter().map(|piece| self.normals.quantify(always, piece)).collect();
                return self.drafts(always, &pieces);
            }
        }
        if traits.has_nested == [true; 2] { self.by_cases(id) } else { self.by_automaton(id) }
    }

    fn drafts(&mut self, all: bool, parts: &[Id]) -> Result<Draft, Stop> {
        let parts: Vec<_> =
            parts.iter().map(|&part| self.draft(part, all)).collect::<Result<_, _>>()?;
        Ok(Draft::junction(all, parts))
    }

    /// Whether the lookahead `id` is ever seen, at a step that has `when`, to have the value `truth`.
    /// That is wanted if `truth` is.
    fn glimpse(&mut self, id: Id, truth: bool, when: Formula) -> Result<Draft, Stop> {
        let depth = self.normals.traits(id).depth;
        self.meter.allocate(400 * depth as usize)?;
        let (was, known) =
            (self.observer.in_hindsight(&self.normals, id), self.observer.reached(depth));
        let seen = self.observer.formulas.signed(was, truth);
        Ok(Draft::Ever(self.observer.formulas.meet(true, [known, when, seen]), truth))
    }

    /// Formulas of which all hold, or any holds, just when `id` does.
    fn pieces(&mut self, id: Id, all: bool) -> Vec<Id> {
        let splits = |&part: &Id| {
            self.normals.parts(part, all).len() > 1 && !self.normals.traits(part).is_lookahead()
        };
        let (splitting, others): (Vec<_>, Vec<_>) =
            self.normals.parts(id, !all).iter().copied().partition(splits);
        let [only] = splitting[..] else { return vec![id] };
        // The steps of one interval stay together, as one automaton counts through them all.
        let mut pieces = BTreeMap::<_, Vec<Id>>::new();
        for &part in &*self.normals.parts(only, all) {
            let key = match self.normals.traits(part).has {
                [false, false] => {
                    Ok(atoms(&self.normals, &self.observer.formulas, &self.normals.below(part)))
                }
                _ => Err(part),
            };
            pieces.entry(key).or_default().push(part);
        }
        let piece = |parts: Vec<Id>| {
            let piece = self.normals.junction(all, &parts);
            self.normals.junction(!all, &[&others[..], &[piece]].concat())
        };
        pieces.into_values().map(piece).collect()
    }

    /// `G F id` if `recurs`, and otherwise `F G id`.
    fn limit(&mut self, id: Id, recurs: bool) -> Result<Draft, Stop> {
        self.meter.spend(100)?;
        let (traits, parts) = (self.normals.traits(id), self.normals.parts(id, !recurs));
        if traits.is_lookahead() {
            self.meter.allocate(400 * traits.depth as usize)?;
            let was = self.observer.in_hindsight(&self.normals, id);
            return Ok(Draft::Often(self.observer.formulas.signed(was, recurs), recurs));
        } else if parts.len() > 1 && traits.has != [false; 2] {
            let parts: Vec<_> =
                parts.iter().map(|&part| self.limit(part, recurs)).collect::<Result<_, _>>()?;
            return Ok(Draft::junction(!recurs, parts));
        } else if let Normal::Until { strong: true, right, .. } = self.normals.get(id)
            && recurs
        {
            return self.limit(right, true);
        } else if let Some(inner) = self.normals.quantified(id, true) {
            return self.limit(inner, false);
        }
        let Some((until, [left, right])) = self.innermost(id, !recurs) else {
            let inner = self.normals.quantify(!recurs, id);
            let whole = self.normals.quantify(recurs, inner);
            return if whole == id { self.draft(id, true) } else { self.by_automaton(whole) };
        };
        // A weak until is true in the end or else is as good as strong. A strong one is the mirror image.
        let (flipped, settled) =
            (self.normals.until(recurs, left, right), self.normals.constant(recurs));
        let [flipped, settled] =
            [flipped, settled].map(|new| self.normals.replace(id, until, new)[&id]);
        let (plain, guard, guarded) =
            if recurs { (flipped, left, settled) } else { (settled, right, flipped) };
        let guarded =
            Draft::junction(true, [self.limit(guard, !recurs)?, self.limit(guarded, recurs)?]);
        Ok(Draft::junction(false, [self.limit(plain, recurs)?, guarded]))
    }

    /// A strong or weak until in `id` with no such until in it, and its operands.
    fn innermost(&self, id: Id, is_strong: bool) -> Option<(Id, [Id; 2])> {
        self.normals.below(id).into_iter().find_map(|part| match self.normals.get(part) {
            Normal::Until { strong, left, right } if strong == is_strong => {
                Some((part, [left, right]))
            }
            _ => None,
        })
    }

    /// A strong until inside a weak one recurs, and then may as well be weak; or it is false in the end.
    fn by_cases(&mut self, id: Id) -> Result<Draft, Stop> {
        let parts = self.normals.below(id);
        self.meter.spend(100 * parts.len())?;
        self.meter.allocate(300 * parts.len())?;
        let is_weak =
            |part: &Id| matches!(self.normals.get(*part), Normal::Until { strong: false, .. });
        let nested = parts.into_iter().filter(is_weak).find_map(|weak| self.innermost(weak, true));
        let (until, [left, right]) = nested.ok_or(Stop::GaveUp)?;
        let (weak, never) = (self.normals.until(false, left, right), self.normals.constant(false));
        let (weakened, without) =
            (self.normals.replace(id, until, weak)[&id], self.normals.replace(id, until, never));
        let ended = self.normals.rebuild(id, |normals, old, strong, [left, right]| {
            match normals.get(old) {
                Normal::Until { strong: false, left: old_left, .. } if without[&old] != old => {
                    let for_ever = normals.quantify(true, without[&old_left]);
                    let right = normals.junction(false, &[right, for_ever]);
                    normals.until(true, left, right)
                }
                _ => normals.until(strong, left, right),
            }
        })[&id];
        let recurring =
            Draft::junction(true, [self.limit(right, true)?, self.draft(weakened, true)?]);
        Ok(Draft::junction(false, [recurring, self.draft(ended, false)?]))
    }

    fn by_automaton(&mut self, id: Id) -> Result<Draft, Stop> {
        let traits = self.normals.traits(id);
        let truth = !traits.has_nested[0] && traits.has != [false, true];
        let [marks, exits] = self.watch(id, Kind::Recurring(truth))?;
        let possible = |draft: &Draft| !matches!(draft, Draft::Ever(it, _) if self.observer.formulas[*it] == Node::Const(false));
        let owes = traits.has[usize::from(truth)].then_some(Draft::Often(marks, truth));
        Ok(Draft::junction(
            truth,
            [Draft::Ever(exits, !truth)].into_iter().filter(possible).chain(owes),
        ))
    }

    /// The error is a formula that in the end is always true if `draft` is met, and always false if not.
    fn finish(&mut self, draft: Draft) -> Result<Objective, Formula> {
        let (all, drafts) = match draft {
            Draft::Junction { all, parts } => (all, parts),
            Draft::Often(formula, truth) => return Ok(Objective::Often(formula, truth)),
            Draft::Ever(formula, truth) => {
                let once = self.observer.once(formula);
                return Err(self.observer.formulas.signed(once, truth));
            }
        };
        // Things that must not happen, or of which one must, share a latch or a colour.
        let (mut events, mut colours, mut stable, mut parts) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for draft in drafts {
            match draft {
                Draft::Ever(formula, truth) if truth != all => events.push(formula),
                draft => match self.finish(draft) {
                    Ok(Objective::Often(formula, truth)) if truth != all => colours.push(formula),
                    Ok(Objective::Junction { all: inner, parts: more }) if inner == all => {
                        parts.extend(more)
                    }
                    Ok(part) => parts.push(part),
                    Err(formula) => stable.push(formula),
                },
            }
        }
        if !events.is_empty() {
            // A long chain would cost its square as a BDD.
            while events.len() > 1 {
                events = events
                    .chunks(2)
                    .map(|it| self.observer.formulas.meet(false, it.to_vec()))
                    .collect();
            }
            let any = events[0];
            stable.extend(self.finish(Draft::Ever(any, !all)).err());
        }
        if !colours.is_empty() {
            parts.push(Objective::Often(self.observer.formulas.meet(false, colours), !all));
        }
        let stable = self.observer.formulas.meet(all, stable);
        if parts.is_empty() || self.observer.formulas[stable] == Node::Const(!all) {
            return Err(stable);
        }
        parts.iter_mut().for_each(|part| self.absorb(part, stable, all));
        Ok(if parts.len() == 1 { parts.remove(0) } else { Objective::Junction { all, parts } })
    }

    /// Makes `objective` its conjunction or disjunction with `stable`.
    fn absorb(&mut self, objective: &mut Objective, stable: Formula, all: bool) {
        match objective {
            Objective::Junction { parts, .. } => {
                parts.iter_mut().for_each(|part| self.absorb(part, stable, all))
            }
            Objective::Often(formula, truth) => {
                let stable = self.observer.formulas.signed(stable, *truth);
                *formula = self.observer.formulas.meet(all == *truth, [stable, *formula]);
            }
        }
    }
}
