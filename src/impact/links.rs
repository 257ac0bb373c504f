//! What Kubernetes does next when one object goes.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use futures::future::join_all;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim, Pod};
use k8s_openapi::api::storage::v1::VolumeAttachment;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::scope::Scope;
use crate::client::Query;
use crate::inspect::nodes::host::Host;
use crate::inspect::nodes::machine::{self, Machine};
use crate::inspect::related::contents;
use crate::inspect::related::dependents::{self, Dependents, FOREGROUND, ORPHAN};
use crate::inspect::related::inventory::Inventory;
use crate::inspect::storage::{self, SNAPSHOT_GROUP, stores};
use crate::inspect::{Case, View, controller, pods};
use crate::model::{Grade, Harm, HarmKind, Json, Object, ObjectRef, ResourceType};
use crate::text::words::list;

/// A deletion that has taken this much longer than its grace period is not about to end by itself.
const OVERDUE: Duration = Duration::from_secs(600);

/// Once the object that has this link is going, and all of `needs` are too, `opens` go as well.
#[derive(Default)]
pub struct Link {
    /// UIDs.
    pub needs: Vec<String>,
    pub opens: Vec<Object>,
    pub harms: Vec<Harm>,
    pub grade: Grade,
    /// Where a controller deletes them for it.
    pub inventory: Option<Rc<Inventory>>,
    /// Each completes "… is not known".
    pub unknown: Vec<String>,
}

impl Link {
    pub fn to(opens: impl IntoIterator<Item = Object>) -> Self {
        Self { opens: opens.into_iter().collect(), ..Self::default() }
    }

    pub fn unread(sentence: String) -> Self {
        Self { harms: vec![Harm::new(HarmKind::Unread, sentence)], ..Self::default() }
    }

    /// A read failed that could have led to data. An inventory has its own account of that.
    pub fn is_unread(&self) -> bool {
        self.inventory.is_none() && self.harms.iter().any(|harm| harm.kind == HarmKind::Unread)
    }

    /// Of the `holders`, only those that would not go by themselves are needed.
    pub async fn after<'a>(mut self, view: &View<'_>, holders: impl IntoIterator<Item = &'a Object>) -> Self {
        for holder in holders {
            if stays(view, holder).await {
                self.needs.push(holder.uid().to_owned());
            }
        }
        self
    }
}

async fn stays(view: &View<'_>, holder: &Object) -> bool {
    let Some(age) = view.age_of(holder) else { return true };
    if holder.ty.is::<Pod>() && holder.is_whole() && !holder.grace_period().is_zero() {
        let host = Host::of(view, holder).await;
        if host.is_dead() {
            // Kubernetes clears the pods of a fenced node.
            return !host.is_fenced() || (age > OVERDUE && !holder.meta.finalizers.is_empty());
        }
    }
    age > holder.grace_period().saturating_add(OVERDUE)
}

/// `keeps_dependents`: its finalizer `orphan` gets to do its work.
pub async fn of(case: Case<'_>, scope: &Scope, keeps_dependents: bool) -> Vec<Rc<Link>> {
    let collected = async { if keeps_dependents { Vec::new() } else { collected(case, scope).await } };
    let (collected, own, owners) = tokio::join!(collected, by_kind(case, scope), owners(case));
    let mut links = [collected, own, owners].concat();
    links.extend(containers(case).await);
    for waiting in scope.waiting_for(case.object) {
        links.push(case.once(&format!("waits|{}", waiting.uid()), async |_| Link::to([waiting.clone()])).await);
    }
    links
}

/// The garbage collector deletes a dependent once it has no owner left.
async fn collected(case: Case<'_>, scope: &Scope) -> Vec<Rc<Link>> {
    let Dependents { objects, blind_spots, .. } = Dependents::to_price(&case, case.object).await;
    let live = objects.into_iter().filter(|dependent| !dependent.is_deleting());
    let (own, shared): (Vec<Object>, Vec<Object>) = live.partition(|it| it.meta.owner_references.len() == 1);
    let shared = shared.iter().map(|dependent| async move {
        let link = async |view: &View<'_>| {
            let reads = dependent.meta.owner_references.iter().map(|it| dependents::owner_of(view, dependent, it));
            let owners = join_all(reads).await.into_iter().filter_map(|owner| owner.ok()?);
            let keepers: Vec<Object> =
                owners.filter(|it| !(it.is_deleting() && it.has_finalizer(FOREGROUND))).collect();
            Link::to([dependent.clone()]).after(view, &keepers).await
        };
        case.once(&format!("owners of|{}", dependent.uid()), link).await
    });
    let mut links = join_all(shared).await;
    links.extend((!own.is_empty()).then(|| Rc::new(Link::to(own))));
    if !blind_spots.is_empty() && !scope.names_all_in(case.object.namespace()) {
        let types = list(blind_spots.iter().map(|ty| ty.qualified()));
        let sentence = format!("What it owns goes too, and may hold data: {types} could not be listed.");
        links.push(Rc::new(Link::unread(sentence)));
    }
    links
}

