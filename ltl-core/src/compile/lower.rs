//! Rewrites a formula into the monitors' few operators, with negations pushed onto its conditions.

use rustc_hash::FxHashMap;

use crate::formula::{self, Binary, Connective, Formula, Formulas, Interval, Shift, Unary};
use crate::monitor::definition::{Force, Node};
use crate::syntax::print_excerpt;

/// Which formulas have temporal operators in them.
#[derive(Default)]
pub(crate) struct Tenses {
    /// Those that have, each with whether one looks ahead without bound.
    temporal: FxHashMap<Formula, bool>,
}

impl Tenses {
    pub fn learn(&mut self, formulas: &Formulas, root: Formula) {
        if self.is_temporal(root) {
            return;
        }
        for formula in formulas.subformulas(&[root]) {
            let own = match formulas[formula] {
                formula::Node::Unary(Unary::Once | Unary::Historically, ..)
                | formula::Node::Binary(Binary::Since | Binary::Triggered, ..)
                | formula::Node::Shift(..) => Some(false),
                formula::Node::Unary(_, window, _) | formula::Node::Binary(_, window, ..) => {
                    Some(window.is_none())
                }
                _ => None,
            };
            let below =
                formulas[formula].operands().map(|operand| self.temporal.get(&operand).copied());
            self.temporal
                .extend(below.fold(own, Option::max).map(|is_unbounded| (formula, is_unbounded)));
        }
    }

    pub fn is_temporal(&self, formula: Formula) -> bool {
        self.temporal.contains_key(&formula)
    }

    pub fn is_unbounded_ahead(&self, formula: Formula) -> bool {
        self.temporal.get(&formula) == Some(&true)
    }
}

#[derive(Default)]
pub(crate) struct Lowered {
    pub nodes: Vec<Node>,
    pub sources: Vec<String>,
    /// By bit of the letter.
    pub conditions: Vec<Formula>,
}

/// A formula in a context.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Goal {
    formula: Formula,
    /// Whether it is to hold, and not to fail.
    truth: bool,
    /// Whether it is called for at every step, come what may, like the `F tick` of `G F tick`.
    recurs: bool,
}

struct Lowering<'a> {
    formulas: &'a Formulas,
    tenses: &'a Tenses,
    lowered: Lowered,
    done: FxHashMap<Goal, u32>,
    numbers: FxHashMap<Node, u32>,
    bits: FxHashMap<Formula, u32>,
}

/// A node, or a goal that must be lowered first.
type Attempt = Result<u32, Goal>;

impl Lowered {
    pub fn new(formulas: &Formulas, tenses: &Tenses, formula: Formula) -> Self {
        let (lowered, done, numbers, bits) = Default::default();
        let mut lowering = Lowering { formulas, tenses, lowered, done, numbers, bits };
        let (mut pending, mut root) = (vec![Goal { formula, truth: true, recurs: false }], 0);
        while let Some(&goal) = pending.last() {
            let first_new = lowering.lowered.nodes.len();
            match lowering.attempt(goal) {
                Ok(node) => {
                    root = node;
                    lowering.describe(first_new, goal);
                    lowering.done.insert(goal, node);
                    pending.pop();
                }
                Err(first) => pending.push(first),
            }
        }
        lowering.lowered.keep_below(root as usize);
        lowering.lowered
    }

    /// Drops the other nodes, such as all but the last of `X X X a`, which each step would work out.
    fn keep_below(&mut self, root: usize) {
        let mut is_kept = vec![false; self.nodes.len()];
        is_kept[root] = true;
        for at in (0..=root).rev() {
            if is_kept[at] {
                self.nodes[at].operands().for_each(|operand| is_kept[operand as usize] = true);
            }
        }
        let (nodes, sources) = (std::mem::take(&mut self.nodes), std::mem::take(&mut self.sources));
        let mut numbers = Vec::new();
        for ((mut node, source), is_kept) in nodes.into_iter().zip(sources).zip(is_kept) {
            numbers.push(self.nodes.len() as u32);
            match &mut node {
                _ if !is_kept => continue,
                Node::Const(_) | Node::Condition(..) => {}
                Node::Next(.., f) | Node::Previous(.., f) => *f = numbers[*f as usize],
                Node::And(f, g)
                | Node::Or(f, g)
                | Node::Until(.., f, g)
                | Node::Since(.., f, g) => {
                    (*f, *g) = (numbers[*f as usize], numbers[*g as usize]);
                }
            }
            self.nodes.push(node);
            self.sources.push(source);
        }
    }
}

