use std::time::Duration;

use serde_json::json;

use crate::support::{Endpoint, Fault, Invocation, Lab};

/// curl, because kubectl would retry and hide the fault.
fn curl(lab: &Lab, endpoint: &Endpoint, path: &str) -> Invocation {
    let command = lab.command("curl").file("ca.crt", &endpoint.ca_pem);
    let token = format!("Authorization: Bearer {}", command.user().token);
    command.args(["-sSi", "--cacert", "ca.crt", "-H", &token, &format!("{}{path}", endpoint.url)])
}

#[test]
fn each_fault_reaches_the_client() {
    let lab = Lab::shared();
    let proxy = lab.fault_proxy(|request| match request.uri.split_once('?').unwrap().1 {
        "throttle" => Fault::status(429, "TooManyRequests", "slow down").header("retry-after", "1"),
        "hang" => Fault::Hang,
        "reset" => Fault::Reset,
        "truncate" => Fault::Truncate,
        "endless=1" => Fault::Endless,
        "rewrite" => Fault::rewrite(|reply| reply["major"] = json!("edited")),
        _ => Fault::Pass,
    });
    let get = |fault| curl(&lab, proxy.endpoint(), &format!("/version?{fault}"));
    get("pass").run().assert_code(0).assert_stdout("gitVersion");
    get("throttle").run().assert_stdout("429").assert_stdout("retry-after: 1").assert_stdout("slow down");
    get("reset").run().assert_code(56);
    get("rewrite").run().assert_stdout(r#""major":"edited""#);
    let truncated = get("truncate").run();
    assert_ne!(truncated.assert_stdout("major").assert_never_says("platform").code, 0);
    assert_eq!(proxy.requests().len(), 5);
    get("hang").args(["--max-time", "1"]).run().assert_code(28);
    lab.bash("kubectl get --raw '/version?endless=1' | head -c 3000000 | wc -c")
        .via(proxy.endpoint())
        .run()
        .assert_stdout("3000000");
}

#[test]
fn a_write_takes_effect_although_its_reply_is_lost() {
    let lab = Lab::shared();
    let namespace = lab.namespace("lost");
    let object =
        lab.create(json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a", "namespace": namespace}}));
    let proxy = lab.fault_proxy(|request| if request.is_write() { Fault::LoseReply } else { Fault::Pass });
    let path = format!("/api/v1/namespaces/{namespace}/secrets/a");
    curl(&lab, proxy.endpoint(), &path).args(["-X", "DELETE"]).run().assert_code(56);
    assert!(!lab.exists(&object));
}

#[test]
fn a_watch_streams_what_a_hook_does_after_forwarding() {
    let lab = Lab::shared();
    let namespace = lab.namespace("watch");
    let object = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "late", "namespace": namespace}});
    let admin = lab.clone();
    let mut hook = Some(Fault::after(move || drop(admin.create(object))));
    let proxy =
        lab.fault_proxy(move |request| hook.take_if(|_| request.uri.contains("watch=true")).unwrap_or(Fault::Pass));
    let watch = lab.command("kubectl").args(["get", "secrets", "--watch", "-o", "name", "-n", &namespace]);
    watch.env("KUBECONFIG", proxy.kubeconfig()).spawn().expect("secret/late");
}

#[test]
fn tls_passes_through_the_delay_proxy() {
    let lab = Lab::shared();
    let proxy = lab.delay_proxy(Duration::from_millis(20));
    curl(&lab, proxy.endpoint(), "/version").run().assert_code(0).assert_stdout("gitVersion");
    assert_eq!(proxy.connections(), 1);
}
