//! Chooses the steps. The order is the whole difficulty: protect, and only then replace.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use k8s_openapi::api::apps::v1::{DaemonSet, ReplicaSet};
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{
    Namespace, PersistentVolume, PersistentVolumeClaim, Pod, ReplicationController, Secret,
};
use serde_json::{Value, json};

use super::bodies::{claim_for, successor, user_name};
use super::doom::{Deletion, Fate};
use super::inventory::RescueInventory;
use super::namespace::{self, Progress};
use super::plan::{Act, Rescue};
use super::{hazards, rebuild};
use crate::facts::View;
use crate::facts::controller::Controller;
use crate::facts::holdings::Holdings;
use crate::facts::stores::{self, GROUP_SNAPSHOT, RETAIN};
use crate::model::{Advice, Command, Json, Object, group_by, is_container, unique};
use crate::words::{capitalize, count, list};

struct Route<'a> {
    view: &'a View<'a>,
    rescue: &'a mut Rescue,
    inventory: &'a RescueInventory,
    /// Whole, where they could be read.
    going: Vec<Object>,
}

/// Adds the remaining steps to a rescue that covers its stores already.
pub async fn complete(view: &View<'_>, rescue: &mut Rescue, inventory: &RescueInventory) {
    let RescueInventory { target, doom, .. } = inventory;
    let going = view.all_whole(&inventory.going).await;
    let linked = view.all_whole(doom.links.iter().map(|(dependent, _)| dependent)).await;
    rescue.objects = unique(target.halves().chain(&rescue.objects).chain(&going).chain(&linked).cloned());
    rescue.is_blind = inventory.is_blind;
    let mut route = Route { view, rescue, inventory, going };
    route.choose().await;
    route.point_on();
}

