//! What games need beyond images: substitution, simplification, and a look inside.

use std::sync::atomic::{AtomicU32, Ordering};

use super::table::{Edge, FALSE, TRUE};
use super::{Bdd, Bdds, STEP};
use crate::solver::meter::Stop;

/// Tags in the cache. The first is added to an edge.
const CHOOSE: u32 = 1 << 31;
const COMPOSE: u32 = u32::MAX - 3;
const RESTRICT: u32 = u32::MAX - 4;
const MEETS: u32 = u32::MAX - 5;

/// A function to put in the place of each of some variables.
pub(crate) struct Substitution {
    /// Tells its results apart in the cache.
    id: u32,
    /// By variable.
    functions: Vec<Option<Bdd>>,
}

impl Substitution {
    pub fn new(pairs: impl IntoIterator<Item = (u32, Bdd)>) -> Self {
        static IDS: AtomicU32 = AtomicU32::new(0);
        let mut functions = Vec::new();
        for (var, function) in pairs {
            functions.resize(functions.len().max(var as usize + 1), None);
            functions[var as usize] = Some(function);
        }
        Self { id: IDS.fetch_add(1, Ordering::Relaxed), functions }
    }
}

impl Bdds<'_, '_> {
    pub fn var(&mut self, var: u32) -> Result<Bdd, Stop> {
        self.cube([(var, true)])
    }

    /// `if f { g } else { h }`.
    pub fn select(&mut self, f: &Bdd, g: &Bdd, h: &Bdd) -> Result<Bdd, Stop> {
        let edge = self.choose(f.edge, g.edge, h.edge)?;
        self.keep(edge)
    }

    pub fn compose(&mut self, f: &Bdd, substitution: &Substitution) -> Result<Bdd, Stop> {
        let edge = self.substitute(f.edge, substitution)?;
        self.keep(edge)
    }

    /// A function that is `f` wherever `care` holds, and is usually smaller (Coudert and Madre, 1990).
    pub fn simplify(&mut self, f: &Bdd, care: &Bdd) -> Result<Bdd, Stop> {
        let edge = self.restrict(f.edge, care.edge)?;
        self.keep(edge)
    }

    /// Whether `f & g` is not false, without building it.
    pub fn meets(&mut self, f: &Bdd, g: &Bdd) -> Result<bool, Stop> {
        self.overlap(f.edge, g.edge)
    }

    /// The top variable of `f`, unless it is constant.
    pub fn top(&self, f: &Bdd) -> Option<u32> {
        (f.edge > FALSE).then(|| self.var_at(self.table.var(f.edge)))
    }

    /// `f` when `var`, which is not below its top, is false and true.
    pub fn cofactors(&mut self, f: &Bdd, var: u32) -> Result<[Bdd; 2], Stop> {
        let (low, high) = self.table.branches(f.edge, self.level_of(var));
        self.meter.spend(STEP)?;
        Ok([low, high].map(|edge| self.root(edge)))
    }

    /// Rebuilds `f` from the bottom up, as `select(variable, if true, if false)`. `known` holds
    /// what is already built, and at least the two constants.
    pub fn fold<T: Copy>(
        &mut self,
        f: &Bdd,
        known: &mut rustc_hash::FxHashMap<Bdd, T>,
        select: &mut impl FnMut(u32, T, T) -> T,
    ) -> Result<T, Stop> {
        let Some(var) = self.top(f).filter(|_| !known.contains_key(f)) else { return Ok(known[f]) };
        let [low, high] = self.cofactors(f, var)?;
        let (low, high) = (self.fold(&low, known, select)?, self.fold(&high, known, select)?);
        self.meter.allocate(300)?;
        Ok(*known.entry(f.clone()).or_insert(select(var, high, low)))
    }

