//! What would hold an object that nobody has deleted.

use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim, Pod};

use super::case::Case;
use super::causes::{claim, debris, finalizer, pod};
use crate::model::{Blocker, Cause, Command, Json, Object, Source};
use crate::words::{count, list};

pub async fn of(case: &Case<'_>) -> Vec<Blocker> {
    let object = &case.object;
    let mut blockers: Vec<Blocker> = object.meta.finalizers.iter().map(|name| would_hold(case, name)).collect();
    let node = object.text("spec.nodeName");
    if object.ty.is::<Pod>() && !node.is_empty() && !pod::is_finished(object) {
        let grace = object.number("spec.terminationGracePeriodSeconds").unwrap_or(30);
        let state = if pod::is_on_dead_node(case).await { ", which is down" } else { "" };
        blockers.push(Blocker::new(
            Cause::Kubelet,
            object.id(),
            format!("a deletion would wait out a grace period of {grace}s, and for the kubelet on node {node}{state}"),
        ));
    } else if object.ty.is::<PersistentVolumeClaim>() {
        let users = claim::users(case).await.unwrap_or_default();
        blockers.extend(users.iter().map(|user| Blocker::new(Cause::InUse, user.id(), "uses it")));
    } else if object.ty.is::<Namespace>() {
        let scan = case.reader.contents(object.name()).await;
        case.is_complete(&scan, object.name());
        let contents = match object.name() {
            "default" | "kube-system" | "kube-public" => "Kubernetes refuses to delete this namespace at all".into(),
            _ => format!("a deletion would wait for the {} in it", count(scan.objects.len(), "object")),
        };
        blockers.push(Blocker::new(Cause::NamespaceContent, object.id(), contents));
        let held = scan.objects.iter().filter(|inner| !inner.meta.finalizers.is_empty());
        blockers.extend(held.map(|inner| {
            Blocker::new(Cause::Finalizer, inner.id(), format!("finalizer {}", list(&inner.meta.finalizers)))
        }));
    } else if object.ty.kind == "CustomResourceDefinition" {
        blockers.push(Blocker::new(
            Cause::CrdInstances,
            object.id(),
            "a deletion would wait for its instances, in every namespace",
        ));
    }
    if object.ty.namespaced && matches!(debris::read_namespace(case, object.namespace()).await, Ok(None)) {
        blockers.insert(0, stranded(object));
    }
    blockers
}

fn would_hold(case: &Case<'_>, name: &str) -> Blocker {
    let mut blocker = Blocker { remedy: None, ..Blocker::for_finalizer(Cause::Finalizer, &case.object, name) };
    blocker.note(Source::Catalog, finalizer::purpose(case.catalog.find(name, &case.object.ty.kind)));
    blocker
}

fn stranded(object: &Object) -> Blocker {
    let mut blocker = Blocker::new(
        Cause::MissingNamespace,
        object.id(),
        format!("is stranded: namespace {} no longer exists", object.namespace()),
    );
    blocker.summary = format!("it {}", blocker.label);
    let delete = Command::kubectl("delete", &object.id()).args(["--wait=false"]);
    blocker.advise("It comes back if that namespace is created again. If it should go, delete it:", [delete]);
    blocker
}
