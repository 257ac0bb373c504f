//! A finalizer that some controller must remove: who that is, whether it is alive, and why it has not.

use std::time::Duration;

use super::{debris, owners, users};
use crate::catalog::{Entry, fits};
use crate::diagnose::case::{Case, JUST_BEGUN, YOUNG};
use crate::diagnose::controller::{self, Controller};
use crate::diagnose::evidence::{Fault, events, explain, leaks, logs, references, status};
use crate::model::{Advice, Blocker, Cause, Hold, Json, Risk, Source, group_by, lead};

/// The time that a controller which shows signs of life gets to finish.
const WORKING: Duration = Duration::from_secs(600);
const FAULTS_SHOWN: usize = 3;

/// The state of the object's other locks, which this finalizer's controller may be waiting for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ahead {
    hold: Option<Hold>,
    dead_node: bool,
}

impl Ahead {
    pub fn of(locks: &[Blocker], dead_node: bool) -> Self {
        let is_chain = locks.iter().any(|lock| lock.hold == Hold::Chain);
        let is_deliberate = |hold: &Hold| matches!(hold, Hold::Protected | Hold::Progressing { .. });
        let hold = lead(locks).map(|leader| leader.hold);
        Self { hold: hold.filter(is_deliberate).or(if is_chain { Some(Hold::Chain) } else { hold }), dead_node }
    }

    /// For a finalizer that is known to be handled only after these.
    pub fn behind(locks: &[Blocker]) -> Self {
        let hold = Self::of(locks, false).hold;
        Self { hold: if hold == Some(Hold::Stuck) { Some(Hold::Chain) } else { hold }, dead_node: false }
    }
}

/// The finalizer with the price of removing it, as the catalogue has it.
pub fn priced(case: &Case<'_>, name: &str) -> Blocker {
    let mut blocker = Blocker::for_finalizer(Cause::Finalizer, &case.object, name);
    let entry = case.catalog.find(name, &case.object.ty.kind);
    let Some(remedy) = &mut blocker.remedy else { return blocker };
    match entry {
        Some(entry) => {
            remedy.risks.extend(entry.risk());
            remedy.mention(&entry.loss);
            remedy.together.clone_from(&entry.together);
        }
        None => remedy
            .costs(Risk::Leak, "Whatever it would have cleaned up, in the cluster or outside it, may stay behind."),
    }
    if !remedy.risks.is_empty() {
        remedy.leftovers = leaks::identify(&case.object, entry);
    }
    blocker
}

pub async fn examine(case: &Case<'_>, name: &str, ahead: Ahead) -> Blocker {
    let entry = case.catalog.find(name, &case.object.ty.kind);
    let mut blocker = priced(case, name);
    let (events, controller, related, users, dependents) = tokio::join!(
        case.events(),
        controller::find(case, name, entry),
        references::examine(case, name, entry),
        users::of_catalog_entry(case, entry),
        owners::known_dependents(case),
    );
    let logged = logs::faults(case, &controller).await;
    let seen_events = events.as_deref().unwrap_or_default();
    let mut faults = events::faults(case, seen_events, entry);
    faults.extend(status::faults(case));
    faults.retain(|fault| !fault.belongs_to_another(case, name));
    faults.extend(logged.into_iter().chain(related.faults));
    faults.sort_by_key(|fault| !fault.is_recent);

    // Trouble from before the deletion says little about a cleanup that is visibly under way.
    let activity = events::activity(case, seen_events).or_else(|| status::activity(case));
    if activity.is_some() && case.until_age(WORKING).is_some() {
        faults.retain(|fault| fault.is_recent);
    }
    blocker.note(Source::Catalog, purpose(entry));
    blocker.evidence.extend(controller.evidence.iter().cloned());
    // The best from each source first, so that repeats of one error do not crowd out its reason.
    let by_source = group_by(&faults, |fault| fault.evidence.source as u8);
    let shown = by_source.iter().map(|same| same[0]).chain(by_source.iter().flat_map(|same| same[1..].iter().copied()));
    blocker.evidence.extend(shown.take(FAULTS_SHOWN.max(by_source.len())).map(|fault| fault.evidence.clone()));
    blocker.evidence.extend(leaks::origin(&case.object, name));
    if entry.is_some_and(|entry| is_deliberate(case, entry, &faults, &mut blocker)) {
        return blocker;
    }
    if users::hold(case, &mut blocker, users).await {
        blocker.advice.extend(entry.and_then(|entry| entry.fix.as_ref()).map(|fix| Advice::new(fix, [])));
        return blocker;
    }
    // A listing searches only some namespaces for dependents, so for a steady answer it follows none.
    let owned = dependents.iter().filter(|dependent| case.for_release && !dependent.ty.is_built_in());
    let below: indexmap::IndexMap<&str, _> =
        owned.chain(&related.deleting).map(|object| (object.uid(), object)).collect();
    blocker.blockers.extend(case.follow(below.into_values()).await);

    let facts = Facts {
        controller: &controller,
        faults: &faults,
        is_alive: controller.is_running() || activity.is_some(),
        is_fully_read: events.is_ok() && !controller.is_unreadable(),
        ahead,
        entry,
    };
    if faults.is_empty() {
        blocker.evidence.extend(activity);
    }
    judge(case, &facts, &mut blocker);
    if !matches!(blocker.hold, Hold::Blameless | Hold::Chain) {
        advise(case, &facts, &mut blocker);
    }
    blocker
}

