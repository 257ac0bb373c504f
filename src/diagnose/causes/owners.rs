//! The garbage collector's two finalizers, and what an owner takes with it.

use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::json;

use super::claim;
use crate::cluster::Scan;
use crate::diagnose::case::Case;
use crate::model::{Blocker, Cause, Command, Hold, Object, Risk, Source};
use crate::words::list;

/// These own nothing worth a search through every type, which keeps the commonest diagnoses to a few requests.
const CHILDLESS: [&str; 8] = [
    "Service",
    "Pod",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "VolumeAttachment",
    "Node",
    "Namespace",
    "CustomResourceDefinition",
];
const ADVISED_PATCHES: usize = 5;

struct Dependents {
    objects: Vec<Object>,
    is_complete: bool,
}

async fn dependents(case: &Case<'_>) -> Dependents {
    let (owner, reader) = (&case.object, case.reader);
    let scans = if owner.ty.namespaced {
        vec![reader.contents(owner.namespace()).await]
    } else {
        let (namespaced, cluster) = tokio::join!(reader.owned_across_cluster(true), reader.owned_across_cluster(false));
        vec![namespaced, cluster]
    };
    let mut found = Dependents { objects: Vec::new(), is_complete: true };
    for scan in scans {
        found.is_complete &= case.is_complete(&scan, owner.namespace());
        found.objects.extend(scan.dependents_of(owner.uid()).cloned());
    }
    // A cluster-scoped dependent of a namespaced owner is invalid, but blocks it all the same.
    if found.objects.is_empty() && owner.ty.namespaced && owner.has_finalizer("foregroundDeletion") {
        let scan = reader.owned_across_cluster(false).await;
        found.is_complete &= case.is_complete(&scan, "");
        found.objects.extend(scan.dependents_of(owner.uid()).cloned());
    }
    found
}

/// The dependents that can be had cheaply: no search of further namespaces is started for them.
pub async fn known_dependents(case: &Case<'_>) -> Vec<Object> {
    cheap_scan(case).await.dependents_of(case.object.uid()).cloned().collect()
}

async fn cheap_scan(case: &Case<'_>) -> Rc<Scan> {
    let owner = &case.object;
    let is_childless = owner.ty.is_built_in() && CHILDLESS.contains(&owner.ty.kind.as_str());
    let may_scan = case.is_root() && case.for_release;
    let scan = match owner.ty.namespaced {
        _ if is_childless => return Rc::default(),
        true if may_scan || case.reader.has_contents(owner.namespace()) => {
            case.reader.contents(owner.namespace()).await
        }
        false if may_scan => case.reader.owned_across_cluster(false).await,
        _ => return Rc::default(),
    };
    if !scan.failures.is_empty() {
        case.extend_unchecked(crate::diagnose::probe::failed_lists(&scan, owner.namespace()));
    }
    scan
}

/// The objects, at any depth, that are left without an owner once `owner` has gone.
fn doomed_by<'a>(owner: &'a Object, scan: &'a Scan) -> Vec<&'a Object> {
    let mut going: IndexMap<&str, &Object> = IndexMap::from([(owner.uid(), owner)]);
    let mut position = 0;
    while let Some((_, &parent)) = going.get_index(position) {
        for dependent in scan.dependents_of(parent.uid()).filter(|it| !it.is_deleting()) {
            if dependent.meta.owner_references.iter().all(|it| going.contains_key(it.uid.as_str())) {
                going.insert(dependent.uid(), dependent);
            }
        }
        position += 1;
    }
    going.into_values().skip(1).collect()
}

/// Says what the garbage collector deletes once this object has gone.
pub async fn announce_dependents(case: &Case<'_>) {
    if !case.for_release || case.object.has_finalizer("orphan") {
        return;
    }
    let scan = cheap_scan(case).await;
    let doomed = doomed_by(&case.object, &scan);
    if !doomed.is_empty() {
        case.deleted_next(format!("{}, owned by {}", list(&doomed), case.object));
    }
    claim::announce_disks(case, doomed).await;
    if case.is_root() && !case.object.ty.namespaced && !case.object.ty.is_built_in() {
        case.deleted_next("whatever it owns inside namespaces, which were not searched".into());
    }
}

