//! Random graphs of objects, some of which a controller prunes. Plain `--yes` destroys nothing that the policy guards,
//! and announces all that goes, also for a tenant. A rescue loses no disk, and keeps all that it says it does.
//!
//! `UNSTICK_GRAPHS` is how many graphs to try, `UNSTICK_SEED` the first one's seed, and `UNSTICK_PLUGIN` another build.

#[path = "../support/mod.rs"]
mod support;

mod graph;
mod policy;
mod pruner;
mod rescue;
mod world;

use std::ops::Range;
use std::path::Path;

use graph::Graph;
use policy::Trial;
use serde_json::{Value, json};
use world::World;

/// Each graph has a CRD, and many of those slow a control plane down.
const GRAPHS_PER_CLUSTER: u64 = 20;

fn number(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |text| text.parse().unwrap())
}

fn batches(usual: u64) -> impl Iterator<Item = Range<u64>> {
    let first = number("UNSTICK_SEED", 0);
    let end = first + number("UNSTICK_GRAPHS", usual);
    (first..end).step_by(GRAPHS_PER_CLUSTER as usize).map(move |start| start..end.min(start + GRAPHS_PER_CLUSTER))
}

/// It reads its targets from stdin.
fn plugin(world: &World, flags: &str) -> support::Invocation {
    let run = world.lab.unstick(&format!("-f - --yes -o json {flags}"));
    match std::env::var("UNSTICK_PLUGIN") {
        Ok(path) => run.installed_at(Path::new(&path)),
        Err(_) => run,
    }
}

/// With `admin` in the graph's namespaces, and rights on widgets and managers. The graph's own type stays hidden.
fn tenant_of(world: &World, graph: &Graph) -> support::User {
    let namespaces = ["a", "b"].map(|suffix| format!("graph-{}-{suffix}", graph.seed));
    let user = world.lab.tenant(&[&namespaces[0], &namespaces[1]]);
    let rules = json!([{"apiGroups": ["graphs.test", pruner::GROUP], "resources": ["*"], "verbs": ["*"]}]);
    namespaces.iter().for_each(|namespace| world.lab.grant(&user, Some(namespace), rules.clone()));
    user
}

fn trials(seeds: Range<u64>, is_tenant: bool) -> Vec<Trial> {
    let world = World { is_pruning: true, ..World::start(seeds.clone()) };
    let mut graphs: Vec<Graph> = seeds.map(|seed| Graph::build(&world, seed).with_managers(&world)).collect();
    let users = Vec::from_iter(graphs.iter().map(|graph| is_tenant.then(|| tenant_of(&world, graph))));
    world.settle();
    graphs.iter_mut().for_each(|graph| graph.delete_some(&world));
    let before = world.settle();
    let wiped_before: Vec<Vec<bool>> = graphs.iter().map(Graph::wiped).collect();

    let start = |(graph, user): (&mut Graph, Option<support::User>)| {
        // A namespace that is being deleted takes its tenant's rights along.
        let is_open = |it: &&Value| it["kind"] == "Namespace" && before.get(world::uid(it)) == Some(&false);
        let open = Vec::from_iter(graph.objects.iter().filter(is_open).map(|it| it["metadata"]["name"].clone()));
        let is_theirs = |it: &Value| policy::tenant_sees(it) && open.contains(&it["metadata"]["namespace"]);
        let targets =
            Some(graph.pick_targets(&before, |it| !is_tenant || is_theirs(it))).filter(|it| !it.is_empty())?;
        let manifest: String = targets.iter().map(ToString::to_string).collect();
        let run = plugin(&world, "--timeout 20s").later("20m").stdin(manifest);
        Some((targets, user.iter().fold(run, support::Invocation::as_user).spawn()))
    };
    let running: Vec<_> = graphs.iter_mut().zip(users).map(start).collect();
    let wait = || Vec::from_iter(running.into_iter().map(|it| it.map(|(targets, running)| (targets, running.wait()))));
    let runs = world::meanwhile(wait, || _ = pruner::prune(&world.lab, &world.objects()));
    let after = world.settle();
    let all = graphs.iter().zip(wiped_before).zip(runs).filter_map(|(graph, run)| Some((graph, run?)));
    let ends = (&before, &after);
    all.map(|((graph, wiped), (targets, run))| Trial::judge(graph, &targets, &run, &wiped, ends, is_tenant)).collect()
}

#[test]
fn plain_yes_destroys_nothing_guarded_and_announces_all_that_goes() {
    assert_harmless(batches(GRAPHS_PER_CLUSTER).flat_map(|seeds| trials(seeds, false)).collect());
}

#[test]
fn nor_does_it_for_a_tenant() {
    assert_harmless(batches(GRAPHS_PER_CLUSTER).flat_map(|seeds| trials(seeds, true)).collect());
}

fn assert_harmless(all: Vec<Trial>) {
    let count = |is_counted: fn(&Trial) -> bool| all.iter().filter(|trial| is_counted(trial)).count();
    let (wrote, refused) = (count(|it| it.has_written), count(|it| it.was_refused));
    let (harmful, silent) = (count(|it| !it.destroyed.is_empty()), count(|it| !it.unannounced.is_empty()));
    println!(
        "{} graphs: {wrote} written to, {refused} refused as data-loss, {} with a disk wiped, \
         {} with a step that prices pruning; \
         {harmful} broke the policy, {silent} lost something unannounced",
        all.len(),
        count(|it| it.has_wiped),
        count(|it| it.has_pruning),
    );
    all.iter().filter(|it| !it.destroyed.is_empty() || !it.unannounced.is_empty()).for_each(|it| println!("{it}"));
    assert_eq!((harmful, silent), (0, 0));
    assert!(wrote > 0 && refused > 0, "these graphs prove nothing");
}

#[test]
fn a_rescue_loses_no_disk_and_keeps_all_that_it_calls_kept() {
    let all: Vec<rescue::Trial> = batches(GRAPHS_PER_CLUSTER / 2).flat_map(rescue::trials).collect();

    let count = |is_counted: fn(&rescue::Trial) -> bool| all.iter().filter(|trial| is_counted(trial)).count();
    let (endangered, faulty) = (count(|it| it.endangered > 0), count(|it| !it.faults.is_empty()));
    println!(
        "{} graphs: {} exit 0, {endangered} with {} disks in danger, {} started from what another deletion dooms, \
         {} had a disk in danger from a deleted manager, \
         {} brought something back, {} had that deleted again; {faulty} lost a disk or said something untrue",
        all.len(),
        count(|it| it.code == 0),
        all.iter().map(|it| it.endangered).sum::<usize>(),
        count(|it| it.is_from_below),
        count(|it| it.has_pruning),
        count(|it| it.has_returned),
        count(|it| it.was_deleted_again),
    );
    all.iter().filter(|it| !it.faults.is_empty()).for_each(|it| println!("==== {:?}\n{}", it.faults, it.account));
    assert_eq!(faulty, 0);
    assert!(endangered > 0, "these graphs prove nothing");
}