impl Lowering<'_> {
    /// Shows the nodes from `first` on as the formula that they were made for.
    fn describe(&mut self, first: usize, Goal { formula, truth, .. }: Goal) {
        let is_blamable = |node: &Node| !matches!(node, Node::And(..) | Node::Or(..));
        let Lowered { nodes, sources, .. } = &mut self.lowered;
        sources.resize(nodes.len(), String::new());
        if nodes[first..].iter().any(is_blamable) {
            let text = print_excerpt(self.formulas, formula);
            let text = match self.formulas[formula] {
                _ if truth => text,
                formula::Node::Signal(_) => format!("!{text}"),
                _ => format!("!({text})"),
            };
            let own = nodes[first..]
                .iter()
                .zip(&mut sources[first..])
                .filter(|(node, _)| is_blamable(node));
            own.for_each(|(_, source)| source.clone_from(&text));
        }
    }

    fn add(&mut self, node: Node) -> u32 {
        *self.numbers.entry(node).or_insert_with(|| {
            self.lowered.nodes.push(node);
            self.lowered.nodes.len() as u32 - 1
        })
    }

    fn get(&self, formula: Formula, truth: bool, recurs: bool) -> Attempt {
        let goal = Goal { formula, truth, recurs };
        self.done.get(&goal).copied().ok_or(goal)
    }

    fn join(&mut self, is_and: bool, f: u32, g: u32) -> u32 {
        self.add(if is_and { Node::And(f, g) } else { Node::Or(f, g) })
    }

    /// Asks for every operand before it adds a node.
    fn attempt(&mut self, Goal { formula, truth, recurs }: Goal) -> Attempt {
        use formula::Node as Written;
        let force = |is_strong: bool| if is_strong == truth { Force::Strong } else { Force::Weak };
        Ok(match self.formulas[formula] {
            Written::Const(value) => self.add(Node::Const(value == truth)),
            Written::Not(f) => self.get(f, !truth, recurs)?,
            Written::Connective(op @ (Connective::Iff | Connective::Xor), f, g)
                if self.tenses.is_temporal(formula) =>
            {
                let agree = (op == Connective::Iff) == truth;
                let [f_fails, f_holds] = [self.get(f, false, false)?, self.get(f, true, false)?];
                let [if_holds, if_fails] =
                    [self.get(g, agree, false)?, self.get(g, !agree, false)?];
                let (first, second) =
                    (self.join(false, f_fails, if_holds), self.join(false, f_holds, if_fails));
                self.join(true, first, second)
            }
            Written::Connective(op, f, g) if self.tenses.is_temporal(formula) => {
                let is_and = (op == Connective::And) == truth;
                let truths = [truth != (op == Connective::Implies), truth];
                let recurs = recurs
                    && (is_and
                        || self.is_eventuality(f, truths[0]) && self.is_eventuality(g, truths[1]));
                let (f, g) = (self.get(f, truths[0], recurs)?, self.get(g, truths[1], recurs)?);
                self.join(is_and, f, g)
            }
            Written::Signal(_) | Written::Compare(..) | Written::Connective(..) => {
                let bit = *self.bits.entry(formula).or_insert_with(|| {
                    self.lowered.conditions.push(formula);
                    self.lowered.conditions.len() as u32 - 1
                });
                self.add(Node::Condition(bit, truth))
            }
            Written::Shift(op, steps, f) => {
                let f = self.get(f, truth, recurs)?;
                let force = force(matches!(op, Shift::Next | Shift::Yesterday));
                self.shift(matches!(op, Shift::Next | Shift::WeakNext), force, steps, f)
            }
            Written::Unary(op, window, f) => {
                let force = force(matches!(op, Unary::Eventually | Unary::Once));
                let is_future = matches!(op, Unary::Eventually | Unary::Always);
                let is_always = is_future && force == Force::Weak && window.is_none();
                let f = self.get(f, truth, is_always || recurs && is_future)?;
                let anything = self.add(Node::Const(force == Force::Strong));
                self.span(is_future, force, recurs, window, [anything, f])
            }
            Written::Binary(op, window, f, g) => {
                let (f, g) = (self.get(f, truth, false)?, self.get(g, truth, false)?);
                let (is_strong, operands) = match op {
                    Binary::Until | Binary::Since => (true, [f, g]),
                    Binary::Release | Binary::Triggered => (false, [f, g]),
                    Binary::WeakUntil => (false, [g, self.join(!truth, f, g)]),
                    Binary::StrongRelease => (true, [g, self.join(truth, f, g)]),
                };
                let is_future = !matches!(op, Binary::Since | Binary::Triggered);
                self.span(is_future, force(is_strong), recurs, window, operands)
            }
        })
    }

    fn is_eventuality(&self, mut formula: Formula, mut truth: bool) -> bool {
        while let formula::Node::Not(f) = self.formulas[formula] {
            (formula, truth) = (f, !truth);
        }
        let wanted = if truth { Unary::Eventually } else { Unary::Always };
        matches!(self.formulas[formula], formula::Node::Unary(op, ..) if op == wanted)
    }

    /// `f U[a,b] g` is `X[a](f U[0,b-a] g)`, and likewise its dual and their mirror images.
    fn span(
        &mut self,
        is_future: bool,
        force: Force,
        recurs: bool,
        window: Option<Interval>,
        [f, g]: [u32; 2],
    ) -> u32 {
        let force =
            if force == Force::Strong && is_future && !recurs { Force::Owed } else { force };
        let node = if is_future { Node::Until } else { Node::Since };
        let spanned = match window.map(|window| window.high() - window.low()) {
            Some(0) => g,
            width => self.add(node(force, width, f, g)),
        };
        self.shift(is_future, force, window.map_or(0, Interval::low), spanned)
    }

    fn shift(&mut self, is_future: bool, force: Force, steps: u32, f: u32) -> u32 {
        let (steps, f) = match self.lowered.nodes[f as usize] {
            _ if steps == 0 => return f,
            Node::Next(inner, more, g) if is_future && inner == force => {
                steps.checked_add(more).map_or((steps, f), |both| (both, g))
            }
            _ => (steps, f),
        };
        self.add(if is_future {
            Node::Next(force, steps, f)
        } else {
            Node::Previous(force, steps, f)
        })
    }
}
