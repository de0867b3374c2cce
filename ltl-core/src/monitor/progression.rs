//! Formula progression (Bacchus and Kabanza, 2000): after each step, what must hold of the rest.
//!
//! It departs from the paper in three ways. What remains is a canonical [`Diagram`]. It is kept as
//! a list of obligations, at most one raised by each step, so that a failure can be traced to its
//! step. And each past operator remembers what its operands still demand, so past and future nest
//! freely. Invariant: the formula holds of the whole trace exactly if every standing `G` and every
//! obligation holds of the rest.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Ending;
use super::definition::{Force, Node};
pub(crate) use super::diagram::Diagram;
use super::diagram::{Demand, Diagrams};

/// The size of the diagrams and the cache up to which they are never cleared out.
const ROOM: usize = if cfg!(debug_assertions) { 1 << 8 } else { 1 << 16 };

/// All that the steps so far mean for the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Remainder {
    has_started: bool,
    /// The `G`s in force, which raise obligations: each node, and the rank of its window.
    standing: Vec<(u32, u32)>,
    /// Oldest first.
    pub obligations: Vec<Diagram>,
    /// By past operator. For `Y[n]`, its operand over the last `n` steps, as runs with their
    /// lengths. For `S`, the steps that could still make it true, with their ages.
    past: Vec<VecDeque<(Diagram, u32)>>,
}

impl Remainder {
    /// With the same past and no obligation. If it is to `start`, its next step calls for the formula.
    #[cfg(feature = "full")]
    pub fn fork(&self, start: bool) -> Self {
        Self { has_started: !start, past: self.past.clone(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.has_started && self.standing.is_empty() && self.obligations.is_empty()
    }
}

/// What failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Blame {
    /// Its place among the obligations, unless the failing step itself raised it.
    pub obligation: Option<usize>,
    pub node: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Node(u32),
    Progress(Diagram),
    Skip(Diagram),
}

#[derive(Clone)]
pub(crate) struct Progression<'a> {
    nodes: &'a [Node],
    looks_ahead: Vec<bool>,
    /// The nodes worked out at every step: those that do not look ahead, or all of them if one
    /// looks both ways. The others wait until the cache fails.
    eager: Vec<u32>,
    lazy: Vec<u32>,
    /// The eager nodes on which the lazy ones depend, if their values can key the cache.
    inputs: Option<Vec<u32>>,
    /// By node, what it demands of the steps after this one.
    now: Vec<Diagram>,
    is_now_complete: bool,
    key: u64,
    cache: FxHashMap<(Question, u64), Diagram>,
    pub diagrams: Diagrams,
    room: usize,
    /// After a step: for each obligation, its place before. A new one's is past the end.
    pub kept: Vec<usize>,
}

impl<'a> Progression<'a> {
    pub fn new(nodes: &'a [Node]) -> Self {
        let (mut looks_ahead, mut is_mixed) = (Vec::<bool>::new(), false);
        for node in nodes {
            let below = node.operands().any(|operand| looks_ahead[operand as usize]);
            is_mixed |= below && matches!(node, Node::Previous(..) | Node::Since(..));
            looks_ahead.push(below || matches!(node, Node::Next(..) | Node::Until(..)));
        }
        let (lazy, eager): (Vec<u32>, _) =
            (0..nodes.len() as u32).partition(|&node| looks_ahead[node as usize] && !is_mixed);
        let read = lazy
            .iter()
            .flat_map(|&node| nodes[node as usize].operands())
            .chain([nodes.len() as u32 - 1]);
        let mut inputs: Vec<u32> = read.filter(|&node| !looks_ahead[node as usize]).collect();
        inputs.sort_unstable();
        inputs.dedup();
        Self {
            nodes,
            looks_ahead,
            eager,
            lazy,
            inputs: (!is_mixed && inputs.len() <= 64).then_some(inputs),
            now: vec![Diagram::FALSE; nodes.len()],
            is_now_complete: false,
            key: 0,
            cache: FxHashMap::default(),
            diagrams: Diagrams::default(),
            room: ROOM,
            kept: Vec::new(),
        }
    }

