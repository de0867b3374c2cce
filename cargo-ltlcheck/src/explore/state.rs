//! What the user has chosen so far, and the actions that change it.
//!
//! Everything goes by name, so that it outlives an edit of the spec.

use std::collections::{BTreeMap, BTreeSet};

use ltl_core::spec::{Property, Role, Spec};
use serde::{Deserialize, Serialize};

use super::save::Example;
use crate::diagnostic::Diagnostic;
use crate::typed;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub spec: String,
    /// That of the file which the page shows.
    pub version: String,
    /// The trace which the page shows.
    pub trace: Option<String>,
    /// Those that differ from their role's.
    pub modes: BTreeMap<String, Mode>,
    pub pins: Vec<Pin>,
    /// How many steps there are and where the loop starts, once the user has said.
    pub shape: Option<(u32, Option<u32>)>,
    /// The name and text of each formula that is being tried.
    pub tries: Vec<(String, String)>,
    /// The properties whose subformulas are shown.
    pub open: BTreeSet<String>,
    /// Whether the user plays against the spec's winner. The pins are then the user's moves, which
    /// repeat as the shape says.
    pub is_game: bool,
}

/// What the trace must make of a property.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    On,
    Off,
    Violate,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pin {
    pub signal: String,
    pub step: u32,
    /// As text. An empty one releases the cell.
    #[serde(default)]
    pub value: String,
}

/// A field `value` is filled in by the page, from the control that has the action.
#[derive(Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Action {
    /// The page has been opened, and asks for this spec if there is one of that name.
    Load {
        value: String,
    },
    Choose {
        value: String,
    },
    /// Has the file changed?
    Poll,
    Restart,
    /// Begins a game.
    Play,
    Switch {
        property: String,
        mode: Mode,
    },
    Toggle {
        property: String,
    },
    Pin(Pin),
    ReleaseAll,
    Shape {
        shape: Option<(u32, Option<u32>)>,
    },
    Try {
        value: String,
    },
    Forget {
        property: String,
    },
    Save(Example),
}

impl State {
    pub fn mode(&self, property: &Property) -> Mode {
        let usual = if matches!(property.role, Role::Assume | Role::Require) {
            Mode::On
        } else {
            Mode::Off
        };
        let chosen = self.modes.get(&property.name).copied();
        chosen.filter(|&mode| mode != Mode::Violate || !property.role.is_example()).unwrap_or(usual)
    }

    pub fn restart(&mut self) {
        *self = Self { spec: self.spec.clone(), version: self.version.clone(), ..Self::default() };
    }

    /// An action that makes no sense for `spec` changes nothing.
    pub fn apply(&mut self, action: &Action, spec: &mut Spec) -> Result<(), Vec<Diagnostic>> {
        match action {
            Action::Load { .. } | Action::Choose { .. } | Action::Poll | Action::Save(_) => {}
            Action::Restart => self.restart(),
            Action::Play => {
                self.restart();
                (self.is_game, self.shape) = (true, Some((1, Some(0))));
            }
            Action::Switch { property, mode } => _ = self.modes.insert(property.clone(), *mode),
            Action::Toggle { property } if self.open.remove(property) => {}
            Action::Toggle { property } => _ = self.open.insert(property.clone()),
            Action::Pin(pin) => {
                let is_release = pin.value.trim().is_empty();
                if !is_release {
                    super::scene::resolve(spec, pin).map_err(Diagnostic::bad_input)?;
                }
                self.pins.retain(|old| (&old.signal, old.step) != (&pin.signal, pin.step));
                self.pins.extend((!is_release).then(|| pin.clone()));
            }
            Action::ReleaseAll => self.pins.clear(),
            Action::Shape { shape } => {
                self.shape = *shape;
                self.pins.retain(|pin| shape.is_none_or(|(steps, _)| pin.step < steps));
            }
            Action::Try { value } => {
                typed::further(spec, "formula", Role::Possible, value)?;
                let is_taken = |name: &String| {
                    self.tries.iter().any(|it| it.0 == *name)
                        || spec.properties.iter().any(|it| it.name == *name)
                };
                let name = (1..)
                    .map(|number| format!("try {number}"))
                    .find(|it| !is_taken(it))
                    .unwrap_or_default();
                self.modes.insert(name.clone(), Mode::On);
                self.open.insert(name.clone());
                self.tries.push((name, value.clone()));
            }
            Action::Forget { property } => self.tries.retain(|(name, _)| name != property),
        }
        Ok(())
    }
}
