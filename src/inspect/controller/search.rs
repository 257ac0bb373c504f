//! Picks the workloads and the Lease that fit best: by structure first, and by names last.

use std::collections::BTreeSet;

use super::access::settings;
use super::candidates::Candidates;
use super::clues::Clues;
use super::state::Sign;
use crate::catalog::fits;
use crate::inspect::names::{family, words_of};
use crate::mask::is_driver_setting;
use crate::model::{Json, Object};

const NAME_LABELS: [&str; 4] = ["app.kubernetes.io/name", "app", "k8s-app", "name"];

pub struct Found {
    /// All that fit equally well.
    pub workloads: Vec<Object>,
    pub lease: Option<Object>,
    pub signs: BTreeSet<Sign>,
}

/// `holders` are the workloads that have the rights of the controller.
pub fn best(clues: &Clues, candidates: &Candidates, holders: &[(Sign, Object)]) -> Found {
    let leases: Vec<(Sign, &Object)> =
        candidates.leases.iter().filter_map(|lease| Some((match_lease(clues, lease)?, lease))).collect();
    let by_rights =
        |workload: &Object| holders.iter().find(|(_, it)| it.uid() == workload.uid()).map(|(sign, _)| *sign);
    let others = candidates.workloads.iter().flat_map(|found| found.iter()).filter(|it| by_rights(it).is_none());
    let rank = |workload: &Object| {
        let by_lease = leases.iter().filter(|(_, lease)| holds(workload, lease)).map(|(sign, _)| *sign).max();
        // On the host's network, a holder is known by its node, so only the Lease's name and place lead on.
        let sure_leases = leases.iter().filter(|(sign, _)| *sign > Sign::Name);
        let beside_lease = sure_leases.map(|(_, lease)| likeness(workload, lease)).max().unwrap_or(0);
        let shared = if clues.allows_a_guess() { shared_words(clues, workload) } else { 0 };
        let is_alike = is_namesake(workload, shared) || (clues.allows_a_guess() && is_in_a_namesake(clues, workload));
        let by_name = (is_alike || beside_lease > 0).then_some(Sign::Name);
        let found = [by_rights(workload), by_lease, by_name, match_sidecar(clues, workload)];
        let signs: BTreeSet<Sign> = found.into_iter().flatten().chain(match_workload(clues, workload)).collect();
        let weight: u32 = signs.iter().map(|it| it.weight()).sum();
        let tie_break = (shared + beside_lease, looks_like_a_controller(workload));
        (!signs.is_empty()).then(|| {
            ((weight.min(Sign::Catalog.weight()), Some(tie_break).filter(|_| weight < Sign::Catalog.weight())), signs)
        })
    };
    let all = holders.iter().map(|(_, it)| it).chain(others);
    let mut ranked: Vec<_> = all.filter_map(|workload| Some((rank(workload)?, workload))).collect();
    let top = ranked.iter().map(|((rank, _), _)| *rank).max();
    ranked.retain(|((rank, _), _)| Some(*rank) == top);
    let signs = ranked.first().map(|((_, signs), _)| signs.clone());
    // A Lease that fits less well than the workload, and is not that workload's, is another controller's.
    let is_theirs = |lease: &Object| ranked.iter().any(|(_, workload)| holds(workload, lease));
    let weight = top.map_or(0, |(weight, _)| weight);
    let fitting = leases.iter().filter(|(sign, lease)| sign.weight() >= weight || is_theirs(lease));
    let lease = fitting.max_by_key(|(sign, lease)| (*sign, is_theirs(lease), lease.time("spec.renewTime")));
    Found {
        workloads: ranked.iter().map(|(_, workload)| (*workload).clone()).collect(),
        signs: signs.unwrap_or_else(|| lease.iter().map(|(sign, _)| *sign).collect()),
        lease: lease.map(|(_, lease)| (*lease).clone()),
    }
}

fn likeness(workload: &Object, lease: &Object) -> usize {
    let is_beside = workload.namespace() == lease.namespace() && looks_like_a_controller(workload);
    if is_beside { words_of(workload.name()).intersection(&words_of(lease.name())).count() } else { 0 }
}

fn match_lease(clues: &Clues, lease: &Object) -> Option<Sign> {
    let name = lease.name();
    if clues.is_catalogued() {
        return clues.known.leases.iter().any(|pattern| fits(pattern, name)).then_some(Sign::Catalog);
    }
    let shares_word = !words_of(name).is_disjoint(&clues.words);
    // Operator frameworks name the Lease HASH.DOMAIN, and the finalizer KIND.DOMAIN/… or DOMAIN/….
    let suffix = name.split_once('.').map(|(_, suffix)| suffix).filter(|suffix| suffix.contains('.') && shares_word);
    let has_domain = suffix.is_some_and(|it| clues.domain == it || clues.domain.ends_with(&format!(".{it}")));
    if has_domain || clues.manager.iter().chain(&clues.status_writers).any(|it| name.starts_with(it.as_str())) {
        Some(Sign::Lease)
    } else {
        (shares_word && clues.allows_a_guess()).then_some(Sign::Name)
    }
}

fn match_workload(clues: &Clues, workload: &Object) -> Vec<Sign> {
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
            || runs(workload, name)
            // "controller-manager" says nothing, so its namespace speaks for it.
            || (words_of(own).is_empty() && looks_like_a_controller(workload) && workload.namespace().trim_end_matches("-system") == name)
    };
    let signs = [
        (Sign::Catalog, has_labels || known.workloads.iter().any(|pattern| fits(pattern, workload.name()))),
        // Who added a driver's finalizer need not be who removes it.
        (Sign::AddedIt, known.sidecar.is_empty() && clues.manager.iter().any(is_called)),
        (Sign::WritesStatus, !clues.is_catalogued() && clues.status_writers.iter().any(is_called)),
    ];
    signs.into_iter().filter(|(_, applies)| *applies).map(|(sign, _)| sign).collect()
}

/// A field manager is named after its program, and so is a container or its image.
pub fn runs(workload: &Object, program: &str) -> bool {
    let is_its_image =
        |image: &str| image.rsplit('/').next().unwrap_or(image).split([':', '@']).next() == Some(program);
    let mut containers = workload.items("spec.template.spec.containers").iter();
    containers.any(|it| it.text("name") == program || is_its_image(it.text("image")))
}

/// Every CSI driver runs the same sidecars, so the driver's own name has to be there too.
fn match_sidecar(clues: &Clues, workload: &Object) -> Option<Sign> {
    let sidecar = Some(&clues.known.sidecar).filter(|it| !it.is_empty())?;
    let containers = workload.items("spec.template.spec.containers").iter();
    let images: Vec<&str> = containers.flat_map(|it| [it.text("name"), it.text("image")]).collect();
    images.iter().find(|it| it.contains(sidecar))?;
    match settings(workload).find(|(name, _)| is_driver_setting(name)) {
        Some((_, driver)) if !driver.contains('$') => (driver == clues.driver).then_some(Sign::Driver),
        _ => {
            let own = words_of(&format!("{} {}", workload.name(), images.join(" ")));
            let maker = words_of(clues.driver.split('.').find(|it| *it != "csi").unwrap_or_default());
            let is_named = |word: &String| own.iter().any(|it| it.contains(word));
            maker.iter().any(|it| it != "csi" && is_named(it)).then_some(Sign::Name)
        }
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
