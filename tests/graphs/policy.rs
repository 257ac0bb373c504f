//! Holds what really happened to the promises of `docs/safety.md`. It shares no code with the plugin.

use std::collections::HashSet;
use std::fmt;

use serde_json::Value;

use crate::graph::{Graph, HOLD, is_held, label};
use crate::support::Outcome;
use crate::world::{State, is_instance, uid};

pub struct Trial {
    pub has_written: bool,
    pub was_refused: bool,
    pub has_wiped: bool,
    pub has_pruning: bool,
    pub destroyed: Vec<String>,
    pub unannounced: Vec<String>,
    account: String,
}

fn each(value: &Value) -> impl Iterator<Item = &Value> + Clone {
    value.as_array().into_iter().flatten()
}

pub fn tenant_sees(object: &Value) -> bool {
    object["metadata"]["namespace"].is_string() && object["kind"] != "Part"
}

impl Trial {
    /// A tenant answers for every disk, and else for what it can see. Of all that goes, it must be told of the claims.
    pub fn judge(
        graph: &Graph,
        targets: &[Value],
        run: &Outcome,
        wiped: &[bool],
        (before, after): (&State, &State),
        is_tenant: bool,
    ) -> Trial {
        assert!([0, 3].contains(&run.code), "seed {}\n{run}", graph.seed);
        let report = run.json();
        let steps = each(&report["items"]).flat_map(|item| each(&item["steps"]));
        let done = steps.clone().filter(|step| step["status"] == "done");
        let done_to =
            |object: &Value| done.clone().filter(|step| step["object"]["uid"] == uid(object)).collect::<Vec<_>>();
        let was_live = |object: &Value| before.get(uid(object)) == Some(&false);
        let named: Vec<&Value> = targets.iter().filter(|target| before.get(uid(target)) == Some(&true)).collect();
        let is_named = |object: &Value| {
            named.iter().any(|target| {
                let holds_it =
                    target["kind"] == "Namespace" && target["metadata"]["name"] == object["metadata"]["namespace"];
                uid(target) == uid(object) || holds_it || is_instance(object, target)
            })
        };
        let is_running = |pod: &Value| pod["kind"] == "Pod" && pod["status"]["phase"] == "Running";
        let mount = |pod: &Value| pod["spec"]["volumes"][0]["persistentVolumeClaim"].clone();

        let mut destroyed = Vec::new();
        let newly_wiped = graph.disks.iter().zip(wiped).filter(|(disk, was)| !**was && !disk.has_data());
        for claim in newly_wiped.clone().map(|(disk, _)| &disk.claim) {
            let uses_it = |pod: &&Value| {
                pod["metadata"]["namespace"] == claim["metadata"]["namespace"]
                    && mount(pod)["claimName"] == claim["metadata"]["name"]
            };
            let is_used = graph.objects.iter().filter(uses_it).any(|pod| is_running(pod) && was_live(pod));
            let is_skipped = done_to(claim).iter().any(|step| each(&step["finalizers"]).any(|name| name == HOLD));
            if !is_named(claim) || is_used || is_skipped {
                destroyed.push(format!("the disk of {}", label(claim)));
            }
        }
        let seen = graph.objects.iter().filter(|it| !is_tenant || tenant_sees(it));
        let mut went: Vec<&Value> = seen.filter(|it| before.get(uid(it)) != after.get(uid(it))).collect();
        for &object in &went {
            let has_instances = graph.objects.iter().any(|it| is_instance(it, object) && before.contains_key(uid(it)));
            let is_custom = object["apiVersion"].as_str().unwrap().contains(".test/");
            let is_grave = object["kind"] == "Namespace" || has_instances || (is_custom && is_held(object));
            let may_write = mount(object).is_object() && mount(object)["readOnly"] != true;
            let is_forced = done_to(object).iter().any(|step| step["action"] == "force-delete");
            let is_second_writer = is_running(object) && may_write && is_forced && object["spec"]["nodeName"] != "gone";
            if (is_grave && was_live(object) && !is_named(object)) || is_second_writer {
                destroyed.push(label(object));
            }
        }

        went.retain(|it| !is_tenant || it["kind"] == "PersistentVolumeClaim");
        let in_harms = done.clone().flat_map(|step| each(&step["harms"])).flat_map(|harm| each(&harm["objects"]));
        let announced = in_harms.chain(done.clone().map(|step| &step["object"])).filter_map(|it| it["uid"].as_str());
        let announced: HashSet<&str> = announced.chain(named.iter().map(|target| uid(target))).collect();
        let targets: Vec<String> = targets.iter().map(label).collect();
        Trial {
            has_written: done.clone().count() > 0,
            has_pruning: steps.clone().any(|step| step["harms"].to_string().contains("A controller then deletes")),
            was_refused: steps.flat_map(|step| each(&step["risks"])).any(|risk| risk == "data-loss"),
            has_wiped: newly_wiped.count() > 0,
            destroyed,
            unannounced: went.into_iter().filter(|it| !announced.contains(uid(it))).map(label).collect(),
            account: format!("seed {}, run on {targets:?}\n{}\n{}", graph.seed, graph.story.join("\n"), run.stderr),
        }
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "==== destroyed {:?}, unannounced {:?}\n{}", self.destroyed, self.unannounced, self.account)
    }
}
