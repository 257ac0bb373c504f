//! The course of a rescue: plan or resume, show, ask once, and take the measures.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use futures::future::join_all;
use k8s_openapi::api::core::v1::Namespace;
use serde::Deserialize;
use serde_json::{Value, json};

use super::options::DryRun;
use super::setting::Session;
use super::ui::Task;
use crate::apply::{Channel, Guardian, PastRun, Rescuing, rehearse_return};
use crate::error::{Error, Result};
use crate::facts::{Purpose, View, estate};
use crate::model::{Act, Json, Measure, Object, ObjectRef, Outcome, Rescue, ResourceType, Status, is_container};
use crate::plan::rescue::{describe, rescue};

pub struct Rescued {
    pub rescues: Vec<Rescue>,
    /// The targets that nobody has deleted, and those that are gone.
    pub live: Vec<ObjectRef>,
    pub missing: Vec<ObjectRef>,
    /// Why no measure was taken.
    pub refusal: Option<Outcome>,
    pub error: Option<Error>,
    pub backup: Option<PathBuf>,
}

impl Session<'_> {
    /// `is_swept` says which objects a selection is about: one whose rescue was cut short may not exist to be selected.
    pub async fn rescue(&self, ids: &[ObjectRef], is_swept: &dyn Fn(&ObjectRef) -> bool) -> Result<Rescued> {
        let mut done = Rescued {
            rescues: Vec::new(),
            live: Vec::new(),
            missing: Vec::new(),
            refusal: None,
            error: None,
            backup: None,
        };
        let Some(cluster) =
            self.interrupt.unless_raised(self.plan_rescues(ids, is_swept, &mut done)).await.transpose()?
        else {
            return Ok(Rescued { rescues: Vec::new(), refusal: Some(Outcome::Interrupted), ..done });
        };
        if done.rescues.is_empty() {
            return Ok(done);
        }
        self.ui.propose(&done.rescues, self.options.dry_run != DryRun::None, self.will_ask());
        done.refusal = match (self.options.dry_run, self.options.yes) {
            (DryRun::Server | DryRun::Client, _) => Some(Outcome::Explained),
            (DryRun::None, true) => None,
            _ if !self.ui.can_ask() => Some(Outcome::NoTerminal),
            _ => match self.ui.ask_to_rescue(&done.rescues, self.context).await {
                Some(answer) => (!["y", "yes"].contains(&answer.to_lowercase().as_str())).then_some(Outcome::Declined),
                None => Some(Outcome::Interrupted),
            },
        };
        if done.refusal.is_none() {
            let Self { reader, writer, interrupt, server, .. } = *self;
            let mut backup = self.backup();
            let target = |it: &Rescue, outcome: Option<Outcome>| json!({"object": it.target, "reason": "it was deleted by mistake", "outcome": outcome});
            backup.describe("targets", done.rescues.iter().map(|it| target(it, None)).collect());
            backup.describe("cluster", cluster.into());
            let channel = Channel { reader, writer, interrupt, server };
            let rescuing = Rescuing { channel, guardian: self, timeout: self.options.timeout };
            done.error = rescuing.run(&mut done.rescues, &mut backup).await.err();
            backup.describe("targets", done.rescues.iter().map(|it| target(it, Some(it.outcome()))).collect());
            backup.conclude().unwrap_or_else(|error| self.ui.warn(&error.message));
            done.backup = backup.folder().map(Into::into);
        }
        Ok(done)
    }

    /// Returns what tells this cluster from others, whichever address it is reached at.
    async fn plan_rescues(
        &self,
        ids: &[ObjectRef],
        is_swept: &dyn Fn(&ObjectRef) -> bool,
        done: &mut Rescued,
    ) -> Result<String> {
        let _busy = self.ui.busy(Task::Looking);
        let system = ObjectRef::new(&ResourceType::of::<Namespace>(), "", "kube-system");
        let (found, system) = tokio::join!(self.reader.get_all(ids), self.reader.get_metadata(&system));
        let cluster = system.ok().flatten().map(|it| it.uid().to_owned()).unwrap_or_default();
        let mut unfinished = self.unfinished(&cluster);
        let mut fresh: Vec<(Object, HashMap<String, String>)> = Vec::new();
        for (id, found) in ids.iter().zip(found) {
            let found = found.map_err(|why| why.into_error(&format!("get {}", id.seen_from("")), self.server))?;
            let is_about_it = |it: &Rescue| {
                it.measures.iter().map(|it| &it.object).chain([&it.target]).any(|it| is_same_name(it, id))
            };
            let earlier = unfinished.iter().position(is_about_it).map(|position| unfinished.remove(position));
            let is_deleted_anew = |it: &Rescue| {
                found
                    .as_ref()
                    .is_some_and(|now| now.is_deleting() && it.measures.iter().all(|it| it.object.uid != now.uid()))
            };
            match (found.clone(), earlier) {
                (_, Some(earlier)) if !is_deleted_anew(&earlier) && self.is_under_way(&earlier).await => {
                    done.rescues.push(self.resumed(earlier).await);
                }
                (Some(object), earlier) if object.is_deleting() => {
                    fresh.push((object, earlier.map(former_policies).unwrap_or_default()))
                }
                (Some(object), _) => done.live.push(object.id()),
                (None, _) => done.missing.push(id.clone()),
            }
        }
        for earlier in unfinished.into_iter().filter(|it| is_swept(&it.target)) {
            if self.is_under_way(&earlier).await {
                done.rescues.push(self.resumed(earlier).await);
            }
        }
        let containers: HashSet<String> =
            fresh.iter().filter(|(it, _)| is_container(it)).map(|(it, _)| it.name().into()).collect();
        fresh.retain(|(it, _)| !containers.contains(it.namespace()) && !containers.contains(&it.ty.qualified()));
        let survey = self.survey(self.reader, Purpose::DryRun);
        let estates = join_all(fresh.iter().map(|(object, _)| Box::pin(estate::estate(&survey, object)))).await;
        let mut replaced: HashSet<String> = done.rescues.iter().flat_map(released).collect();
        for ((object, former), estate) in fresh.iter().zip(&estates) {
            // A claim and its volume are rescued together.
            if !replaced.contains(object.uid()) {
                done.rescues.push(rescue(object, estate, former));
                replaced.extend(done.rescues.last().into_iter().flat_map(released));
            }
        }
        for rescue in done.rescues.iter_mut().filter(|it| !it.is_resumed && it.obstacle.is_none()) {
            if self.options.dry_run != DryRun::Client {
                rescue.obstacle = rehearse_return(self.writer, rescue).await;
            }
        }
        Ok(cluster)
    }

    /// The latest rescue of each object in this cluster, where that did not finish.
    fn unfinished(&self, cluster: &str) -> Vec<Rescue> {
        let folders = self.options.backup_dir.iter().flat_map(|root| PastRun::folders(root).unwrap_or_default());
        let receipts = folders.filter_map(|folder| PastRun::read(&folder).receipt.ok());
        let is_here = |receipt: &Value| match [receipt.text("cluster"), cluster] {
            ["", _] | [_, ""] => receipt.text("server") == self.server,
            [theirs, ours] => theirs == ours,
        };
        let mut seen: HashSet<String> = HashSet::new();
        let all =
            receipts.filter(is_here).flat_map(|it| Vec::<Rescue>::deserialize(&it["rescues"]).unwrap_or_default());
        all.filter(|it| seen.insert(it.target.path()) && !it.is_finished()).collect()
    }

    /// Once an old object has gone, only the receipt knows what it was. Until then, a fresh plan is better.
    async fn is_under_way(&self, earlier: &Rescue) -> bool {
        // Without its volume or its copies, the plan would bring back an empty shell.
        if earlier.is_blind || earlier.measures.iter().any(|it| it.act == Act::Save && !it.is_over()) {
            return false;
        }
        let old: Vec<ObjectRef> =
            earlier.measures.iter().filter(|it| it.act == Act::Release).map(|it| it.object.clone()).collect();
        let now = join_all(old.iter().map(|id| self.reader.get_same(id))).await;
        now.iter().any(|it| matches!(it, Ok(None)))
    }

    async fn resumed(&self, mut rescue: Rescue) -> Rescue {
        let ids: Vec<ObjectRef> = rescue.measures.iter().map(|it| it.object.clone()).collect();
        rescue.objects = self.reader.get_all(&ids).await.into_iter().flatten().flatten().collect();
        for measure in rescue.measures.iter_mut().filter(|it| !it.is_over()) {
            (measure.status, measure.reason) = (Status::Planned, None);
        }
        Rescue { is_resumed: true, obstacle: None, ..rescue }
    }
}

fn is_same_name(one: &ObjectRef, other: &ObjectRef) -> bool {
    one.ty.is_kind(&other.ty.group, &other.ty.kind) && one.namespace == other.namespace && one.name == other.name
}

fn released(rescue: &Rescue) -> impl Iterator<Item = String> {
    rescue.measures.iter().filter(|it| it.act == Act::Release).map(|it| it.object.uid.clone())
}

fn former_policies(earlier: Rescue) -> HashMap<String, String> {
    let former = |it: Measure| if let Act::Retain { was } = it.act { Some((it.object.uid, was)) } else { None };
    earlier.measures.into_iter().filter_map(former).collect()
}

impl Guardian for &Session<'_> {
    async fn doomed_owners(&self, object: &Object) -> Vec<String> {
        let reader = self.reader.afresh();
        estate::doomed_owners(&View::new(&self.survey(&reader, Purpose::DryRun)), object).await
    }

    fn taken(&self, measures: &[&Measure]) {
        self.ui.taken(measures);
    }

    fn waiting(&self, measure: &Measure) -> impl Sized {
        self.ui.busy(Task::Waiting(&describe(&measure.act, &measure.object.to_string())))
    }
}
