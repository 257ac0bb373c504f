//! Takes the steps of rescues, each after the receipt has been written, and none before it is safe.

use std::time::{Duration, Instant};

use futures::future::join_all;
use k8s_openapi::api::core::v1::Namespace;
use serde_json::Value;
use tokio::time::sleep;

use super::commands::describe;
use super::doom::{Pruners, going_owners};
use super::plan::{Act, Rescue, RescueStep};
use super::rebuild::{self, REBUILD_FILE};
use super::receipt::{self, BODIES_FILE};
use super::stored::StoredRef;
use super::writes::{Next, next};
use super::{checkpoint, dry_run, namespace, screen};
use crate::client::{Failure, Read, Reader, Refusal};
use crate::error::Result;
use crate::history::Backup;
use crate::inspect::storage;
use crate::inspect::storage::stores::{self, RETAIN};
use crate::inspect::{Purpose, View};
use crate::model::{Json, Object, ObjectRef, Status};
use crate::output::Style;
use crate::output::terminal::Terminal;
use crate::release::Session;
use crate::release::apply::Channel;

const PAUSE: Duration = Duration::from_millis(200);
/// A write that keeps failing must not hold up the others, nor leave its caller waiting for the whole timeout.
const MAX_FAILURES: usize = 8;

#[derive(Clone, Copy)]
pub struct Rescuer<'a> {
    pub session: &'a Session<'a>,
    pub terminal: &'a Terminal,
    pub style: &'a Style,
}

enum End {
    /// With the object as it was last seen.
    Done(Option<Object>),
    Skipped(String),
    Failed(String),
}

