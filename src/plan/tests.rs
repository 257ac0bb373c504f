use std::time::Duration;

use super::plan;
use crate::model::fixtures::config_map;
use crate::model::{Action, Blocker, Cause, Diagnosis, Hold, Remedy, Risk, Step, Verdict};

const SOON: Hold = Hold::Progressing { left: Duration::from_secs(9) };

fn lock(object: &str, finalizer: &str, hold: Hold) -> Blocker {
    Blocker { hold, ..Blocker::for_finalizer(Cause::Finalizer, &config_map(object, &["a", "b"]), finalizer) }
}

fn above(blocker: Blocker, below: impl Into<Vec<Blocker>>) -> Blocker {
    Blocker { blockers: below.into(), ..blocker }
}

fn steps(blockers: impl Into<Vec<Blocker>>, only: &[&str]) -> Vec<Step> {
    let diagnosis = Diagnosis::new(config_map("root", &[]).id(), Verdict::Stuck, "");
    let only: Vec<String> = only.iter().map(|name| (*name).to_owned()).collect();
    plan(&Diagnosis { blockers: blockers.into(), ..diagnosis }, &only)
}

/// `OBJECT FINALIZERS RISKS` for each step.
fn outline(steps: &[Step]) -> Vec<String> {
    let line = |step: &Step| {
        format!("{} {} {:?}", step.object().name(), step.action().finalizers().join("+"), step.remedy.risks)
    };
    steps.iter().map(line).collect()
}

#[test]
fn a_chain_gets_no_step_of_its_own() {
    let middle = above(lock("middle", "a", Hold::Chain), [lock("leaf", "a", Hold::Stuck)]);
    let tree = [above(lock("root", "a", Hold::Chain), [middle]), lock("root", "b", Hold::Blameless)];
    assert_eq!(outline(&steps(tree, &[])), ["leaf a {}"]);
}

#[test]
fn a_parent_comes_after_its_leaves_and_needs_them() {
    let steps = steps([above(lock("root", "a", Hold::Stuck), [lock("leaf", "a", Hold::Stuck)])], &[]);
    assert_eq!(outline(&steps), ["leaf a {}", "root a {}"]);
    assert_eq!((steps[0].needs.len(), &steps[1].needs), (0, &vec![steps[0].key()]));
}

#[test]
fn a_leaf_on_two_branches_is_one_step() {
    let branch = |name| above(lock(name, "a", Hold::Chain), [lock("leaf", "a", Hold::Stuck)]);
    assert_eq!(outline(&steps([branch("left"), branch("right")], &[])), ["leaf a {}"]);
}

#[test]
fn bypassing_what_is_deliberate_or_under_way_interrupts() {
    for (hold, decided_in) in [(Hold::Protected, None), (SOON, Some(Duration::from_secs(9)))] {
        let steps = steps([lock("root", "a", hold)], &[]);
        assert_eq!(outline(&steps), ["root a {Interrupt}"]);
        assert_eq!(steps[0].decided_in, decided_in);
    }
}

#[test]
fn stuck_finalizers_share_a_patch_and_its_risks() {
    let mut costly = lock("root", "b", Hold::Stuck);
    costly.costs(Risk::DataLoss, "It is lost.");
    let steps = steps([lock("root", "a", Hold::Stuck), costly], &[]);
    assert_eq!(outline(&steps), ["root a+b {DataLoss}"]);
    assert_eq!(steps[0].remedy.price, ["It is lost."]);
}

#[test]
fn a_stuck_finalizer_can_go_without_one_that_is_progressing() {
    let steps = steps([lock("root", "a", SOON), lock("root", "b", Hold::Stuck)], &[]);
    assert_eq!(outline(&steps), ["root b {}", "root a {Interrupt}"]);
    assert_eq!((steps[0].needs.len(), &steps[1].needs), (0, &vec![steps[0].key()]));
}

#[test]
fn a_delete_comes_last_and_stands_or_falls_with_the_patch() {
    let forced = Remedy::new(Action::ForceDelete, &config_map("root", &["a", "b"]));
    let kubelet = Blocker { remedy: Some(forced), finalizer: None, ..lock("root", "", Hold::Stuck) };
    let steps = steps([kubelet, lock("root", "a", Hold::Stuck)], &[]);
    assert_eq!(steps[1].action(), &Action::ForceDelete);
    assert_eq!((&steps[0].needs, &steps[1].needs), (&vec![steps[1].key()], &vec![steps[0].key()]));
}

#[test]
fn partners_go_together_and_parting_them_is_data_loss() {
    let mut first = lock("root", "a", Hold::Stuck);
    first.remedy.as_mut().unwrap().together = vec!["b".into()];
    let tree = [first, lock("root", "b", Hold::Blameless)];
    assert_eq!(outline(&steps(tree.clone(), &[])), ["root a+b {}"]);
    assert_eq!(outline(&steps(tree, &["a"])), ["root a {DataLoss}"]);
}

#[test]
fn a_named_finalizer_goes_alone_and_answers_for_all_that_it_bypasses() {
    for (hold, risks) in
        [(Hold::Stuck, "{}"), (SOON, "{Interrupt}"), (Hold::Protected, "{Interrupt}"), (Hold::Unknown, "{Interrupt}")]
    {
        let chain = above(lock("root", "a", Hold::Chain), [lock("one", "a", Hold::Stuck), lock("two", "a", hold)]);
        assert_eq!(outline(&steps([chain, lock("root", "b", Hold::Stuck)], &["a"])), [format!("root a {risks}")]);
    }
}

#[test]
fn naming_a_finalizer_that_waits_its_turn_interrupts() {
    assert_eq!(outline(&steps([lock("root", "a", Hold::Blameless)], &["a"])), ["root a {Interrupt}"]);
}

#[test]
fn a_step_on_two_branches_has_the_risks_of_both() {
    let mut grave = lock("leaf", "a", Hold::Stuck);
    grave.costs(Risk::DataLoss, "");
    let tree = [
        above(lock("one", "a", Hold::Chain), [lock("leaf", "a", Hold::Stuck)]),
        above(lock("two", "a", Hold::Chain), [grave]),
    ];
    assert_eq!(outline(&steps(tree, &[])), ["leaf a {DataLoss}"]);
}
