//! Takes the future out of past operators, which a monitor must be able to judge as it goes.
//!
//! What such an operator needs of the future is the truth, at the next step, of a few formulas. It gets
//! a latch for each *guess* at those. A guess and a step's signals give the guess that was right a
//! step before, as tableaux are deterministic backwards, so the latches need no foresight.

use rustc_hash::FxHashMap;

use super::observer::Observer;
use crate::formula::{Binary, Formula, Formulas, Interval, Node, Shift, Unary};
use crate::solver::meter::{Meter, Stop};

/// Whether a temporal operator looks back.
pub(super) fn is_past(node: Node) -> Option<bool> {
    match node {
        Node::Shift(op, ..) => Some(matches!(op, Shift::Yesterday | Shift::WeakYesterday)),
        Node::Unary(op, ..) => Some(matches!(op, Unary::Once | Unary::Historically)),
        Node::Binary(op, ..) => Some(matches!(op, Binary::Since | Binary::Triggered)),
        _ => None,
    }
}

pub(super) struct Foresight<'r, 'm> {
    observer: &'r mut Observer,
    meter: &'r mut Meter<'m>,
    has_future: FxHashMap<Formula, bool>,
}

impl<'r, 'm> Foresight<'r, 'm> {
    /// `root` with no future operator inside a past one, and which of its parts have a future operator.
    pub fn separate(
        observer: &'r mut Observer,
        root: Formula,
        meter: &'r mut Meter<'m>,
    ) -> Result<(Formula, FxHashMap<Formula, bool>), Stop> {
        let (mut this, mut built) =
            (Self { observer, meter, has_future: FxHashMap::default() }, FxHashMap::default());
        for formula in this.observer.formulas.subformulas(&[root]) {
            let node = this.observer.formulas[formula].map_operands(|it| built[&it]);
            let mut new = this.observer.formulas.add(node);
            if this.has_future(new) && is_past(node) == Some(true) {
                new = this.by_guesses(new)?;
                this.has_future(new);
            }
            built.insert(formula, new);
        }
        Ok((built[&root], this.has_future))
    }

    fn has_future(&mut self, formula: Formula) -> bool {
        if let Some(&known) = self.has_future.get(&formula) {
            return known;
        }
        let node = self.observer.formulas[formula];
        let below = node.operands().filter(|&it| self.has_future(it)).count();
        *self.has_future.entry(formula).or_insert(below > 0 || is_past(node) == Some(false))
    }

    /// `formula` in terms of this step, with `beside(f, past)` for "`f` holds at a step just before, or after".
    fn unfold(
        &mut self,
        formula: Formula,
        beside: &mut dyn FnMut(&mut Formulas, Formula, bool) -> Formula,
    ) -> Result<Formula, Stop> {
        self.meter.spend(30)?;
        self.meter.allocate(200)?;
        if !self.has_future(formula) {
            return Ok(formula);
        }
        let node = self.observer.formulas[formula];
        if let Node::Shift(op, steps @ 1.., f) = node {
            let (formulas, strong) =
                (&mut self.observer.formulas, matches!(op, Shift::Next | Shift::Yesterday));
            let there = if steps == 1 { f } else { formulas.add(Node::Shift(op, steps - 1, f)) };
            let there = formulas.signed(there, strong);
            let reaches = beside(formulas, there, is_past(node) == Some(true));
            return Ok(formulas.signed(reaches, strong));
        }
        let operands: Vec<_> =
            node.operands().map(|it| self.unfold(it, beside)).collect::<Result<_, _>>()?;
        let (formulas, past) = (&mut self.observer.formulas, is_past(node) == Some(true));
        let nearer = node
            .window()
            .map(|it| Interval::new(it.low().saturating_sub(1), it.high().checked_sub(1)?));
        let (strong, some, rest) = match node {
            Node::Unary(op, _, f) => {
                let some = matches!(op, Unary::Eventually | Unary::Once);
                (some, some, Node::Unary(op, nearer.flatten(), f))
            }
            Node::Binary(op, _, f, g) => (
                matches!(op, Binary::Until | Binary::Since | Binary::StrongRelease),
                matches!(op, Binary::Until | Binary::Since | Binary::WeakUntil),
                Node::Binary(op, nearer.flatten(), f, g),
            ),
            Node::Shift(..) => return Ok(operands[0]),
            _ => {
                let mut operands = operands.into_iter();
                return Ok(formulas.add(node.map_operands(|it| operands.next().unwrap_or(it))));
            }
        };
        let rest = formulas.add(rest);
        let rest = formulas.signed(rest, strong);
        let rest = if nearer == Some(None) {
            formulas.constant(false)
        } else {
            beside(formulas, rest, past)
        };
        let rest = formulas.signed(rest, strong);
        if node.window().is_some_and(|it| it.low() > 0) {
            return Ok(rest);
        }
        let (left, right) = operands.split_at(operands.len() - 1);
        let goes_on = formulas.meet(some, left.iter().copied().chain([rest]));
        Ok(formulas.meet(!some, [right[0], goes_on]))
    }

    /// `root` is a past operator, and the only one in it with a future one inside.
    fn by_guesses(&mut self, root: Formula) -> Result<Formula, Stop> {
        let (mut needs, mut place) = (vec![(root, true)], 0);
        while let Some(&(formula, _)) = needs.get(place) {
            self.unfold(formula, &mut |_, part, past| {
                needs.extend((!needs.contains(&(part, past))).then_some((part, past)));
                part
            })?;
            place += 1;
        }
        let [guessed, stored] = [false, true]
            .map(|past| Vec::from_iter(needs.iter().filter(|it| it.1 == past).map(|it| it.0)));
        let guesses = 1_usize.checked_shl(guessed.len() as u32).ok_or(Stop::Memory)?;
        self.meter.allocate(guesses.saturating_mul(guesses).saturating_mul(400 * stored.len()))?;
        let formulas = &mut self.observer.formulas;
        let latches: Vec<Vec<_>> =
            stored.iter().map(|_| (0..guesses).map(|_| formulas.new_atom("")).collect()).collect();
        let place = |parts: &[Formula], part| parts.iter().position(|&it| it == part).unwrap_or(0);
        let mut values = Vec::new();
        for guess in 0..guesses {
            let ahead = |formulas: &mut Formulas, part| {
                formulas.constant(guess >> place(&guessed, part) & 1 == 1)
            };
            let before = guessed
                .iter()
                .map(|&it| self.unfold(it, &mut |formulas, part, _| ahead(formulas, part)));
            let before: Vec<_> = before.collect::<Result<_, _>>()?;
            for (&formula, own) in stored.iter().zip(&latches) {
                let now = self.unfold(formula, &mut |formulas, part, past| match past {
                    true => formulas.select(&before, latches[place(&stored, part)].clone()),
                    false => ahead(formulas, part),
                })?;
                self.observer.latches.insert(own[guess], now);
                values.extend((formula == root).then_some(now));
            }
        }
        let formulas = &mut self.observer.formulas;
        let truths: Vec<_> = guessed.iter().map(|&it| formulas.next(it)).collect();
        Ok(formulas.select(&truths, values))
    }
}
