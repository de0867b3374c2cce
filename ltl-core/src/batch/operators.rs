//! Every operator in terms of a few, for anything that holds a truth value at each position.

use crate::formula::{Binary, Connective, Interval, Node, Shift, Unary};

pub(crate) trait Operators {
    /// A formula's truth at each position.
    type Row: Clone + PartialEq;

    /// `true`.
    fn everywhere(&self) -> &Self::Row;

    fn connect(&self, op: Connective, f: &Self::Row, g: &Self::Row) -> Self::Row;

    /// `X[by] f`, or `Y[by] f`.
    fn shifted(&self, f: &Self::Row, by: u32, forward: bool) -> Self::Row;

    /// `f U g`, or `f S g`.
    fn unbounded(&self, f: &Self::Row, g: &Self::Row, forward: bool) -> Self::Row;

    fn not(&self, f: &Self::Row) -> Self::Row {
        self.connect(Connective::Xor, self.everywhere(), f)
    }

    /// `f U g` or `f S g`, within `window`.
    fn reach(
        &self,
        f: &Self::Row,
        window: Option<Interval>,
        g: &Self::Row,
        forward: bool,
    ) -> Self::Row {
        let Some(window) = window else {
            return self.unbounded(f, g, forward);
        };
        let mut reached = g.clone();
        for _ in window.low()..window.high() {
            let onward = self.connect(Connective::And, f, &self.shifted(&reached, 1, forward));
            let further = self.connect(Connective::Or, g, &onward);
            if further == reached {
                break;
            }
            reached = further;
        }
        self.shifted(&reached, window.low(), forward)
    }

    /// The row of `node`, whose operands have the rows `f` and `g`. `None` if it reads signals.
    fn apply(&self, node: Node, f: &Self::Row, g: &Self::Row) -> Option<Self::Row> {
        let (not, all) = (|f: &Self::Row| self.not(f), self.everywhere());
        Some(match node {
            Node::Signal(_) | Node::Compare(..) => return None,
            Node::Const(true) => all.clone(),
            Node::Const(false) => not(all),
            Node::Not(_) => not(f),
            Node::Connective(op, ..) => self.connect(op, f, g),
            Node::Shift(op, by, _) => match op {
                Shift::Next | Shift::Yesterday => self.shifted(f, by, op == Shift::Next),
                _ => not(&self.shifted(&not(f), by, op == Shift::WeakNext)),
            },
            Node::Unary(op, window, _) => match op {
                Unary::Eventually | Unary::Once => {
                    self.reach(all, window, f, op == Unary::Eventually)
                }
                _ => not(&self.reach(all, window, &not(f), op == Unary::Always)),
            },
            Node::Binary(op, window, ..) => match op {
                Binary::Until | Binary::Since => self.reach(f, window, g, op == Binary::Until),
                Binary::Release | Binary::Triggered => {
                    not(&self.reach(&not(f), window, &not(g), op == Binary::Release))
                }
                Binary::WeakUntil => not(&self.reach(
                    &not(g),
                    window,
                    &not(&self.connect(Connective::Or, f, g)),
                    true,
                )),
                Binary::StrongRelease => {
                    self.reach(g, window, &self.connect(Connective::And, f, g), true)
                }
            },
        })
    }
}
