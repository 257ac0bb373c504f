//! The disk that is destroyed when a claim or a volume goes.

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};

use super::scope::Scope;
use crate::client::Read;
use crate::inspect::related::users::Guard;
use crate::inspect::storage::{self, stores};
use crate::inspect::{Case, pods};
use crate::mask::mask_id;
use crate::model::{Affected, Json, Object};
use crate::text::words::list;

#[derive(Clone)]
pub struct Disk {
    pub volume: Object,
    pub claim: Option<Object>,
    pub is_named: bool,
    /// Running pods and unfinished snapshots, in words.
    pub users: Option<String>,
    /// Only its name is known, so it is priced as one that is wiped.
    pub is_unread: bool,
}

impl Disk {
    pub async fn of(case: Case<'_>, scope: &Scope) -> Read<Option<Self>> {
        let object = case.object;
        let (volume, claim) = if object.ty.is::<PersistentVolumeClaim>() {
            let Ok(volume) = stores::store_of(&case, object).await else {
                let volume = storage::volume_id(object.text("spec.volumeName")).stand_in();
                return Ok(Some(Self {
                    is_unread: true,
                    ..Self::new(case, volume, Some(object.clone()), scope).await
                }));
            };
            (volume, Some(object.clone()))
        } else if object.ty.is::<PersistentVolume>() && !object.is_deleting() {
            (Some(object.clone()), stores::user_of(&case, object).await?)
        } else {
            return Ok(None);
        };
        let Some(volume) = volume.filter(storage::is_wiped) else { return Ok(None) };
        Ok(Some(Self::new(case, volume, claim, scope).await))
    }

    pub async fn new(case: Case<'_>, volume: Object, claim: Option<Object>, scope: &Scope) -> Self {
        let is_named = scope.names(&volume) || claim.as_ref().is_some_and(|claim| scope.names(claim));
        let users = match &claim {
            Some(claim) => users(case, claim).await,
            None => None,
        };
        Self { volume, claim, is_named, users, is_unread: false }
    }

    pub fn affected(&self) -> Affected {
        let id = mask_id(stores::handle(&self.volume));
        Affected::Disk { volume: self.volume.id(), claim: self.claim.as_ref().map(Object::id), id }
    }
}

/// A pod that is being deleted is on its way out, and is priced as a writer where a step cuts that short.
async fn users(case: Case<'_>, claim: &Object) -> Option<String> {
    let (pods, snapshots) =
        tokio::join!(storage::pods_using(&case, claim), storage::unfinished_snapshots(&case, claim));
    // The snapshot controller marks a claim for as long as it copies that.
    let is_marked = claim.meta.finalizers.iter().any(|name| Guard::named(name) == Some(Guard::SnapshotSource));
    let snapshots = snapshots.or_else(|why| if why.is_forbidden() && !is_marked { Ok(Vec::new()) } else { Err(why) });
    let (Ok(mut users), Ok(snapshots)) = (pods, snapshots) else {
        return Some("pods or snapshots that could not be listed".into());
    };
    users.retain(|pod| !pods::is_finished(pod));
    users.extend(snapshots);
    users.retain(|user| !user.is_deleting());
    (!users.is_empty()).then(|| list(&users))
}
