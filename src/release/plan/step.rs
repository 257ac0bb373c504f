//! A write with its harms. There is no other way to make one, so nothing can be offered or run unpriced.

use std::ops::Deref;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::moves::Move;
use crate::impact::{overruling, risk};
use crate::model::{Action, Harm, HarmKind, Harms, Intent, Leftover, Object, Risk, Risks, Status, TemporaryChange};

#[derive(Debug, Clone)]
pub struct Step {
    /// Shared, since a step is copied at every stage of a run.
    planned: Rc<Move>,
    harms: Rc<[Harm]>,
    /// Of deleting its namespace again, where that has to be recreated for it.
    pub(super) harms_of_change: Rc<[Harm]>,
    pub status: Status,
    /// Why it was skipped or failed.
    pub reason: Option<String>,
}

impl Deref for Step {
    type Target = Move;

    fn deref(&self) -> &Move {
        &self.planned
    }
}

/// The writes whose harms `Step::new` needs for these moves.
pub fn intents<'a>(moves: impl IntoIterator<Item = &'a Move>) -> Vec<Intent> {
    let writes = moves.into_iter().flat_map(|it| {
        [(it.action(), it.object())].into_iter().chain(recreated(it).map(|namespace| (&Action::Delete, namespace)))
    });
    let unique: IndexMap<(String, &Action), &Object> =
        writes.map(|(action, object)| ((object.id().path(), action), object)).collect();
    unique.into_iter().map(|((_, action), object)| Intent { action: action.clone(), object: object.clone() }).collect()
}

fn recreated(planned: &Move) -> Option<&Object> {
    planned
        .remedy
        .temporary_changes
        .iter()
        .find_map(|it| if let TemporaryChange::Namespace(namespace) = it { Some(namespace) } else { None })
}

impl Step {
    pub fn new(planned: Move, harms: &Harms) -> Self {
        let of_holds = planned.overruled.iter().filter_map(|hold| overruling(*hold, planned.action()));
        let own = of_holds.chain(harms.of(planned.action(), planned.object())).collect();
        let of_change = recreated(&planned).map(|namespace| harms.of(&Action::Delete, namespace));
        Self { harms_of_change: of_change.unwrap_or_default().into(), ..Self::with(planned, own) }
    }

    pub(super) fn with(planned: Move, harms: Vec<Harm>) -> Self {
        let harms = Harm::merged(&harms).into();
        Self { planned: Rc::new(planned), harms, harms_of_change: Rc::default(), status: Status::Planned, reason: None }
    }

    pub fn harms(&self) -> &[Harm] {
        &self.harms
    }

    pub fn leftovers(&self) -> IndexSet<&Leftover> {
        self.harms.iter().flat_map(|harm| &harm.leftovers).collect()
    }

    pub fn own_risks(&self) -> Risks {
        self.harms.iter().filter_map(risk).collect()
    }

    /// Its own risks, and those of its temporary changes.
    pub fn risks(&self) -> Risks {
        let is_exempt =
            self.remedy.temporary_changes.iter().any(|change| matches!(change, TemporaryChange::Exemption { .. }));
        let exemption = is_exempt.then(exempting);
        self.harms.iter().chain(self.harms_of_change.iter()).chain(&exemption).filter_map(risk).collect()
    }

    pub fn grave_risks(&self) -> Risks {
        self.risks().into_iter().filter(|risk| *risk != Risk::Leak).collect()
    }

    /// Equal for steps that can be shown as one.
    pub fn likeness(&self) -> String {
        let of_its_own = || format!("{}|{:?}|{:?}", self.object().ty.qualified(), self.cause, self.action());
        format!("{}|{}", self.controller.clone().unwrap_or_else(of_its_own), self.sort())
    }

    /// Equal for steps that do the same sort of thing at the same risk.
    pub fn sort(&self) -> String {
        format!("{}|{:?}|{}", self.action().name(), self.risks(), self.remedy.refusal.is_some())
    }

    /// Pins it to a newer state of the same object.
    pub fn pin_to(&mut self, object: Object) {
        Rc::make_mut(&mut self.planned).remedy.object = object;
    }

    pub fn cure(&mut self, uids: Vec<String>) {
        if self.cures != uids {
            Rc::make_mut(&mut self.planned).cures = uids;
        }
    }

    /// Has an exemption speak of these objects alone.
    pub fn narrow_to(&mut self, own: Vec<String>) {
        if matches!(self.action(), Action::Exempt { .. })
            && let Action::Exempt { uids, .. } = &mut Rc::make_mut(&mut self.planned).remedy.action
        {
            *uids = own;
        }
    }
}

pub(super) fn exempting() -> Harm {
    let sentence = "For a moment, the webhook does not see what is being released.";
    Harm::new(HarmKind::SkipsAdmission, sentence)
}
