//! Takes the measures of accepted rescues, each after the receipt has been written, and none before it is safe.

use std::time::{Duration, Instant};

use futures::future::join_all;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolume, PersistentVolumeClaim};
use serde_json::Value;
use tokio::time::sleep;

use super::backup::Backup;
use super::revival;
use super::write::Channel;
use crate::cluster::{Failure, Refusal, Writer};
use crate::error::Result;
use crate::model::{Act, Json, Measure, Object, ObjectRef, Rescue, ResourceType, Status};
use crate::plan::rescue::{Next, creation, next, policy_of, rebuild_list};

const PAUSE: Duration = Duration::from_millis(200);
/// A write that keeps failing must not hold up the others, nor leave its caller waiting for the whole timeout.
const MAX_FAILURES: usize = 8;

/// Does for a rescue what takes facts or a screen.
pub trait Guardian {
    /// The UIDs of its owners that are gone or going.
    async fn doomed_owners(&self, object: &Object) -> Vec<String>;
    fn taken(&self, measures: &[&Measure]);
    /// Shown until it is dropped.
    fn waiting(&self, measure: &Measure) -> impl Sized;
}

pub struct Rescuing<'a, G> {
    pub channel: Channel<'a>,
    pub guardian: G,
    pub timeout: Duration,
}

/// Why the server would refuse a write that the rescue cannot stop before, if it would.
pub async fn rehearse_return(writer: &Writer, rescue: &Rescue) -> Option<String> {
    for measure in rescue.measures.iter().filter(|it| !it.is_over()) {
        let write = match (&measure.act, next(measure, rescue.read(&measure.object))) {
            (Act::Recreate { body }, _) => creation(&measure.object, body.clone()),
            (Act::Reserve { .. } | Act::Release, Next::Write(write, _)) => write,
            _ => continue,
        };
        match writer.rehearse(write).await {
            // The name is looked at last, after authorization, validation, webhooks and quotas.
            Err(failure) if failure.code() == Some(409) && failure.message().contains("already exists") => {}
            // The object has changed or gone, which the real write finds out for itself.
            Err(failure)
                if matches!(failure.code(), Some(404 | 409)) && !matches!(measure.act, Act::Recreate { .. }) => {}
            Err(failure) if failure.code() == Some(422) && !failure.message().contains(" is invalid") => {}
            Err(failure) => {
                let what = if matches!(measure.act, Act::Recreate { .. }) { "the new" } else { "a change to" };
                return Some(format!("the server would refuse {what} {}: {failure}", measure.object));
            }
            Ok(_) => {}
        }
    }
    None
}