    fn choose(&mut self, f: Edge, g: Edge, h: Edge) -> Result<Edge, Stop> {
        let (f, g, h) = if f & 1 == 1 { (f ^ 1, h, g) } else { (f, g, h) };
        if f == TRUE || g == h {
            return Ok(g);
        } else if g == TRUE || g == f {
            return Ok(self.conjoin(f ^ 1, h ^ 1)? ^ 1);
        } else if g == FALSE || g == f ^ 1 {
            return self.conjoin(f ^ 1, h);
        } else if h == FALSE || h == f {
            return self.conjoin(f, g);
        } else if h == TRUE || h == f ^ 1 {
            return Ok(self.conjoin(f, g ^ 1)? ^ 1);
        }
        let flip = g & 1;
        let (g, h) = (g ^ flip, h ^ flip);
        let key = [f, g, h | CHOOSE];
        if let Some(known) = self.table.recall(key) {
            return Ok(known ^ flip);
        }
        self.meter.spend(STEP)?;
        let level = self.table.var(f).min(self.table.var(g)).min(self.table.var(h));
        let [f, g, h] = [f, g, h].map(|edge| self.table.branches(edge, level));
        let (low, high) = (self.choose(f.0, g.0, h.0)?, self.choose(f.1, g.1, h.1)?);
        let result = self.node(level, low, high)?;
        Ok(self.table.remember(key, result) ^ flip)
    }

    fn overlap(&mut self, f: Edge, g: Edge) -> Result<bool, Stop> {
        if f <= FALSE || g <= FALSE || f | 1 == g | 1 {
            return Ok(f != FALSE && g != FALSE && f != g ^ 1);
        } else if self.table.recall([f, g, MEETS]).is_some() {
            return Ok(false);
        }
        self.meter.spend(STEP)?;
        let level = self.table.var(f).min(self.table.var(g));
        let ((f0, f1), (g0, g1)) = (self.table.branches(f, level), self.table.branches(g, level));
        let meets = self.overlap(f0, g0)? || self.overlap(f1, g1)?;
        if !meets {
            self.table.remember([f, g, MEETS], FALSE);
        }
        Ok(meets)
    }

    fn substitute(&mut self, f: Edge, substitution: &Substitution) -> Result<Edge, Stop> {
        if f <= FALSE {
            return Ok(f);
        }
        let (f, flip) = (f & !1, f & 1);
        let key = [f, substitution.id, COMPOSE];
        if let Some(known) = self.table.recall(key) {
            return Ok(known ^ flip);
        }
        self.meter.spend(STEP)?;
        let level = self.table.var(f);
        let (low, high) = self.table.branches(f, level);
        let (low, high) =
            (self.substitute(low, substitution)?, self.substitute(high, substitution)?);
        let test = match substitution.functions.get(self.var_at(level) as usize) {
            Some(Some(function)) => function.edge,
            _ => self.node(level, FALSE, TRUE)?,
        };
        let result = self.choose(test, high, low)?;
        Ok(self.table.remember(key, result) ^ flip)
    }

    fn restrict(&mut self, f: Edge, care: Edge) -> Result<Edge, Stop> {
        if f <= FALSE || care == TRUE {
            return Ok(f);
        } else if care == FALSE || f | 1 == care | 1 {
            return Ok(if f == care { TRUE } else { FALSE });
        }
        let key = [f, care, RESTRICT];
        if let Some(known) = self.table.recall(key) {
            return Ok(known);
        }
        self.meter.spend(STEP)?;
        let level = self.table.var(f).min(self.table.var(care));
        let ((f0, f1), (care0, care1)) =
            (self.table.branches(f, level), self.table.branches(care, level));
        let result = if f0 == f1 {
            let either = self.conjoin(care0 ^ 1, care1 ^ 1)? ^ 1;
            self.restrict(f, either)?
        } else if care0 == FALSE {
            self.restrict(f1, care1)?
        } else if care1 == FALSE {
            self.restrict(f0, care0)?
        } else {
            let (low, high) = (self.restrict(f0, care0)?, self.restrict(f1, care1)?);
            self.node(level, low, high)?
        };
        Ok(self.table.remember(key, result))
    }
}
