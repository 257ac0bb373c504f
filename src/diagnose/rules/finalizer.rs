//! A finalizer that some controller must remove: who that is, whether it is alive, and why it has not.

use std::rc::Rc;
use std::time::Duration;

use indexmap::IndexMap;

use super::in_use::Use;
use crate::catalog::Entry;
use crate::diagnose::rule::{Around, JUST_BEGUN, Rule, YOUNG};
use crate::facts::controller::{self, Controller};
use crate::facts::evidence::{Activity, Explanation, Fault, events, explain, leaks, logs, references, status};
use crate::facts::holds::Deliberate;
use crate::facts::{Case, dependents, users};
use crate::model::{Advice, Blocker, Cause, Evidence, Hold, Object, Source, group_by, lead};

/// The time that a controller which shows signs of life gets to finish.
const WORKING: Duration = Duration::from_secs(600);
/// How long a report of progress holds, however old the deletion is.
const FRESH: Duration = Duration::from_secs(300);
const FAULTS_SHOWN: usize = 3;

pub struct Cleanup {
    controller: Rc<Controller>,
    /// Best first.
    faults: Vec<Fault>,
    explanation: Option<Explanation>,
    activity: Option<Activity>,
    /// The time for which `activity` still counts.
    fresh_for: Option<Duration>,
    deliberate: Option<Deliberate>,
    /// None if they could not be listed.
    users: Option<Vec<Object>>,
    /// What it owns, or has had deleted.
    parts: Vec<Object>,
    origin: Option<Evidence>,
    is_fully_read: bool,
    is_in_dying_namespace: bool,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    Deliberate,
    InUse(Use),
    ControllerDown,
    ProtectedOutside,
    Failing,
    WaitsLikeTheOthers(Hold),
    WaitsItsTurn,
    WaitsForParts,
    AtWork(Duration),
    JustBegun(Duration),
    Unreadable,
    Ignored,
    Abandoned,
}

impl Rule for Cleanup {
    type Finding = Finding;

    async fn gather(case: Case<'_>, name: &str) -> Self {
        let entry = case.entry(name);
        let entry = entry.as_deref();
        let (events, controller, related, users, owned, is_in_dying_namespace) = tokio::join!(
            case.events(),
            controller::find(case, name, entry),
            references::examine(case, name, entry),
            users::before_cleanup(case, name, entry),
            dependents::awaited_by_controller(&case, case.object),
            case.is_terminating(case.object.namespace()),
        );
        let seen_events = events.as_deref().unwrap_or_default();
        let mut faults = events::faults(case, seen_events, name, entry);
        faults.extend(status::faults(case));
        faults.retain(|fault| !fault.belongs_to_another(case, name));
        faults.extend(logs::faults(case, &controller.pods).await.into_iter().chain(related.faults));
        faults.sort_by_key(|fault| (fault.is_doubtful, !fault.is_recent));

        let activities = events::activity(case, seen_events, name, entry).into_iter().chain(status::activity(case));
        let activity = activities.rev().max_by_key(|activity| activity.time);
        let fresh_for =
            activity.as_ref().and_then(|it| FRESH.checked_sub(case.since(it.time))).filter(|it| !it.is_zero());
        if let Some(activity) = activity.as_ref().filter(|_| fresh_for.is_some() || case.age() < WORKING) {
            // Trouble from before the deletion, or before the latest progress, says little about a cleanup under way.
            let is_overtaken = |fault: &Fault| activity.is_news && fault.time.is_some_and(|time| time < activity.time);
            faults.retain(|fault| fault.is_recent && !is_overtaken(fault));
        }
        let parts: IndexMap<String, Object> =
            owned.into_iter().chain(related.deleting).map(|part| (part.uid().to_owned(), part)).collect();
        Self {
            explanation: explain::first(case, &faults, entry, is_in_dying_namespace),
            deliberate: Deliberate::of(case.object, name, entry, &faults),
            users: users.ok(),
            parts: parts.into_values().collect(),
            origin: leaks::origin(case.object, name),
            is_fully_read: events.is_ok() && !controller.is_unreadable(),
            controller,
            faults,
            activity,
            fresh_for,
            is_in_dying_namespace,
        }
    }

    fn leads_to(&self, _: &Around<'_>) -> Vec<&Object> {
        match (&self.deliberate, self.users.as_deref()) {
            (Some(_), _) | (_, None) => Vec::new(),
            (_, Some([])) => self.parts.iter().collect(),
            (_, Some(users)) => users.iter().collect(),
        }
    }

