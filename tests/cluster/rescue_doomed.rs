//! Data that a deletion dooms without having touched it yet, rescued from either end.

use serde_json::{Value, json};

use crate::mishap::{HOLD, Mishap, advised, is_back, let_go, owned_by, policy};
use crate::stage::{config_map, with};
use crate::support::{Fault, Lab, eventually};

#[test]
fn a_claim_or_a_volume_of_a_dying_namespace_is_retained_with_its_neighbours() {
    for route in ["pvc data", "pv VOLUME", "pvc --all", "secret data"] {
        let it = Mishap::in_use(&Lab::shared());
        let neighbour = it.lab.disk(json!({"name": "other", "namespace": it.namespace}), "Delete");
        it.delete_namespace();
        let line = format!("{} -n {} --rescue --yes", route.replace("VOLUME", it.volume_name()), it.namespace);
        let run = it.lab.unstick(&line).run();
        run.assert_code(3).assert_never_says("nothing to rescue");
        run.assert_stdout(&format!("kubectl unstick namespace/{} --context lab --rescue", it.namespace));
        it.stop_the_pod();
        it.lab.wait_until_gone(&it.disk.claim);
        it.assert_data_lasts();
        assert!(neighbour.has_data() && policy(&it.lab, &neighbour.volume) == "Retain");
    }
}

#[test]
fn a_claim_below_a_dying_owner_outlives_it() {
    for levels in [1, 3] {
        let it = Mishap::unused(&Lab::shared(), &[]);
        let top = it.lab.create(config_map(&it.namespace, "top", &[HOLD]));
        let below = |owner: Value, level: usize| {
            it.lab.create(with(config_map(&it.namespace, &format!("level-{level}"), &[]), owned_by(&owner)))
        };
        it.own(&(1..levels).fold(top.clone(), below));
        it.lab.delete(&top);
        let run = it.lab.unstick(&format!("pvc data -n {} --rescue --yes", it.namespace)).run();
        run.assert_code(0).assert_stdout(&format!("kubectl unstick configmap/top -n {}", it.namespace));
        let_go(&it.lab, [&top]);
        it.assert_data_lasts();
        assert!(is_back(&it.lab, &it.disk.claim));
    }
}

#[test]
fn a_claim_with_another_owner_that_stays_is_left_alone() {
    let it = Mishap::unused(&Lab::shared(), &[]);
    let [going, staying] = ["going", "staying"].map(|name| it.lab.create(config_map(&it.namespace, name, &[HOLD])));
    let reference =
        |owner| with(owned_by(owner)["metadata"]["ownerReferences"][0].take(), json!({"controller": false}));
    let owners = [reference(&going), reference(&staying)];
    it.lab.merge_patch(&it.disk.claim, json!({"metadata": {"ownerReferences": owners}}));
    it.lab.delete(&going);
    let line = format!("pvc data -n {} --rescue --yes", it.namespace);
    it.lab.unstick(&line).run().assert_code(0).assert_stdout("nothing to rescue").assert_no_writes();

    let storage = json!([{"apiGroups": [""], "resources": ["persistentvolumeclaims", "persistentvolumes"], "verbs": ["get", "list"]}]);
    it.lab.unstick(&line).with_rights(storage).run().assert_code(3).assert_never_says("nothing to rescue");
}

#[test]
fn what_an_owner_is_deleting_in_the_foreground_is_retained() {
    let it = Mishap::in_use(&Lab::shared());
    let owner = it.lab.create(config_map(&it.namespace, "owner", &[]));
    it.own(&owner);
    it.lab.delete_with_propagation(&owner, "Foreground");
    eventually("its claim is going", || !is_back(&it.lab, &it.disk.claim));
    let run = it.lab.unstick(&format!("cm owner -n {} --rescue --yes", it.namespace)).run();
    run.assert_code(0).assert_stdout("kubectl unstick pvc/data");
    it.stop_the_pod();
    it.lab.wait_until_gone(&it.disk.claim);
    it.assert_data_lasts();
}

