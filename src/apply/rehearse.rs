//! Tries planned writes as dry runs, so that the explanation already says when one would not work.

use std::collections::{HashMap, HashSet};

use futures::future::join_all;

use super::write;
use crate::cluster::Writer;
use crate::diagnose::{Obstacle, Refusal, Survey, explain_refusal, is_sent_to};
use crate::model::{Action, Blocker, Cause, Detour, Diagnosis, Hold, Step, Unchecked, group_by};
use crate::plan::brackets;

/// An object's UID and the name of an action on it.
type Subject = (String, &'static str);

fn subject(step: &Step) -> Subject {
    (step.object().uid().to_owned(), step.action().name())
}

/// What each write has met so far.
#[derive(Default)]
pub struct Refusals {
    met: HashMap<Subject, Vec<Refusal>>,
    /// The writes that were refused for real, and not just in a dry run.
    real: HashSet<Subject>,
}

impl Refusals {
    /// Returns whether it is news.
    pub fn add_real(&mut self, step: &Step, refusal: Refusal) -> bool {
        self.real.insert(subject(step));
        let met = self.met.entry(subject(step)).or_default();
        let is_news = !met.iter().any(|known| known.is_like(&refusal));
        // The namespace was there for this write, and is now being deleted.
        met.retain(|known| !known.is_missing_namespace());
        met.push(refusal);
        is_news
    }

    /// A webhook may come back, or a policy be lifted, while the run waits.
    pub fn forget_dry_runs(&mut self) {
        self.met.retain(|subject, _| self.real.contains(subject));
    }
}

#[derive(Default)]
pub struct Findings {
    obstacles: HashMap<Subject, Obstacle>,
    inconclusive: HashMap<Subject, String>,
}

pub async fn rehearse(survey: &Survey<'_>, writer: &Writer, steps: Vec<&Step>, known: &mut Refusals) -> Findings {
    let mut findings = Findings::default();
    let untried =
        steps.iter().copied().filter(|step| step.remedy.refusal.is_none() && !known.met.contains_key(&subject(step)));
    let classes =
        group_by(untried, |step| (step.object().ty.path(step.object().namespace()), step.cause, step.action().clone()));
    for (step, result) in
        join_all(classes.iter().map(|class| try_class(survey, writer, class))).await.into_iter().flatten()
    {
        let is_stranded = step.remedy.detours.iter().any(|it| matches!(it, Detour::Namespace { .. }));
        match result {
            Ok(refusal) if is_stranded && refusal.is_missing_namespace() => {}
            Ok(refusal) => drop(known.met.insert(subject(step), vec![refusal])),
            Err(why) => drop(findings.inconclusive.insert(subject(step), why)),
        }
    }
    let refused = steps.iter().filter_map(|step| Some((step, known.met.get(&subject(step))?)));
    let explanations = refused.map(|(step, refusals)| async move {
        let mut obstacle = Box::pin(explain_refusal(survey, &step.remedy, refusals)).await;
        if refusals.iter().all(|refusal| write::is_harmless(refusal, step.action(), step.object())) {
            obstacle = Obstacle { detours: Vec::new(), refusal: None, ..obstacle };
            obstacle.blocker.label += ", which does not stop the fix";
            obstacle.blocker.hold = Hold::Blameless;
            obstacle.blocker.advice.clear();
        }
        (subject(step), obstacle)
    });
    findings.obstacles = join_all(explanations).await.into_iter().collect();
    findings.check_detours(survey, writer, &steps).await;
    findings
}

/// One try stands for its whole class, unless it meets something that may be aimed at that object alone.
async fn try_class<'a>(
    survey: &Survey<'_>,
    writer: &Writer,
    class: &[&'a Step],
) -> Vec<(&'a Step, Result<Refusal, String>)> {
    let try_one = async |step: &Step| match write::rehearse(writer, step.action(), step.object()).await {
        // The object has changed or gone, which the real write finds out for itself.
        Err(failure) if matches!(failure.code(), Some(404 | 409 | 422)) => None,
        result => result.map_err(|failure| failure.to_string()).transpose(),
    };
    let Some(first) = try_one(class[0]).await else { return Vec::new() };
    let tries = class.iter().enumerate().map(|(position, step)| {
        let (first, try_one) = (&first, &try_one);
        async move {
            let is_alike = match first {
                Ok(refusal) => match refusal.dead_webhook() {
                    // A mute webhook would cost its whole timeout for each try.
                    Some(name) => Box::pin(is_sent_to(survey, &step.remedy, name)).await,
                    None => refusal.is_forbidden() || refusal.is_missing_namespace(),
                },
                Err(_) => true,
            };
            let result = if position == 0 || is_alike { Some(first.clone()) } else { try_one(step).await };
            Some((*step, result?))
        }
    });
    join_all(tries).await.into_iter().flatten().collect()
}

impl Findings {
    /// A way round is no use to someone who may not take it and undo it, or on a server that lacks it.
    async fn check_detours(&mut self, survey: &Survey<'_>, writer: &Writer, steps: &[&Step]) {
        let detoured = steps.iter().filter_map(|step| {
            let more = self.obstacles.get(&subject(step)).map_or(&[][..], |it| &it.detours);
            (!step.remedy.detours.is_empty() || !more.is_empty()).then(|| {
                let mut step = (*step).clone();
                step.remedy.detours.extend_from_slice(more);
                step
            })
        });
        let detoured: Vec<Step> = detoured.collect();
        for bracket in brackets(&detoured) {
            // Authorization comes before the lookup, so deleting a namespace can be tried before it exists.
            let closing = Some(&bracket.closing).filter(|step| *step.action() == Action::Delete);
            for tried in [&bracket.opening].into_iter().chain(closing) {
                let Ok(Some(refusal)) = write::rehearse(writer, tried.action(), tried.object()).await else { continue };
                let why = match refusal {
                    Refusal::Undone => None,
                    _ if refusal.is_missing_namespace() => continue,
                    refusal => Some(explain_refusal(survey, &tried.remedy, &[refusal]).await.blocker.summary),
                };
                let uids: HashSet<&str> = bracket.uids.iter().map(String::as_str).collect();
                for step in detoured.iter().filter(|step| uids.contains(step.object().uid())) {
                    let blocker = || {
                        Blocker::new(
                            Cause::Forbidden,
                            step.object().id(),
                            "its namespace has to be recreated, and deleted again",
                        )
                    };
                    let obstacle = self.obstacles.entry(subject(step)).or_insert_with(|| Obstacle::from(blocker()));
                    match &why {
                        Some(why) => obstacle.close_detour(why),
                        None => obstacle.lack_exemptions(step.object()),
                    }
                }
                break;
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.obstacles.is_empty() && self.inconclusive.is_empty()
    }

    /// Hangs each obstacle under the blocker whose remedy it obstructs.
    pub fn mark(&self, diagnosis: &mut Diagnosis) {
        self.mark_level(&mut diagnosis.blockers, &mut diagnosis.unchecked);
        diagnosis.unchecked.sort();
        diagnosis.unchecked.dedup();
        if diagnosis.is_deleting() {
            diagnosis.conclude();
        }
    }

    fn mark_level(&self, blockers: &mut [Blocker], unchecked: &mut Vec<Unchecked>) {
        let mut shown: HashSet<Subject> = HashSet::new();
        for blocker in blockers {
            self.mark_level(&mut blocker.blockers, unchecked);
            let Some(remedy) = &mut blocker.remedy else { continue };
            let subject = (remedy.object.uid().to_owned(), remedy.action.name());
            if let Some(why) = self.inconclusive.get(&subject) {
                unchecked.push(Unchecked { what: "a dry run of the fix".into(), why: why.clone() });
            }
            let Some(obstacle) = self.obstacles.get(&subject) else { continue };
            remedy.detours.extend(obstacle.detours.iter().cloned());
            remedy.refusal.clone_from(&obstacle.refusal);
            unchecked.extend(obstacle.unchecked.iter().cloned());
            let mut below = obstacle.blocker.clone();
            match (blocker.hold, below.hold) {
                // The policy, not the finalizer, is what keeps it there.
                (Hold::Stuck, Hold::Protected) => blocker.judge(Hold::Protected, &below.summary),
                (Hold::Stuck, _) => {}
                _ => below.hold = Hold::Blameless,
            }
            if shown.insert(subject) {
                blocker.blockers.push(below);
            }
        }
    }
}
