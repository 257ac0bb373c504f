//! What the parts of a forecast have found.

use indexmap::IndexSet;

use super::model::{Cure, Hang, Precedence};
use crate::model::{Advice, Object};

#[derive(Default)]
pub struct Findings {
    pub hangs: Vec<Hang>,
    pub precedences: IndexSet<Precedence>,
    pub additions: Vec<Object>,
}

impl Findings {
    pub fn hang(&mut self, object: &Object, cure: Cure, reason: &str, advice: impl IntoIterator<Item = Advice>) {
        self.hangs.push(Hang { object: object.id(), reason: reason.into(), cure, advice: Vec::from_iter(advice) });
    }

    pub fn needs(&mut self, first: &Object, then: &Object) {
        self.precedences.insert(Precedence::Needs(first.uid().into(), then.uid().into()));
    }

    pub fn holds(&mut self, first: &Object, then: &Object) {
        self.precedences.insert(Precedence::Holds(first.uid().into(), then.uid().into()));
    }

    pub fn extend(&mut self, other: Self) {
        self.hangs.extend(other.hangs);
        self.precedences.extend(other.precedences);
        self.additions.extend(other.additions);
    }
}
