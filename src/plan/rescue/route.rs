//! Chooses the measures. The order is the whole difficulty: protect, replace, read back, and only then unprotect.

use std::collections::HashMap;

use k8s_openapi::api::apps::v1::{DaemonSet, ReplicaSet};
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{
    Namespace, PersistentVolume, PersistentVolumeClaim, Pod, ReplicationController, Secret,
};
use serde_json::json;

use super::copies::successor;
use super::writes::{RETAIN, policy_of};
use crate::model::{
    Act, Advice, Cleaner, Command, Estate, Json, Measure, Object, ObjectRef, Rescue, Status, group_by, is_container,
};
use crate::words::{capitalize, count, list, list_up_to};

struct Route<'a> {
    rescue: Rescue,
    estate: &'a Estate,
    /// By UID, the policies that an earlier, unfinished rescue has replaced.
    former: &'a HashMap<String, String>,
}

pub fn rescue(object: &Object, estate: &Estate, former: &HashMap<String, String>) -> Rescue {
    let read = [object].into_iter().chain(&estate.claim).chain(&estate.stores).chain(&estate.contents);
    let read = read.chain(estate.dependents.iter().map(|(dependent, _)| dependent));
    let rescue = Rescue {
        target: object.id(),
        objects: group_by(read, |it| it.uid()).into_iter().map(|same| same[0].clone()).collect(),
        unchecked: estate.unchecked.clone(),
        obstacle: (!estate.are_stores_known)
            .then(|| "what keeps its data could not be read, so that is not known to be safe".into()),
        is_blind: !estate.are_stores_known,
        measures: Vec::new(),
        kept: Vec::new(),
        lost: Vec::new(),
        warnings: Vec::new(),
        saved_in: None,
        is_resumed: false,
    };
    let mut route = Route { rescue, estate, former };
    route.protect();
    if estate.is_in_dying_namespace {
        route.defer_to_namespace(object);
    } else if estate.claim.is_some() || estate.volume.is_some() {
        route.storage();
    } else if object.ty.is::<Namespace>() && is_intact(object, estate) {
        route.namespace(object);
    } else {
        route.salvage(object);
    }
    route.rescue
}

/// Only its pods have been touched, and some are still there to keep the namespace controller from the rest.
fn is_intact(namespace: &Object, estate: &Estate) -> bool {
    let (pods, others): (Vec<&Object>, Vec<&Object>) = estate.contents.iter().partition(|it| it.ty.is::<Pod>());
    let was_swept =
        |it: &&Object| it.meta.owner_references.is_empty() && it.deletion_began() > namespace.deletion_began();
    estate.deletes_pods_first && !pods.is_empty() && !others.iter().any(was_swept)
}

