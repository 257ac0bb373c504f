//! Picks the workload and the Lease that fit the clues best. Pods are never listed across the cluster.

use std::cell::Cell;
use std::rc::Rc;

use futures::future::join_all;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, StatefulSet};
use k8s_openapi::api::coordination::v1::Lease;

use super::clues::Clues;
use crate::catalog::fits;
use crate::client::{Failure, Query};
use crate::inspect::names::{family, words_of};
use crate::inspect::{View, why};
use crate::model::{Json, Object, ResourceType};

/// One request for each type, however large the cluster is.
const MAX_CANDIDATES: usize = 3000;
const NAME_LABELS: [&str; 4] = ["app.kubernetes.io/name", "app", "k8s-app", "name"];

pub struct Candidates {
    workloads: Vec<Rc<[Object]>>,
    leases: Rc<[Object]>,
    pub is_complete: bool,
    /// They are from a file, into which someone has put what matters.
    pub are_handpicked: bool,
}

/// `kinds` is empty for every kind of workload.
pub async fn candidates(view: &View<'_>, kinds: &[String], namespace: &str, home: &str) -> Candidates {
    let are_handpicked = Cell::new(false);
    let read = async |ty: Rc<ResourceType>| {
        let mut query = Query::within(namespace).at_most(MAX_CANDIDATES);
        if namespace.is_empty() {
            query = if ty.is::<Lease>() {
                query.field_not("metadata.namespace", "kube-node-lease")
            } else {
                query.metadata()
            };
        }
        let listed = view.reader.list(&ty, &query).await.inspect_err(|failure| {
            let place = if namespace.is_empty() { "all namespaces".into() } else { format!("namespace {namespace}") };
            view.not_checked(format!("list {} in {place}", ty.qualified()), why(failure));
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
                (Rc::default(), false)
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

/// How a match was made, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    Rights,
    Name,
    EventSource,
    Lease,
    FieldManager,
    Catalog,
}

pub struct Found<'a> {
    /// All that fit equally well.
    pub workloads: Vec<&'a Object>,
    pub lease: Option<&'a Object>,
    pub basis: Basis,
}

pub fn best<'a>(clues: &Clues, candidates: &'a Candidates) -> Found<'a> {
    let leases = candidates.leases.iter().filter_map(|lease| Some((match_lease(clues, lease)?, lease)));
    let lease = leases.max_by_key(|(basis, lease)| (*basis, lease.time("spec.renewTime")));
    let workloads = candidates.workloads.iter().flat_map(|found| found.iter());
    let ranked: Vec<((Basis, usize, bool), &Object)> = workloads
        .filter_map(|workload| {
            let by_lease = lease.filter(|(_, lease)| holds(workload, lease)).map(|(basis, _)| basis);
            let shared_words = shared_words(clues, workload);
            let is_alike = is_namesake(workload, shared_words) || is_in_a_namesake(clues, workload);
            let by_name = Some(Basis::Name).filter(|_| clues.allows_a_guess() && is_alike);
            // On the host's network, a holder is known by its node, so only the Lease's name and place lead on.
            let beside_lease =
                lease.filter(|(basis, _)| *basis > Basis::Name).map_or(0, |(_, lease)| likeness(workload, lease));
            let by_name = by_name.or((beside_lease > 0).then_some(Basis::Name));
            let basis = match_workload(clues, workload).max(by_lease).max(by_name)?;
            let is_likelier = basis == Basis::Name && looks_like_a_controller(workload);
            Some(((basis, shared_words + beside_lease, is_likelier), workload))
        })
        .collect();
    let top = ranked.iter().map(|(rank, _)| *rank).max();
    let workloads: Vec<&Object> =
        ranked.iter().filter(|(rank, _)| Some(*rank) == top).map(|(_, workload)| *workload).collect();
    let basis = top.map(|(basis, ..)| basis).or(lease.map(|(basis, _)| basis)).unwrap_or(Basis::Name);
    // A Lease that fits less well than the workload, and is not that workload's, is another controller's.
    let lease =
        lease.filter(|(found_by, lease)| *found_by >= basis || workloads.iter().any(|workload| holds(workload, lease)));
    Found { workloads, lease: lease.map(|(_, lease)| lease), basis }
}

fn likeness(workload: &Object, lease: &Object) -> usize {
    let is_beside = workload.namespace() == lease.namespace() && looks_like_a_controller(workload);
    if is_beside { words_of(workload.name()).intersection(&words_of(lease.name())).count() } else { 0 }
}