impl<G: Guardian> Rescuing<'_, G> {
    pub async fn run(&self, rescues: &mut [Rescue], backup: &mut Backup) -> Result<()> {
        let written = rescues
            .iter()
            .flat_map(|it| it.due().filter(|it| it.act != Act::Save).filter_map(|own| it.read(&own.object)));
        backup.save(written.filter(|it| it.is_whole()))?;
        backup.record_rescues(rescues)?;
        // Every rescue is made safe before any goes further.
        self.take(rescues, backup, &|_, it| it.act.is_protective() && it.act != Act::Save).await?;
        for position in 0..rescues.len() {
            self.guardian.taken(&Vec::from_iter(save(&mut rescues[position], backup)?));
            backup.record_rescues(rescues)?;
        }
        loop {
            let fronts: Vec<Option<&'static str>> = rescues.iter().map(front).collect();
            if fronts.iter().all(Option::is_none) {
                return Ok(());
            }
            let is_due = |rescue: usize, it: &Measure| fronts[rescue] == Some((&it.act).into());
            self.take(rescues, backup, &is_due).await?;
        }
    }

    /// Takes these measures side by side.
    async fn take(
        &self,
        rescues: &mut [Rescue],
        backup: &mut Backup,
        is_due: &dyn Fn(usize, &Measure) -> bool,
    ) -> Result<()> {
        let all = rescues
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.measures.iter().enumerate().map(move |(own, it)| (at, own, it)));
        let due: Vec<(usize, usize, &Measure)> =
            all.filter(|(at, _, it)| it.status == Status::Planned && is_due(*at, it)).collect();
        let busy = due.first().map(|(.., first)| self.guardian.waiting(first));
        let takes = due.iter().map(async |(at, own, it)| (*at, *own, Box::pin(self.measure(&rescues[*at], it)).await));
        let results = join_all(takes).await;
        drop(busy);
        for (at, own, result) in &results {
            let measure = &mut rescues[*at].measures[*own];
            measure.status = if result.is_ok() { Status::Done } else { Status::Failed };
            measure.reason = result.clone().err();
        }
        self.guardian.taken(&Vec::from_iter(results.iter().map(|(at, own, _)| &rescues[*at].measures[*own])));
        // Once the old object has gone, a full disk must not keep the new one from being made.
        let is_midway = rescues.iter().any(|it| matches!(front(it), Some("reserve" | "recreate")));
        backup.record_rescues(rescues).or_else(|error| if is_midway { Ok(()) } else { Err(error) })
    }

    async fn measure(&self, rescue: &Rescue, measure: &Measure) -> Result<(), String> {
        let (started, mut failures) = (Instant::now(), 0);
        let mut known =
            rescue.read(&measure.object).filter(|_| measure.act.is_protective() && !rescue.is_resumed).cloned();
        loop {
            let why = match self.attempt(rescue, measure, known.take()).await {
                Ok(Next::Nothing) => return Ok(()),
                Ok(Next::Stop(why)) => return Err(why),
                Ok(Next::Wait(why)) => {
                    failures = 0;
                    why
                }
                Ok(Next::Write(write, has_more)) => match self.channel.writer.send(write).await {
                    Ok(reply) if is_too_late(measure, rescue, &reply) => {
                        return Err(format!(
                            "{} lost its claim before it was retained, so its data may be wiped",
                            measure.object
                        ));
                    }
                    Ok(_) if !has_more => return Ok(()),
                    Ok(_) if failures < MAX_FAILURES => {
                        failures += 1;
                        continue;
                    }
                    Ok(_) => return Err(format!("{} keeps its finalizers", measure.object)),
                    Err(failure) => self.after(failure, measure, &mut failures)?,
                },
                Err(failure) => self.after(failure, measure, &mut failures)?,
            };
            // A short timeout is for the waits, and must not end a write after one conflict.
            if started.elapsed() > self.timeout && (failures == 0 || failures >= MAX_FAILURES) {
                return Err(format!("timed out: {why}"));
            }
            self.channel.interrupt.unless_raised(sleep(PAUSE)).await.ok_or("interrupted")?;
        }
    }

    /// Gives the failure in words, as an error if there is no point in another try.
    fn after(&self, failure: Failure, measure: &Measure, failures: &mut usize) -> Result<String, String> {
        *failures += 1;
        // A quota takes a moment to notice that the old object has gone.
        let must_go_on = matches!(measure.act, Act::Reserve { .. } | Act::Recreate { .. });
        let is_final = Refusal::in_failure(&failure).is_some() || *failures >= MAX_FAILURES;
        if is_final && !must_go_on { Err(failure.to_string()) } else { Ok(failure.to_string()) }
    }

    async fn attempt(&self, rescue: &Rescue, measure: &Measure, known: Option<Object>) -> Result<Next, Failure> {
        let reader = self.channel.reader.afresh();
        let now = match known {
            Some(object) if matches!(next(measure, Some(&object)), Next::Write(..)) => Some(object),
            _ => reader.get(&measure.object).await?,
        };
        let usual = next(measure, now.as_ref());
        Ok(match (&measure.act, now, usual) {
            (Act::AwaitBinding | Act::RestorePolicy { .. }, None, gone) => gone,
            (Act::AwaitBinding, Some(volume), _) => self.binding(&volume).await?.unwrap_or(Next::Nothing),
            (Act::RestorePolicy { .. }, Some(store), write @ Next::Write(..)) => {
                self.binding(&store).await?.unwrap_or(write)
            }
            (Act::AwaitCalm { pods, others }, ..) => {
                revival::await_calm(self.channel, &measure.object, pods, others).await?
            }
            (Act::Refill, Some(set), _) => revival::refill(self.channel, &set).await?,
            (Act::Refill, None, _) => Next::Nothing,
            (Act::Release, Some(old), write @ Next::Write(..)) => {
                self.objection(rescue, &old).await?.map_or(write, Next::Stop)
            }
            (Act::Recreate { body }, now, _) => {
                let act = Act::Recreate { body: self.without_doomed(measure, body).await };
                next(&Measure { act, ..measure.clone() }, now.as_ref())
            }
            (.., usual) => usual,
        })
    }

    /// An owner can have been deleted since the plan was made.
    async fn without_doomed(&self, measure: &Measure, body: &Value) -> Value {
        let Ok(object) = Object::parse(&measure.object.ty, body.clone()) else { return body.clone() };
        let (doomed, mut body) = (self.guardian.doomed_owners(&object).await, body.clone());
        if let Some(owners) = body.pointer_mut("/metadata/ownerReferences").and_then(Value::as_array_mut) {
            owners.retain(|owner| !doomed.iter().any(|uid| uid == owner.text("uid")));
        }
        body
    }

    /// Why the old object must not be let go.
    async fn objection(&self, rescue: &Rescue, old: &Object) -> Result<Option<String>, Failure> {
        let Channel { reader, writer, interrupt, .. } = self.channel;
        let reader = reader.afresh();
        let mut stores: Vec<ObjectRef> = rescue
            .measures
            .iter()
            .filter(|it| matches!(it.act, Act::Retain { .. }))
            .map(|it| it.object.clone())
            .collect();
        stores.push(ObjectRef::new(&ResourceType::of::<PersistentVolume>(), "", old.text("spec.volumeName")));
        stores.extend(old.ty.is::<PersistentVolume>().then(|| old.id()));
        for store in reader.get_all(&stores).await {
            if let Some(store) = store?.filter(|it| policy_of(it) != "Retain") {
                return Ok(Some(format!("{store} is back at {}: something undoes the change", policy_of(&store))));
            }
        }
        if let Some(refusal) = rehearse_return(writer, rescue).await {
            return Ok(Some(refusal));
        }
        if old.ty.is::<Namespace>() && !revival::has_pods(&reader, old.name()).await? {
            return Ok(Some("its last pod has gone meanwhile, so Kubernetes is deleting the rest".into()));
        }
        Ok(interrupt.is_raised().then(|| "interrupted".into()))
    }

    /// None once the store and its user are bound to each other, and nothing is about to delete either.
    async fn binding(&self, store: &Object) -> Result<Option<Next>, Failure> {
        if !store.ty.is::<PersistentVolume>() {
            return Ok(None);
        }
        let (reader, reference) = (self.channel.reader.afresh(), store.at("spec.claimRef"));
        let home = ObjectRef::new(&ResourceType::of::<Namespace>(), "", reference.text("namespace"));
        let id = ObjectRef::new(&ResourceType::of::<PersistentVolumeClaim>(), &home.name, reference.text("name"));
        let (claim, home) = tokio::join!(reader.get(&id), reader.get(&home));
        let Some(claim) = claim? else { return Ok(Some(Next::Stop(format!("{id} is gone again")))) };
        let is_going = [&claim, store].into_iter().chain(home.iter().flatten()).any(Object::is_deleting);
        if is_going || !self.guardian.doomed_owners(&claim).await.is_empty() {
            return Ok(Some(Next::Stop(format!("something is deleting {claim} or {store} again"))));
        }
        let phases = [&claim, store].map(|it| it.text("status.phase"));
        let is_bound = phases == ["Bound"; 2]
            && reference.text("uid") == claim.uid()
            && claim.text("spec.volumeName") == store.name();
        Ok((!is_bound).then(|| Next::Wait(format!("{claim} is {}, and {store} is {}", phases[0], phases[1]))))
    }
}

