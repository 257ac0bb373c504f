//! Takes targets that lead to the same objects apart, so that each of those is explained once.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

use indexmap::IndexMap;

use super::topic::Topic;
use crate::model::{Blocker, Cause, Diagnosis, group_by, lead};

/// Takes a topic for each target. Gives one for each object that has a cause of its own, where targets overlap.
pub fn unfold(targets: Vec<Topic>) -> Vec<Topic> {
    let overlaps = overlaps(&targets);
    let own: HashMap<String, Rc<Diagnosis>> =
        targets.iter().map(|target| (target.alike[0].object.uid.clone(), target.alike[0].clone())).collect();
    let (mut whole, mut ends) = (Vec::new(), IndexMap::<(String, bool), Topic>::new());
    for (target, overlaps) in targets.into_iter().zip(overlaps) {
        let parts = if overlaps { parts(&target, &own) } else { Vec::new() };
        if parts.is_empty() {
            whole.push(target);
        }
        for part in parts {
            match ends.get_mut(&(part.alike[0].object.uid.clone(), part.is_offered)) {
                Some(known) => {
                    known.held_up.extend(part.held_up);
                    known.repairs.extend(part.repairs);
                    known.steps.extend(part.steps);
                }
                None => drop(ends.insert((part.alike[0].object.uid.clone(), part.is_offered), part)),
            }
        }
    }
    ends.into_values().chain(whole).collect()
}

fn overlaps(targets: &[Topic]) -> Vec<bool> {
    let at_fault = |target: &'_ Topic| -> HashSet<String> {
        let diagnosis = &target.alike[0];
        // What an earlier run left belongs to no part.
        let is_whole = !diagnosis.is_deleting() || diagnosis.blockers.iter().any(|it| it.cause() == Cause::Leftover);
        let blockers = diagnosis.all_blockers().filter(|it| !is_whole && it.is_at_fault());
        blockers.map(|it| it.object.uid.clone()).collect()
    };
    let reached: Vec<HashSet<String>> = targets.iter().map(at_fault).collect();
    let mut routes: HashMap<&str, usize> = HashMap::new();
    reached.iter().flatten().for_each(|uid| *routes.entry(uid).or_default() += 1);
    reached.iter().map(|uids| uids.iter().any(|uid| routes[uid.as_str()] > 1)).collect()
}

/// Leaves first. `own` has the diagnoses of the targets, which know more of their objects than a branch does.
fn parts(target: &Topic, own: &HashMap<String, Rc<Diagnosis>>) -> Vec<Topic> {
    let whole = &target.alike[0];
    let mut ends: IndexMap<String, Vec<Blocker>> = IndexMap::new();
    let rest = prune(whole.blockers.clone(), &whole.object.uid, &mut ends);
    ends.extend(lead(&rest).is_some().then(|| (whole.object.uid.clone(), rest)));
    let mut homes: HashMap<String, usize> = HashMap::new();
    let mut parts: Vec<Topic> = Vec::new();
    for (uid, locks) in ends {
        for blocker in locks.iter().flat_map(Blocker::walk).filter(|it| it.is_at_fault()) {
            homes.entry(blocker.object.uid.clone()).or_insert(parts.len());
        }
        let known = own.get(&uid);
        let object = known.map_or(&locks[0].object, |it| &it.object).clone();
        let mut diagnosis = Diagnosis::of_deletion(object, Duration::ZERO, locks);
        diagnosis.age = known.and_then(|it| it.age);
        for source in known.into_iter().chain(parts.is_empty().then_some(whole)) {
            diagnosis.notes.extend_from_slice(&source.notes);
            diagnosis.at_risk = diagnosis.at_risk.take().or(source.at_risk.clone());
            diagnosis.add_unchecked(source.unchecked.iter().cloned());
        }
        let held_up = Vec::from_iter((uid != whole.object.uid).then(|| whole.object.clone()));
        parts.push(Topic {
            alike: vec![Rc::new(diagnosis)],
            held_up,
            is_offered: target.is_offered,
            ..Topic::default()
        });
    }
    let home = |uid: &str| homes.get(uid).copied().unwrap_or_default();
    for step in &target.steps {
        parts.get_mut(home(step.object().uid())).into_iter().for_each(|part| part.steps.push(step.clone()));
    }
    for repair in &target.repairs {
        let first = repair.cures.iter().map(|uid| home(uid)).min().unwrap_or_default();
        parts.get_mut(first).into_iter().for_each(|part| part.repairs.push(repair.clone()));
    }
    parts
}

/// Moves the other objects that are being deleted out of the tree and, if they have a cause of their own, to `ends`.
fn prune(blockers: Vec<Blocker>, own: &str, ends: &mut IndexMap<String, Vec<Blocker>>) -> Vec<Blocker> {
    let mut kept = Vec::new();
    for locks in group_by(blockers, |it| it.object.uid.clone()) {
        let uid = locks[0].object.uid.clone();
        let is_deleting = |lock: &Blocker| lock.remedy.as_ref().is_some_and(|remedy| remedy.object.is_deleting());
        let is_apart = uid != own && locks.iter().any(Blocker::is_at_fault) && locks.iter().any(is_deleting);
        let owner = if is_apart { &uid } else { own };
        let locks: Vec<Blocker> = locks.into_iter().map(|it| it.map_below(|below| prune(below, owner, ends))).collect();
        if !is_apart {
            kept.extend(locks);
        } else if lead(&locks).is_some() {
            ends.entry(uid).or_insert(locks);
        }
    }
    kept
}