fn match_lease(clues: &Clues, lease: &Object) -> Option<Basis> {
    let name = lease.name();
    if clues.known.leases.iter().any(|pattern| fits(pattern, name)) {
        return Some(Basis::Catalog);
    }
    if clues.is_catalogued() {
        return None;
    }
    let starts_with = |source: &String| name.starts_with(source.as_str());
    let shares_word = words_of(name).intersection(&clues.words).next().is_some();
    // Operator frameworks name the Lease HASH.DOMAIN, and the finalizer KIND.DOMAIN/… or DOMAIN/….
    let suffix = name.split_once('.').map(|(_, suffix)| suffix).filter(|suffix| suffix.contains('.') && shares_word);
    if clues.manager.iter().any(starts_with) {
        Some(Basis::FieldManager)
    } else if suffix.is_some_and(|suffix| clues.domain == suffix || clues.domain.ends_with(&format!(".{suffix}"))) {
        Some(Basis::Lease)
    } else if clues.event_sources.iter().any(starts_with) {
        Some(Basis::EventSource)
    } else {
        (shares_word && clues.allows_a_guess()).then_some(Basis::Name)
    }
}

fn match_workload(clues: &Clues, workload: &Object) -> Option<Basis> {
    let known = &clues.known;
    let has_labels =
        !known.labels.is_empty() && known.labels.iter().all(|(key, value)| workload.label(key) == Some(value));
    let is_called = |name: &String| {
        let own = workload.name();
        own == name
            || own.ends_with(&format!("-{name}"))
            || own
                .strip_prefix(name.as_str())
                .is_some_and(|rest| ["-manager", "-controller", "-controller-manager"].contains(&rest))
            || NAME_LABELS.iter().any(|key| workload.label(key) == Some(name))
            // "controller-manager" says nothing, so its namespace speaks for it.
            || (words_of(own).is_empty() && looks_like_a_controller(workload) && workload.namespace().trim_end_matches("-system") == name)
    };
    if has_labels || known.workloads.iter().any(|pattern| fits(pattern, workload.name())) {
        Some(Basis::Catalog)
    } else if clues.manager.iter().any(is_called) {
        Some(Basis::FieldManager)
    } else {
        Some(Basis::EventSource).filter(|_| !clues.is_catalogued() && clues.event_sources.iter().any(is_called))
    }
}

fn shared_words(clues: &Clues, workload: &Object) -> usize {
    let labels = NAME_LABELS.iter().chain(&["app.kubernetes.io/part-of"]).filter_map(|key| workload.label(key));
    let mut names: Vec<&str> = labels.chain([workload.name()]).collect();
    // "controller-manager" in "widget-system" is named by its namespace.
    if words_of(workload.name()).is_empty() {
        names.push(workload.namespace());
    }
    // A project labels its controllers under its own domain.
    let is_own =
        |key: &str| family(key.split('/').next().unwrap_or(key)) == family(&clues.domain) && clues.domain.contains('.');
    let own_labels = workload.meta.labels.iter().filter(|(key, _)| is_own(key) && !key.contains("kubernetes.io"));
    names.extend(own_labels.clone().map(|(_, value)| value.as_str()));
    words_of(&names.join(" ")).intersection(&clues.words).count() + usize::from(own_labels.count() > 0)
}

/// One shared word is enough only for what looks like a controller, or every app of a company would match.
fn is_namesake(workload: &Object, shared_words: usize) -> bool {
    shared_words > 1
        || (shared_words == 1 && (looks_like_a_controller(workload) || workload.namespace().ends_with("-system")))
}

/// The weakest sign: it ranks below any that shares a word itself.
fn is_in_a_namesake(clues: &Clues, workload: &Object) -> bool {
    // The project argoproj.io lives in namespaces called argo.
    let is_alike =
        |word: &String| clues.words.iter().any(|own| own == word || (word.len() > 3 && own.starts_with(word)));
    looks_like_a_controller(workload) && words_of(workload.namespace()).iter().any(is_alike)
}

fn looks_like_a_controller(workload: &Object) -> bool {
    let mut names = workload.meta.labels.values().map(String::as_str).chain([workload.name()]);
    let is_controller = |name: &str| {
        ["operator", "controller", "manager", "provider", "provisioner"].iter().any(|role| name.contains(role))
    };
    names.any(is_controller)
}

/// A holder's identity starts with its pod's name, which is the workload's and up to two generated parts.
pub fn holds(workload: &Object, lease: &Object) -> bool {
    let pod = lease.text("spec.holderIdentity").split('_').next().unwrap_or_default();
    let generated = pod.strip_prefix(workload.name()).and_then(|rest| rest.strip_prefix('-'));
    workload.namespace() == lease.namespace() && generated.is_some_and(|rest| rest.matches('-').count() < 2)
}