/// An owner that is being deleted may be waiting for this object, and then takes its other dependents with it.
async fn owners(case: Case<'_>) -> Vec<Rc<Link>> {
    let mut links = Vec::new();
    for reference in &case.object.meta.owner_references {
        let Ok(Some(owner)) = dependents::owner_of(&case, case.object, reference).await else { continue };
        if !owner.is_deleting() {
            continue;
        }
        if owner.has_finalizer(FOREGROUND) && case.object.blocks(&owner) {
            let link = async |view: &View<'_>| {
                let owned = Dependents::of(view, &owner).await.objects;
                let blocking = owned.iter().filter(|it| it.blocks(&owner) && it.is_deleting());
                Link::to([owner.clone()]).after(view, blocking).await
            };
            links.push(case.once(&format!("foreground|{}", owner.uid()), link).await);
        } else if case.object.is_deleting() {
            let link = async |view: &View<'_>| Link::to(is_tended(view, &owner).await.then(|| owner.clone()));
            links.push(case.once(&format!("tended|{}", owner.uid()), link).await);
        }
    }
    links
}

/// Whether a controller may be there to finish with it.
pub async fn is_tended(view: &View<'_>, owner: &Object) -> bool {
    let whole = view.whole(owner).await.ok().flatten();
    let case = Case { view, object: whole.as_ref().unwrap_or(owner) };
    for name in owner.meta.finalizers.iter().filter(|name| ![FOREGROUND, ORPHAN].contains(&name.as_str())) {
        let controller = controller::find(case, name).await;
        if !controller.is_missing() && controller.outage().is_none() {
            return true;
        }
    }
    false
}

async fn by_kind(case: Case<'_>, scope: &Scope) -> Vec<Rc<Link>> {
    let (object, ty) = (case.object, &case.object.ty);
    let link = if ty.is::<Pod>() {
        let (mut links, sweep) = tokio::join!(claims_of_pod(case), sweep(case, scope));
        links.extend(sweep);
        return links;
    } else if ty.is::<Namespace>() && !object.is_deleting() {
        emptied(&case, object.name()).await
    } else if ty.is::<CustomResourceDefinition>() && !object.is_deleting() {
        match contents::instances(&case, object).await {
            Some(instances) => Link::to(instances.iter().filter(|it| !it.is_deleting()).cloned()),
            None => Link::unread(format!("The instances of {object} go too, and could not be listed.")),
        }
    } else if ty.is::<PersistentVolumeClaim>() {
        let volume = stores::store_of(&case, object).await.ok().flatten();
        let is_clone = object.text("spec.dataSource.kind") == ty.kind && object.text("status.phase") != "Bound";
        let source = source_claim(case, if is_clone { object.text("spec.dataSource.name") } else { "" }).await;
        Link::to(volume.filter(|volume| volume.is_deleting() || storage::is_wiped(volume)).into_iter().chain(source))
    } else if ty.is_kind(SNAPSHOT_GROUP, "VolumeSnapshot") && !object.is_true("status.readyToUse") {
        Link::to(source_claim(case, object.text("spec.source.persistentVolumeClaimName")).await)
    } else if ty.is::<VolumeAttachment>() {
        let volume = case.get(&storage::volume_id(object.text("spec.source.persistentVolumeName"))).await;
        let is_due = |volume: &Object| {
            volume.text("status.phase") != "Bound" && (volume.is_deleting() || storage::is_wiped(volume))
        };
        Link::to(volume.ok().flatten().filter(is_due))
    } else if machine::may_be_one(ty) {
        let Ok(Some(Machine { node, pods })) = Machine::of(&case, object).await else { return Vec::new() };
        if ty.is_built_in() { Link::to(pods) } else { Link::to([node]) }
    } else {
        return Vec::new();
    };
    vec![Rc::new(link)]
}

/// A claim that is being deleted, and waits until it has been copied.
async fn source_claim(case: Case<'_>, name: &str) -> Option<Object> {
    let id = ObjectRef::new(&ResourceType::of::<PersistentVolumeClaim>(), case.object.namespace(), name);
    case.get(&id).await.ok().flatten().filter(Object::is_deleting)
}

/// For each pod of a namespace, the claims that are being deleted and wait for it. None if that could not be read.
struct Pins(Option<HashMap<String, Vec<Rc<Link>>>>);

async fn claims_of_pod(case: Case<'_>) -> Vec<Rc<Link>> {
    let pod = case.object;
    if pod.is_whole() && pods::claim_names(pod).next().is_none() {
        return Vec::new();
    }
    let pins = case.once(pod.namespace(), async |view| Pins(pins(view, pod.namespace()).await)).await;
    match &pins.0 {
        Some(pins) => pins.get(pod.uid()).cloned().unwrap_or_default(),
        None => {
            let sentence = "A claim that is being deleted may be waiting for it, and would then take its disk along.";
            vec![Rc::new(Link::unread(sentence.into()))]
        }
    }
}