impl Rescuer<'_> {
    pub(super) fn channel(&self) -> Channel<'_> {
        let Session { reader, writer, interrupt, server, .. } = *self.session;
        Channel { reader, writer, interrupt, server }
    }

    /// Sets the stores that are known so far to Retain.
    pub(super) async fn protect(&self, rescues: &mut [Rescue], backup: &mut Backup) -> Result<()> {
        self.take(rescues, backup, false, &|_, it| it.act.is_retain()).await
    }

    pub(super) async fn apply(&self, rescues: &mut [Rescue], backup: &mut Backup) -> Result<()> {
        // Every rescue is made safe before any goes further.
        self.take(rescues, backup, true, &|_, it| it.act.is_protective() && it.act != Act::Save).await?;
        self.save(rescues, backup)?;
        let returning = Vec::from_iter(rescues.iter().filter(|it| it.revives() && front(it).is_some()));
        if !returning.is_empty() {
            backup.save_list(BODIES_FILE, receipt::bodies(returning))?;
        }
        join_all(rescues.iter_mut().map(|it| self.add_checkpoint(it))).await;
        let mut result = Ok(());
        while result.is_ok() && rescues.iter().any(|it| front(it).is_some()) {
            let fronts: Vec<Option<&'static str>> = rescues.iter().map(front).collect();
            result = self.take(rescues, backup, true, &|at, it| fronts[at] == Some(it.act.name())).await;
            let made = rescues.iter().zip(fronts).filter(|(it, front)| *front == Some("recreate") && it.has_returned());
            // Should that fail, the checkpoint is still removed at the end.
            join_all(made.flat_map(|(it, _)| {
                it.checkpoints.iter().map(|id| checkpoint::update(self.session.writer, &id.0, it))
            }))
            .await;
        }
        join_all(rescues.iter().map(|it| self.remove_checkpoints(it))).await;
        result
    }

    fn save(&self, rescues: &mut [Rescue], backup: &mut Backup) -> Result<()> {
        let is_due = |it: &RescueStep| it.act == Act::Save && !it.is_over();
        let mut saving: Vec<&mut Rescue> = rescues.iter_mut().filter(|it| it.steps.iter().any(is_due)).collect();
        if saving.is_empty() {
            return Ok(());
        }
        backup.save_with_secrets(saving.iter().flat_map(|it| &it.objects).filter(|it| it.is_whole()))?;
        // What could not be detached after all is known only now.
        let cluster = self.session.cluster(self.session.reader, Purpose::Recheck);
        let items = saving.iter_mut().flat_map(|it| rebuild::prepare(&View::new(&cluster), it).0);
        let folder =
            backup.save_list(REBUILD_FILE, indexmap::IndexSet::<Value>::from_iter(items).into_iter().collect())?;
        for rescue in &mut saving {
            rescue.saved_in = Some(folder.to_string_lossy().into());
            rescue.steps.iter_mut().filter(|it| is_due(it)).for_each(|it| it.status = Status::Done);
        }
        let saves = saving.iter().flat_map(|it| &it.steps).filter(|it| it.act == Act::Save);
        self.terminal.tell(&screen::taken(self.style, &Vec::from_iter(saves), true));
        receipt::write(backup, rescues, &[])
    }

    async fn add_checkpoint(&self, rescue: &mut Rescue) {
        if front(rescue) != Some(Act::Release.name()) {
            return;
        }
        match checkpoint::create(self.session.writer, rescue).await {
            Ok(id) if rescue.checkpoints.iter().any(|it| it.0.has_name_of(&id)) => {}
            Ok(id) => rescue.checkpoints.push(StoredRef(id)),
            Err(why) => self.terminal.warn(&format!("only this machine could finish this rescue after a kill: {why}")),
        }
    }

    async fn remove_checkpoints(&self, rescue: &Rescue) {
        let has_let_go = rescue.steps.iter().any(|it| it.act == Act::Release && it.is_over());
        let reader = self.session.reader.afresh();
        let mut is_needed = has_let_go && !rescue.has_returned();
        // A release that failed may have been stored all the same.
        for step in rescue.steps.iter().filter(|it| it.act == Act::Release && it.status == Status::Failed) {
            is_needed |= !matches!(reader.get_same(&step.object).await, Ok(Some(_)));
        }
        for StoredRef(id) in rescue.checkpoints.iter().filter(|_| !is_needed) {
            if let Err(why) = checkpoint::delete(self.session.writer, id).await {
                self.terminal
                    .warn(&format!("{} is no longer needed, and could not be deleted: {why}", id.seen_from("")));
            }
        }
    }

    /// Takes these steps side by side. `was_shown`: in a plan.
    async fn take(
        &self,
        rescues: &mut [Rescue],
        backup: &mut Backup,
        was_shown: bool,
        is_due: &dyn Fn(usize, &RescueStep) -> bool,
    ) -> Result<()> {
        let all = rescues
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.steps.iter().enumerate().map(move |(own, it)| (at, own, it)));
        let due: Vec<(usize, usize, &RescueStep)> =
            all.filter(|(at, _, it)| it.status == Status::Planned && is_due(*at, it)).collect();
        let Some((.., first)) = due.first() else { return Ok(()) };
        // Once the old object has gone, a full disk must not keep the new one from being made.
        if first.act.is_protective() || first.act == Act::Release {
            let written = due.iter().filter_map(|(at, _, it)| rescues[*at].read(&it.object));
            backup.save(written.filter(|it| it.is_whole()))?;
            receipt::write(backup, rescues, &[])?;
        }
        let busy = self.terminal.waiting(&describe(&first.act, &first.object.to_string()));
        let takes = due.iter().map(async |(at, own, it)| (*at, *own, Box::pin(self.step(&rescues[*at], it)).await));
        let results = join_all(takes).await;
        drop(busy);
        for (at, own, end) in &results {
            let Rescue { steps, stores, .. } = &mut rescues[*at];
            let step = &mut steps[*own];
            (step.status, step.reason) = match end {
                End::Done(_) => (Status::Done, None),
                End::Skipped(why) => (Status::Skipped, Some(why.clone())),
                End::Failed(why) => (Status::Failed, Some(why.clone())),
            };
            if let Some(store) = stores.iter_mut().find(|it| step.act.is_retain() && it.object.uid == step.object.uid) {
                // The state in which the new policy was stored is the proof that it came in time.
                store.was_exposed |= !matches!(end, End::Done(Some(now)) if !stores::is_released(now));
                store.is_going |= matches!(end, End::Done(Some(now)) if now.is_deleting());
            }
        }
        let taken = Vec::from_iter(results.iter().map(|(at, own, _)| &rescues[*at].steps[*own]));
        self.terminal.tell(&screen::taken(self.style, &taken, was_shown));
        let is_midway = rescues.iter().any(|it| matches!(front(it), Some("reserve" | "recreate")));
        receipt::write(backup, rescues, &[]).or_else(|error| if is_midway { Ok(()) } else { Err(error) })
    }

    async fn step(&self, rescue: &Rescue, step: &RescueStep) -> End {
        let (started, mut failures) = (Instant::now(), 0);
        let mut known = rescue.read(&step.object).filter(|_| step.act.is_protective()).cloned();
        loop {
            let (next, now) = match self.attempt(rescue, step, known.take()).await {
                Ok((next, now)) => (Ok(next), now),
                Err(failure) => (Err(failure), None),
            };
            let setback = match next {
                Ok(Next::Nothing) => return End::Done(now),
                Ok(Next::Skip(why)) => return End::Skipped(why),
                Ok(Next::Stop(why)) => return End::Failed(why),
                Ok(Next::Wait(why)) => Ok(why),
                Ok(Next::Write(write, has_more)) => {
                    let writer = self.session.writer;
                    match if step.act.is_retain() { writer.send_early(write).await } else { writer.send(write).await } {
                        Ok(reply) if !has_more => return End::Done(Object::parse(&step.object.ty, reply).ok()),
                        Ok(_) if failures < MAX_FAILURES => {
                            failures += 1;
                            continue;
                        }
                        Ok(_) => return End::Failed(format!("{} keeps its finalizers", step.object)),
                        Err(failure) => Err(failure),
                    }
                }
                Err(failure) => Err(failure),
            };
            failures = if setback.is_ok() { 0 } else { failures + 1 };
            let why = match setback {
                Err(failure) if is_final(&failure, step, failures) => return End::Failed(failure.to_string()),
                setback => setback.unwrap_or_else(|failure| failure.to_string()),
            };
            // A short timeout is for the waits, and must not end a write after one conflict.
            if started.elapsed() > self.session.options.timeout && (failures == 0 || failures >= MAX_FAILURES) {
                return End::Failed(format!("timed out: {why}"));
            } else if self.session.interrupt.unless_raised(sleep(PAUSE)).await.is_none() {
                return End::Failed("interrupted".into());
            }
        }
    }

    /// What the step needs now, and the object that has its name.
    async fn attempt(&self, rescue: &Rescue, step: &RescueStep, known: Option<Object>) -> Read<(Next, Option<Object>)> {
        let reader = self.session.reader.afresh();
        let now = match known {
            Some(object) if matches!(next(step, Some(&object)), Next::Write(..)) => Some(object),
            _ => reader.get(&step.object).await?,
        };
        let next = match (&step.act, &now, next(step, now.as_ref())) {
            (Act::AwaitBinding, Some(volume), _) => binding(&reader, volume).await?,
            (Act::AwaitCalm { pods, others }, ..) => {
                namespace::await_calm(self.channel(), &step.object, pods, others).await?
            }
            (Act::Refill, Some(set), _) => namespace::refill(self.channel(), set).await?,
            (Act::Refill, None, _) => Next::Nothing,
            (Act::Release, Some(old), write @ Next::Write(..)) => self.objection(rescue, old).await?.unwrap_or(write),
            (Act::Recreate { .. }, None, _)
                if step.object.ty.is::<Namespace>() && !namespace::has_stranded(&reader, &step.object.name).await =>
            {
                Next::Stop(format!("{} has gone meanwhile, with all that was in it", step.object))
            }
            (Act::Recreate { body }, now, _) => {
                let act = Act::Recreate { body: self.without_going_owners(&reader, &step.object, body).await };
                next(&RescueStep { act, ..step.clone() }, now.as_ref())
            }
            (.., usual) => usual,
        };
        Ok((next, now))
    }

    /// An owner can have been deleted since the plan was made.
    async fn without_going_owners(&self, reader: &Reader, id: &ObjectRef, body: &Value) -> Value {
        let Ok(object) = Object::parse(&id.ty, body.clone()) else { return body.clone() };
        let cluster = self.session.cluster(reader, Purpose::Recheck);
        let (going, mut body) = (going_owners(&View::new(&cluster), &object, &Pruners::new()).await, body.clone());
        if let Some(owners) = body.pointer_mut("/metadata/ownerReferences").and_then(Value::as_array_mut) {
            owners.retain(|owner| !going.iter().any(|uid| uid == owner.text("uid")));
        }
        body
    }

    /// Why the old object must not be let go, or not yet.
    async fn objection(&self, rescue: &Rescue, old: &Object) -> Read<Option<Next>> {
        let reader = self.session.reader.afresh();
        let mut ids: Vec<ObjectRef> = rescue.stores.iter().map(|it| it.object.clone()).collect();
        ids.extend(rescue.objects_of(|act| *act == Act::AwaitBinding).cloned());
        for store in reader.get_all(&ids).await {
            if let Some(store) = store?.filter(|it| stores::policy(it) != RETAIN) {
                return Ok(Some(Next::Stop(format!(
                    "{store} is back at {}: something undoes the change",
                    stores::policy(&store)
                ))));
            }
        }
        if let Some(refusal) = dry_run::obstacle(self.channel(), rescue).await {
            return Ok(Some(Next::Stop(refusal)));
        } else if self.session.interrupt.is_raised() {
            return Ok(Some(Next::Stop("interrupted".into())));
        }
        if old.ty.is::<Namespace>() { namespace::objection(&reader, old).await } else { Ok(None) }
    }
}

