//! Reduced ordered BDDs with complemented edges (Brace, Rudell and Bryant, 1990).
//!
//! Unlike the BDD crates, it starts in microseconds, and every step of an operation is metered, so
//! it can be paused and stopped. Invariant: a node's high edge is not complemented.

#[cfg(feature = "full")]
mod compose;
#[cfg(feature = "full")]
mod sift;
mod table;

use std::hash::{Hash, Hasher};
use std::ops::Not;
use std::rc::Rc;

use crate::solver::meter::{Meter, Stop};
#[cfg(feature = "full")]
pub(crate) use compose::Substitution;
use table::{Edge, FALSE, TRUE, Table};

/// Work for one step of an operation, which is mostly a cache miss.
const STEP: usize = 6;
/// Nodes at which garbage is first collected. Tests get there on small inputs.
const FIRST_COLLECTION: usize = if cfg!(test) { 1 << 6 } else { 1 << 16 };
/// Tags in the cache, above every edge.
const AND: u32 = u32::MAX;
const SHIFT_UP: u32 = u32::MAX - 1;
const SHIFT_DOWN: u32 = u32::MAX - 2;

/// A Boolean function. Its nodes live as long as it does.
#[derive(Clone, Debug)]
pub(crate) struct Bdd {
    edge: Edge,
    _root: Option<Rc<Edge>>,
}

impl Bdd {
    pub const TRUE: Self = Self { edge: TRUE, _root: None };
    pub const FALSE: Self = Self { edge: FALSE, _root: None };

    pub fn is_false(&self) -> bool {
        self.edge == FALSE
    }
}

impl PartialEq for Bdd {
    fn eq(&self, other: &Self) -> bool {
        self.edge == other.edge
    }
}

impl Eq for Bdd {}

impl Hash for Bdd {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.edge.hash(state);
    }
}

impl Not for &Bdd {
    type Output = Bdd;

    fn not(self) -> Bdd {
        Bdd { edge: self.edge ^ 1, ..self.clone() }
    }
}

/// Owns the nodes. Variables start in order of number, from the top down, and operations recurse
/// that deep. Nodes know only their level.
pub(crate) struct Bdds<'a, 'b> {
    table: Table,
    pub meter: &'a mut Meter<'b>,
    roots: Vec<Rc<Edge>>,
    /// Nodes and roots after which garbage is collected.
    threshold: usize,
    counted: usize,
    /// By variable, and the reverse. Both are empty unless variables may move.
    levels: Vec<u32>,
    vars: Vec<u32>,
    /// Live nodes at which they next do.
    #[cfg(feature = "full")]
    sift_at: usize,
}

impl<'a, 'b> Bdds<'a, 'b> {
    pub fn new(meter: &'a mut Meter<'b>) -> Self {
        Self {
            table: Table::new(),
            meter,
            roots: Vec::new(),
            threshold: FIRST_COLLECTION,
            counted: 0,
            levels: Vec::new(),
            vars: Vec::new(),
            #[cfg(feature = "full")]
            sift_at: usize::MAX,
        }
    }

    fn level_of(&self, var: u32) -> u32 {
        self.levels.get(var as usize).copied().unwrap_or(var)
    }

    fn var_at(&self, level: u32) -> u32 {
        self.vars.get(level as usize).copied().unwrap_or(level)
    }

    /// The conjunction of variables with these values.
    pub fn cube(&mut self, values: impl IntoIterator<Item = (u32, bool)>) -> Result<Bdd, Stop> {
        let mut values: Vec<_> =
            values.into_iter().map(|(var, value)| (self.level_of(var), value)).collect();
        values.sort_unstable();
        let mut edge = TRUE;
        for (var, value) in values.into_iter().rev() {
            edge = if value { self.node(var, FALSE, edge)? } else { self.node(var, edge, FALSE)? };
        }
        self.keep(edge)
    }

    pub fn and(&mut self, f: &Bdd, g: &Bdd) -> Result<Bdd, Stop> {
        let edge = self.conjoin(f.edge, g.edge)?;
        self.keep(edge)
    }

    pub fn or(&mut self, f: &Bdd, g: &Bdd) -> Result<Bdd, Stop> {
        Ok(!&self.and(&!f, &!g)?)
    }

    /// `f & g` for some values of the variables of `vars`, a cube of true ones.
    pub fn and_exists(&mut self, f: &Bdd, g: &Bdd, vars: &Bdd) -> Result<Bdd, Stop> {
        let edge = self.product(f.edge, g.edge, vars.edge)?;
        self.keep(edge)
    }

    /// `f` with each variable replaced by the one below it, or above it.
    pub fn shift(&mut self, f: &Bdd, down: bool) -> Result<Bdd, Stop> {
        let edge = self.shifted(f.edge, down)?;
        self.keep(edge)
    }

