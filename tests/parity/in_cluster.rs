//! Inside a pod, played by a private mount namespace that holds a service account's files.
#![cfg(target_os = "linux")]

use crate::setup::{OTHER, SHOP, Setup};

fn in_pod() -> Setup {
    let mut setup = Setup::new();
    let mount = "mount -t tmpfs none /var/run && mkdir -p /var/run/secrets/kubernetes.io \
                 && cp -r serviceaccount /var/run/secrets/kubernetes.io && exec \"$@\"";
    setup.wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"].map(String::from).into();
    let (ca, token) = (setup.ca(), setup.token());
    let port = setup.url().rsplit(':').next().unwrap().to_owned();
    setup.file("serviceaccount/ca.crt", ca).file("serviceaccount/token", token).file("serviceaccount/namespace", OTHER);
    setup.env("KUBERNETES_SERVICE_HOST", "127.0.0.1").env("KUBERNETES_SERVICE_PORT", port);
    setup
}

#[test]
#[ignore = "needs user namespaces"]
fn without_a_kubeconfig() {
    let mut setup = in_pod();
    setup.env("KUBECONFIG", "").both_work_in(OTHER);
    setup.env("POD_NAMESPACE", SHOP).both_work_in(SHOP);
    let second = setup.lab.privileged_user();
    setup.flags(format!("-n default --token {}", second.token)).both_reach(&second.name, "default");
}

#[test]
#[ignore = "needs user namespaces"]
fn a_kubeconfig_wins_but_may_leave_the_namespace_to_the_pod() {
    let mut setup = in_pod();
    setup.file("serviceaccount/token", "not-this-one").both_work_in(SHOP);
    setup.config["contexts"][0]["context"]["namespace"] = "".into();
    setup.both_work_in(OTHER);
}

#[test]
#[ignore = "needs user namespaces"]
fn a_broken_kubeconfig_does_not_fall_back_to_the_pod() {
    in_pod().file("conf/main", "clusters: {").both_fail("is broken");
}