fn is_final(failure: &Failure, step: &RescueStep, failures: usize) -> bool {
    // A quota takes a moment to notice that the old object has gone.
    let must_go_on = matches!(step.act, Act::Reserve { .. } | Act::Recreate { .. });
    !must_go_on && (Refusal::in_failure(failure).is_some() || failures >= MAX_FAILURES)
}

async fn binding(reader: &Reader, volume: &Object) -> Read<Next> {
    let id = storage::claim_id(volume);
    let Some(claim) = reader.get(&id).await? else { return Ok(Next::Stop(format!("{id} has been deleted again"))) };
    let phases = [&claim, volume].map(|it| it.text("status.phase"));
    Ok(match [&claim, volume].into_iter().find(|it| it.is_deleting()) {
        Some(going) => Next::Stop(format!("something is deleting {going} again")),
        None if stores::are_bound(&claim, volume) => Next::Nothing,
        None => Next::Wait(format!("{claim} is {}, and {volume} is {}", phases[0], phases[1])),
    })
}

/// The kind of the steps that are next, unless one has failed.
fn front(rescue: &Rescue) -> Option<&'static str> {
    // Without its volume, a claim would come back as an empty shell.
    let is_in_the_way = |it: &RescueStep| {
        it.status == Status::Failed
            || (it.status == Status::Skipped
                && rescue.objects_of(|act| *act == Act::AwaitBinding).any(|volume| *volume == it.object))
    };
    rescue.due().next().filter(|_| !rescue.steps.iter().any(is_in_the_way)).map(|it| it.act.name())
}
