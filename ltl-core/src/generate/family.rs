//! The scalable families of Rozier and Vardi ("LTL satisfiability checking", 2010): four binary
//! counters and nine patterns.

use crate::formula::{Binary, Formula, Formulas, Logic, Node};

/// Formulas of one shape and any size `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// An `n`-bit counter, lowest bit first: `a0` marks where a number starts, and `a1` is the bit.
    /// Only one trace satisfies it, and that repeats after `n * 2^n` steps.
    Counter {
        /// Whether a third atom, `a2`, is the carry.
        has_carry: bool,
        /// Whether its `X`s are nested, so that its length is linear in `n` and not quadratic.
        is_linear: bool,
    },
    /// `F a0 & F a1 & …`
    E,
    /// `(a0 U a1) U …`
    U,
    /// `(G F a0 | F G a1) & (G F a1 | F G a2) & …`
    R,
    /// `a0 U (a1 U …)`
    U2,
    /// `G F a0 | G F a1 | …`
    C1,
    /// `G F a0 & G F a1 & …`
    C2,
    /// `(F a0 | G a1) & (F a1 | G a2) & …`
    Q,
    /// `G a0 & G a1 & …`
    S,
    /// `(a0 R a1) R …`
    R2,
}

impl Family {
    /// Every family, after its name.
    pub const ALL: [(&'static str, Self); 13] = [
        ("counter", Self::Counter { has_carry: false, is_linear: false }),
        ("counter-linear", Self::Counter { has_carry: false, is_linear: true }),
        ("counter-carry", Self::Counter { has_carry: true, is_linear: false }),
        ("counter-carry-linear", Self::Counter { has_carry: true, is_linear: true }),
        ("E", Self::E),
        ("U", Self::U),
        ("R", Self::R),
        ("U2", Self::U2),
        ("C1", Self::C1),
        ("C2", Self::C2),
        ("Q", Self::Q),
        ("S", Self::S),
        ("R2", Self::R2),
    ];

    /// A counter never stops. A pattern holds wherever all its atoms always do.
    pub fn is_satisfiable(self, logic: Logic) -> bool {
        logic == Logic::Ltl || !matches!(self, Self::Counter { .. })
    }

    /// The member of size `n`, which is at least 1.
    pub fn formula(self, n: usize) -> (Formulas, Formula) {
        let (mut all, n) = (Formulas::new(), n.max(1));
        let count = match self {
            Self::Counter { has_carry, .. } => 2 + usize::from(has_carry),
            Self::R | Self::Q => n + 1,
            _ => n,
        };
        let atoms = super::atoms(&mut all, count);
        let chain = |all: &mut Formulas, op| {
            atoms[1..].iter().fold(atoms[0], |f, &g| all.add(Node::Binary(op, None, f, g)))
        };
        let formula = match self {
            Self::Counter { is_linear, .. } => {
                Counter { all: &mut all, n, is_linear }.build(&atoms)
            }
            Self::U => chain(&mut all, Binary::Until),
            Self::R2 => chain(&mut all, Binary::Release),
            Self::U2 => atoms[..n - 1].iter().rfold(atoms[n - 1], |g, &f| all.until(f, g)),
            _ => {
                let parts = Vec::from_iter((0..n).map(|at| self.part(&mut all, &atoms[at..])));
                if self == Self::C1 { all.any(parts) } else { all.all(parts) }
            }
        };
        (all, formula)
    }

    fn part(self, all: &mut Formulas, atoms: &[Formula]) -> Formula {
        let comes = all.eventually(atoms[0]);
        match self {
            Self::E => comes,
            Self::S => all.always(atoms[0]),
            Self::Q => {
                let stays = all.always(atoms[1]);
                all.or(comes, stays)
            }
            Self::R => {
                let (recurs, stays) = (all.always(comes), all.always(atoms[1]));
                let settles = all.eventually(stays);
                all.or(recurs, settles)
            }
            _ => all.always(comes),
        }
    }
}

struct Counter<'a> {
    all: &'a mut Formulas,
    n: usize,
    is_linear: bool,
}

impl Counter<'_> {
    fn after(&mut self, steps: usize, f: Formula) -> Formula {
        (0..steps).fold(f, |f, _| self.all.next(f))
    }

    /// Each of `steps` holds in turn.
    fn sequence(&mut self, steps: &[Formula]) -> Formula {
        if !self.is_linear {
            let parts = Vec::from_iter(steps.iter().enumerate().map(|(at, &f)| self.after(at, f)));
            return self.all.all(parts);
        }
        let (earlier, last) = steps.split_at(steps.len() - 1);
        earlier.iter().rfold(last[0], |rest, &f| {
            let later = self.all.next(rest);
            self.all.and(f, later)
        })
    }

    /// `G(conditions -> effects)`.
    fn rule(&mut self, conditions: &[Formula], effects: &[Formula]) -> Formula {
        let [condition, effect] = [conditions, effects].map(|it| self.all.all(it.iter().copied()));
        let rule = self.all.implies(condition, effect);
        self.all.always(rule)
    }

    fn build(mut self, atoms: &[Formula]) -> Formula {
        let (mark, one, n) = (atoms[0], atoms[1], self.n);
        let (inside, zero) = (self.all.not(mark), self.all.not(one));
        let (becomes_one, becomes_zero) = (self.after(n, one), self.after(n, zero));
        let gap = self.sequence(&[vec![inside; n - 1], vec![mark]].concat());
        let gap = self.all.next(gap);
        let mut parts = vec![mark, self.rule(&[mark], &[gap]), self.sequence(&vec![zero; n])];
        let keeps = [self.all.implies(one, becomes_one), self.all.implies(zero, becomes_zero)];
        if let Some(&carry) = atoms.get(2) {
            let no_carry = self.all.not(carry);
            let absorbs = self.all.and(no_carry, becomes_one);
            let passes = self.all.and(carry, becomes_zero);
            let adds = [self.all.implies(zero, absorbs), self.all.implies(one, passes)];
            let [goes_on, ends] = [inside, no_carry].map(|f| self.all.next(f));
            let [adding, keeping] = [adds, keeps].map(|pair| pair.map(|f| self.all.next(f)));
            parts.extend([
                self.rule(&[mark, zero], &[absorbs]),
                self.rule(&[mark, one], &[passes]),
                self.rule(&[no_carry, goes_on], &[ends, keeping[0], keeping[1]]),
                self.rule(&[carry, goes_on], &adding),
            ]);
        } else {
            let kept = self.all.all([inside, keeps[0], keeps[1]]);
            let rest_kept = self.all.until(kept, mark);
            let rest_kept = self.all.next(rest_kept);
            let passes = self.all.all([one, inside, becomes_zero]);
            let absorbs = self.all.all([inside, zero, becomes_one, rest_kept]);
            let stops = self.all.or(mark, absorbs);
            let ripples = self.all.until(passes, stops);
            let ripples = self.all.next(ripples);
            parts.extend([
                self.rule(&[mark, zero], &[becomes_one, rest_kept]),
                self.rule(&[mark, one], &[becomes_zero, ripples]),
            ]);
        }
        self.all.all(parts)
    }
}
