//! Whether a formula holds from each step on, as the steps arrive.
//!
//! Like R2U2's observers (Reinbacher, Rozier and Schumann, 2014), each node has a queue of verdicts,
//! in order of step, and extends it as far as its operands allow. Unlike them it takes many steps at
//! a time, in loops without branches. A queue keeps only what a node above it has yet to read.

use super::definition::{Force, Node, Part};

/// The most verdicts that a node gives at once for steps that have long been waiting.
const BURST: u64 = 1 << 16;
/// The distance to a step that never comes.
const NEVER: u64 = 1 << 62;

/// The verdicts of one [`Part`].
#[derive(Clone)]
pub struct Stream<'a> {
    part: &'a Part<'a>,
    queues: Vec<Queue>,
    steps: u64,
    /// The verdict of the steps given out last, until it changes.
    open: Option<bool>,
}

/// The steps up to `last`, since those of the stretch before, have one verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// The last step.
    pub last: u64,
    /// Whether the formula holds from each of them on. `None` if that depends on steps not seen.
    pub holds: Option<bool>,
}

#[derive(Clone, Default)]
struct Queue {
    start: u64,
    truths: Vec<bool>,
    /// For `U`, the first step that may settle those that wait. For `S`, the age of its last `g`.
    mark: u64,
}

impl Queue {
    fn end(&self) -> u64 {
        self.start + self.truths.len() as u64
    }

    fn slice(&self, from: u64, to: u64) -> &[bool] {
        if from < to {
            &self.truths[(from - self.start) as usize..(to - self.start) as usize]
        } else {
            &[]
        }
    }

    fn fill_to(&mut self, end: u64, truth: bool) {
        self.truths.resize((end.max(self.end()) - self.start) as usize, truth);
    }
}

impl<'a> Stream<'a> {
    /// A stream that has seen no step.
    pub fn new(part: &'a Part<'a>) -> Self {
        let mark = |node: &Node| if matches!(node, Node::Since(..)) { NEVER } else { 0 };
        let queues = part.nodes.iter().map(|node| Queue { mark: mark(node), ..Queue::default() });
        Self { part, queues: queues.collect(), steps: 0, open: None }
    }

    /// Takes the letters of some steps, `width` words each, and adds the stretches that have ended.
    pub fn feed(&mut self, letters: &[u64], width: usize, out: &mut Vec<Stretch>) {
        self.steps += (letters.len() / width) as u64;
        for (node, queue) in self.part.nodes.iter().zip(&mut self.queues) {
            if let Node::Condition(bit, truth) = *node {
                let word = self.part.letter + bit as usize / 64;
                let words = letters.chunks_exact(width).map(|letter| letter[word]);
                queue.truths.extend(words.map(|word| (word >> (bit % 64) & 1 == 1) == truth));
            }
        }
        while self.advance(None, out) {}
    }

    /// Adds the stretch in progress, for a reader who should not wait for its end.
    pub fn flush(&mut self, out: &mut Vec<Stretch>) {
        let given = self.queues.last().map_or(0, |root| root.start);
        out.extend(self.open.take().map(|holds| Stretch { last: given - 1, holds: Some(holds) }));
    }

    /// Adds the remaining stretches. Unless the trace `is_finite`, more steps could have followed.
    pub fn finish(self, is_finite: bool, out: &mut Vec<Stretch>) {
        let rest = |mut stream: Self, beyond| {
            let mut stretches = Vec::new();
            while stream.advance(Some(beyond), &mut stretches) {}
            stream.flush(&mut stretches);
            stretches
        };
        if is_finite {
            return out.extend(rest(self, |force| force == Force::Weak));
        }
        // Negations are pushed in, so these bound the verdicts of every continuation.
        let (worst, best) = (rest(self.clone(), |_| false), rest(self, |_| true));
        let (mut low, mut high, first) = (0, 0, out.len());
        while let Some((worst, best)) = worst.get(low).zip(best.get(high)) {
            let (last, holds) =
                (worst.last.min(best.last), worst.holds.filter(|_| worst.holds == best.holds));
            if out[first..].last().is_some_and(|before| before.holds == holds) {
                out.pop();
            }
            out.push(Stretch { last, holds });
            (low, high) =
                (low + usize::from(worst.last == last), high + usize::from(best.last == last));
        }
    }