#[test]
fn a_released_volume_is_retained_and_gets_its_claim_again_by_either_name() {
    for route in ["pvc data", "pv VOLUME"] {
        let it = Mishap::in_use(&Lab::shared()).with_csi_volume(json!({})).claim_gone();
        let line = format!("{} -n {} --rescue --yes", route.replace("VOLUME", it.volume_name()), it.namespace);
        it.lab.unstick(&line).run().assert_code(0).assert_stdout("is back").assert_stdout("check the data");
        it.assert_in_order();
    }
}

#[test]
fn a_released_volume_is_retained_when_its_claim_s_name_is_taken() {
    let it = Mishap::in_use(&Lab::shared()).with_csi_volume(json!({})).claim_gone();
    let other = it.lab.disk(json!({"name": "data", "namespace": it.namespace}), "Delete");
    it.rescue("--yes").run().assert_code(3).assert_stdout(it.volume_name()).assert_never_says("is back");
    assert!(policy(&it.lab, &it.disk.volume) == "Retain" && is_back(&it.lab, &other.claim));
}

/// With the claim `data-web-0` and the pod `web-0`, scaled to zero.
fn scaled_down() -> Mishap {
    let it = Mishap::in_use_as(&Lab::shared(), "data-web-0");
    it.stop_the_pod();
    let labels = json!({"app": "web"});
    let template =
        json!({"metadata": {"name": "data"}, "spec": with(it.disk.claim["spec"].clone(), json!({"volumeName": null}))});
    let set = it.lab.create(json!({
        "apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "web", "namespace": it.namespace},
        "spec": {
            "selector": {"matchLabels": labels}, "volumeClaimTemplates": [template],
            "template": {"metadata": {"labels": labels}, "spec": with(it.pod["spec"].clone(), json!({"volumes": null}))},
            "persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"},
        },
    }));
    let path = format!("{}/pods/web-0", it.home());
    eventually("it has its pod", || it.lab.exists(&path));
    it.lab.merge_patch(&set, json!({"spec": {"replicas": 0}}));
    eventually("its pod is going", || it.lab.get(&path)["metadata"]["deletionTimestamp"].is_string());
    Mishap { pod: it.lab.get(&path), ..it }
}

#[test]
fn the_disk_of_a_stateful_set_that_was_scaled_down_stays() {
    for route in ["deleted", "pvc data-web-0", "sts web", "pod web-0", "ns NAMESPACE"] {
        let it = scaled_down();
        let target = format!("{} -n {}", route.replace("NAMESPACE", &it.namespace), it.namespace);
        let it = if route == "deleted" { it.claim_deleted() } else { Mishap { target, ..it } };
        it.rescue("--yes").run().assert_never_says("is back").assert_never_says("nothing to rescue");
        it.stop_the_pod();
        it.lab.wait_until_gone(&it.disk.claim);
        it.assert_data_lasts();
    }
}

#[test]
fn the_advice_for_a_set_that_was_scaled_down_keeps_its_claim() {
    let it = scaled_down();
    let run = it.lab.unstick(&format!("pvc data-web-0 -n {} --rescue --yes -o json", it.namespace)).run();
    it.lab.bash(&advised(run.assert_code(3), "scaled down")).run().assert_code(0);
    it.stop_the_pod();
    eventually("the set has a new pod", || {
        it.lab.exists(&it.pod) && it.lab.get(&it.pod)["metadata"]["uid"] != it.pod["metadata"]["uid"]
    });
    it.assert_data_lasts();
}

#[test]
fn what_a_namespace_owns_elsewhere_is_kept() {
    for is_in_use in [true, false] {
        let it = if is_in_use { Mishap::in_use(&Lab::shared()) } else { Mishap::unused(&Lab::shared(), &[HOLD]) };
        let elsewhere = Mishap::unused(&it.lab, &[]);
        elsewhere.own(&it.lab.get(it.home()));
        let it = it.namespace_deleted();
        it.rescue("--yes").run().assert_code(0).assert_stdout(elsewhere.volume_name());
        if !is_in_use {
            let_go(&it.lab, [&it.disk.claim, &it.secret]);
            it.lab.wait_until_gone(it.home());
        }
        elsewhere.assert_data_lasts();
        assert!(is_back(&it.lab, &elsewhere.disk.claim));
    }
}