impl Route<'_> {
    async fn choose(&mut self) {
        let RescueInventory { target, doom, is_bystander, .. } = self.inventory;
        let is_of_a_disk = target.id.ty.is::<PersistentVolumeClaim>() || target.id.ty.is::<PersistentVolume>();
        if doom.fate != Fate::Goes {
            return self.stop("what would tell whether a deletion takes it, or data below it, could not be read");
        } else if *is_bystander {
            return self.stop("only data below it is being deleted");
        }
        doom.links.iter().for_each(|(dependent, owner)| self.detach(dependent, owner));
        let mut scalings = doom.deletions.iter().filter(|it| it.is_scaling());
        match doom
            .inescapable
            .as_ref()
            .or(scalings.next().filter(|_| !target.object.as_ref().is_some_and(is_container)))
        {
            Some(Deletion::Of(cause)) => self.stop(&format!("{cause} is being deleted, and takes it along")),
            Some(Deletion::ScaleDown { set, .. }) => {
                self.stop(&format!("{set} was scaled down, and deletes the claims of the pods that it no longer needs"))
            }
            None if target.is_blind && is_of_a_disk => self.stop("its claim or its volume could not be read"),
            None => {}
        }
        let is_cut_loose =
            target.object.is_some() && !target.has_lost_its_user() && !target.halves().any(Object::is_deleting);
        match &target.object {
            _ if self.rescue.obstacle.is_some() && is_of_a_disk => {}
            _ if self.rescue.obstacle.is_some() => self.salvage().await,
            _ if is_cut_loose => {}
            _ if is_of_a_disk => self.replace_storage().await,
            old if target.id.ty.is::<Namespace>() && self.is_whole(old.as_ref()).await => self.replace_namespace(),
            _ => self.salvage().await,
        }
    }

    fn stop(&mut self, why: &str) {
        self.rescue.obstacle = Some(why.into());
    }

    fn detach(&mut self, dependent: &Object, owner: &str) {
        let act = Act::Detach { owner: owner.into() };
        if !self.rescue.steps.iter().any(|it| it.act == act && it.object.uid == dependent.uid()) {
            self.rescue.add(act, dependent.id());
        }
    }

    /// Detaches what is live from these owners.
    fn detach_from(&mut self, owners: &HashSet<&str>, is_past_help: &dyn Fn(&Object) -> bool) {
        let known: HashSet<String> =
            self.rescue.objects_of(|it| matches!(it, Act::Detach { .. })).map(|it| it.uid.clone()).collect();
        for object in self.going.iter().filter(|it| !it.is_deleting() && !is_past_help(it) && !known.contains(it.uid()))
        {
            for owner in object.meta.owner_references.iter().filter(|it| owners.contains(it.uid.as_str())) {
                self.rescue.add(Act::Detach { owner: owner.uid.clone() }, object.id());
            }
        }
    }

    /// Returns what the copies could not bring back.
    fn save(&mut self, is_lost: &dyn Fn(&Object) -> bool) -> Vec<String> {
        self.rescue.add(Act::Save, self.rescue.target.clone());
        let secrets = self.rescue.objects.iter().filter(|it| it.ty.is::<Secret>() && it.is_whole()).count();
        if secrets > 0 {
            let warning =
                format!("The copies hold the values of {}, in files that only you can read.", count(secrets, "Secret"));
            self.rescue.warnings.push(Advice::new(warning + " Delete them when you are done.", []));
        }
        rebuild::prepare(self.view, self.rescue, self.inventory, is_lost)
    }

    fn successor(&mut self, old: &Object) -> Value {
        let going = &self.inventory.going_owners;
        let owners = old.meta.owner_references.iter().filter(|owner| going.contains(&owner.uid));
        let names = list(owners.map(|owner| format!("{} {}", owner.kind, owner.name)));
        if !names.is_empty() {
            self.rescue
                .forfeits
                .push(format!("{old} loses its owner {names}, which is going too and would take it along."));
        }
        successor(old, &|uid| going.contains(uid))
    }

    async fn replace_storage(&mut self) {
        let target = &self.inventory.target;
        let (claim, volume) = (target.user.as_ref(), target.store.as_ref());
        let [old_claim, old_volume] = [claim, volume].map(|it| it.filter(|it| it.is_deleting()));
        let lost_claim = volume.filter(|_| claim.is_none()).and_then(|it| Some((stores::user_id(self.view, it)?, it)));
        let namesake = match &lost_claim {
            Some((id, _)) => self.view.get(id).await.ok().flatten(),
            None => None,
        };
        let hazard = [old_claim, old_volume, namesake.as_ref()].into_iter().flatten().find_map(hazards::of);
        let taken = namesake.filter(|it| !stores::binding(it).is_empty() || it.is_deleting());
        if let Some(why) = hazard {
            return self.stop(why);
        } else if let (Some(other), Some(volume)) = (taken, volume) {
            return self.stop(&format!("another {other} has taken the name, and is not bound to {volume}"));
        } else if let Some(claim) = claim.filter(|it| volume.is_none() && !stores::binding(it).is_empty()) {
            return self.stop(&format!("the volume of {claim}, {}, has gone already", stores::binding(claim)));
        }
        let owners: HashSet<&str> = [old_claim, old_volume].into_iter().flatten().map(Object::uid).collect();
        self.detach_from(&owners, &|_| false);
        // The other way round, the volume would go by itself, and a command for it would fail.
        old_volume.into_iter().chain(old_claim).for_each(|old| self.rescue.add(Act::Release, old.id()));
        let has_new_claim = old_claim.is_some() || lost_claim.is_some();
        if let Some(old) = old_volume {
            let mut body = self.successor(old);
            body["spec"]["persistentVolumeReclaimPolicy"] = RETAIN.into();
            if has_new_claim {
                body["spec"]["claimRef"] = user_name(old);
            }
            self.rescue.add(Act::Recreate { body }, old.id());
        } else if let Some(volume) = volume.filter(|it| !stores::user_field(it, "uid").is_empty()) {
            self.rescue.add(Act::Reserve { claim: stores::user_field(volume, "uid").into() }, volume.id());
        }
        if let Some(old) = old_claim {
            let body = self.successor(old);
            self.rescue.add(Act::Recreate { body }, old.id());
        } else if let Some((id, volume)) = lost_claim {
            self.rescue
                .forfeits
                .push(format!("The labels, annotations and owners of {id}: only its volume is left to go by."));
            self.rescue.add(Act::Recreate { body: claim_for(volume) }, id);
        }
        if let Some(volume) = volume.filter(|_| has_new_claim || claim.is_some()) {
            self.rescue.add(Act::AwaitBinding, volume.id());
        }
    }

    fn contents(&self) -> Vec<Object> {
        self.going.iter().filter(|it| it.namespace() == self.rescue.target.name).cloned().collect()
    }

    /// A namespace that has been let go is as whole as it will ever be.
    async fn is_whole(&self, namespace: Option<&Object>) -> bool {
        let contents = self.contents();
        let Some(namespace) = namespace else { return !contents.is_empty() };
        !matches!(namespace::progress(self.view.reader, namespace, &contents).await, Progress::Swept(_))
    }

    fn replace_namespace(&mut self) {
        let (target, contents) = (&self.inventory.target, self.contents());
        self.detach_from(&HashSet::from([target.id.uid.as_str()]), &|_| false);
        self.save(&|it| it.uid() == target.id.uid || it.namespace() == target.id.name);
        let body = match &target.object {
            Some(old) => {
                self.rescue.add(Act::Release, old.id());
                self.successor(old)
            }
            None => {
                let lost = "The labels and annotations of the namespace, such as those of Pod Security, and whatever had been deleted from it.";
                self.rescue.forfeits.push(lost.into());
                json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": target.id.name}})
            }
        };
        self.rescue.add(Act::Recreate { body }, target.id.clone());
        let (pods, others): (Vec<&Object>, Vec<&Object>) = contents.iter().partition(|it| it.ty.is::<Pod>());
        // What has an owner comes and goes with that, and what an API only computes has no UID.
        let lasting =
            others.iter().filter(|it| !it.is_deleting() && it.meta.owner_references.is_empty() && !it.uid().is_empty());
        let calm = Act::AwaitCalm {
            pods: pods.iter().map(|it| it.uid().into()).collect(),
            others: lasting.map(|it| it.uid().into()).collect(),
        };
        self.rescue.add(calm, target.id.clone());
        self.refill(&others);
        let (owned, bare): (Vec<&Object>, Vec<&Object>) = pods.iter().partition(|it| it.controlling_owner().is_some());
        let forfeits = &mut self.rescue.forfeits;
        forfeits
            .extend((!owned.is_empty()).then(|| format!("{} that controllers replace.", count(owned.len(), "pod"))));
        forfeits.extend(
            (!bare.is_empty()).then(|| format!("{}, which no controller replaces. Its copy is saved.", list(bare))),
        );
    }

    fn refill(&mut self, contents: &[&Object]) {
        let live = || contents.iter().filter(|it| !it.is_deleting());
        let is_a_set = |it: &Object| it.ty.is::<ReplicaSet>() || it.ty.is::<ReplicationController>();
        live()
            .filter(|it| is_a_set(it) && it.number("spec.replicas") > Some(0))
            .for_each(|set| self.rescue.add(Act::Refill, set.id()));
        let slow =
            list(live().filter(|it| {
                it.ty.is::<DaemonSet>() || (it.ty.is::<Job>() && it.at("status.completionTime").is_null())
            }));
        let warning = format!("Kubernetes can take 5 minutes or more to make new pods for {slow}.");
        self.rescue.warnings.extend((!slow.is_empty()).then(|| Advice::new(warning, [])));
    }

    /// Detaches what can outlive the deletion, and saves the rest.
    async fn salvage(&mut self) {
        let RescueInventory { target, doom, .. } = self.inventory;
        let going = self.going.clone();
        let causes = doom.deletions.iter().filter_map(|it| if let Deletion::Of(it) = it { Some(it) } else { None });
        let dying: Vec<&Object> = causes.chain(&going).filter(|it| it.is_deleting()).collect();
        let containers: HashMap<&str, bool> =
            dying.iter().filter(|it| is_container(it)).map(|it| (it.name(), it.ty.is::<Namespace>())).collect();
        let is_scaled_down = doom.deletions.iter().any(Deletion::is_scaling);
        let is_lost = |it: &Object| {
            it.is_deleting()
                || containers.get(it.namespace()) == Some(&true)
                || containers.get(it.ty.qualified().as_str()) == Some(&false)
                || it
                    .owner_of_kind(GROUP_SNAPSHOT.group, GROUP_SNAPSHOT.user)
                    .is_some_and(|group| dying.iter().any(|it| it.uid() == group.uid))
                || (is_scaled_down && it.ty.is::<PersistentVolumeClaim>())
        };
        self.detach_from(&going.iter().filter(|it| is_lost(it)).map(Object::uid).collect(), &is_lost);
        // What could not be listed could not be detached either.
        let may_own = |it: &&Object| it.is_deleting() && !is_container(it) && !it.ty.is::<Pod>();
        if let Some(owner) =
            target.object.as_ref().filter(may_own).filter(|_| self.view.has_gaps() && self.rescue.obstacle.is_none())
        {
            self.rescue.add(Act::Orphan, owner.id());
        }
        let beyond_the_copies = self.save(&is_lost);
        self.rescue.forfeits.extend(beyond_the_copies);
        if self.rescue.obstacle.is_none() {
            let itself = format!("{} itself: a deletion cannot be taken back.", target.id);
            self.rescue.forfeits.extend(target.object.as_ref().map(|_| itself));
        }
        if target.id.ty.is::<Namespace>() {
            self.rescue.forfeits.push("Whatever is not among the copies: Kubernetes has deleted it already.".into());
        }
        let holdings = Holdings::of(self.view, going.iter().filter(|it| it.is_deleting() && !is_storage(it))).await.all;
        let controllers = group_by(holdings, |it| (it.controller.name.clone(), it.controller.identity()));
        self.rescue.warnings.extend(controllers.iter().map(|same| danger(&same[0].controller)));
    }

    /// Names what to rescue next: the deletions above the target, and what is going below it and can come back.
    fn point_on(&mut self) {
        let RescueInventory { target, doom, .. } = self.inventory;
        let (mut causes, mut scalings) = (Vec::new(), IndexMap::<&str, (&Object, i64)>::new());
        for deletion in &doom.deletions {
            match deletion {
                Deletion::Of(cause) => causes.push(cause.clone()),
                // No number of replicas helps a claim that lies below the set's first ordinal.
                Deletion::ScaleDown { replicas: ..1, .. } => {}
                Deletion::ScaleDown { set, replicas } => {
                    let most = &mut scalings.entry(set.uid()).or_insert((set, 0)).1;
                    *most = (*most).max(*replicas);
                }
            }
        }
        let scale = |(set, replicas): &(&Object, i64)| {
            Command::kubectl("scale", &set.id()).args([format!("--replicas={replicas}")])
        };
        if !scalings.is_empty() {
            let words = "A claim of a set that was scaled down goes with its pod. To keep it, scale up first. \
                Once it has gone, --rescue makes it again.";
            self.rescue.warnings.push(Advice::new(words, scalings.values().map(scale)));
        }
        let dying: HashSet<&str> = causes
            .iter()
            .chain(&self.going)
            .filter(|it| it.ty.is::<Namespace>() && it.is_deleting())
            .map(Object::name)
            .collect();
        let can_return = |it: &&Object| {
            let is_in_the_way =
                dying.contains(it.namespace()) && !(self.rescue.revives() && it.namespace() == target.id.name);
            it.is_deleting() && (it.ty.is::<Namespace>() || it.ty.is::<PersistentVolumeClaim>() && !is_in_the_way)
        };
        let is_news = |it: &&Object| !it.ty.is::<Pod>() && target.halves().all(|own| own.uid() != it.uid());
        let next = unique(causes.iter().chain(self.going.iter().filter(can_return)).filter(is_news).cloned());
        let commands = next.iter().map(|it| Command::kubectl("unstick", &it.id()).args(["--rescue"]));
        let advice = Advice::new("More is being deleted. Rescue that next:", commands);
        self.rescue.warnings.extend((!next.is_empty()).then_some(advice));
    }
}

/// The controllers of these destroy nothing that is retained.
fn is_storage(object: &Object) -> bool {
    stores::StoreKind::of_user(&object.ty).or(stores::StoreKind::of_store(&object.ty)).is_some()
}

fn danger(controller: &Controller) -> Advice {
    let who = capitalize(&controller.name);
    if controller.outage().is_some() {
        return Advice::new(
            format!("{who} is down. Leave it so: once it runs, it destroys what its finalizer stands for."),
            [],
        );
    }
    let danger = format!("{who} may be destroying things outside the cluster right now.");
    match controller.workload().filter(|it| !it.ty.is::<DaemonSet>()) {
        Some(workload) => Advice::new(
            format!("{danger} To stop it:"),
            [Command::kubectl("scale", &workload.id()).args(["--replicas=0"])],
        ),
        None => Advice::new(format!("{danger} Stop it where it runs, or lock those things with their provider."), []),
    }
}