impl Route<'_> {
    fn add(&mut self, act: Act, object: &Object) {
        self.rescue.measures.push(Measure { act, object: object.id(), status: Status::Planned, reason: None });
    }

    fn policy(&self, store: &Object) -> String {
        self.former.get(store.uid()).map_or(policy_of(store), String::as_str).to_owned()
    }

    fn protect(&mut self) {
        for store in &self.estate.stores {
            let was = self.policy(store);
            if was != RETAIN {
                self.add(Act::Retain { was }, store);
            }
        }
        for (dependent, owner) in &self.estate.dependents {
            self.add(Act::Detach { owner: owner.clone() }, dependent);
        }
    }

    fn save(&mut self, object: &Object) {
        self.add(Act::Save, object);
        let secrets = self.rescue.objects.iter().filter(|it| it.ty.is::<Secret>() && it.is_whole()).count();
        if secrets > 0 {
            let warning =
                format!("The copies hold the values of {}, in files that only you can read.", count(secrets, "Secret"));
            self.rescue.warnings.push(Advice::new(warning + " Delete them when you are done.", []));
        }
    }

    fn defer_to_namespace(&mut self, object: &Object) {
        let home = self.estate.claim.as_ref().unwrap_or(object).namespace();
        self.save(object);
        self.keep_stores();
        self.rescue.obstacle = Some(format!("namespace {home} is being deleted, so nothing in it can come back"));
        let command = Command::new(["kubectl", "unstick", "namespace", home]).within("").args(["--rescue"]);
        self.rescue.warnings.push(Advice::new("Rescue the namespace, which may still be whole:", [command]));
    }

    fn storage(&mut self) {
        let Estate { claim, volume, .. } = self.estate;
        let [old_claim, old_volume] = [claim, volume].map(|it| it.as_ref().filter(|it| it.is_deleting()));
        // The other way round, the volume would go by itself, and a command for it would fail.
        old_volume.into_iter().chain(old_claim).for_each(|old| self.add(Act::Release, old));
        match (old_volume, volume, old_claim) {
            (Some(old), ..) => {
                let mut body = self.successor(old);
                body["spec"]["persistentVolumeReclaimPolicy"] = RETAIN.into();
                if let Some(claim) = old_claim {
                    body["spec"]["claimRef"] = json!({"namespace": claim.namespace(), "name": claim.name()});
                }
                self.add(Act::Recreate { body }, old);
            }
            (None, Some(volume), Some(claim)) => self.add(Act::Reserve { claim: claim.uid().into() }, volume),
            _ => {}
        }
        if let Some(old) = old_claim {
            let body = self.successor(old);
            self.add(Act::Recreate { body }, old);
        }
        match (claim, volume) {
            (Some(claim), Some(volume)) => {
                self.add(Act::AwaitBinding, volume);
                self.restore(volume);
                let policy = self.policy(volume);
                self.rescue
                    .kept
                    .push(format!("{claim} is bound to {volume}, whose policy is {policy}. No pod is touched."));
            }
            (Some(claim), None) if self.estate.are_stores_known && !claim.text("spec.volumeName").is_empty() => {
                self.rescue
                    .lost
                    .push(format!("The claim's volume, {}, is gone already.", claim.text("spec.volumeName")));
            }
            _ => self.keep_stores(),
        }
        self.keep_dependents();
    }

    fn successor(&mut self, old: &Object) -> serde_json::Value {
        let doomed = old.meta.owner_references.iter().filter(|owner| self.estate.doomed_owners.contains(&owner.uid));
        let names = list(doomed.map(|owner| format!("{} {}", owner.kind, owner.name)));
        if !names.is_empty() {
            self.rescue
                .lost
                .push(format!("{old} loses its owner {names}, which is going too and would take it along."));
        }
        successor(old, &|uid| self.estate.doomed_owners.contains(uid))
    }

    fn restore(&mut self, store: &Object) {
        let policy = self.policy(store);
        if policy != RETAIN {
            self.add(Act::RestorePolicy { policy }, store);
        }
    }

    fn namespace(&mut self, namespace: &Object) {
        self.save(namespace);
        self.add(Act::Release, namespace);
        let body = self.successor(namespace);
        self.add(Act::Recreate { body }, namespace);
        let (pods, others): (Vec<&Object>, Vec<&Object>) =
            self.estate.contents.iter().partition(|it| it.ty.is::<Pod>());
        // What has an owner comes and goes with that, and what an API only computes has no UID.
        let lasting =
            others.iter().filter(|it| !it.is_deleting() && it.meta.owner_references.is_empty() && !it.uid().is_empty());
        let calm = Act::AwaitCalm {
            pods: pods.iter().map(|it| it.uid().into()).collect(),
            others: lasting.map(|it| it.uid().into()).collect(),
        };
        self.add(calm, namespace);
        self.refill(&others);
        // A claim that a pod owns goes with that pod.
        let is_wanted = |store: &Object| {
            let uid = [store.text("spec.claimRef.uid"), store.text("spec.volumeSnapshotRef.uid")].concat();
            !store.is_deleting()
                && others
                    .iter()
                    .any(|it| it.uid() == uid && !it.is_deleting() && !pods.iter().any(|pod| it.is_owned_by(pod)))
        };
        for store in &self.estate.stores {
            match is_wanted(store) {
                true => self.restore(store),
                false => self.keep_store(store),
            }
        }
        let untouched = count(others.iter().filter(|it| !it.is_deleting()).count(), "object");
        self.rescue.kept.insert(0, format!("{namespace} is Active, with its labels, its annotations and {untouched}."));
        self.keep_dependents();
        let (owned, bare): (Vec<&Object>, Vec<&Object>) = pods.iter().partition(|it| it.controlling_owner().is_some());
        self.rescue
            .lost
            .extend((!owned.is_empty()).then(|| format!("{} that controllers replace.", count(owned.len(), "pod"))));
        self.rescue.lost.extend(
            (!bare.is_empty()).then(|| format!("{}, which no controller replaces. Its copy is saved.", list(bare))),
        );
        self.point_to_claims();
    }

    fn refill(&mut self, contents: &[&Object]) {
        let live = || contents.iter().filter(|it| !it.is_deleting());
        let is_a_set = |it: &Object| it.ty.is::<ReplicaSet>() || it.ty.is::<ReplicationController>();
        live()
            .filter(|it| is_a_set(it) && it.number("spec.replicas") > Some(0))
            .for_each(|set| self.add(Act::Refill, set));
        let slow =
            list(live().filter(|it| {
                it.ty.is::<DaemonSet>() || (it.ty.is::<Job>() && it.at("status.completionTime").is_null())
            }));
        let warning = format!("Kubernetes can take 5 minutes or more to make new pods for {slow}.");
        self.rescue.warnings.extend((!slow.is_empty()).then(|| Advice::new(warning, [])));
    }

    fn salvage(&mut self, object: &Object) {
        let is_namespace = object.ty.is::<Namespace>();
        // What could not be listed could not be detached either.
        if !self.estate.unchecked.is_empty() && !is_container(object) && !object.ty.is::<Pod>() {
            self.add(Act::Orphan, object);
        }
        self.save(object);
        self.keep_stores();
        self.keep_dependents();
        let copies = count(self.rescue.objects.iter().filter(|it| it.is_whole()).count(), "object");
        self.rescue
            .kept
            .push(format!("Copies of {copies}: {}.", by_type(self.rescue.objects.iter().filter(|it| it.is_whole()))));
        self.rescue
            .lost
            .push(format!("{object} itself: a deletion cannot be taken back. It can be made again from its copy."));
        if is_namespace {
            self.rescue.lost.push("Whatever is not among the copies: Kubernetes has deleted it already.".into());
        } else {
            self.point_to_claims();
        }
        let claims = self.estate.contents.iter().filter(|it| it.ty.is::<PersistentVolumeClaim>());
        let has_volume =
            |claim: &Object| self.estate.stores.iter().any(|it| it.name() == claim.text("spec.volumeName"));
        let bereft = list(claims.filter(|it| !it.text("spec.volumeName").is_empty() && !has_volume(it)));
        if !bereft.is_empty() && self.estate.are_stores_known {
            self.rescue.lost.push(format!("The volume of {bereft}, which is gone already."));
        }
        self.rescue.warnings.extend(self.estate.cleaners.iter().map(danger));
    }

    fn keep_stores(&mut self) {
        self.estate.stores.iter().for_each(|store| self.keep_store(store));
    }

    fn keep_store(&mut self, store: &Object) {
        let (user, was) = (
            [store.text("spec.claimRef.name"), store.text("spec.volumeSnapshotRef.name")].concat(),
            self.policy(store),
        );
        let of = if user.is_empty() { String::new() } else { format!(", of {user},") };
        let before = if was == RETAIN { String::new() } else { format!(" It was {was}.") };
        self.rescue.kept.push(format!("{store}{of} has the policy Retain.{before}"));
        if store.ty.is::<PersistentVolume>()
            && policy_of(store) != RETAIN
            && ["Released", "Failed"].contains(&store.text("status.phase"))
        {
            self.rescue
                .lost
                .push(format!("Perhaps the data of {store}: its claim has gone, so it may be wiped already."));
        }
    }

    fn keep_dependents(&mut self) {
        let names = list(group_by(&self.estate.dependents, |(it, _)| it.uid()).iter().map(|same| &same[0].0));
        self.rescue.kept.extend((!names.is_empty()).then(|| format!("Detached, and so not deleted: {names}.")));
    }

    /// Claims below it that are being deleted themselves.
    fn point_to_claims(&mut self) {
        let claims = self.estate.contents.iter().filter(|it| it.ty.is::<PersistentVolumeClaim>() && it.is_deleting());
        let ids: Vec<ObjectRef> = claims.map(Object::id).collect();
        let commands = ids.iter().map(|id| Command::kubectl("unstick", id).args(["--rescue"]));
        self.rescue.warnings.extend(
            (!ids.is_empty()).then(|| Advice::new("Claims are being deleted too. To get them back:", commands)),
        );
    }
}

fn by_type<'a>(objects: impl Iterator<Item = &'a Object>) -> String {
    let types = group_by(objects, |it| it.ty.qualified());
    let counted = types.iter().map(|same| match same[..] {
        [only] => only.to_string(),
        _ => format!("{} {}", same.len(), same[0].ty.qualified()),
    });
    list_up_to(12, counted)
}

fn danger(Cleaner { name, workload, is_down }: &Cleaner) -> Advice {
    let who = capitalize(name);
    if *is_down {
        return Advice::new(
            format!("{who} is down. Leave it so: once it runs, it destroys what its finalizer stands for."),
            [],
        );
    }
    let danger = format!("{who} may be destroying things outside the cluster right now.");
    match workload.as_ref().filter(|it| it.ty.kind != "DaemonSet") {
        Some(workload) => {
            Advice::new(format!("{danger} To stop it:"), [Command::kubectl("scale", workload).args(["--replicas=0"])])
        }
        None => Advice::new(format!("{danger} Stop it where it runs, or lock those things with their provider."), []),
    }
}
