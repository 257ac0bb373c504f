use super::*;

fn all() -> Vec<Rc<Entry>> {
    BUILT_IN.iter().flat_map(|text| parse(text).unwrap().unwrap()).collect()
}

fn kind(name: &str) -> ResourceType {
    ResourceType { kind: name.into(), ..ResourceType::default() }
}

#[test]
fn every_entry_is_well_formed() {
    let entries = all();
    for entry in &entries {
        let name = &entry.name;
        assert!(!entry._source.is_empty(), "{name} has no source");
        assert!(
            entry.loss.ends_with('.')
                && entry.fix.iter().chain(entry.advice.iter().map(|it| &it.fix)).all(|fix| fix.ends_with('.')),
            "{name}: loss and fix are sentences"
        );
        assert!(
            !entry.purpose.ends_with('.') && entry.purpose.starts_with(char::is_lowercase),
            "{name}: purpose completes a sentence"
        );
        assert!(
            entry.together.iter().all(|other| entries.iter().any(|it| it.name == *other)),
            "{name} goes with an unknown finalizer"
        );
        assert!(entry.deletes.is_none() || BUILT_IN[INVENTORIES].contains(name), "{name} belongs in inventories.yaml");
        assert!(!(entry.shared && entry.leaks.is_some()), "{name}: what is shared is not a leak");
        assert_eq!(
            entries.iter().filter(|it| it.name == *name && it.kinds == entry.kinds).count(),
            1,
            "{name} is listed twice"
        );
    }
}

#[test]
fn every_known_error_is_well_formed() {
    let catalog = Catalog::default();
    assert!(catalog.errors().count() > 10);
    for error in catalog.errors() {
        assert!(!error.says.is_empty() && error.fix.ends_with('.') && !error.means.ends_with('.'), "{error:?}");
    }
}

#[test]
fn every_entry_can_be_found() {
    let catalog = Catalog::default();
    for entry in all() {
        let found = catalog
            .find(&entry.name.replace('*', "x"), &kind(entry.kinds.first().map_or("Other", String::as_str)))
            .unwrap();
        assert_eq!((&found.name, &found.kinds), (&entry.name, &entry.kinds));
    }
}

#[test]
fn finalizers_that_guard_data_are_data_loss_on_any_kind() {
    let catalog = Catalog::default();
    for name in [
        "orphan",
        "kubernetes.io/pvc-protection",
        "kubernetes.io/pv-protection",
        "wrangler.cattle.io/managed-etcd-controller",
        "cephcluster.ceph.rook.io",
        "cephblockpool.ceph.rook.io",
        "ceph.rook.io/disaster-protection",
        "longhorn.io",
        "cnrm.cloud.google.com/deletion-defender",
        "tigera.io/operator-cleanup",
        "tigera.io/cni-protector",
    ] {
        assert_eq!(catalog.find(name, &kind("ConfigMap")).unwrap().risk, Danger::DataLoss, "{name}");
    }
}

const OWN: &str = "finalizers:\n- {name: longhorn.io, owner: us, purpose: p, loss: L., risk: leak}\n";

#[test]
fn the_users_entry_wins() {
    let catalog = Catalog { own: parse(OWN).unwrap().unwrap(), ..Catalog::default() };
    assert_eq!(catalog.find("longhorn.io", &kind("Volume")).unwrap().owner, "us");
}

#[test]
fn a_bad_file_says_what_is_wrong() {
    for (text, expected) in [
        (OWN.replace("risk", "rsik"), "rsik"),
        (OWN.replace(", risk: leak", ""), "risk"),
        (OWN.replace("owner: us", "owner: ''"), "entry 1 (longhorn.io): `owner` is empty"),
        (OWN.replace("longhorn.io", "'*'"), "every finalizer"),
        (OWN.replace("leak", "leak, deletes: {}"), "`deletes` needs"),
        (OWN.replace("leak", "leak, deletes: {lists: [status.parts], spares: [{}]}"), "would spare everything"),
        (OWN.replace("leak", "leak, deletes: {selects: [{resource: pods}]}"), "needs `labels` or `fields`"),
        (format!("{OWN}---\n{OWN}"), "listed twice"),
        (OWN.replace("risk: leak", "risk: data-loss, risk: none"), "risk"),
    ] {
        let error = parse(&text).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