/// The kind of the measures that are next, unless one has failed.
fn front(rescue: &Rescue) -> Option<&'static str> {
    // Pods that could not be made do not make the data any less safe.
    let has_failed = rescue.measures.iter().any(|it| it.status == Status::Failed && it.act != Act::Refill);
    rescue.due().find(|it| it.status == Status::Planned).filter(|_| !has_failed).map(|it| (&it.act).into())
}

/// The claim went between the plan and the write, and the volume's deletion may have begun.
fn is_too_late(measure: &Measure, rescue: &Rescue, reply: &Value) -> bool {
    let was_bound = rescue.read(&measure.object).is_some_and(|it| it.text("status.phase") == "Bound");
    matches!(measure.act, Act::Retain { .. })
        && was_bound
        && ["Released", "Failed"].contains(&reply.text("status.phase"))
}

fn save<'a>(rescue: &'a mut Rescue, backup: &mut Backup) -> Result<Option<&'a Measure>> {
    let Some(position) = rescue.measures.iter().position(|it| it.act == Act::Save && !it.is_over()) else {
        return Ok(None);
    };
    rescue.saved_in = Some(
        backup
            .save_with_secrets(rescue.objects.iter().filter(|it| it.is_whole()), &rebuild_list(rescue))?
            .to_string_lossy()
            .into(),
    );
    rescue.measures[position].status = Status::Done;
    Ok(Some(&rescue.measures[position]))
}
