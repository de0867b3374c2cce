//! Finds bools that are really one enum: exactly one of them holds at each step.
//!
//! Left alone, they would fill the list with pairs that exclude each other. The search is for an exact
//! cover of the steps, which branches on the first step that is not covered yet (Knuth, 2000).

use super::instances::World;
use super::propositions::Propositions;
use crate::batch::Bits;
use crate::formula::{Formula, Formulas, Node};

/// How often one must take over from another before they count as states. Atoms that between them
/// are the whole log need no such evidence.
pub(super) const LEAST_CHANGES: usize = 16;

/// How many atoms are tried in all.
const MAX_TRIES: usize = 4096;

/// Three or more atoms of which exactly one holds at each step.
pub(super) struct States {
    pub atoms: Vec<usize>,
    /// How often one takes over from another.
    pub changes: usize,
}

impl States {
    /// Sets that share no atom.
    pub fn find(formulas: &Formulas, propositions: &Propositions, world: &World) -> Vec<Self> {
        let is_free = |&atom: &usize| matches!(formulas[propositions.atoms[atom]], Node::Signal(_));
        let mut free: Vec<usize> = (0..propositions.atoms.len()).filter(is_free).collect();
        let (mut found, mut tries) = (Vec::new(), MAX_TRIES);
        while let Some(mut states) =
            cover(world, &mut Vec::new(), world.layout.steps(), &free, &mut tries)
        {
            states.atoms.sort_unstable();
            free.retain(|atom| !states.atoms.contains(atom));
            found.push(states);
        }
        found
    }

    /// That exactly one holds at each step.
    pub fn invariant(&self, formulas: &mut Formulas, propositions: &Propositions) -> Formula {
        let mut atoms = self.atoms.iter().map(|&atom| propositions.atoms[atom]);
        let (mut earlier, mut rules) = (formulas.any(atoms.next()), Vec::new());
        for atom in atoms {
            let none = formulas.not(earlier);
            rules.push(formulas.implies(atom, none));
            earlier = formulas.or(earlier, atom);
        }
        let rules = formulas.all([earlier].into_iter().chain(rules));
        formulas.always(rules)
    }
}

/// Adds some of `free` to `chosen` that cover the `open` steps. It recurses once for each.
fn cover(
    world: &World,
    chosen: &mut Vec<usize>,
    open: &Bits,
    free: &[usize],
    tries: &mut usize,
) -> Option<States> {
    let row = |atom: usize| &world.literals[2 * atom];
    let Some(step) = open.members().next() else {
        let changes =
            chosen.iter().map(|&it| (&world.layout.next(row(it)) - row(it)).count()).sum();
        let is_whole = 2 * chosen.len() + 2 == world.literals.len();
        return (chosen.len() > 2 && (changes >= LEAST_CHANGES || is_whole))
            .then(|| States { atoms: chosen.clone(), changes });
    };
    free.iter().filter(|&&atom| row(atom).has(step) && row(atom).is_within(open)).find_map(
        |&atom| {
            *tries = tries.checked_sub(1)?;
            chosen.push(atom);
            let found = cover(world, chosen, &(open - row(atom)), free, tries);
            chosen.pop();
            found
        },
    )
}