struct Facts<'a> {
    controller: &'a Controller,
    faults: &'a [Fault],
    is_alive: bool,
    is_fully_read: bool,
    ahead: Ahead,
    entry: Option<&'a Entry>,
}

pub fn purpose(entry: Option<&Entry>) -> String {
    match entry {
        Some(entry) => format!("This finalizer {}.", entry.purpose),
        None => "A finalizer keeps the object until a controller has cleaned up after it.".into(),
    }
}

/// Judges the blocker `protected` if the object says that it is held on purpose.
fn is_deliberate(case: &Case<'_>, entry: &Entry, faults: &[Fault], blocker: &mut Blocker) -> bool {
    let object = &case.object;
    for held in &entry.held_by {
        let labels = object.meta.labels.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        let mut marks = object.annotations().chain(labels);
        if let Some((key, _)) = marks.find(|(key, value)| fits(&held.key, key) && value.contains(&held.contains)) {
            blocker.judge(Hold::Protected, format!("{} holds it on purpose, because it is marked {key}", entry.owner));
            blocker.advise(&held.fix, []);
            return true;
        }
    }
    let has_condition = |is_it: &dyn Fn(&serde_json::Value) -> bool| {
        object.items("status.conditions").iter().any(|condition| condition.text("status") == "True" && is_it(condition))
    };
    let guards_data = entry.risk() == Some(Risk::DataLoss) && has_condition(&|it| it.text("type").contains("Blocked"));
    let is_in_use = has_condition(&|it| it.text("reason") == "InUse")
        || faults.iter().any(|fault| fault.evidence.message.contains("Blocking deletion while"));
    let summary = match &entry.protects {
        Some(what) => format!("its finalizer protects {what}"),
        None if guards_data => format!("{} refuses to delete it, to protect data", entry.owner),
        None if is_in_use => format!("{} keeps it while it is in use", entry.owner),
        None => return false,
    };
    blocker.judge(Hold::Protected, summary);
    if let Some(fix) = &entry.fix {
        blocker.advise(fix, []);
    }
    true
}

