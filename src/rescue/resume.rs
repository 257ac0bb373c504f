//! Finds the rescues that were cut short, and decides whether their plans still hold.

use std::collections::HashSet;

use futures::future::join_all;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim};
use serde_json::Value;

use super::plan::{Act, Rescue};
use super::{checkpoint, namespace, receipt};
use crate::apply::PastRun;
use crate::cluster::{Read, Reader};
use crate::facts::stores::{self, RETAIN};
use crate::model::{Json, Object, ObjectRef, ResourceType, Status};
use crate::session::Session;

pub struct Earlier {
    /// What tells this cluster from others, whichever address it is reached at.
    pub cluster: String,
    /// This machine's latest rescue of each object, where that did not finish, and then the cluster's checkpoints.
    rescues: Vec<Rescue>,
}

impl Earlier {
    pub async fn read(session: &Session<'_>) -> Self {
        let system = ObjectRef::new(&ResourceType::of::<Namespace>(), "", checkpoint::NAMESPACE);
        let (system, checkpoints) = tokio::join!(session.reader.get_metadata(&system), checkpoint::all(session.reader));
        let cluster = system.ok().flatten().map(|it| it.uid().to_owned()).unwrap_or_default();
        let is_here = |receipt: &Value| match [receipt.text("cluster"), &cluster] {
            ["", _] | [_, ""] => receipt.text("server") == session.server,
            [theirs, ours] => theirs == ours,
        };
        let (mut rescues, mut seen) = (Vec::new(), HashSet::new());
        for folder in session.options.backup_dir.iter().flat_map(|root| PastRun::folders(root).unwrap_or_default()) {
            let Some(receipt) = PastRun::read(&folder).receipt.ok().filter(is_here) else { continue };
            // A run that only retained says nothing about the plan of the one before it.
            for entry in receipt.items("rescues").iter().filter(|it| {
                it.items("measures").iter().any(|it| it.text("action") != "retain") || it["obstacle"].is_string()
            }) {
                let is_open = entry["obstacle"].is_string()
                    || entry.items("measures").iter().any(|it| !["done", "skipped"].contains(&it.text("status")));
                let is_latest =
                    seen.insert(["kind", "namespace", "name"].map(|field| entry["target"].text(field).to_owned()));
                rescues.extend(
                    (is_latest && is_open).then(|| receipt::load(entry, &receipt::bodies_in(&folder))).flatten(),
                );
            }
        }
        rescues.extend(checkpoints);
        Self { cluster, rescues }
    }

    pub fn targets(&self) -> impl Iterator<Item = &ObjectRef> {
        self.rescues.iter().map(|it| &it.target)
    }

    /// The rest of the rescue that has let an object of this name go, if there is one and it still fits.
    pub async fn resume(&self, reader: &Reader, id: &ObjectRef) -> Option<Rescue> {
        for earlier in self.rescues.iter().filter(|it| is_about(it, id)) {
            if let Ok(Some(objects)) = still_holds(reader, earlier).await {
                let mut rescue = Rescue { objects, is_resumed: true, obstacle: None, ..earlier.clone() };
                for step in rescue.steps.iter_mut().filter(|it| !it.is_over()) {
                    (step.status, step.reason) = (Status::Planned, None);
                }
                return Some(rescue);
            }
        }
        None
    }

    /// Gives a rescue what earlier ones knew: the policies that they replaced, and the checkpoints that they left.
    pub fn inform(&self, rescue: &mut Rescue) {
        let about_it = self.rescues.iter().filter(|it| is_about(it, &rescue.target));
        rescue.checkpoints = about_it.flat_map(|it| it.checkpoints.clone()).collect();
        for store in rescue.stores.iter_mut().filter(|it| it.policy == RETAIN) {
            if let Some(former) = self
                .rescues
                .iter()
                .flat_map(|it| &it.stores)
                .find(|it| it.object.uid == store.object.uid && it.policy != RETAIN)
            {
                (store.policy, store.was_exposed) = (former.policy.clone(), former.was_exposed);
            }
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
    let reads = join_all(earlier.steps.iter().map(|it| reader.get(&it.object))).await;
    let objects: Vec<Object> = reads.into_iter().filter_map(Result::transpose).collect::<Read<_>>()?;
    let now = |id: &ObjectRef| objects.iter().find(|it| it.id().has_name_of(id));
    let is_released = |uid: &str| earlier.released().any(|it| it.uid == uid);
    let has_begun = earlier.released().any(|old| now(old).is_none_or(|it| it.uid() != old.uid));
    let is_deleted_anew = replaced(earlier).filter_map(now).any(|it| it.is_deleting() && !is_released(it.uid()));
    let mut holds = has_begun && !is_deleted_anew && !(earlier.is_blind && earlier.stores.is_empty());
    for step in &earlier.steps {
        holds &= match (&step.act, now(&step.object)) {
            // The old object went by itself, with nothing to protect it.
            (act, _) if act.is_protective() => step.is_over(),
            (Act::Recreate { body }, None) if step.is_over() || body.is_null() => false,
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
