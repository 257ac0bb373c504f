//! Deletions that are taken back, with data that the controller manager really wipes.

use serde_json::{Value, json};

use crate::mishap::{Mishap, commands_of, is_back, policy};
use crate::stage::{config_map, with};
use crate::support::{Lab, Outcome, PwshArguments, eventually, schema};

#[test]
fn a_claim_in_use_comes_back() {
    let it = Mishap::in_use(&Lab::shared()).claim_deleted();
    let command = format!("kubectl unstick pvc/data -n {} --context lab --rescue", it.namespace);
    let explained = it.lab.unstick(&format!("pvc data -n {} --dry-run", it.namespace)).run();
    assert!(explained.stdout.lines().take(6).any(|line| line.trim() == command), "{explained}");

    it.rescue("").run().assert_code(3).assert_stdout("no terminal").assert_no_writes();
    it.rescue("--dry-run").pty().wait().assert_code(0).assert_no_writes();
    let run = it.rescue("").pty().expect("Rescue pvc/data in lab? (y/N)").send_line("y").wait();
    run.assert_code(0).assert_stdout("pvc/data is back");
    assert_eq!(run.writes()[0].resource, "persistentvolumes");
    it.assert_whole();
    it.rescue("--yes").run().assert_code(0).assert_stdout("not being deleted").assert_no_writes();

    // The closing lines and the history both have the command that puts the policy back.
    let history = it.lab.unstick(&format!("--history last --backup-dir {}", run.backup_dir().display())).run();
    let command = history.stdout.lines().find(|line| line.contains("'value': 'Delete'")).unwrap();
    run.assert_stdout(command);
    it.lab.bash(command).run().assert_code(0);
    it.lab.delete_with_grace(&it.pod, 0);
    assert!(it.disk.has_data());
    it.lab.delete(&it.disk.claim);
    eventually("the policy is in force again", || !it.disk.has_data());
}

#[test]
fn a_volume_comes_back_alone_or_with_its_claim() {
    for has_claim_gone in [false, true] {
        let it = Mishap::in_use(&Lab::shared());
        let it = if has_claim_gone { it.claim_deleted() } else { it }.volume_deleted();
        let run = it.rescue("--yes -o json").run();
        run.assert_code(0).assert_json("/items/0/outcome", "rescued");
        schema::assert_valid(&run.json());
        it.assert_whole();
    }
}

#[test]
fn a_namespace_whose_pods_are_still_going_comes_back() {
    let it = Mishap::in_use(&Lab::shared());
    let labels = json!({"app": "web"});
    let pod = json!({"metadata": {"labels": labels}, "spec": it.pod["spec"]});
    let spec = json!({"selector": {"matchLabels": labels}, "template": pod});
    it.lab.create(json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "namespace": it.namespace}, "spec": spec}));
    let live_pods = || {
        let all = it.lab.get(format!("/api/v1/namespaces/{}/pods?labelSelector=app", it.namespace));
        all["items"].as_array().unwrap().iter().filter(|pod| pod["metadata"]["deletionTimestamp"].is_null()).count()
    };
    eventually("it has a pod", || live_pods() == 1);
    let home = it.lab.get(it.home());
    let owner =
        json!([{"apiVersion": "v1", "kind": "Namespace", "name": it.namespace, "uid": home["metadata"]["uid"]}]);
    let owned =
        it.lab.create(with(config_map(&it.namespace, "owned", &[]), json!({"metadata": {"ownerReferences": owner}})));
    let target = it.delete_namespace();

    let explained = it.lab.unstick(&format!("{target} --dry-run")).run();
    explained
        .assert_stdout("destroys the disk of pvc/data")
        .assert_stdout("--rescue")
        .assert_never_says("Waiting is the best");
    let run = it.lab.unstick(&format!("{target} --rescue --yes")).run();
    if it.lab.minor_version() < 33 {
        return assert_eq!(policy(&it.lab, &it.disk.volume), "Retain", "{run}");
    }
    run.assert_code(0).assert_stdout("is back").assert_stdout("pod/db, which no controller replaces");
    it.assert_whole();
    assert!(is_back(&it.lab, &owned));
    eventually("its controller makes a new pod", || live_pods() == 1);
}