    /// Whether there may be more to do. At the end, `beyond` judges what looks past the last step.
    fn advance(&mut self, beyond: Option<fn(Force) -> bool>, out: &mut Vec<Stretch>) -> bool {
        let (mut has_grown, steps) = (false, self.steps);
        let mut needed = vec![u64::MAX; self.queues.len()];
        for (place, &node) in self.part.nodes.iter().enumerate() {
            let (below, rest) = self.queues.split_at_mut(place);
            let queue = &mut rest[0];
            let before = queue.end();
            let known =
                node.operands().map(|operand| below[operand as usize].end()).fold(steps, u64::min);
            let is_drained = extend(node, queue, below, known, steps);
            if let (Node::Next(force, ..) | Node::Until(force, ..), Some(beyond)) = (node, beyond)
                && is_drained
                && known == steps
            {
                queue.fill_to(steps.min(queue.end() + BURST), beyond(force));
            }
            has_grown |= queue.end() > before;
            let first = match node {
                Node::Next(_, distance, _) => queue.end() + u64::from(distance),
                Node::Previous(_, distance, _) => queue.end().saturating_sub(distance.into()),
                Node::Until(..) => queue.mark,
                _ => queue.end(),
            };
            node.operands().for_each(|it| needed[it as usize] = needed[it as usize].min(first));
        }
        self.give(out);
        for (queue, needed) in self.queues.iter_mut().zip(needed) {
            let spent = (needed.min(queue.end()) - queue.start) as usize;
            // Waiting for half keeps the moving linear.
            if 2 * spent >= queue.truths.len() {
                queue.truths.drain(..spent);
                queue.start += spent as u64;
            }
        }
        has_grown
    }

    fn give(&mut self, out: &mut Vec<Stretch>) {
        let Some(Queue { start, truths, .. }) = self.queues.last() else { return };
        let Some(&first) = truths.first() else { return };
        let (mut count, mut before) = (out.len(), self.open.unwrap_or(first));
        out.resize(count + truths.len(), Stretch { last: 0, holds: None });
        for (step, &truth) in (*start..).zip(truths) {
            out[count] = Stretch { last: step.wrapping_sub(1), holds: Some(before) };
            count += usize::from(truth != before);
            before = truth;
        }
        out.truncate(count);
        self.open = Some(before);
    }
}

/// Extends `queue` by what its operands, `known` up to a step, settle. Says whether that is all.
fn extend(node: Node, queue: &mut Queue, below: &[Queue], known: u64, steps: u64) -> bool {
    let (from, of) = (queue.end(), |operand: u32| &below[operand as usize]);
    let pairs = |f, g| of(f).slice(from, known).iter().zip(of(g).slice(from, known));
    match node {
        Node::Condition(..) => {}
        Node::Const(truth) => queue.fill_to(steps, truth),
        Node::And(f, g) => queue.truths.extend(pairs(f, g).map(|(f, g)| f & g)),
        Node::Or(f, g) => queue.truths.extend(pairs(f, g).map(|(f, g)| f | g)),
        Node::Next(_, distance, f) => {
            queue.truths.extend(of(f).slice(from + u64::from(distance), known))
        }
        Node::Previous(force, distance, f) => {
            let distance = u64::from(distance);
            queue.fill_to(distance.min(steps), force == Force::Weak);
            let [from, to] = [queue.end(), steps].map(|step| step.saturating_sub(distance));
            queue.truths.extend(of(f).slice(from, to.min(known)));
        }
        Node::Since(force, window, f, g) => {
            let (span, mut age) = (Span::new(force, window), queue.mark);
            queue.truths.extend(pairs(f, g).map(|(&f, &g)| span.judge(&mut age, f, g)));
            queue.mark = age;
        }
        Node::Until(force, window, f, g) => {
            let (f, g) = (of(f).slice(queue.mark, known), of(g).slice(queue.mark, known));
            return Span::new(force, window).look_ahead(queue, f, g);
        }
    }
    true
}

/// `U` or `S`. Their duals are the same with every truth flipped.
#[derive(Clone, Copy)]
struct Span {
    flip: bool,
    window: u64,
}

impl Span {
    fn new(force: Force, window: Option<u32>) -> Self {
        Self { flip: force == Force::Weak, window: window.map_or(NEVER - 1, u64::from) }
    }

    /// Takes the `distance` to the nearest `g`, along steps with `f`, one step further from it.
    #[inline]
    fn judge(self, distance: &mut u64, f: bool, g: bool) -> bool {
        let further = std::hint::select_unpredictable(f != self.flip, *distance + 1, NEVER);
        *distance = std::hint::select_unpredictable(g != self.flip, 0, further);
        (*distance <= self.window) != self.flip
    }

    /// The steps from the queue's end to its mark wait: each has `f` and not `g`.
    fn look_ahead(self, queue: &mut Queue, f: &[bool], g: &[bool]) -> bool {
        let settles = |(&f, &g): (&bool, &bool)| f == self.flip || g != self.flip;
        let waits = f.iter().zip(g).position(settles).unwrap_or(f.len());
        let (f, g) = (&f[waits..], &g[waits..]);
        queue.mark += waits as u64;
        let (most, reach) = (queue.end() + BURST, queue.mark.saturating_sub(self.window));
        queue.fill_to(reach.min(most), self.flip);
        let Some(last) = f.iter().zip(g).rposition(settles) else { return queue.end() >= reach };
        queue.fill_to(queue.mark.min(most), g[0]);
        if queue.end() < queue.mark {
            return false;
        }
        let (first, mut distance) = (queue.truths.len(), NEVER);
        queue.mark += last as u64 + 1;
        queue.fill_to(queue.mark, false);
        for (truth, (&f, &g)) in queue.truths[first..].iter_mut().zip(f.iter().zip(g)).rev() {
            *truth = self.judge(&mut distance, f, g);
        }
        last + 1 == f.len()
    }
}