async fn pins(view: &View<'_>, namespace: &str) -> Option<HashMap<String, Vec<Rc<Link>>>> {
    let query = Query::within(namespace).deleting();
    let claims = view.list(&ResourceType::of::<PersistentVolumeClaim>(), &query).await.ok()?;
    let mut pins: HashMap<String, Vec<Rc<Link>>> = HashMap::new();
    for claim in claims.iter() {
        let users = storage::pods_using(view, claim).await.ok()?;
        let is_emptying = view.is_terminating(namespace).await;
        let holders = users.iter().filter(|user| users.len() > 1 && (user.is_deleting() || !is_emptying));
        let link = Rc::new(Link::to([claim.clone()]).after(view, holders).await);
        users.iter().for_each(|user| pins.entry(user.uid().to_owned()).or_default().push(link.clone()));
    }
    Some(pins)
}

/// The namespace controller deletes nothing else until the last pod has gone.
async fn sweep(case: Case<'_>, scope: &Scope) -> Option<Rc<Link>> {
    let name = case.object.namespace();
    let namespace = match case.namespace(name).await {
        Ok(namespace) => Some(namespace.filter(Object::is_deleting)?),
        Err(_) => None,
    };
    let link = async |view: &View<'_>| {
        let pods = view.list(&ResourceType::of::<Pod>(), &Query::within(name)).await.unwrap_or_default();
        if namespace.is_none() && pods.iter().any(|pod| !pod.is_deleting()) {
            return Link::default();
        }
        let mut link = emptied(view, name).await.after(view, pods.iter().filter(|pod| pod.is_deleting())).await;
        match &namespace {
            Some(namespace) if scope.is_target(namespace) => link.harms.clear(),
            Some(namespace) => {
                let closing = " is being deleted, and waits for its pods before it deletes the rest.";
                link.harms.insert(0, Harm::to(HarmKind::Finishes, "Its ", [namespace], closing));
            }
            None => {
                // Only what would be grave is worth a warning about a namespace that is most likely not being deleted.
                link.opens.retain(|it| it.ty.is::<PersistentVolumeClaim>() || !it.meta.finalizers.is_empty());
                link.harms.clear();
                let doubt =
                    format!("Namespace {name} could not be read. If it is being deleted, this is its last pod.");
                link.harms.extend((!link.opens.is_empty()).then(|| Harm::new(HarmKind::Finishes, doubt)));
            }
        }
        link
    };
    Some(case.once(&format!("sweep|{name}"), link).await)
}

async fn emptied(view: &View<'_>, namespace: &str) -> Link {
    let scan = view.reader.contents(namespace).await;
    view.is_complete(&scan, namespace);
    let failed = scan.failures.iter().map(|(ty, _)| ty);
    let grave =
        list(failed.filter(|ty| ty.is::<PersistentVolumeClaim>() || !ty.is_built_in()).map(|ty| ty.qualified()));
    let unread = format!("All in namespace {namespace} goes, and may hold data: {grave} could not be listed.");
    let link = if grave.is_empty() { Link::default() } else { Link::unread(unread) };
    Link { opens: scan.objects.iter().filter(|object| !object.is_deleting()).cloned().collect(), ..link }
}

/// A namespace or a CRD that is being deleted goes with the last of its objects.
async fn containers(case: Case<'_>) -> Vec<Rc<Link>> {
    let object = case.object;
    let mut links = Vec::new();
    if let Ok(Some(namespace)) = case.namespace(object.namespace()).await
        && namespace.is_deleting()
    {
        let link = async |view: &View<'_>| {
            last_of(view, &view.reader.contents(namespace.name()).await.objects, &namespace).await
        };
        links.push(case.once(&format!("last of|{}", namespace.uid()), link).await);
    }
    if let Some(crd) = definition(&case, &object.ty).await
        && crd.is_deleting()
    {
        let link = async |view: &View<'_>| {
            last_of(view, &contents::instances(view, &crd).await.unwrap_or_default(), &crd).await
        };
        links.push(case.once(&format!("last of|{}", crd.uid()), link).await);
    }
    links
}

/// The metadata of a custom type's CRD.
pub async fn definition(view: &View<'_>, ty: &ResourceType) -> Option<Object> {
    if ty.is_built_in() {
        return None;
    }
    let id = ObjectRef::new(&ResourceType::of::<CustomResourceDefinition>(), "", &ty.qualified());
    view.reader.get_metadata(&id).await.ok()?
}

async fn last_of(view: &View<'_>, contents: &[Object], container: &Object) -> Link {
    Link::to([container.clone()]).after(view, contents.iter().filter(|object| object.is_deleting())).await
}