pub async fn foreground(case: &Case<'_>, name: &str) -> Blocker {
    let owner = &case.object;
    let mut blocker = Blocker::for_finalizer(Cause::Dependents, owner, name);
    let Dependents { objects, is_complete } = dependents(case).await;
    blocker.note(Source::Catalog, "This finalizer keeps an owner until the objects that it owns are gone.");
    let blocks = |dependent: &&Object| {
        dependent.meta.owner_references.iter().any(|it| it.uid == owner.uid() && it.block_owner_deletion == Some(true))
    };
    let (cycle, blocking): (Vec<&Object>, Vec<&Object>) =
        objects.iter().filter(blocks).partition(|dependent| case.comes_from(dependent));
    let (recreated, original): (Vec<&Object>, Vec<&Object>) =
        blocking.iter().partition(|it| it.meta.creation_timestamp > owner.meta.deletion_timestamp);
    let below = case.follow(original).await;
    if !blocking.is_empty() {
        blocker.costs(Risk::Leak, "It goes before the objects that it owns, which stay until their own deletion ends.");
    }

    if !recreated.is_empty() {
        blocker.cause = Cause::RecreatedDependents;
        // Fixing children never ends here, so only those that a release would override are brought into it.
        let is_deliberate = |it: &&Blocker| matches!(it.hold, Hold::Protected | Hold::Unknown);
        blocker.blockers = below.into_iter().filter(|branch| branch.walk().iter().any(is_deliberate)).collect();
        case.stuck_unless_young(
            &mut blocker,
            "a controller keeps recreating the objects that it owns, so there is always one more to wait for",
        );
        blocker.note(Source::Related, format!("Created after its deletion began: {}.", list(recreated)));
        blocker.advise("Stop the operator that recreates them for a moment, or release the owner: the operator stops once that is gone.", []);
        return blocker;
    }
    if blocker.waits_for(below, "it waits for the objects that it owns") {
        return blocker;
    }
    let waiting: Vec<&Object> = blocking.into_iter().filter(|dependent| !dependent.is_deleting()).collect();
    if !waiting.is_empty() {
        case.stuck_unless_young(&mut blocker, "the garbage collector has not deleted the objects that it owns");
        blocker
            .blockers
            .extend(waiting.iter().map(|it| Blocker::new(Cause::NotYetDeleted, it.id(), "not deleted yet")));
        blocker.advise(COLLECTOR_ADVICE, []);
    } else if !cycle.is_empty() {
        blocker.cause = Cause::OwnershipCycle;
        blocker.judge(Hold::Stuck, "it is part of an ownership cycle, in which each object waits for the next");
        blocker.note(
            Source::Related,
            format!("It waits for {}, which waits for it. Kubernetes never breaks such a cycle.", list(cycle)),
        );
    } else if is_complete {
        case.stuck_unless_young(&mut blocker, "it waits for the objects that it owns, but none is left");
        blocker.note(Source::Related, "No object of any type blocks it, so the garbage collector should have let go.");
    } else {
        case.undecided(
            &mut blocker,
            "it waits for the objects that it owns, and some types could not be searched for those",
        );
        blocker.costs(
            Risk::Leak,
            "It may go before objects that it owns, which would stay until their own deletion ends.",
        );
    }
    blocker
}

const COLLECTOR_ADVICE: &str = "Check kube-controller-manager: its garbage collector is down, stalled by a broken API or webhook, or refused by a policy.";

pub async fn orphan(case: &Case<'_>, name: &str) -> Blocker {
    let owner = &case.object;
    let mut blocker = Blocker::for_finalizer(Cause::Orphan, owner, name);
    let Dependents { objects, is_complete } = dependents(case).await;
    blocker.note(Source::Catalog, "This finalizer detaches the objects that it owns, so that they outlive it.");
    if !objects.is_empty() {
        case.stuck_unless_young(
            &mut blocker,
            "the garbage collector has not detached the objects that were meant to be kept",
        );
        blocker.costs(Risk::DataLoss, format!("What was meant to be kept gets deleted: {}.", list(&objects)));
        blocker
            .blockers
            .extend(objects.iter().map(|it| Blocker::new(Cause::Orphan, it.id(), "still names it as owner")));
        let detach = objects.iter().take(ADVISED_PATCHES).filter_map(|dependent| {
            let position = dependent.meta.owner_references.iter().position(|it| it.uid == owner.uid())?;
            let path = format!("/metadata/ownerReferences/{position}");
            let operations = vec![
                json!({"op": "test", "path": format!("{path}/uid"), "value": owner.uid()}),
                json!({"op": "remove", "path": path}),
            ];
            Some(Command::kubectl("patch", &dependent.id()).json_patch(operations))
        });
        let rest =
            if objects.len() > ADVISED_PATCHES { " These are the first few; run again for the rest." } else { "" };
        let how = "Detach them yourself; an error here shows what stops the garbage collector. Do not delete the owner \
            again, which drops this finalizer.";
        blocker.advise(format!("{how}{rest}"), detach);
    } else if is_complete {
        case.stuck_unless_young(
            &mut blocker,
            "it has no dependents left to detach, but the garbage collector has not let go",
        );
    } else {
        case.undecided(&mut blocker, "some types could not be searched for objects that were meant to be kept");
        blocker.costs(Risk::DataLoss, "Any such object that still names it as owner gets deleted.");
    }
    blocker
}
