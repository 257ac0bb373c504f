//! Tries planned writes as dry runs, so that the explanation already says when one would not work.

use std::collections::HashMap;

use futures::future::join_all;

use super::write;
use crate::cluster::Writer;
use crate::diagnose::{Obstacle, Refusal, Survey, explain_refusal};
use crate::model::{Action, Blocker, Cause, Detour, Diagnosis, Hold, Source, Step, Unchecked, group_by};
use crate::plan::with_detours;

/// What each write, tried or real, has met so far.
pub type Refusals = HashMap<Subject, Vec<Refusal>>;

/// An object's UID and the name of an action on it.
type Subject = (String, &'static str);

pub fn subject(step: &Step) -> Subject {
    (step.object().uid().to_owned(), step.action().name())
}

#[derive(Default)]
pub struct Findings {
    obstacles: HashMap<Subject, Obstacle>,
    inconclusive: HashMap<Subject, String>,
}

pub async fn rehearse(survey: &Survey<'_>, writer: &Writer, steps: Vec<&Step>, known: &mut Refusals) -> Findings {
    let mut findings = Findings::default();
    // The namespace has to exist before a write in it can be tried.
    let is_stranded = |step: &Step| {
        step.remedy
            .detours
            .iter()
            .any(|it| matches!(it, Detour::Namespace { namespace, .. } if namespace.uid().is_empty()))
    };
    let untried = steps.iter().copied().filter(|step| !known.contains_key(&subject(step)) && !is_stranded(step));
    let classes =
        group_by(untried, |step| (step.object().ty.path(step.object().namespace()), step.cause, step.action().clone()));
    for (step, result) in join_all(classes.iter().map(|class| try_class(writer, class))).await.into_iter().flatten() {
        match result {
            Ok(refusal) => drop(known.insert(subject(step), vec![refusal])),
            Err(why) => drop(findings.inconclusive.insert(subject(step), why)),
        }
    }
    let refused = steps.iter().filter_map(|step| Some((step, known.get(&subject(step))?)));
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
async fn try_class<'a>(writer: &Writer, class: &[&'a Step]) -> Vec<(&'a Step, Result<Refusal, String>)> {
    let try_one = async |step: &Step| match write::rehearse(writer, step.action(), step.object()).await {
        // The object has changed or gone, which the real write finds out for itself.
        Err(failure) if matches!(failure.code(), Some(404 | 409 | 422)) => None,
        result => result.map_err(|failure| failure.to_string()).transpose(),
    };
    let Some(first) = try_one(class[0]).await else { return Vec::new() };
    let is_general = |refusal: &Refusal| matches!(refusal, Refusal::Failed(failure) if failure.is_forbidden() || failure.is_missing_namespace());
    let labels = &class[0].object().meta.labels;
    let tries = class.iter().enumerate().map(|(position, step)| {
        let (first, try_one) = (&first, &try_one);
        async move {
            let is_alike = first.as_ref().map_or(true, |it| {
                is_general(it) || (it.dead_webhook().is_some() && step.object().meta.labels == *labels)
            });
            let result = if position == 0 || is_alike { Some(first.clone()) } else { try_one(step).await };
            Some((*step, result?))
        }
    });
    join_all(tries).await.into_iter().flatten().collect()
}

impl Findings {
    /// A way round is no use to someone who may not take it, or on a server that lacks it.
    async fn check_detours(&mut self, survey: &Survey<'_>, writer: &Writer, steps: &[&Step]) {
        let detoured = steps.iter().filter_map(|step| {
            let mut step = (*step).clone();
            step.remedy
                .detours
                .extend(self.obstacles.get(&subject(&step)).into_iter().flat_map(|it| it.detours.clone()));
            (!step.remedy.detours.is_empty()).then_some(step)
        });
        let bracketed = with_detours(detoured.collect());
        for opening in &bracketed.before {
            let Ok(Some(refusal)) = write::rehearse(writer, opening.action(), opening.object()).await else { continue };
            let why = match refusal {
                Refusal::Undone => TOO_OLD.to_owned(),
                refusal => explain_refusal(survey, &opening.remedy, &[refusal]).await.blocker.summary,
            };
            let takes_it = |step: &&Step| match opening.action() {
                Action::Exempt { uids, .. } => uids.iter().any(|uid| uid == step.object().uid()),
                _ => step.object().namespace() == opening.object().name(),
            };
            for step in bracketed.steps.iter().filter(takes_it) {
                let blocker =
                    || Blocker::new(Cause::Forbidden, step.object().id(), "its namespace cannot be recreated");
                let obstacle = self.obstacles.entry(subject(step)).or_insert_with(|| Obstacle::from(blocker()));
                obstacle.blocker.note(Source::DryRun, format!("The way round is closed: {why}."));
                obstacle.refusal = Some(why.clone());
                if why == TOO_OLD {
                    obstacle.detours.clear();
                    obstacle.blocker.advise(BY_HAND, []);
                }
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
        let mut shown: std::collections::HashSet<Subject> = std::collections::HashSet::new();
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

const TOO_OLD: &str =
    "this server is too old to exempt one object from a webhook (match conditions need Kubernetes 1.28)";
const BY_HAND: &str = "Or, for as long as the release takes, give that webhook a namespaceSelector that leaves this namespace out, \
    and then put it back. Do not delete its configuration.";