fn judge(case: &Case<'_>, facts: &Facts<'_>, blocker: &mut Blocker) {
    let Facts { controller, faults, ahead, .. } = *facts;
    let who = &controller.name;
    let young = case.until_age(YOUNG).filter(|_| !ahead.dead_node);
    let working = case.until_age(WORKING);
    let fault = faults.first().filter(|fault| fault.is_recent || young.is_none());
    // A guess must not outweigh an error, or cut short a young deletion.
    let outage = controller.outage().filter(|_| !controller.is_guess || (fault.is_none() && young.is_none()));
    let is_known_to_wait = facts.is_alive || facts.entry.is_some();
    let finalizer = blocker.finalizer.clone().unwrap_or_default();

    if let Some(outage) = outage {
        blocker.judge(Hold::Stuck, format!("{who} {outage}, so nothing removes its finalizer"));
    } else if let Some(fault) = fault {
        let explained = explain::first(case, faults, facts.entry);
        let failing = fault.summary.clone().unwrap_or_else(|| format!("{who} fails to clean up after it"));
        blocker.judge(Hold::Stuck, explained.as_ref().map_or(failing, |explained| explained.summary.clone()));
        if let Some(explained) = explained {
            explained.apply_to(blocker);
        }
    } else if let Some(hold @ (Hold::Protected | Hold::Progressing { .. })) = ahead.hold {
        blocker.judge(hold, format!("its finalizer {finalizer} may be waiting for the same thing"));
    } else if (ahead.hold == Some(Hold::Chain) && is_known_to_wait)
        || (ahead.hold.is_some() && ahead.dead_node && facts.is_alive)
    {
        blocker.judge(Hold::Blameless, format!("its finalizer {finalizer} waits its turn"));
        blocker.label += ", which waits its turn";
        blocker.evidence.clear();
    } else if facts.is_alive && lead(&blocker.blockers).is_some() {
        blocker.judge(Hold::Chain, format!("{who} waits for objects that belong to it"));
    } else if let (true, Some(left)) = (facts.is_alive, working) {
        blocker.judge(Hold::Progressing { left }, format!("{who} shows signs of life and reports no error"));
    } else if let Some(left) = young {
        blocker.judge(Hold::Progressing { left }, JUST_BEGUN);
    } else if working.is_some() && !facts.is_fully_read && !ahead.dead_node {
        case.undecided(blocker, format!("whether {who} is still working on it could not be read"));
    } else if controller.is_running() {
        blocker.judge(Hold::Stuck, format!("{who} is running, but has not removed its finalizer {finalizer}"));
    } else {
        blocker.judge(Hold::Stuck, format!("nothing shows that its finalizer {finalizer} will be removed"));
    }
}

fn advise(case: &Case<'_>, facts: &Facts<'_>, blocker: &mut Blocker) {
    let Facts { controller, faults, entry, .. } = *facts;
    let who = &controller.name;
    if let Some(repair) = controller.repair.as_ref().filter(|_| !controller.is_guess || faults.is_empty()) {
        blocker.advice.insert(0, repair.clone());
    }
    if blocker.hold == Hold::Stuck {
        if blocker.advice.is_empty() {
            blocker.advice.extend(faults.iter().find_map(|fault| fault.advice.clone()));
        }
        let fix = entry.and_then(|entry| entry.fix.as_deref());
        if blocker.advice.is_empty() {
            blocker.advice.extend(match (faults.is_empty(), controller.is_running()) {
                (false, _) => {
                    fix.is_none().then(|| Advice::new("Correct that error. The deletion then finishes by itself.", []))
                }
                (true, true) => fix.is_none().then(|| controller.restart()),
                (true, false) if controller.is_hidden => Some(Advice::new(
                    format!("Check that {who} is running. On a managed cluster, ask the provider."),
                    [],
                )),
                (true, false) => {
                    let home = case.object.namespace();
                    let is_closed = debris::is_known_terminating(case, home);
                    let place = if is_closed {
                        format!(", outside namespace {home}, where nothing can start any more")
                    } else {
                        String::new()
                    };
                    Some(Advice::new(
                        format!(
                            "If {who} should be running, start or reinstall it{place}. It then cleans up and lets go."
                        ),
                        [],
                    ))
                }
            });
        }
        // Whatever else was advised, this is where the catalogue says how to keep what the cleanup would delete.
        blocker.advice.extend(fix.map(|fix| Advice::new(fix, [])));
    }
    if let Some(command) = controller.logs_command() {
        blocker.advise("Read the controller's log:", [command]);
    }
}
