//! Takes a stateright model as it is.

use std::fmt::Debug;
use std::hash::Hash;

use super::Model;

/// A stateright model as a [`Model`]. Its own properties are not read, and a step out of its
/// boundary is not possible.
#[derive(Clone, Debug)]
pub struct Stateright<M>(pub M);

impl<M: stateright::Model + Sync> Model for Stateright<M>
where
    M::State: Clone + Eq + Hash + Debug + Send + Sync,
    M::Action: Clone + PartialEq + Debug,
{
    type State = M::State;
    type Action = M::Action;

    fn initial_states(&self) -> Vec<M::State> {
        self.0.init_states().into_iter().filter(|state| self.0.within_boundary(state)).collect()
    }

    #[inline]
    fn actions(&self, state: &M::State, actions: &mut Vec<M::Action>) {
        self.0.actions(state, actions);
    }

    #[inline]
    fn next_state(&self, state: &M::State, action: &M::Action) -> Option<M::State> {
        self.0.next_state(state, action.clone()).filter(|next| self.0.within_boundary(next))
    }
}