    /// Takes `rest` through one step. After an error it has no meaning.
    pub fn step(&mut self, rest: &mut Remainder, letter: &[u64]) -> Result<(), Blame> {
        self.read(rest, letter);
        let (is_first, before) = (!rest.has_started, rest.obligations.len());
        rest.has_started = true;
        for (place, obligation) in rest.obligations.iter_mut().enumerate() {
            match self.answer(Question::Progress(*obligation)) {
                Diagram::FALSE => return Err(self.blame_obligation(place, *obligation)),
                next => *obligation = next,
            }
        }
        let mut raised = Diagram::TRUE;
        let root = is_first.then_some(self.nodes.len() as u32 - 1);
        let nodes = self.nodes;
        let bodies =
            rest.standing.iter().filter_map(|&(node, _)| nodes[node as usize].operands().last());
        for body in root.into_iter().chain(bodies) {
            match self.answer(Question::Node(body)) {
                Diagram::FALSE => return Err(Blame { obligation: None, node: self.culprit(body) }),
                demanded => raised = self.diagrams.join(true, raised, demanded),
            }
        }
        rest.standing.retain_mut(|(node, rank)| match nodes[*node as usize] {
            Node::Until(_, Some(_), ..) => rank.checked_add(1).map(|next| *rank = next).is_some(),
            _ => true,
        });
        rest.obligations.push(raised);
        self.kept.clear();
        for place in 0..=before {
            let obligation =
                self.detach_standing(rest.obligations[place], &mut rest.standing, is_first);
            self.keep(&mut rest.obligations, place, obligation);
        }
        rest.obligations.truncate(self.kept.len());
        Ok(())
    }

    /// Takes `rest`, whose obligations are single demands, through one step in each way that it can
    /// go: each gives such a remainder, and the unbounded `U`s that it has put off.
    #[cfg(feature = "model")]
    pub fn choices(
        &mut self,
        rest: &Remainder,
        letter: &[u64],
        most: usize,
    ) -> Option<Vec<(Remainder, Vec<u32>)>> {
        let mut next =
            Remainder { has_started: true, past: rest.past.clone(), ..Remainder::default() };
        self.read(&mut next, letter);
        self.complete_now();
        let mut all = if rest.has_started { Diagram::TRUE } else { self.now[self.nodes.len() - 1] };
        for &obligation in &rest.obligations {
            let demand = self.diagrams.branch(obligation)?.demand;
            let mut later = advance(self.nodes, &self.now, &mut self.diagrams, demand);
            if let Node::Until(Force::Strong, None, _, g) = self.nodes[demand.node() as usize] {
                let mark = self.diagrams.demand(Demand::PutOff { node: demand.node() });
                let marked = self.diagrams.join(true, later, mark);
                later = self.diagrams.join(false, self.now[g as usize], marked);
            }
            all = self.diagrams.join(true, all, later);
        }
        let choices = self.diagrams.ways(all, most)?.into_iter().map(|way| {
            let (marks, demands): (Vec<_>, Vec<_>) =
                way.into_iter().partition(|it| matches!(it, Demand::PutOff { .. }));
            let obligations =
                demands.into_iter().map(|demand| self.diagrams.demand(demand)).collect();
            (
                Remainder { obligations, ..next.clone() },
                marks.into_iter().map(Demand::node).collect(),
            )
        });
        Some(choices.collect())
    }

    /// Moves the `G`s that `obligation` demands outright to `standing`. One that raises nothing
    /// further stays, so that its failure is traced to the step that called for it.
    fn detach_standing(
        &self,
        mut obligation: Diagram,
        standing: &mut Vec<(u32, u32)>,
        is_first: bool,
    ) -> Diagram {
        while let Some(branch) = self.diagrams.branch(obligation)
            && let (Demand::Always { node, rank }, Diagram::FALSE) = (branch.demand, branch.unmet)
            && (is_first
                || self.nodes[node as usize].operands().any(|body| self.looks_ahead[body as usize]))
        {
            match standing.binary_search_by_key(&node, |known| known.0) {
                Ok(place) => standing[place].1 = standing[place].1.min(rank),
                Err(place) => standing.insert(place, (node, rank)),
            }
            obligation = branch.met;
        }
        obligation
    }

    /// Adds `obligation` to those kept so far, which fill the start of `all`, unless they imply it.
    fn keep(&mut self, all: &mut [Diagram], place: usize, obligation: Diagram) {
        if obligation == Diagram::TRUE || all[..self.kept.len()].contains(&obligation) {
            return;
        }
        if let Some(&older) = all[..self.kept.len()].last() {
            match self.diagrams.join(true, older, obligation) {
                both if both == older => return,
                both if both == obligation => drop(self.kept.pop()),
                _ => {}
            }
        }
        all[self.kept.len()] = obligation;
        self.kept.push(place);
    }

    fn read(&mut self, rest: &mut Remainder, letter: &[u64]) {
        let mut memories = 0;
        for place in 0..self.eager.len() {
            let node = self.eager[place];
            self.now[node as usize] = match self.nodes[node as usize] {
                Node::Const(truth) => Diagram::of(truth),
                Node::Condition(bit, truth) => {
                    Diagram::of(letter[bit as usize / 64] >> (bit % 64) & 1 == u64::from(truth))
                }
                Node::Previous(..) | Node::Since(..) => {
                    memories += 1;
                    rest.past.resize_with(rest.past.len().max(memories), VecDeque::new);
                    self.recall(node, &mut rest.past[memories - 1])
                }
                _ => self.unfold(node),
            };
        }
        self.is_now_complete = false;
        let bits = self
            .inputs
            .iter()
            .flatten()
            .map(|&node| u64::from(self.now[node as usize] == Diagram::TRUE));
        self.key = bits.fold(0, |key, bit| key << 1 | bit);
    }

