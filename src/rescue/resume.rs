//! Finds the rescues that were cut short, and decides whether their plans still hold.

use std::collections::{HashMap, HashSet};

use futures::future::try_join_all;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim};

use super::plan::{Act, Rescue, Store};
use super::{checkpoint, namespace, receipt};
use crate::client::{Read, Reader};
use crate::history::{PastRun, Receipt};
use crate::inspect::storage::stores::{self, RETAIN};
use crate::model::{Advice, Json, Object, ObjectRef, ResourceType, Status};
use crate::release::Session;

pub struct Earlier {
    /// What tells this cluster from others, whichever address it is reached at.
    pub cluster: String,
    /// This machine's latest plan to replace each object, where that did not finish, and then the cluster's checkpoints.
    rescues: Vec<Rescue>,
    /// By UID, the stores that earlier runs have retained.
    retained: HashMap<String, Store>,
}

impl Earlier {
    pub async fn read(session: &Session<'_>) -> Self {
        let system = ObjectRef::new(&ResourceType::of::<Namespace>(), "", checkpoint::NAMESPACE);
        let (system, checkpoints) = tokio::join!(session.reader.get_metadata(&system), checkpoint::all(session.reader));
        let cluster = system.ok().flatten().map(|it| it.uid().to_owned()).unwrap_or_default();
        let is_here = |receipt: &Receipt| match [receipt.cluster.as_str(), &cluster] {
            ["", _] | [_, ""] => receipt.server == session.server,
            [theirs, ours] => theirs == ours,
        };
        // While the object is away, only a run that makes it again removes its checkpoint.
        let was_finished_elsewhere = |it: &Rescue| {
            let has_none = |all: &Vec<Rescue>| !all.iter().any(|other| other.released().eq(it.released()));
            !it.has_returned() && !it.checkpoints.is_empty() && checkpoints.as_ref().is_ok_and(has_none)
        };
        let (mut rescues, mut all, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for folder in session.options.backup_dir.iter().flat_map(|root| PastRun::folders(root).unwrap_or_default()) {
            let Some(receipt) = PastRun::read(&folder).receipt.ok().filter(is_here) else { continue };
            let bodies = receipt::bodies_in(&folder);
            for entry in &receipt.rescues {
                let Some(rescue) = receipt::load(entry, &bodies) else { continue };
                all.extend(rescue.stores.clone());
                let is_open =
                    entry.items("measures").iter().any(|it| !["done", "skipped"].contains(&it.text("status")));
                if rescue.revives() && seen.insert(rescue.target.path()) && is_open && !was_finished_elsewhere(&rescue)
                {
                    rescues.push(rescue);
                }
            }
        }
        // Someone who may not read them has their receipts, and what the cluster itself shows.
        rescues.extend(checkpoints.unwrap_or_default());
        let changed =
            all.into_iter().chain(rescues.iter().flat_map(|it| it.stores.clone())).filter(|it| it.policy != RETAIN);
        let retained = changed.rev().map(|it| (it.object.uid.clone(), it)).collect();
        Self { cluster, rescues, retained }
    }

    pub fn targets(&self) -> impl Iterator<Item = &ObjectRef> {
        self.rescues.iter().map(|it| &it.target)
    }

    /// The rest of the rescue that has let an object of this name go, if there is one and it still fits. An object that
    /// has come back and `is_doomed` is so by another deletion.
    pub async fn resume(&self, reader: &Reader, id: &ObjectRef, is_doomed: bool) -> Read<Option<Rescue>> {
        for earlier in self.rescues.iter().filter(|it| is_about(it, id) && !(is_doomed && it.has_returned())) {
            let Some(objects) = still_holds(reader, earlier).await? else { continue };
            let mut rescue = Rescue { objects, is_resumed: true, obstacle: None, ..earlier.clone() };
            for step in rescue.steps.iter_mut().filter(|it| !it.is_over()) {
                (step.status, step.reason) = (Status::Planned, None);
            }
            // With neither claim nor volume in the cluster, nothing shows what has become of the disk since.
            if rescue.objects.is_empty() && rescue.released().count() > 1 {
                let doubt = "Neither the claim nor its volume exists now. If the disk has been deleted since, this does not bring it back.";
                rescue.warnings.push(Advice::new(doubt, []));
            }
            return Ok(Some(rescue));
        }
        Ok(None)
    }

    /// Gives a rescue what earlier ones knew: the policies that they replaced, and the checkpoints that they left.
    pub fn inform(&self, rescue: &mut Rescue) {
        let about_it = self.rescues.iter().filter(|it| is_about(it, &rescue.target));
        let by_name: HashMap<&str, _> =
            about_it.flat_map(|it| &it.checkpoints).map(|it| (it.0.name.as_str(), it)).collect();
        rescue.checkpoints = by_name.into_values().cloned().collect();
        for store in rescue.stores.iter_mut().filter(|it| it.policy == RETAIN) {
            let Some(former) = self.retained.get(&store.object.uid) else { continue };
            store.policy.clone_from(&former.policy);
            store.was_exposed |= former.was_exposed && (former.is_going || former.user == store.user);
        }
    }
}

/// The objects that it replaces, and the volume that it binds.
fn replaced(rescue: &Rescue) -> impl Iterator<Item = &ObjectRef> {
    rescue.objects_of(|act| matches!(act, Act::Release | Act::AwaitBinding))
}

pub fn is_about(rescue: &Rescue, id: &ObjectRef) -> bool {
    replaced(rescue).any(|it| it.has_name_of(id))
}

/// The objects of its steps as they are now, if its plan is the way on. Once an old object has gone, only the plan knows
/// what it was. Until then a fresh plan is better, and so it is once another deletion has begun.
async fn still_holds(reader: &Reader, earlier: &Rescue) -> Read<Option<Vec<Object>>> {
    let reads = try_join_all(earlier.steps.iter().map(|it| reader.get(&it.object))).await?;
    let objects: Vec<Object> = reads.into_iter().flatten().collect();
    let now = |id: &ObjectRef| objects.iter().find(|it| it.id().has_name_of(id));
    let is_released = |uid: &str| earlier.released().any(|it| it.uid == uid);
    let has_begun = earlier.released().any(|old| now(old).is_none_or(|it| it.uid() != old.uid));
    let is_deleted_anew = replaced(earlier).filter_map(now).any(|it| it.is_deleting() && !is_released(it.uid()));
    let mut holds = has_begun && !is_deleted_anew;
    for step in &earlier.steps {
        holds &= match (&step.act, now(&step.object)) {
            // The old object went by itself, with nothing to protect it.
            (act, _) if act.is_protective() => step.is_over(),
            // A plan that was never accepted has no bodies.
            (Act::Recreate { body }, _) if !step.is_over() && body.is_null() => false,
            (Act::Recreate { .. }, None) if step.is_over() => false,
            (Act::Recreate { .. }, None) if step.object.ty.is::<Namespace>() => {
                namespace::has_stranded(reader, &step.object.name).await
            }
            (Act::AwaitBinding, None) => is_released(&step.object.uid),
            // A later claim of that name may have come and gone.
            (Act::AwaitBinding, Some(volume)) => {
                let claim = stores::user_field(volume, "uid");
                let has_old_claim = earlier.released().any(|it| it.ty.is::<PersistentVolumeClaim>());
                claim.is_empty() || is_released(claim) || !has_old_claim || objects.iter().any(|it| it.uid() == claim)
            }
            _ => true,
        };
    }
    Ok(holds.then_some(objects))
}
