//! The workloads and Leases among which a controller is looked for. Pods are never listed across the cluster.

use std::cell::Cell;
use std::rc::Rc;

use futures::future::join_all;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, StatefulSet};
use k8s_openapi::api::coordination::v1::Lease;

use crate::catalog::Whereabouts;
use crate::client::{Failure, Query};
use crate::inspect::{View, why};
use crate::model::{Object, ResourceType};

/// One request for each type, however large the cluster is.
const MAX_CANDIDATES: usize = 3000;

pub struct Candidates {
    pub workloads: Vec<Rc<[Object]>>,
    pub leases: Rc<[Object]>,
    pub is_complete: bool,
    /// They are from a file, into which someone has put what matters.
    pub are_handpicked: bool,
}

/// Across the cluster, only their metadata is read, unless they are wanted `whole`.
pub async fn candidates(view: &View<'_>, known: &Whereabouts, home: &str, whole: bool) -> Candidates {
    let (kinds, namespace) = (&known.kinds, if known.namespace == "same" { home } else { &known.namespace });
    let are_handpicked = Cell::new(false);
    let read = async |ty: Rc<ResourceType>| {
        let mut query = Query::within(namespace).at_most(MAX_CANDIDATES);
        if namespace.is_empty() && ty.is::<Lease>() {
            query = query.field_not("metadata.namespace", "kube-node-lease");
        } else if namespace.is_empty() && !whole {
            query = query.metadata();
        }
        let listed = view.reader.list(&ty, &query).await.inspect_err(|failure| {
            let place = if namespace.is_empty() { "all namespaces".into() } else { format!("namespace {namespace}") };
            // Every tenant has these gaps, so they are worded to sort after those that are particular to the object.
            view.not_checked(format!("search {} in {place} for controllers", ty.qualified()), why(failure));
        });
        match listed {
            Ok(found) if found.len() >= MAX_CANDIDATES => {
                view.not_checked(
                    format!("list all {}", ty.qualified()),
                    format!("the search stops at {MAX_CANDIDATES}"),
                );
                (found, false)
            }
            Ok(found) => (found, true),
            Err(failure) if failure.is_forbidden() && namespace.is_empty() && !home.is_empty() => {
                (view.reader.list(&ty, &Query::within(home).at_most(MAX_CANDIDATES)).await.unwrap_or_default(), false)
            }
            Err(failure) => {
                are_handpicked.set(are_handpicked.get() || failure == Failure::Unrecorded);
                (view.reader.in_hand(&ty, &query).into(), false)
            }
        }
    };
    let types = [ResourceType::of::<Deployment>(), ResourceType::of::<StatefulSet>(), ResourceType::of::<DaemonSet>()];
    let types = types.into_iter().filter(|ty| kinds.is_empty() || kinds.iter().any(|word| ty.is_called(word)));
    let (workloads, leases) = tokio::join!(join_all(types.map(&read)), read(ResourceType::of::<Lease>()));
    Candidates {
        is_complete: leases.1 && workloads.iter().all(|(_, is_complete)| *is_complete),
        workloads: workloads.into_iter().map(|(found, _)| found).collect(),
        leases: leases.0,
        are_handpicked: are_handpicked.get(),
    }
}
