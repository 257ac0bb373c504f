//! One plan for a round: each object, each cause and each step appears once.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::rc::Rc;

use indexmap::IndexMap;

use super::plan::{Step, StepKey};
use super::topic::Topic;
use super::unfold::unfold;
use crate::model::{Diagnosis, Verdict, group_by};

/// Nobody answers more questions than this with care, so further causes share one.
const MAX_CAUSES: usize = 8;

/// Takes a topic for each target. The gravest come last, next to the prompt.
pub fn agenda(targets: Vec<Topic>) -> Vec<Topic> {
    let mut steps = gravest(targets.iter().flat_map(|target| target.repairs.iter().chain(&target.steps)));
    let is_any_deleting = targets.iter().any(|target| target.alike[0].is_deleting());
    let (caused, others): (Vec<Topic>, Vec<Topic>) =
        unfold(targets).into_iter().partition(|topic| topic.alike[0].verdict < Verdict::NotDeleting);
    let mut topics = by_cause(caused);
    topics.extend(merged(others.into_iter().map(|topic| briefly(topic, is_any_deleting)), |first| {
        (first.verdict, first.reason.clone(), (!first.blockers.is_empty()).then(|| first.likeness()))
    }));
    topics.sort_by_key(|topic| Reverse(topic.alike[0].verdict));
    for topic in &mut topics {
        for own in [&mut topic.repairs, &mut topic.steps] {
            *own = own.iter().filter_map(|step| steps.swap_remove(&step.key())).collect();
        }
        let mut seen: HashSet<String> = topic.alike.iter().map(|it| it.object.uid.clone()).collect();
        topic.held_up.retain(|object| seen.insert(object.uid.clone()));
    }
    topics
}

/// Each step once, at the highest price that any route gives it. A repair cures all that any route says.
pub fn gravest<'a>(steps: impl IntoIterator<Item = &'a Step>) -> IndexMap<StepKey, Step> {
    let one = |same: Vec<&Step>| {
        let mut step = same.iter().copied().rev().max_by_key(|step| step.risks().len())?.clone();
        step.cure(same.iter().flat_map(|it| it.cures.iter().cloned()).collect());
        Some((step.key(), step))
    };
    group_by(steps, |step| step.key()).into_iter().filter_map(one).collect()
}

fn by_cause(topics: Vec<Topic>) -> Vec<Topic> {
    let mut topics = merged(topics, Diagnosis::cause_id);
    if topics.len() > MAX_CAUSES {
        topics = merged(topics, |first| (first.verdict, first.root_cause().map(|root| root.key.sort())));
    }
    if topics.len() > MAX_CAUSES {
        topics.sort_by_key(|topic| Reverse(topic.alike.len()));
        let rest = topics.split_off(MAX_CAUSES / 2);
        topics.extend(merged(rest, |first| first.verdict));
    }
    topics
}

/// Beside a deletion that hangs, what would hold the objects that nobody deleted is beside the point.
fn briefly(topic: Topic, is_brief: bool) -> Topic {
    let first = &topic.alike[0];
    if !is_brief || first.root_cause().is_some() || !topic.steps.is_empty() {
        return topic;
    }
    Topic { alike: vec![Rc::new(Diagnosis::new(first.object.clone(), first.verdict, &first.reason))], ..topic }
}

fn merged<K: std::hash::Hash + Eq>(
    topics: impl IntoIterator<Item = Topic>,
    key: impl Fn(&Diagnosis) -> K,
) -> Vec<Topic> {
    let absorb = |mut first: Topic, other: Topic| {
        first.alike.extend(other.alike);
        first.held_up.extend(other.held_up);
        first.repairs.extend(other.repairs);
        first.steps.extend(other.steps);
        first
    };
    let groups = group_by(topics, |topic| (topic.is_offered, key(&topic.alike[0])));
    groups.into_iter().filter_map(|group| group.into_iter().reduce(absorb)).collect()
}