fn assert_kept(it: &Mishap, owner: &Value, run: &Outcome) {
    run.assert_code(0).assert_stdout("may be destroying things right now").assert_stdout("deletes is not known");
    assert_eq!(policy(&it.lab, &it.disk.volume), "Retain");
    assert!(run.backup_files().iter().any(|file| std::fs::read_to_string(file).unwrap().contains("precious-spec")));
    it.lab.merge_patch(owner, json!({"metadata": {"finalizers": null}}));
    it.lab.wait_until_gone(owner);
    assert!(is_back(&it.lab, &it.disk.claim) && it.lab.get(&it.disk.claim)["metadata"]["ownerReferences"].is_null());
}

#[test]
fn what_an_owner_or_a_crd_would_take_is_kept() {
    for is_the_crd in [false, true] {
        let it = Mishap::unused(&Lab::shared(), &[]);
        let crd = it.lab.crd(&format!("{}.test", it.namespace), "Database");
        let owner =
            crd.object(json!({"name": "orders", "namespace": it.namespace, "finalizers": ["example.com/drop"]}));
        let owner = it.lab.create(with(owner, json!({"spec": {"note": "precious-spec"}})));
        it.own(&owner);
        it.lab.delete(if is_the_crd { &crd.definition } else { &owner });
        let target =
            if is_the_crd { format!("crd {}", crd.name) } else { format!("{} orders -n {}", crd.name, it.namespace) };
        eventually("it is being deleted", || it.lab.get(&owner)["metadata"]["deletionTimestamp"].is_string());
        it.lab.unstick(&format!("{target} --dry-run")).run().assert_stdout("destroys the disk of pvc/data");
        assert_kept(&it, &owner, &it.lab.unstick(&format!("{target} --rescue --yes")).run());
    }
}

#[test]
fn the_printed_commands_work_by_hand() {
    let lab = Lab::shared();
    let by_hand = |it: Mishap, is_for_pwsh: bool| {
        let has_claim = lab.exists(&it.disk.claim);
        let run =
            it.rescue(if is_for_pwsh { "--dry-run -o json --shell powershell" } else { "--dry-run -o json" }).run();
        let commands = commands_of(&run.assert_code(0).assert_no_writes().json()["items"][0]["steps"]);
        let shell = if is_for_pwsh { lab.pwsh(PwshArguments::Legacy, &commands) } else { lab.bash(&commands) };
        shell.run().assert_code(0);
        if has_claim { it.assert_whole() } else { it.assert_in_order() }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| by_hand(Mishap::in_use(&lab).claim_deleted(), false));
        scope.spawn(|| by_hand(Mishap::in_use(&lab).claim_deleted(), true));
        scope.spawn(|| by_hand(Mishap::in_use(&lab).volume_deleted(), false));
        scope.spawn(|| by_hand(Mishap::in_use(&lab).claim_deleted().volume_deleted(), false));
        scope.spawn(|| by_hand(Mishap::in_use(&lab).with_csi_volume(json!({})).claim_gone(), false));
        if lab.minor_version() >= 33 {
            scope.spawn(|| by_hand(Mishap::in_use(&lab).namespace_deleted(), false));
        }
    });
}

#[test]
fn a_volume_that_cannot_be_read_or_retained_stops_it() {
    let it = Mishap::in_use(&Lab::shared()).claim_deleted();
    let claims = json!({"apiGroups": [""], "resources": ["persistentvolumeclaims"], "verbs": ["*"]});
    let reads = json!({"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]});
    for rules in [json!([claims]), json!([claims, reads])] {
        it.rescue("--yes").with_rights(rules).run().assert_code(3).assert_stdout("is not complete");
        assert_eq!(it.lab.get(&it.disk.claim)["metadata"]["uid"], it.disk.claim["metadata"]["uid"]);
    }
}