    /// The true variables of one model of `f`, which is not false. The others are false in it.
    pub fn pick(&self, f: &Bdd) -> Vec<u32> {
        let (mut edge, mut set) = (f.edge, Vec::new());
        while edge > FALSE {
            let var = self.table.var(edge);
            let (low, high) = self.table.branches(edge, var);
            set.extend((low == FALSE).then(|| self.var_at(var)));
            edge = if low == FALSE { high } else { low };
        }
        set
    }

    /// The variable of each node of `f`.
    pub fn nodes(&mut self, f: &Bdd) -> Result<Vec<u32>, Stop> {
        let mut vars = self.table.vars_below(f.edge);
        vars.iter_mut().for_each(|var| *var = self.var_at(*var));
        self.meter.spend(vars.len())?;
        Ok(vars)
    }

    fn keep(&mut self, edge: Edge) -> Result<Bdd, Stop> {
        self.meter.spend(STEP)?;
        let kept = self.root(edge);
        if self.table.live() + self.roots.len() > self.threshold {
            self.roots.retain(|root| Rc::strong_count(root) > 1);
            self.meter.spend(self.table.live() / 2)?;
            self.table.collect(self.roots.iter().map(|root| **root));
            #[cfg(feature = "full")]
            if self.table.live() > self.sift_at {
                self.sift()?;
            }
            // Collecting empties the cache, so it becomes rarer until the table is fairly large.
            let live = self.table.live() + self.roots.len();
            let roomy = if self.levels.is_empty() { 1 << 20 } else { 1 << 18 };
            self.threshold = (2 * self.threshold).min(roomy).max(2 * live);
        }
        Ok(kept)
    }

    fn root(&mut self, edge: Edge) -> Bdd {
        let root = Rc::new(edge);
        self.roots.push(root.clone());
        Bdd { edge, _root: Some(root) }
    }

    fn node(&mut self, var: u32, low: Edge, high: Edge) -> Result<Edge, Stop> {
        if self.table.is_full() {
            self.meter.resize(&mut self.counted, 2 * self.table.bytes())?;
            self.table.grow();
        }
        Ok(self.table.node(var, low, high))
    }

    fn conjoin(&mut self, f: Edge, g: Edge) -> Result<Edge, Stop> {
        let (f, g) = (f.min(g), f.max(g));
        if f == TRUE || f == g {
            return Ok(g);
        }
        if f == FALSE || f == g ^ 1 {
            return Ok(FALSE);
        }
        let key = [f, g, AND];
        if let Some(known) = self.table.recall(key) {
            return Ok(known);
        }
        self.meter.spend(STEP)?;
        let var = self.table.var(f).min(self.table.var(g));
        let ((f0, f1), (g0, g1)) = (self.table.branches(f, var), self.table.branches(g, var));
        let (low, high) = (self.conjoin(f0, g0)?, self.conjoin(f1, g1)?);
        let result = self.node(var, low, high)?;
        Ok(self.table.remember(key, result))
    }

    fn product(&mut self, f: Edge, g: Edge, mut vars: Edge) -> Result<Edge, Stop> {
        let (f, g) = (if f == g { TRUE } else { f.min(g) }, f.max(g));
        if f == FALSE || g == FALSE || f == g ^ 1 {
            return Ok(FALSE);
        }
        if g == TRUE {
            return Ok(TRUE);
        }
        let var = self.table.var(f).min(self.table.var(g));
        while self.table.var(vars) < var {
            vars = self.table.branches(vars, self.table.var(vars)).1;
        }
        if vars == TRUE {
            return self.conjoin(f, g);
        }
        let key = [f, g, vars];
        if let Some(known) = self.table.recall(key) {
            return Ok(known);
        }
        self.meter.spend(STEP)?;
        let ((f0, f1), (g0, g1)) = (self.table.branches(f, var), self.table.branches(g, var));
        let low = self.product(f0, g0, vars)?;
        let result = if self.table.var(vars) != var {
            let high = self.product(f1, g1, vars)?;
            self.node(var, low, high)?
        } else if low == TRUE {
            TRUE
        } else {
            let high = self.product(f1, g1, vars)?;
            self.conjoin(low ^ 1, high ^ 1)? ^ 1
        };
        Ok(self.table.remember(key, result))
    }

    fn shifted(&mut self, f: Edge, down: bool) -> Result<Edge, Stop> {
        if f <= FALSE {
            return Ok(f);
        }
        let key = [f, f, if down { SHIFT_DOWN } else { SHIFT_UP }];
        if let Some(known) = self.table.recall(key) {
            return Ok(known);
        }
        self.meter.spend(STEP)?;
        let var = self.table.var(f);
        let (low, high) = self.table.branches(f, var);
        let (low, high) = (self.shifted(low, down)?, self.shifted(high, down)?);
        let result = self.node(if down { var + 1 } else { var - 1 }, low, high)?;
        Ok(self.table.remember(key, result))
    }
}
