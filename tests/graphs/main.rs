//! Plain `--yes` on random graphs of objects: it destroys nothing that the policy guards, and announces all that goes.
//!
//! `UNSTICK_GRAPHS` is how many graphs to try, `UNSTICK_SEED` the first one's seed, and `UNSTICK_PLUGIN` another build.

#[path = "../support/mod.rs"]
mod support;

mod graph;
mod policy;
mod world;

use std::ops::Range;
use std::path::Path;

use graph::Graph;
use policy::Trial;
use world::World;

/// Each graph has a CRD, and many of those slow a control plane down.
const GRAPHS_PER_CLUSTER: u64 = 20;

fn number(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |text| text.parse().unwrap())
}

fn trials(seeds: Range<u64>) -> Vec<Trial> {
    let world = World::start(seeds.clone());
    let mut graphs: Vec<Graph> = seeds.map(|seed| Graph::build(&world, seed)).collect();
    world.settle();
    graphs.iter_mut().for_each(|graph| graph.delete_some(&world));
    let before = world.settle();
    let wiped_before: Vec<Vec<bool>> = graphs.iter().map(Graph::wiped).collect();

    let start = |graph: &mut Graph| {
        let targets = graph.pick_targets(&before);
        let manifest: String = targets.iter().map(ToString::to_string).collect();
        let run = world.lab.unstick("-f - --yes --timeout 20s -o json").later("20m").stdin(manifest);
        let run = match std::env::var("UNSTICK_PLUGIN") {
            Ok(path) => run.installed_at(Path::new(&path)),
            Err(_) => run,
        };
        (targets, run.spawn())
    };
    let running: Vec<_> = graphs.iter_mut().map(start).collect();
    let runs: Vec<_> = running.into_iter().map(|(targets, running)| (targets, running.wait())).collect();
    let after = world.settle();
    let all = graphs.iter().zip(runs).zip(wiped_before);
    all.map(|((graph, (targets, run)), wiped)| Trial::judge(graph, &targets, &run, &wiped, &before, &after)).collect()
}

#[test]
fn plain_yes_destroys_nothing_guarded_and_announces_all_that_goes() {
    let first = number("UNSTICK_SEED", 0);
    let end = first + number("UNSTICK_GRAPHS", GRAPHS_PER_CLUSTER);
    let batches = (first..end).step_by(GRAPHS_PER_CLUSTER as usize);
    let all: Vec<Trial> = batches.flat_map(|start| trials(start..end.min(start + GRAPHS_PER_CLUSTER))).collect();

    let count = |is_counted: fn(&Trial) -> bool| all.iter().filter(|trial| is_counted(trial)).count();
    let (wrote, refused) = (count(|it| it.has_written), count(|it| it.was_refused));
    let (harmful, silent) = (count(|it| !it.destroyed.is_empty()), count(|it| !it.unannounced.is_empty()));
    println!(
        "{} graphs: {wrote} written to, {refused} refused as data-loss, {} with a disk wiped; \
         {harmful} broke the policy, {silent} lost something unannounced",
        all.len(),
        count(|it| it.has_wiped),
    );
    all.iter().filter(|it| !it.destroyed.is_empty() || !it.unannounced.is_empty()).for_each(|it| println!("{it}"));
    assert_eq!((harmful, silent), (0, 0));
    assert!(wrote > 0 && refused > 0, "these graphs prove nothing");
}
