//! Holds a rescue to what then happens to the data. It shares no code with the plugin.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::{Value, json};

use crate::graph::{Graph, HOLD, label};
use crate::pruner;
use crate::support::{Disk, Lab, Outcome, Target};
use crate::world::{State, World, is_deleting, is_instance, meanwhile, uid};

pub struct Trial {
    pub code: i32,
    /// How many disks the deletions that doom the target would have destroyed.
    pub endangered: usize,
    pub is_from_below: bool,
    pub has_pruning: bool,
    pub has_returned: bool,
    pub was_deleted_again: bool,
    pub faults: Vec<String>,
    pub account: String,
}

fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The UIDs of the objects whose deletions will take this one. `below` are those that led here.
fn causes<'a>(all: &'a [Value], object: &'a Value, below: &[&str]) -> BTreeSet<&'a str> {
    if below.contains(&uid(object)) {
        return BTreeSet::new();
    }
    let path = [below, &[uid(object)]].concat();
    let with_uid = |wanted: &Value| all.iter().find(|it| it["metadata"]["uid"] == *wanted);
    let takes_it = |it: &&Value| {
        (it["kind"] == "Namespace" && it["metadata"]["name"] == object["metadata"]["namespace"])
            || is_instance(object, it)
            || pruner::lists(it, object)
    };
    let mut found: BTreeSet<&str> = all.iter().filter(takes_it).flat_map(|it| causes(all, it, &path)).collect();
    found.extend(is_deleting(object).then(|| uid(object)));
    let owners = each(&object["metadata"]["ownerReferences"]).filter_map(|it| with_uid(&it["uid"]));
    let of_owners: Vec<BTreeSet<&str>> = owners.map(|it| causes(all, it, &path)).collect();
    if of_owners.iter().all(|it| !it.is_empty()) {
        found.extend(of_owners.into_iter().flatten());
    }
    found
}

/// Those of the object and, for a claim or a volume, of its other half.
fn causes_of<'a>(graph: &Graph, all: &'a [Value], object: &Value) -> BTreeSet<&'a str> {
    let disk = graph.disks.iter().find(|it| [uid(&it.claim), uid(&it.volume)].contains(&uid(object)));
    let uids = disk.map_or(vec![uid(object)], |it| vec![uid(&it.claim), uid(&it.volume)]);
    all.iter().filter(|it| uids.contains(&uid(it))).flat_map(|it| causes(all, it, &[])).collect()
}

struct Case {
    graph: Graph,
    target: Value,
    /// A controller deletes whatever takes the name of a deleted object.
    is_hunted: bool,
    had_data: Vec<bool>,
}

impl Case {
    fn pick(mut graph: Graph, all: &[Value]) -> Case {
        let mut candidates = graph.objects.clone();
        graph.random.shuffle(&mut candidates);
        let (wants_storage, wants_any) = (graph.chance(50), graph.chance(10));
        let endangered: Vec<BTreeSet<&str>> = graph.disks.iter().map(|it| causes_of(&graph, all, &it.claim)).collect();
        candidates.sort_by_key(|it| {
            let (own, is_storage) = (causes_of(&graph, all, it), label(it).starts_with("PersistentVolume"));
            let has_a_disk = endangered.iter().any(|it| !it.is_disjoint(&own));
            (!wants_any).then_some((!has_a_disk, own.is_empty(), is_storage != wants_storage))
        });
        let had_data = graph.disks.iter().map(Disk::has_data).collect();
        Case { target: candidates.remove(0), is_hunted: graph.chance(40), had_data, graph }
    }

    /// Returns whether it found something.
    fn delete_again(&self, lab: &Lab) -> bool {
        let is_new = |old: &&Value| lab.try_get(*old).is_ok_and(|now| uid(&now) != uid(old) && !is_deleting(&now));
        let may_return = |it: &&Value| it["kind"] == "Namespace" || label(it).starts_with("PersistentVolume");
        let successors = self.graph.objects.iter().filter(|_| self.is_hunted).filter(may_return).filter(is_new);
        successors.filter(|it| lab.request("DELETE", &it.path(lab), &[], None).is_ok()).count() > 0
    }

