//! The runs to look for: one that breaks a requirement, one in which a trigger fires, or any at all.

use crate::monitor::definition::{Definition, Force, Node, Part};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// By the clause's index.
    Breaks(usize),
    /// By the index of the part that watches it.
    Fires(usize),
    Exists,
}

pub struct Goal {
    pub purpose: Purpose,
    /// What the run must satisfy, with the assumptions. A condition's bit counts from the first word
    /// of all the letters.
    pub nodes: Vec<Node>,
    /// If it asks only for a state in which this bit has this value.
    pub state: Option<(u32, bool)>,
}

pub fn goals(definition: &Definition<'_>) -> Vec<Goal> {
    let is_assumed =
        |part: &&Part<'_>| part.trigger.is_none() && definition.clauses[part.clause].is_assumption;
    let mut assumed = vec![Node::Const(true)];
    for part in definition.parts.iter().filter(is_assumed) {
        let before = assumed.len() as u32 - 1;
        let root = append(&mut assumed, part, part.nodes.len() as u32 - 1, true);
        assumed.push(Node::And(before, root));
    }
    let mut goals = Vec::new();
    for (place, part) in definition.parts.iter().enumerate().filter(|(_, part)| !is_assumed(part)) {
        let truth = part.trigger.is_some();
        let purpose = if truth { Purpose::Fires(place) } else { Purpose::Breaks(part.clause) };
        let mut conjuncts = vec![part.nodes.len() as u32 - 1];
        while let Some(conjunct) = conjuncts.pop() {
            if let (Node::And(f, g), false) = (part.nodes[conjunct as usize], truth) {
                conjuncts.extend([g, f]);
                continue;
            }
            let mut nodes = assumed.clone();
            let root = append(&mut nodes, part, conjunct, truth);
            let state =
                sought_state(&nodes, root).filter(|_| assumed.len() == 1 && definition.memory == 0);
            nodes.push(Node::And(assumed.len() as u32 - 1, root));
            goals.push(Goal { purpose, nodes, state });
        }
    }
    // Without assumptions, every path of a finite model starts some fair, endless run.
    if assumed.len() > 1 || definition.is_finite {
        if definition.is_finite {
            // It must end, which a formula that is already true would not wait for.
            let last = assumed.len() as u32 - 1;
            assumed.extend([Node::Const(false), Node::Next(Force::Weak, 1, last + 1)]);
            assumed
                .extend([Node::Until(Force::Strong, None, 0, last + 2), Node::And(last, last + 3)]);
        }
        goals.push(Goal { purpose: Purpose::Exists, nodes: assumed, state: None });
    }
    goals
}

fn sought_state(nodes: &[Node], root: u32) -> Option<(u32, bool)> {
    let Node::Until(Force::Strong, None, f, g) = nodes[root as usize] else { return None };
    match (nodes[f as usize], nodes[g as usize]) {
        (Node::Const(true), Node::Condition(bit, truth)) => Some((bit, truth)),
        _ => None,
    }
}

/// Adds the formula at `root` of `part`, or its negation, and gives its new place.
fn append(nodes: &mut Vec<Node>, part: &Part<'_>, root: u32, truth: bool) -> u32 {
    let mut places = vec![None; root as usize + 1];
    places[root as usize] = Some(0);
    for place in (0..=root as usize).rev() {
        let operands = places[place].into_iter().flat_map(|_| part.nodes[place].operands());
        operands.for_each(|operand| places[operand as usize] = Some(0));
    }
    let force = |force| if (force == Force::Weak) == truth { Force::Weak } else { Force::Strong };
    for place in 0..=root as usize {
        if places[place].is_none() {
            continue;
        }
        let of = |operand: u32| places[operand as usize].unwrap_or_default();
        nodes.push(match (part.nodes[place], truth) {
            (Node::Const(value), _) => Node::Const(value == truth),
            (Node::Condition(bit, value), _) => {
                Node::Condition(64 * part.letter as u32 + bit, value == truth)
            }
            (Node::And(f, g), true) | (Node::Or(f, g), false) => Node::And(of(f), of(g)),
            (Node::And(f, g) | Node::Or(f, g), _) => Node::Or(of(f), of(g)),
            (Node::Next(own, steps, f), _) => Node::Next(force(own), steps, of(f)),
            (Node::Previous(own, steps, f), _) => Node::Previous(force(own), steps, of(f)),
            (Node::Until(own, window, f, g), _) => Node::Until(force(own), window, of(f), of(g)),
            (Node::Since(own, window, f, g), _) => Node::Since(force(own), window, of(f), of(g)),
        });
        places[place] = Some(nodes.len() as u32 - 1);
    }
    nodes.len() as u32 - 1
}
