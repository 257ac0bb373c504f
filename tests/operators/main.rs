//! The plugin against real controllers, with faults injected.

mod argocd;
mod argocd_pruning;
mod buckets;
mod dask;
mod helm;
mod prometheus;
mod rig;
#[path = "../support/mod.rs"]
mod support;

use support::Outcome;

/// A folder of programs that `tests/operators/run` has installed.
fn installed(variable: &str) -> String {
    std::env::var(variable).expect("run tests/operators/run")
}

/// Of a run with `-o json`: the verdict, words that the headline has, and the price of the first step.
#[track_caller]
fn assert_headline(run: &Outcome, verdict: &str, words: &[&str], risks: &[&str]) {
    run.assert_json("/items/0/verdict", verdict).assert_json("/items/0/steps/0/risks", risks);
    let summary = run.json()["items"][0]["summary"].to_string();
    assert!(words.iter().all(|it| summary.contains(it)), "expected {words:?} in {summary}\n{run}");
}
