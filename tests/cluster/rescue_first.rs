//! At a terminal, the data is made safe before anything is asked.

use serde_json::json;

use crate::mishap::{HOLD, Mishap, policy};
use crate::stage::config_map;
use crate::support::{Fault, Lab, eventually};

#[test]
fn the_disk_is_safe_while_the_question_is_open() {
    let it = Mishap::in_use(&Lab::shared()).namespace_deleted();
    let mut terminal = it.rescue("").pty();
    terminal.expect("(y/N)");
    assert_eq!(policy(&it.lab, &it.disk.volume), "Retain");
    it.stop_the_pod();
    it.lab.wait_until_gone(it.home());
    let run = terminal.send_line("y").wait();
    run.assert_code(3).assert_never_says("is back").assert_stdout("Lost:");
    it.assert_data_lasts();

    let history = it.lab.unstick(&format!("--history last --backup-dir {}", run.backup_dir().display())).run();
    let (lost, kept) = history.assert_never_says("To be kept").stdout.split_once("Kept:").unwrap();
    let lost = lost.split_once("Lost:").unwrap().1.split_once("Writes:").unwrap().0;
    assert!(kept.contains(it.volume_name()), "{history}");
    assert!(lost.contains(&format!("namespace/{}", it.namespace)), "{history}");

    let way_back = run.stdout.lines().map(str::trim).filter(|it| it.starts_with("kubectl") && !it.contains("'Delete'"));
    it.lab.bash(&Vec::from_iter(way_back).join("\n")).run().assert_code(0);
    it.wait_until_bound();
    assert_eq!(it.lab.get(&it.secret)["data"], it.secret["data"]);
}

#[test]
fn a_no_or_a_ctrl_c_leaves_the_volume_retained_and_says_so() {
    for (key, code) in [("n\r", 3), ("\u{3}", 130)] {
        let it = Mishap::in_use(&Lab::shared()).claim_deleted();
        let run = it.rescue("").pty().expect("(y/N)").send(key).wait();
        run.assert_code(code).assert_never_says("Nothing was changed").assert_stdout("'value': 'Delete'");
        assert_eq!(run.writes().len(), 1);
        assert_eq!(policy(&it.lab, &it.disk.volume), "Retain");
    }
}

/// The handshakes take two round trips. Discovery goes with the first reads, the volume is next, and then the write.
#[test]
fn a_claim_s_volume_is_retained_before_anything_else_is_listed() {
    for route in ["deleted", "namespace", "owner"] {
        let it = Mishap::in_use(&Lab::shared());
        let owner = it.lab.create(config_map(&it.namespace, "owner", &[HOLD]));
        it.own(&owner);
        match route {
            "deleted" => drop(it.lab.delete(&it.disk.claim)),
            "owner" => drop(it.lab.delete(&owner)),
            _ => drop(it.delete_namespace()),
        }
        let proxy = it.lab.fault_proxy(|_| Fault::Pass);
        let mut terminal =
            it.lab.unstick(&format!("pvc data -n {} --rescue", it.namespace)).via(proxy.endpoint()).pty();
        terminal.expect(if route == "namespace" { "Rescue that next" } else { "(y/N)" }).send_line("n").wait();
        let requests = proxy.requests();
        let before: Vec<&str> = requests.iter().take_while(|it| !it.is_write()).map(|it| it.path()).collect();
        let (home, volume) = (it.home(), format!("/api/v1/persistentvolumes/{}", it.volume_name()));
        let own = [format!("{home}/persistentvolumeclaims/data"), format!("{home}/configmaps/owner"), home, volume];
        let is_needed = |path: &&str| {
            ["/api", "/apis", "/api/v1/namespaces/kube-system"].contains(path) || own.iter().any(|it| it == path)
        };
        assert!(before.iter().all(is_needed) && before.len() <= 7, "{route}: {before:#?}");
    }
}

#[test]
fn a_disk_that_is_wiped_before_the_first_write_is_called_lost() {
    let it = Mishap::in_use(&Lab::shared()).namespace_deleted();
    let (lab, claim, volume) = (it.lab.clone(), it.disk.claim.clone(), it.disk.volume.clone());
    let mut is_first = true;
    let proxy = it.lab.fault_proxy(move |request| {
        if request.is_write() && std::mem::take(&mut is_first) {
            lab.delete(&claim);
            lab.merge_patch(&claim, json!({"metadata": {"finalizers": null}}));
            eventually("it is wiped", || !lab.exists(&volume));
        }
        Fault::Pass
    });
    let run = it.rescue("--yes -o json").via(proxy.endpoint()).run();
    let rescue = run.assert_code(3).json()["items"][0]["rescue"].take();
    let has_it = |field: &str| rescue[field].to_string().contains(it.volume_name());
    assert!(has_it("lost") && !has_it("keptObjects") && !has_it("advice") && !it.disk.has_data(), "{run}");
}