#[test]
fn what_cannot_be_replaced_without_harm_is_only_retained() {
    let driver = json!({"spec": {"csi": {"driver": "csi.vsphere.vmware.com"}}});
    let on_vsphere = Mishap::in_use(&Lab::shared()).with_csi_volume(driver.clone()).volume_deleted();
    let imported = Mishap::in_use(&Lab::shared());
    let metadata = json!({"name": "data", "namespace": imported.namespace});
    imported.own(&imported.lab.create(imported.lab.crd("cdi.kubevirt.io", "DataVolume").object(metadata)));
    for (it, why) in [(on_vsphere, "unregisters the disk"), (imported.claim_deleted(), "import")] {
        let run = it.rescue("--yes").run();
        run.assert_code(3).assert_stdout(why);
        assert_eq!(run.writes().len(), 1, "{run}");
        assert_eq!(policy(&it.lab, &it.disk.volume), "Retain");
    }
    // Its claim alone comes back without a change of volume.
    let it = Mishap::in_use(&Lab::shared()).with_csi_volume(driver).claim_deleted();
    it.rescue("--yes").run().assert_code(0);
    assert!(is_back(&it.lab, &it.disk.volume));
}

#[test]
fn the_claims_of_an_owner_that_has_gone_are_retained_together() {
    for route in ["pvc data", "cm owner"] {
        let it = Mishap::unused(&Lab::shared(), &[HOLD]);
        let owner = it.lab.create(config_map(&it.namespace, "owner", &[]));
        let metadata = json!({"metadata": {"name": "logs", "namespace": it.namespace, "finalizers": [HOLD]}});
        let sibling = it.lab.disk(with(metadata, owned_by(&owner))["metadata"].take(), "Delete");
        let stranger =
            it.lab.disk(json!({"name": "stranger", "namespace": it.namespace, "finalizers": [HOLD]}), "Delete");
        it.lab.delete(&stranger.claim);
        it.own(&owner);
        it.lab.delete(&owner);
        eventually("both are going", || !is_back(&it.lab, &it.disk.claim) && !is_back(&it.lab, &sibling.claim));
        let run = it.lab.unstick(&format!("{route} -n {} --rescue --yes", it.namespace)).run();
        run.assert_stdout("kubectl unstick pvc/logs").assert_never_says("stranger");
        let_go(&it.lab, [&it.disk.claim, &sibling.claim]);
        it.assert_data_lasts();
        assert!(sibling.has_data() && policy(&it.lab, &stranger.volume) == "Delete");
    }
}

#[test]
fn a_claim_that_was_applied_again_gets_its_released_volume() {
    for route in ["pvc data", "pv VOLUME"] {
        let it = Mishap::in_use(&Lab::shared()).with_csi_volume(json!({})).claim_gone();
        it.lab.merge_patch(&it.disk.volume, json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}}));
        let metadata = json!({"name": "data", "namespace": it.namespace});
        it.lab.create(json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": it.disk.claim["spec"]}));
        let line = format!("{} -n {} --rescue --yes", route.replace("VOLUME", it.volume_name()), it.namespace);
        it.lab.unstick(&line).run().assert_code(0);
        it.assert_in_order();
    }
}

#[test]
fn a_wipe_that_had_begun_is_a_loss_on_every_run() {
    let (it, folder) =
        (Mishap::in_use(&Lab::shared()).with_csi_volume(json!({})).claim_gone(), tempfile::tempdir().unwrap());
    let (lab, volume, flags) =
        (it.lab.clone(), it.disk.volume.clone(), format!("--yes --backup-dir {}", folder.path().display()));
    it.lab.merge_patch(&volume, json!({"metadata": {"finalizers": [HOLD]}}));
    // That is how a provisioner ends.
    let mut finish = Some(move || drop(lab.delete(&volume)));
    let proxy = it.lab.fault_proxy(move |request| {
        finish.take_if(|_| request.is_write() && request.method == "POST").map_or(Fault::Pass, Fault::after)
    });
    it.rescue(&flags).via(proxy.endpoint()).run().assert_code(3).assert_stdout("most likely");
    it.rescue(&flags).run().assert_code(3).assert_stdout("most likely");
}
