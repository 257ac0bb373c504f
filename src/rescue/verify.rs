//! Reads back what a rescue has kept. Only this file can make an `Ending`, and only an `Ending` can say "rescued".

use futures::future::join_all;
use indexmap::IndexSet;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim};
use serde_json::{Value, json};

use super::doom::{Doom, Fate};
use super::plan::{Act, Rescue, RescueStep, Store};
use super::pruning;
use crate::inspect::storage::stores::{self, RETAIN};
use crate::inspect::{ClusterContext, View};
use crate::model::{Json, Object, ObjectRef, Outcome, Status, group_by};
use crate::text::words::{capitalize, count, list};

pub struct Ending {
    kept: Vec<(String, Option<ObjectRef>)>,
    lost: Vec<String>,
    setback: Option<String>,
}

enum Found {
    /// With the object that shows it, if that stays.
    Kept(String, Option<ObjectRef>),
    /// Or not known to be kept.
    Lost(String),
}

impl Ending {
    /// `cluster` must not have read anything yet. The stores learn which of them have gone.
    pub async fn read(cluster: &ClusterContext<'_>, rescue: &mut Rescue) -> Self {
        let view = View::new(cluster);
        let checked = |it: &&RescueStep| {
            it.act.is_recreate() || (matches!(it.act, Act::Detach { .. }) && it.status != Status::Planned)
        };
        let steps = group_by(rescue.steps.iter().filter(checked), |it| it.object.path());
        let ids = rescue.stores.iter().map(|it| &it.object).chain(steps.iter().map(|same| &same[0].object));
        view.reader.get_all(&Vec::from_iter(ids.cloned())).await;
        let (others, mut found) =
            (join_all(steps.iter().map(|same| of_step(&view, rescue, same[0]))).await, Vec::new());
        // The data comes first, since a screen may have room for no more.
        for store in &mut rescue.stores {
            found.push(of_store(&view, store).await);
        }
        found.extend(others);

        let mut ending = Self { kept: Vec::new(), lost: Vec::new(), setback: None };
        for it in found {
            match it {
                Found::Kept(line, object) => ending.kept.push((line, object)),
                Found::Lost(line) => ending.lost.push(line),
            }
        }
        let failed = rescue.steps.iter().find(|it| it.status == Status::Failed).and_then(|it| it.reason.clone());
        ending.setback = failed
            .or(rescue.obstacle.clone())
            .or_else(|| (!ending.lost.is_empty()).then(|| "not all could be kept".into()))
            .or_else(|| (!rescue.is_finished()).then(|| "it was stopped".into()))
            .or_else(|| rescue.is_blind.then(|| "not all that could hold data could be read".into()))
            .or_else(|| rescue.has_unseen_loss.then(|| format!("{} is not known", list(&rescue.unknown))));
        ending.kept.extend(rescue.saved_in.as_ref().and_then(|_| copies(rescue)).map(|line| (line, None)));

        ending.lost.extend(rescue.forfeits.iter().filter(|_| rescue.has_returned()).cloned());
        ending
    }

    pub fn outcome(&self) -> Outcome {
        if self.setback.is_none() { Outcome::Rescued } else { Outcome::PartlyRescued }
    }

    /// Why it is not complete.
    pub fn setback(&self) -> Option<&str> {
        self.setback.as_deref()
    }

    pub fn kept(&self) -> impl Iterator<Item = &String> {
        self.kept.iter().map(|(line, _)| line)
    }

    pub fn lost(&self) -> impl Iterator<Item = &String> {
        self.lost.iter()
    }

    pub fn json(&self) -> Value {
        let objects = Vec::from_iter(self.kept.iter().flat_map(|(_, object)| object));
        json!({"verified": true, "kept": Vec::from_iter(self.kept()), "keptObjects": objects, "lost": self.lost})
    }
}

/// What a plan is meant to keep, for a run that writes nothing.
pub fn intended(rescue: &Rescue) -> Vec<String> {
    let of_steps = rescue.due().filter_map(|step| match step.act {
        Act::Recreate { .. } => Some(format!("{} exists again.", step.object.seen_from(""))),
        Act::Detach { .. } => Some(detached(&step.object)),
        Act::Save => copies(rescue),
        _ => None,
    });
    IndexSet::<String>::from_iter(of_steps.chain(rescue.stores.iter().filter(|it| it.wiped_by.is_none()).map(retained)))
        .into_iter()
        .collect()
}

fn detached(id: &ObjectRef) -> String {
    format!("{} is detached from its owner, and stays.", id.seen_from(""))
}

