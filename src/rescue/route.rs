//! Chooses the steps. The order is the whole difficulty: protect, and only then replace.

use std::collections::{HashMap, HashSet};

use k8s_openapi::api::apps::v1::{DaemonSet, ReplicaSet};
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{
    Namespace, PersistentVolume, PersistentVolumeClaim, Pod, ReplicationController, Secret,
};
use serde_json::{Value, json};

use super::bodies::{claim_for, successor, user_name};
use super::doom::{Deletion, Fate, is_under_way};
use super::inventory::RescueInventory;
use super::namespace::{self, Progress};
use super::plan::{Act, Losses, Rescue};
use super::{controllers, hazards, next_steps, rebuild};
use crate::inspect::storage::stores::{self, GROUP_SNAPSHOT, RETAIN};
use crate::inspect::{View, helm};
use crate::model::{Advice, Json, Object, is_container, unique};
use crate::text::words::{count, list};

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
    let at_risk = view.all_whole(&inventory.pruning.at_risk).await;
    rescue.objects =
        unique(target.halves().chain(&rescue.objects).chain(&going).chain(&linked).chain(&at_risk).cloned());
    let inventories =
        inventory.wider.iter().map(|it| &it.pruning).chain([&inventory.pruning]).flat_map(|it| &it.inventories);
    inventories.for_each(|it| rescue.note_wiping(&it.manager, it.wiped_volumes()));
    rescue.is_blind = inventory.is_blind;
    let mut route = Route { view, rescue, inventory, going };
    route.choose().await;
    let further = next_steps::advice(inventory, &route.going, route.rescue.revives());
    rescue.next.extend(further);
}

impl Route<'_> {
    async fn choose(&mut self) {
        let RescueInventory { target, doom, is_bystander, .. } = self.inventory;
        let is_of_a_disk = target.id.ty.is::<PersistentVolumeClaim>() || target.id.ty.is::<PersistentVolume>();
        if doom.fate == Fate::MayGo {
            let causes = list(unique(doom.deletions.iter().map(|it| it.object().clone())));
            return self.stop(&format!("{causes} is being deleted, and its controller may take it along"));
        } else if doom.fate != Fate::Goes {
            return self.stop("what would tell whether a deletion takes it, or data below it, could not be read");
        } else if *is_bystander {
            let why =
                if target.object.is_some() { "only data below it is being deleted" } else { "it has gone already" };
            return self.stop(why);
        }
        doom.links.iter().for_each(|(dependent, owner)| self.detach(dependent, owner));
        let mut scalings = doom.deletions.iter().filter(|it| it.is_scaling());
        match doom
            .inescapable
            .as_ref()
            .or(scalings.next().filter(|_| !target.object.as_ref().is_some_and(is_container)))
        {
            Some(Deletion::Of(record)) if let Some(release) = helm::uninstalling(record) => {
                self.stop(&format!("helm uninstall {release} is under way, and takes it along"))
            }
            Some(Deletion::Of(cause) | Deletion::Finished(cause)) => {
                self.stop(&format!("{cause} is being deleted, and takes it along"))
            }
            Some(Deletion::ScaleDown { set, .. }) => {
                self.stop(&format!("{set} was scaled down, and deletes the claims of the pods that it no longer needs"))
            }
            None if target.is_blind && is_of_a_disk => self.stop("its claim or its volume could not be read"),
            None => {}
        }
        let is_cut_loose = target.object.is_some() && !target.has_lost_its_user() && !target.halves().any(is_under_way);
        match () {
            () if self.rescue.obstacle.is_some() && is_of_a_disk => {}
            () if self.rescue.obstacle.is_some() => self.salvage("").await,
            () if is_cut_loose => {}
            () if is_of_a_disk => self.replace_storage().await,
            () if target.id.ty.is::<Namespace>() => match self.progress().await {
                Progress::Swept(why) => self.salvage(&why).await,
                Progress::Whole | Progress::Starting => self.replace_namespace(),
            },
            () => self.salvage("a deletion cannot be taken back").await,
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
        let RescueInventory { target, doom, stores, .. } = self.inventory;
        let has_user_gone = |store: &Object| {
            let is_inside = target.id.ty.is::<Namespace>() && stores::user_field(store, "namespace") == target.id.name;
            stores::is_released(store) || target.has_lost_its_user() || is_inside
        };
        self.rescue.losses = Losses {
            objects: self.rescue.objects.iter().filter(|it| is_lost(it)).map(|it| it.uid().into()).collect(),
            stores: stores.iter().map(|it| (it.clone(), has_user_gone(it))).collect(),
            are_homeless: matches!(&doom.inescapable, Some(Deletion::Of(it)) if is_container(it)),
        };
        rebuild::prepare(self.view, self.rescue).1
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
        let hazard = [old_claim, old_volume, namesake.as_ref()]
            .into_iter()
            .flatten()
            .find_map(|it| hazards::of(it, &self.inventory.going_owners));
        let taken = namesake
            .filter(|it| !["", volume.map_or("", Object::name)].contains(&stores::binding(it)) || it.is_deleting());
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
            self.rescue.forfeits.push(format!("The old labels, annotations and owners of {id}."));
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
    async fn progress(&self) -> Progress {
        match (&self.inventory.target.object, self.contents()) {
            (Some(old), contents) => namespace::progress(self.view.reader, old, &contents).await,
            (None, contents) if contents.is_empty() => Progress::Swept("it has gone".into()),
            (None, _) => Progress::Whole,
        }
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

    /// Detaches what can outlive the deletion, and saves the rest. `why` says why the target itself is lost.
    async fn salvage(&mut self, why: &str) {
        let RescueInventory { target, doom, pruning, .. } = self.inventory;
        let going = self.going.clone();
        let causes = doom.deletions.iter().filter_map(|it| if let Deletion::Of(it) = it { Some(it) } else { None });
        let dying: Vec<&Object> = causes.chain(&going).filter(|it| it.is_deleting()).collect();
        let containers: HashMap<&str, bool> =
            dying.iter().filter(|it| is_container(it)).map(|it| (it.name(), it.ty.is::<Namespace>())).collect();
        let is_scaled_down = doom.deletions.iter().any(Deletion::is_scaling);
        let is_lost = |it: &Object| {
            it.is_deleting()
                || pruning.taken.contains(it.uid())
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
            self.rescue.forfeits.insert(0, format!("{} itself: {why}.", target.id));
        }
        if target.id.ty.is::<Namespace>() {
            self.rescue.forfeits.push("Whatever is not among the copies: Kubernetes has deleted it already.".into());
        }
        controllers::account_for(
            self.view,
            self.rescue,
            pruning,
            &Vec::from_iter(going.iter().filter(|it| is_lost(it))),
        )
        .await;
    }
}