    fn judge(&self, around: &Around<'_>) -> Option<Finding> {
        let (controller, ahead) = (&self.controller, around.ahead);
        let young = around.until_age(YOUNG).filter(|_| !ahead.is_on_dead_node);
        let working = around.until_age(WORKING);
        let is_failing = self.fault().is_some_and(|fault| fault.is_recent || young.is_none());
        let is_alive = controller.is_running() || self.activity.is_some();
        // A guess must not outweigh an error or a report of progress, or cut short a young deletion.
        let is_guess_all_there_is = !is_failing && young.is_none() && self.fresh_for.is_none();
        let is_down = controller.outage().is_some() && (!controller.is_guess || is_guess_all_there_is);
        let waits_its_turn = (ahead.hold == Some(Hold::Chain) && (is_alive || around.entry.is_some()))
            || (ahead.hold.is_some() && ahead.is_on_dead_node && is_alive);

        Some(if ahead.goes_last {
            Finding::WaitsItsTurn
        } else if self.deliberate.is_some() {
            Finding::Deliberate
        } else if let Some(usage) = Use::judge(self.users.as_deref(), around) {
            Finding::InUse(usage)
        } else if is_down {
            Finding::ControllerDown
        } else if is_failing && self.explanation.as_ref().is_some_and(Explanation::is_protection) {
            Finding::ProtectedOutside
        } else if is_failing {
            Finding::Failing
        } else if let Some(hold) = ahead.in_good_order() {
            Finding::WaitsLikeTheOthers(hold)
        } else if waits_its_turn {
            Finding::WaitsItsTurn
        } else if is_alive && lead(&around.below).is_some() {
            Finding::WaitsForParts
        } else if let Some(left) = working.filter(|_| is_alive).max(self.fresh_for) {
            Finding::AtWork(left)
        } else if let Some(left) = young {
            Finding::JustBegun(left)
        } else if working.is_some() && !self.is_fully_read && !ahead.is_on_dead_node {
            Finding::Unreadable
        } else if controller.is_running() {
            Finding::Ignored
        } else {
            Finding::Abandoned
        })
    }

    fn describe(&self, finding: Finding, around: &Around<'_>) -> Blocker {
        let (who, name) = (&self.controller.name, around.name);
        let lock = around.lock(Cause::Finalizer, finding);
        let blocker = match finding {
            Finding::Deliberate => return self.deliberate(around).evidence(self.evidence(around)),
            Finding::InUse(usage) => {
                return usage.describe(self.users.as_deref(), around).evidence(self.evidence(around));
            }
            Finding::WaitsItsTurn => {
                let lock = lock.label(format!("finalizer {name}, which waits its turn"));
                return lock.is(Hold::Blameless, format!("its finalizer {name} waits its turn"));
            }
            Finding::WaitsForParts => {
                return lock
                    .is(Hold::Chain, format!("{who} waits for objects that belong to it"))
                    .evidence(self.evidence(around));
            }
            Finding::ControllerDown => {
                let outage = self.controller.outage().unwrap_or_default();
                lock.culprit(&self.controller.identity())
                    .is(Hold::Stuck, format!("{who} {outage}, so nothing removes its finalizer"))
            }
            Finding::Failing | Finding::ProtectedOutside => {
                let hold = if matches!(finding, Finding::Failing) { Hold::Stuck } else { Hold::Protected };
                let explained = self.explanation.as_ref();
                let error = explained.map(|it| &it.message).or(self.fault().map(|fault| &fault.gist));
                let summary = explained.map(|it| it.summary.clone()).or(self.fault().and_then(|it| it.summary.clone()));
                let failing = format!("{who} fails to clean up after it");
                lock.error(error.map_or("", String::as_str)).in_general(&failing).is(hold, summary.unwrap_or(failing))
            }
            Finding::WaitsLikeTheOthers(hold) => {
                lock.is(hold, format!("its finalizer {name} may be waiting for the same thing"))
            }
            Finding::AtWork(left) => {
                lock.is(Hold::Progressing { left }, format!("{who} shows signs of life and reports no error"))
            }
            Finding::JustBegun(left) => lock.is(Hold::Progressing { left }, JUST_BEGUN),
            Finding::Unreadable => {
                lock.is(Hold::Undecided, format!("whether {who} is still working on it could not be read"))
            }
            Finding::Ignored => {
                lock.is(Hold::Stuck, format!("{who} is running, but has not removed its finalizer {name}"))
            }
            Finding::Abandoned => {
                lock.is(Hold::Stuck, format!("nothing shows that its finalizer {name} will be removed"))
            }
        };
        let advice = self.advice(finding, blocker.hold, around);
        blocker.evidence(self.evidence(around)).advice(advice)
    }
}

pub fn purpose(entry: Option<&Entry>) -> String {
    match entry {
        Some(entry) => format!("This finalizer {}.", entry.purpose),
        None => "A finalizer keeps the object until a controller has cleaned up after it.".into(),
    }
}

impl Cleanup {
    fn fault(&self) -> Option<&Fault> {
        self.faults.first().filter(|fault| !fault.is_doubtful)
    }