fn retained(store: &Store) -> String {
    // The name of a content says nothing to anyone.
    let holder = if store.is_volume() { store.object.to_string() } else { "its content".into() };
    format!("{} is safe: {holder} has the policy {RETAIN}.", capitalize(&store.data()))
}

fn copies(rescue: &Rescue) -> Option<String> {
    let types = group_by(rescue.objects.iter().filter(|it| it.is_whole()), |it| it.ty.qualified());
    let counted = types.iter().map(|same| count(same.len(), &same[0].ty.kind));
    (!rescue.is_resumed).then(|| format!("Copies of {}.", list(counted)))
}

async fn of_store(view: &View<'_>, store: &mut Store) -> Found {
    let (id, data) = (store.object.clone(), capitalize(&store.data()));
    let now = match view.reader.get(&id).await {
        // A volume that was made again has another UID, and the same disk.
        Ok(now) => {
            now.filter(|it| it.uid() == id.uid || store.handle.is_empty() || Store::of(it).handle == store.handle)
        }
        Err(failure) => {
            return Found::Lost(format!("{data} is not known to be safe: {id} could not be read: {failure}."));
        }
    };
    let (was_going, is_going) = (store.is_going, now.as_ref().is_none_or(Object::is_deleting));
    store.is_going = is_going;
    let handle = if store.handle.is_empty() { String::new() } else { format!(" Its ID is {}.", store.handle) };
    // A provisioner deletes a volume once it has wiped its disk. A snapshot's takes the handle out of the status.
    let looks_wiped = |now: &Object| match store.is_volume() {
        true => is_going || was_going,
        false => !now.at("status").to_string().contains(&store.handle),
    };
    match now {
        _ if let Some(words) = store.wiping() => Found::Lost(words),
        Some(now) if stores::policy(&now) != RETAIN => {
            Found::Lost(format!("{data} is NOT safe: {id} has the policy {}.", stores::policy(&now)))
        }
        Some(now) if !store.was_exposed && !is_going => Found::Kept(retained(store), Some(now.id())),
        Some(_) if !store.was_exposed => {
            Found::Kept(format!("{data} is retained, though {id} is being deleted.{handle}"), None)
        }
        Some(now) if !looks_wiped(&now) => {
            let doubt =
                "Its controller was free to destroy it for a time, and a slow wipe would not show, so check the data.";
            Found::Kept(format!("{data} is retained, as {id}. {doubt}"), (!is_going).then(|| now.id()))
        }
        None if was_going && !store.was_exposed => {
            Found::Kept(format!("{data} is retained, though {id} has gone.{handle}"), None)
        }
        _ => {
            store.successor = store.successor.take().filter(|_| !store.is_volume());
            let why = if store.was_exposed { "before it could be retained" } else { "by something else" };
            Found::Lost(format!("{data}, most likely: {id} was deleted {why}.{handle}"))
        }
    }
}

/// For an object that was to come back, or to be detached.
async fn of_step(view: &View<'_>, rescue: &Rescue, step: &RescueStep) -> Found {
    let name = step.object.seen_from("");
    let is_new = step.act.is_recreate();
    let now = match view.reader.get(&step.object).await {
        Ok(now) => now.filter(|it| is_new || it.uid() == step.object.uid),
        Err(failure) => return Found::Lost(format!("{name} is not known to be kept: {failure}.")),
    };
    let Some(now) = now else { return Found::Lost(format!("{name} has gone.")) };
    let is_old = now.uid() == step.object.uid;
    match Doom::given(view, &now, &*Box::pin(pruning::pruners(view, now.namespace())).await).await.fate {
        Fate::Goes if is_old => return Found::Lost(format!("{name} is still being deleted.")),
        Fate::Goes => return Found::Lost(format!("{name} is being deleted again.")),
        _ if !is_new => return Found::Kept(detached(&step.object), Some(now.id())),
        _ if !step.is_over() => return Found::Lost(format!("{name} is another one now.")),
        _ => {}
    }
    let line = if now.ty.is::<Namespace>() {
        let scan = view.reader.contents(now.name()).await;
        format!(
            "{name} is Active, with {}.",
            count(scan.objects.iter().filter(|it| !it.is_deleting()).count(), "object")
        )
    } else if now.ty.is::<PersistentVolumeClaim>() && rescue.steps.iter().any(|it| it.act == Act::AwaitBinding) {
        match stores::store_of(view, &now).await {
            Ok(Some(volume)) if stores::are_bound(&now, &volume) => format!("{name} is bound to its old volume."),
            _ => return Found::Lost(format!("{name} is not bound to its old volume.")),
        }
    } else {
        format!("{name} is {}.", now.text("status.phase"))
    };
    Found::Kept(line, Some(now.id()))
}