    fn judge(&self, run: &Outcome, before: &[Value], after: &State, was_deleted_again: bool) -> Trial {
        assert!([0, 3].contains(&run.code), "seed {}\n{run}", self.graph.seed);
        let (item, mut faults) = (run.json()["items"][0].take(), Vec::new());
        let own = causes_of(&self.graph, before, &self.target);
        let mut endangered = 0;
        for (disk, _) in self.graph.disks.iter().zip(&self.had_data).filter(|(_, had_data)| **had_data) {
            let name = disk.volume["metadata"]["name"].as_str().unwrap();
            let is_covered = !causes_of(&self.graph, before, &disk.claim).is_disjoint(&own);
            let is_called_kept = each(&item["rescue"]["keptObjects"]).any(|it| it["name"] == name);
            endangered += usize::from(is_covered && disk.volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete");
            faults.extend(((is_covered || is_called_kept) && !disk.has_data()).then(|| format!("{name} was wiped")));
        }
        let stays = |uid: &str| after.get(uid) == Some(&false);
        let kept = each(&item["rescue"]["keptObjects"]).filter(|_| !was_deleted_again);
        faults.extend(kept.filter(|it| !stays(it["uid"].as_str().unwrap())).map(|it| format!("{it} was called kept")));
        if item["verdict"] == "not-deleting" && !(own.is_empty() && stays(uid(&self.target))) {
            faults.push("there was something to rescue".into());
        }
        let story = self.graph.story.join("\n");
        Trial {
            code: run.code,
            endangered,
            is_from_below: !own.is_empty() && !own.contains(uid(&self.target)),
            has_pruning: endangered > 0
                && before.iter().any(|it| it["kind"] == "Kustomization" && own.contains(uid(it))),
            has_returned: each(&item["steps"]).any(|it| it["action"] == "recreate" && it["status"] == "done"),
            was_deleted_again,
            faults,
            account: format!("seed {}, run on {}\n{story}\n{}", self.graph.seed, label(&self.target), run.stderr),
        }
    }
}

/// Plays the controllers and kubelets that all deletions wait for. Returns whether there was anything to do.
///
/// A live pod that holds a deleted claim is stopped too, and noted in `stopped`, since no rescue could foresee that.
fn finish_deletions(world: &World, stopped: &mut Vec<String>) -> bool {
    let (all, lab) = (world.objects(), &world.lab);
    let holds_a_claim = |pod: &Value| {
        let name = &pod["spec"]["volumes"][0]["persistentVolumeClaim"]["claimName"];
        let is_its =
            |it: &Value| it["metadata"]["name"] == *name && it["metadata"]["namespace"] == pod["metadata"]["namespace"];
        let owns = |it: &Value| each(&it["metadata"]["ownerReferences"]).any(|owner| owner["uid"] == uid(pod));
        all.iter().any(|it| is_its(it) && is_deleting(it)) && !all.iter().any(owns)
    };
    if pruner::prune(lab, &all) {
        return true;
    }
    let mut has_acted = false;
    for object in &all {
        let finalizers = Vec::from_iter(each(&object["metadata"]["finalizers"]));
        let is_running = object["kind"] == "Pod" && object["metadata"]["deletionGracePeriodSeconds"] != 0;
        if is_deleting(object) && finalizers.iter().any(|it| *it == HOLD) {
            let rest = Vec::from_iter(finalizers.into_iter().filter(|it| *it != HOLD));
            let _ = lab.try_merge_patch(object, json!({"metadata": {"finalizers": rest}}));
        } else if is_running && (is_deleting(object) || holds_a_claim(object)) {
            stopped.extend((!is_deleting(object)).then(|| uid(object).to_owned()));
            let _ = lab.request("DELETE", &format!("{}?gracePeriodSeconds=0", object.path(lab)), &[], None);
        } else {
            continue;
        }
        has_acted = true;
    }
    has_acted
}

pub fn trials(seeds: Range<u64>) -> Vec<Trial> {
    let world = World::start(seeds.clone());
    let mut graphs: Vec<Graph> =
        seeds.map(|seed| Graph::build(&world, seed).with_more_disks(&world).with_managers(&world)).collect();
    world.settle();
    graphs.iter_mut().for_each(|graph| graph.delete_some(&world));
    graphs.iter_mut().for_each(|graph| graph.delete_more(&world));
    world.settle();
    let before = world.objects();
    let cases: Vec<Case> = graphs.into_iter().map(|graph| Case::pick(graph, &before)).collect();

    let mut hits = vec![false; cases.len()];
    let mut hunt = || cases.iter().zip(&mut hits).for_each(|(it, hit)| *hit |= it.delete_again(&world.lab));
    let start = |case: &Case| crate::plugin(&world, "--rescue --timeout 60s").stdin(case.target.to_string()).spawn();
    let running: Vec<_> = cases.iter().map(start).collect();
    let runs: Vec<Outcome> = meanwhile(|| running.into_iter().map(|it| it.wait()).collect(), &mut hunt);
    hunt();
    let mut stopped = Vec::new();
    let mut after = loop {
        while finish_deletions(&world, &mut stopped) {}
        let state = world.settle();
        if !finish_deletions(&world, &mut stopped) {
            break state;
        }
    };
    after.extend(stopped.into_iter().map(|uid| (uid, false)));
    let all = cases.iter().zip(runs).zip(hits);
    all.map(|((case, run), hit)| case.judge(&run, &before, &after, hit)).collect()
}