    pub fn evidence(&self, around: &Around<'_>) -> Vec<Evidence> {
        let mut all = vec![Evidence::new(Source::Catalog, purpose(around.entry.as_deref()))];
        all.extend_from_slice(&self.controller.evidence);
        if let Some(Deliberate::Blocked(sign) | Deliberate::InUse(Some(sign))) = &self.deliberate {
            all.extend(self.faults.iter().all(|fault| fault.evidence != *sign).then(|| sign.clone()));
        }
        // The best from each source first, so that repeats of one error do not crowd out its reason.
        let by_source = group_by(&self.faults, |fault| fault.evidence.source as u8);
        let repeats = by_source.iter().flat_map(|same| &same[1..]);
        let shown = by_source.iter().map(|same| &same[0]).chain(repeats).take(FAULTS_SHOWN.max(by_source.len()));
        all.extend(shown.map(|fault| {
            let explained = self.explanation.as_ref().filter(|it| it.message == fault.evidence.message);
            Evidence { brief: explained.and_then(|it| it.brief.clone()), ..fault.evidence.clone() }
        }));
        all.extend(self.origin.clone());
        all.extend(self.activity.as_ref().filter(|_| self.fault().is_none()).map(|it| it.evidence.clone()));
        all
    }

    fn deliberate(&self, around: &Around<'_>) -> Blocker {
        let (who, name) = (&self.controller.name, around.name);
        let fix = around.entry.as_ref().and_then(|entry| entry.fix.clone());
        let sign = self.deliberate.as_ref().unwrap_or(&Deliberate::ProtectiveName);
        let lock = around.lock(Cause::Finalizer, sign);
        let (lock, summary, fix) = match sign {
            Deliberate::Marked { key, fix } => {
                (lock.culprit(key), format!("{who} holds it on purpose, because it is marked {key}"), Some(fix.clone()))
            }
            Deliberate::Paused(by) => (
                lock.culprit(by),
                format!("it is paused by {by}, so {who} leaves it alone"),
                Some(
                    "Find out why it was paused. Once it is resumed, the controller carries out the deletion for real."
                        .into(),
                ),
            ),
            Deliberate::Protects(what) => (lock, format!("its finalizer protects {what}"), fix),
            Deliberate::ProtectiveName => (
                lock,
                format!("by its name, the finalizer {name} is there to protect it"),
                Some("Ask whoever added that finalizer whether the object may go.".into()),
            ),
            Deliberate::Blocked(_) => (
                lock,
                format!("{who} refuses to delete it for now"),
                fix.or(Some("Clear what its condition names. The deletion then goes on by itself.".into())),
            ),
            Deliberate::InUse(_) => (lock, format!("{who} keeps it while it is in use"), fix),
        };
        lock.is(Hold::Protected, summary).advice(fix.map(|fix| Advice::new(fix, [])))
    }

    fn advice(&self, finding: Finding, hold: Hold, around: &Around<'_>) -> Vec<Advice> {
        let controller = &self.controller;
        let fix = around.entry.as_ref().and_then(|entry| entry.fix.as_deref());
        let is_failing = matches!(finding, Finding::Failing | Finding::ProtectedOutside);
        let mut all =
            Vec::from_iter(controller.repair.clone().filter(|_| !controller.is_guess || self.fault().is_none()));
        all.extend(self.explanation.as_ref().filter(|_| is_failing).map(|it| it.advice.clone()));
        if hold == Hold::Stuck {
            if all.is_empty() {
                let own = self.faults.iter().find_map(|fault| fault.advice.clone());
                all.extend(own.or_else(|| self.stock_advice(fix.is_some(), around.object.namespace())));
            }
            // Whatever else was advised, this is where the catalogue says how to keep what the cleanup would delete.
            all.extend(fix.map(|fix| Advice::new(fix, [])));
        }
        all.extend(controller.logs_command().map(|command| Advice::new("Read the controller's log:", [command])));
        all
    }

    fn stock_advice(&self, has_fix: bool, home: &str) -> Option<Advice> {
        let (controller, who) = (&self.controller, &self.controller.name);
        let summary = if self.fault().is_some() {
            (!has_fix).then_some("Correct that error. The deletion then finishes by itself.")?.to_owned()
        } else if controller.is_running() {
            return (!has_fix).then(|| controller.restart());
        } else if controller.is_hidden {
            format!("Check that {who} is running. On a managed cluster, ask the provider.")
        } else {
            let closed = format!(", outside namespace {home}, where nothing can start any more");
            let place = if self.is_in_dying_namespace { closed.as_str() } else { "" };
            format!("If {who} should be running, start or reinstall it{place}. It then cleans up and lets go.")
        };
        Some(Advice::new(summary, []))
    }
}