    /// What a past operator demands now. Brings its `memory` up to date.
    fn recall(&mut self, node: u32, memory: &mut VecDeque<(Diagram, u32)>) -> Diagram {
        if self.looks_ahead[node as usize] {
            memory.iter_mut().for_each(|(demanded, _)| *demanded = self.progress(*demanded));
        }
        match self.nodes[node as usize] {
            Node::Previous(force, steps, f) => {
                let (oldest, length) =
                    memory.pop_front().unwrap_or((Diagram::of(force == Force::Weak), steps));
                if length > 1 {
                    memory.push_front((oldest, length - 1));
                }
                match memory.back_mut() {
                    Some((newest, length)) if *newest == self.now[f as usize] => *length += 1,
                    _ => memory.push_back((self.now[f as usize], 1)),
                }
                oldest
            }
            Node::Since(force, window, f, g) => {
                let (is_some, f, g) =
                    (force != Force::Weak, self.now[f as usize], self.now[g as usize]);
                let (useless, mut value) = (Diagram::of(!is_some), g);
                memory.retain_mut(|(demanded, age)| {
                    *demanded = self.diagrams.join(is_some, *demanded, f);
                    *age += u32::from(window.is_some());
                    value = self.diagrams.join(!is_some, value, *demanded);
                    let adds_nothing = self.diagrams.join(!is_some, *demanded, g) == g;
                    !adds_nothing && window.is_some_and(|window| *age < window)
                });
                let newest = if window.is_some() { g } else { value };
                memory.extend((newest != useless && window != Some(0)).then_some((newest, 0)));
                value
            }
            _ => unreachable!("only past operators have a memory"),
        }
    }

    /// What a connective or a future operator demands, given its operands.
    fn unfold(&mut self, node: u32) -> Diagram {
        match self.nodes[node as usize] {
            Node::And(f, g) => self.diagrams.join(true, self.now[f as usize], self.now[g as usize]),
            Node::Or(f, g) => self.diagrams.join(false, self.now[f as usize], self.now[g as usize]),
            Node::Next(_, steps, _) => {
                self.diagrams.demand(Demand::Next { age: 0, node, left: steps - 1 })
            }
            Node::Until(_, window, ..) => {
                until(self.nodes, &self.now, &mut self.diagrams, node, window)
            }
            _ => self.now[node as usize],
        }
    }

    fn complete_now(&mut self) {
        if !std::mem::replace(&mut self.is_now_complete, true) {
            for place in 0..self.lazy.len() {
                let node = self.lazy[place];
                self.now[node as usize] = self.unfold(node);
            }
        }
    }

    #[inline]
    fn answer(&mut self, question: Question) -> Diagram {
        if let Some(&known) = self.cache.get(&(question, self.key)) {
            return known;
        }
        self.complete_now();
        let answer = match question {
            Question::Node(node) => self.now[node as usize],
            Question::Progress(diagram) | Question::Skip(diagram) => self.progress(diagram),
        };
        if self.inputs.is_some() {
            self.cache.insert((question, self.key), answer);
        }
        answer
    }

    fn progress(&mut self, diagram: Diagram) -> Diagram {
        if diagram.is_constant() {
            return diagram;
        }
        let branches = self.diagrams.below(diagram);
        self.diagrams.substitute(diagram, &branches, |diagrams, demand| {
            advance(self.nodes, &self.now, diagrams, demand)
        })
    }

    /// `diagram` after all the steps that it does not look at.
    pub fn skip(&mut self, diagram: Diagram) -> Diagram {
        *self.cache.entry((Question::Skip(diagram), 0)).or_insert_with(|| {
            let (steps, branches) = (self.diagrams.delay(diagram), self.diagrams.below(diagram));
            self.diagrams.substitute(diagram, &branches, |diagrams, demand| match demand {
                Demand::Next { age, node, left } => {
                    diagrams.demand(Demand::Next { age: age + steps, node, left: left - steps })
                }
                _ => unreachable!("only `X` waits"),
            })
        })
    }

    fn blame_obligation(&mut self, place: usize, obligation: Diagram) -> Blame {
        self.complete_now();
        let mut demands =
            self.diagrams.below(obligation).into_iter().rev().map(|(_, branch)| branch.demand);
        let failed = demands.find(|&demand| {
            advance(self.nodes, &self.now, &mut self.diagrams, demand) == Diagram::FALSE
        });
        Blame {
            obligation: Some(place),
            node: failed.map_or(self.nodes.len() as u32 - 1, Demand::node),
        }
    }

