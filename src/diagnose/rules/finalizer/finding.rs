//! What a check sees, and what it returns.

use std::time::Duration;

use crate::catalog::{Entry, Hint, Situation};
use crate::diagnose::rule::{RuleContext, YOUNG};
use crate::inspect::cleanup::Cleanup;
use crate::inspect::related::Edge;
use crate::inspect::related::users::Guard;
use crate::inspect::signals::{Signal, Tone, mentions};
use crate::model::{Advice, Blocker, Cause, Hold, Lock};

/// The time that a controller which shows signs of life gets to finish.
pub const WORKING: Duration = Duration::from_secs(600);
/// Once something else is out of its way, a controller that runs gets this long for the work that it could not begin.
const ITS_TURN: Duration = Duration::from_secs(300);

/// How well a finding is borne out, weakest first. It chooses the headline, and has no bearing on the price.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// It only adds to the price.
    Aside,
    Fallback,
    Statement,
    /// The deletion is young.
    Age,
    /// The finalizer's name.
    Name,
    Inference,
    Progress,
    /// A statement reads like an error.
    Wording,
    /// Another object is still going, or still uses this one.
    Edge,
    /// Another of its locks comes first.
    Turn,
    Failure,
    Fact,
}

pub struct Finding {
    pub support: Support,
    pub blocker: Blocker,
}

impl Finding {
    /// Its hold where another finding leads. A bare statement then only may be one.
    pub fn hold_beside(&self) -> Hold {
        match (self.support, self.blocker.hold) {
            (Support::Statement, Hold::Protected) => Hold::Undecided,
            (_, hold) => hold,
        }
    }
}

impl Support {
    pub fn of(self, blocker: Blocker) -> Option<Finding> {
        Some(Finding { support: self, blocker })
    }

    /// An aside, unless it `leads`.
    pub fn when(self, leads: bool) -> Self {
        if leads { self } else { Self::Aside }
    }
}

pub struct Facts<'a> {
    pub cleanup: &'a Cleanup,
    pub context: &'a RuleContext<'a>,
}

impl std::ops::Deref for Facts<'_> {
    type Target = Cleanup;

    fn deref(&self) -> &Cleanup {
        self.cleanup
    }
}

impl Facts<'_> {
    pub fn who(&self) -> &str {
        &self.controller.name
    }

    pub fn lock(&self, finding: &'static str) -> Lock {
        self.context.lock(Cause::Finalizer, finding)
    }

    /// For a hold that its controller may lift by itself, once something else has gone.
    pub fn patient_lock(&self, cause: Cause, finding: &'static str) -> Lock {
        let lock = self.context.lock(cause, finding);
        if self.is_alive { lock.patience(ITS_TURN) } else { lock }
    }

    /// The time that a controller still has to show itself.
    pub fn young(&self) -> Option<Duration> {
        self.context.until_age(YOUNG).filter(|_| !self.context.other_blockers.is_on_dead_node)
    }

    pub fn is_overdue(&self) -> bool {
        self.context.age >= WORKING
    }

    /// A guess at the controller must not outweigh a signal, or cut short a young deletion.
    pub fn is_down(&self) -> bool {
        let has_spoken =
            self.signals.progress.is_some() || (self.signals.error().is_some() && !self.controller.is_crash_looping());
        self.controller.outage().is_some() && !(self.controller.is_guess && (has_spoken || self.young().is_some()))
    }

    pub fn wait(&self) -> Option<&Signal> {
        self.signals.statement().filter(|it| it.tone == Tone::Waiting)
    }

    pub fn name_of(&self, edge: &Edge) -> String {
        edge.other.id().seen_from(self.context.object.namespace())
    }

    /// The catalogue's advice whose condition holds, and then its general one.
    pub fn catalog_advice(&self, situation: Situation) -> Vec<Advice> {
        let hints = self
            .hints()
            .filter(|(hint, _)| hint.when.is_none_or(|it| it.includes(situation)))
            .map(|(hint, _)| &hint.fix);
        // The fix for a finalizer that waits for users is about those, and is given with them.
        let is_for_users = |entry: &Entry| !entry.used_by.is_empty() || Guard::named(self.context.name).is_some();
        let general = self.context.entry.iter().filter(|it| !is_for_users(it)).filter_map(|it| it.fix.as_ref());
        hints.chain(general).map(|fix| Advice::new(fix, [])).collect()
    }

    /// Those that ask for no words, and those whose words were said, with the signal that has them.
    pub fn hints(&self) -> impl Iterator<Item = (&Hint, Option<&Signal>)> {
        self.context.entry.iter().flat_map(|entry| &entry.advice).filter_map(|hint| {
            let said = self.signals.counted.iter().find(|it| mentions(it.words(), &[&hint.says.to_lowercase()]));
            (hint.says.is_empty() || said.is_some()).then_some((hint, said))
        })
    }

    pub fn read_the_log(&self) -> Option<Advice> {
        let command = self.controller.logs_command(self.agent.as_ref())?;
        Some(Advice::new("Read the controller's log:", [command]))
    }
}

pub fn say(advice: impl Into<String>) -> [Advice; 1] {
    [Advice::new(advice, [])]
}
