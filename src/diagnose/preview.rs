//! What would hold an object that nobody has deleted.

use k8s_openapi::api::core::v1::{Namespace, Node, PersistentVolumeClaim, Pod};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::occupants;
use super::rules::{finalizer, pod};
use crate::inspect::nodes::host::Host;
use crate::inspect::{Case, pods, storage};
use crate::model::{Blocker, Cause, Command, Hold, Json, Lock, Object};
use crate::text::words::{count, list};

#[derive(strum::IntoStaticStr)]
enum Finding {
    WouldHold,
    Stranded,
}

fn would_hold(object: &Object, cause: Cause, label: impl Into<String>) -> Blocker {
    Lock::new(object.id(), cause, Finding::WouldHold, label).stands(Hold::Blameless)
}

pub async fn of(case: Case<'_>) -> Vec<Blocker> {
    let object = case.object;
    let finalizers = object.meta.finalizers.iter().map(|name| {
        let lock = Lock::finalizer(object, name, Cause::Finalizer, Finding::WouldHold).remedy(None);
        lock.stands(Hold::Blameless).evidence([finalizer::purpose(case.entry(name).as_deref())])
    });
    let mut blockers: Vec<Blocker> = finalizers.collect();
    let node = object.text("spec.nodeName");
    if object.ty.is::<Pod>() && !node.is_empty() && !pods::is_finished(object) {
        let grace = object.number("spec.terminationGracePeriodSeconds").unwrap_or(30);
        let state = if Host::of(&case, object).await.is_dead() { ", which is down" } else { "" };
        let label =
            format!("a deletion would wait out a grace period of {grace}s, and for the kubelet on node {node}{state}");
        blockers.push(would_hold(object, Cause::Kubelet, label).evidence(pod::mirror_note(object)));
    } else if object.ty.is::<PersistentVolumeClaim>() {
        let users = storage::pods_using(&case, object).await.unwrap_or_default();
        blockers.extend(users.iter().map(|user| would_hold(user, Cause::InUse, "uses it")));
    } else if object.ty.is::<Namespace>() {
        let scan = case.reader.contents(object.name()).await;
        case.is_complete(&scan, object.name());
        let contents = match object.name() {
            "default" | "kube-system" | "kube-public" => "Kubernetes refuses to delete this namespace at all".into(),
            _ => format!("a deletion would wait for the {} in it", count(scan.objects.len(), "object")),
        };
        blockers.push(would_hold(object, Cause::NamespaceContent, contents));
        let held = scan.objects.iter().filter(|inner| !inner.meta.finalizers.is_empty());
        blockers.extend(
            held.map(|it| would_hold(it, Cause::Finalizer, format!("finalizer {}", list(&it.meta.finalizers)))),
        );
    } else if object.ty.is::<Node>() {
        blockers.extend(Box::pin(occupants::of(case)).await);
    } else if object.ty.is::<CustomResourceDefinition>() {
        let label = "a deletion would wait for its instances, in every namespace";
        blockers.push(would_hold(object, Cause::CrdInstances, label));
    }
    if object.ty.namespaced && matches!(case.namespace(object.namespace()).await, Ok(None)) {
        blockers.insert(0, stranded(object));
    }
    blockers
}

fn stranded(object: &Object) -> Blocker {
    let label = format!("is stranded: namespace {} no longer exists", object.namespace());
    let delete = Command::kubectl("delete", &object.id()).args(["--wait=false"]);
    Lock::new(object.id(), Cause::MissingNamespace, Finding::Stranded, &label)
        .culprit(object.namespace())
        .is(Hold::Blameless, format!("it {label}"))
        .advise("It comes back if that namespace is created again. If it should go, delete it:", [delete])
}