    /// The smallest part of `node`, which fails now, that explains it.
    fn culprit(&mut self, mut node: u32) -> u32 {
        self.complete_now();
        loop {
            node = match self.nodes[node as usize] {
                Node::And(f, _) if self.now[f as usize] == Diagram::FALSE => f,
                Node::And(_, g) | Node::Or(_, g) => g,
                Node::Until(Force::Weak, _, f, g)
                    if self.nodes[f as usize] == Node::Const(false) =>
                {
                    g
                }
                _ => return node,
            };
        }
    }

    /// How `obligation` stands if the run ends, and the node that keeps it from holding.
    pub fn ending_of(&self, obligation: Diagram, is_finite: bool) -> (Ending, Option<u32>) {
        let unmet = |holds: fn(Force, bool) -> bool| {
            let holds = |demand: Demand| match self.nodes[demand.node() as usize] {
                Node::Until(force, window, ..) => holds(force, window.is_none()),
                Node::Next(force, ..) => holds(force, false),
                _ => false,
            };
            self.diagrams.unmet(obligation, holds).map(Demand::node)
        };
        match unmet(if is_finite {
            |force, _| force == Force::Weak
        } else {
            |force, _| force != Force::Owed
        }) {
            None if is_finite => (Ending::Held, None),
            None => match unmet(|force, is_unbounded| force == Force::Weak && is_unbounded) {
                None => (Ending::Held, None),
                node => (Ending::Inconclusive, node),
            },
            node => (Ending::Open, node),
        }
    }

    /// How the standing `G`s of `rest` stand if the run ends.
    pub fn ending_of_standing(&self, rest: &Remainder, is_finite: bool) -> Ending {
        let has_window = |&(node, _): &(u32, u32)| {
            matches!(self.nodes[node as usize], Node::Until(_, Some(_), ..))
        };
        if !is_finite && rest.standing.iter().any(has_window) {
            Ending::Inconclusive
        } else {
            Ending::Held
        }
    }

    pub fn is_crowded(&self) -> bool {
        self.diagrams.size() + self.cache.len() > self.room
    }

    /// Forgets every diagram but those in `rest` and `others`, which are renumbered.
    pub fn clear_out<'d>(
        &mut self,
        rest: &'d mut Remainder,
        others: impl Iterator<Item = &'d mut Diagram>,
    ) {
        let old = std::mem::take(&mut self.diagrams);
        self.cache.clear();
        let remembered = rest.past.iter_mut().flatten().map(|(diagram, _)| diagram);
        let mut count = 0;
        for diagram in rest.obligations.iter_mut().chain(remembered).chain(others) {
            *diagram = self.diagrams.substitute(*diagram, &old.below(*diagram), Diagrams::demand);
            count += 1;
        }
        self.room = ROOM + 4 * (self.diagrams.size() + count);
    }
}

/// What `demand` leaves for the steps after this one.
fn advance(nodes: &[Node], now: &[Diagram], diagrams: &mut Diagrams, demand: Demand) -> Diagram {
    match (demand, nodes[demand.node() as usize]) {
        (Demand::Next { left: 0, .. }, Node::Next(.., f)) => now[f as usize],
        (Demand::Next { age, node, left }, _) => {
            diagrams.demand(Demand::Next { age: age + 1, node, left: left - 1 })
        }
        (
            Demand::Always { node, rank } | Demand::Until { node, rank },
            Node::Until(force, window, ..),
        ) => until(nodes, now, diagrams, node, window.map(|_| ranked(force, rank))),
        _ => unreachable!("a demand is of its node's kind"),
    }
}

/// Between a window and its rank. A shorter `U` is stronger, and so is a longer `R`.
fn ranked(force: Force, window: u32) -> u32 {
    if force == Force::Weak { u32::MAX - window } else { window }
}

/// `f U[0,n] g` is `g | f & X(f U[0,n-1] g)`, and `R` is its dual.
fn until(
    nodes: &[Node],
    now: &[Diagram],
    diagrams: &mut Diagrams,
    node: u32,
    window: Option<u32>,
) -> Diagram {
    let Node::Until(force, _, f, g) = nodes[node as usize] else {
        unreachable!("it is no `U` or `R`")
    };
    if window == Some(0) {
        return now[g as usize];
    }
    let (is_until, rank) =
        (force != Force::Weak, window.map_or(0, |window| ranked(force, window - 1)));
    let is_always = !is_until && nodes[f as usize] == Node::Const(false);
    let later = diagrams.demand(if is_always {
        Demand::Always { node, rank }
    } else {
        Demand::Until { node, rank }
    });
    let goes_on = diagrams.join(is_until, now[f as usize], later);
    diagrams.join(!is_until, now[g as usize], goes_on)
}
