use std::time::Duration;

use super::moves;
use super::step::{Step, intents};
use crate::model::fixtures::config_map;
use crate::model::{Action, Blocker, Cause, Diagnosis, Harm, Harms, Hold, Lock, Remedy, Verdict};

const SOON: Hold = Hold::Progressing { left: Duration::from_secs(9) };

/// The steps, where each write has the harms that `harms_of` gives for its object's name.
pub fn plan(diagnosis: &Diagnosis, only: &[String], harms_of: impl Fn(&str) -> Vec<Harm>) -> Vec<Step> {
    let (moves, mut harms) = (moves(diagnosis, only), Harms::default());
    intents(&moves).iter().for_each(|intent| harms.insert(intent, harms_of(intent.object.name()), Vec::new()));
    moves.into_iter().map(|it| Step::new(it, &harms)).collect()
}

fn finalizer(object: &str, name: &str) -> Lock {
    Lock::finalizer(&config_map(object, &["a", "b"]), name, Cause::Finalizer, "Test")
}

fn lock(object: &str, name: &str, hold: Hold) -> Blocker {
    finalizer(object, name).stands(hold)
}

fn diagnosis(blockers: impl Into<Vec<Blocker>>) -> Diagnosis {
    Diagnosis { blockers: blockers.into(), ..Diagnosis::new(config_map("root", &[]).id(), Verdict::Stuck, "") }
}

fn steps(blockers: impl Into<Vec<Blocker>>, only: &[&str]) -> Vec<Step> {
    plan(&diagnosis(blockers), &only.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>(), |_| Vec::new())
}

/// `OBJECT FINALIZERS RISKS` for each step.
fn outline(steps: &[Step]) -> Vec<String> {
    let line =
        |step: &Step| format!("{} {} {:?}", step.object().name(), step.action().finalizers().join("+"), step.risks());
    steps.iter().map(line).collect()
}

#[test]
fn a_chain_gets_no_step_of_its_own() {
    let middle = lock("middle", "a", Hold::Chain).above([lock("leaf", "a", Hold::Stuck)]);
    let tree = [lock("root", "a", Hold::Chain).above([middle]), lock("root", "b", Hold::Blameless)];
    assert_eq!(outline(&steps(tree, &[])), ["leaf a {}"]);
}

#[test]
fn a_parent_comes_after_its_leaves_and_needs_them() {
    let steps = steps([lock("root", "a", Hold::Stuck).above([lock("leaf", "a", Hold::Stuck)])], &[]);
    assert_eq!(outline(&steps), ["leaf a {}", "root a {}"]);
    assert_eq!((steps[0].needs.len(), &steps[1].needs), (0, &vec![steps[0].key()]));
}

#[test]
fn a_leaf_on_two_branches_is_one_step_that_answers_to_both() {
    let branch = |name, hold| lock(name, "a", Hold::Chain).above([lock("leaf", "a", hold)]);
    assert_eq!(outline(&steps([branch("left", Hold::Stuck), branch("right", Hold::Stuck)], &[])), ["leaf a {}"]);
    let tree = [branch("left", Hold::Stuck), branch("right", Hold::Protected)];
    assert_eq!(outline(&steps(tree, &[])), ["leaf a {Interrupt}"]);
}

#[test]
fn bypassing_what_is_deliberate_or_under_way_interrupts() {
    for (hold, decided_in) in [(Hold::Protected, None), (Hold::Undecided, None), (SOON, Some(Duration::from_secs(9)))] {
        let steps = steps([lock("root", "a", hold)], &[]);
        assert_eq!(outline(&steps), ["root a {Interrupt}"]);
        assert_eq!(steps[0].decided_in(), decided_in);
    }
}

#[test]
fn stuck_finalizers_share_a_patch() {
    assert_eq!(outline(&steps([lock("root", "a", Hold::Stuck), lock("root", "b", Hold::Stuck)], &[])), ["root a+b {}"]);
}

#[test]
fn a_write_whose_harms_were_not_worked_out_costs_the_worst() {
    let moves = moves(&diagnosis([lock("root", "a", Hold::Stuck)]), &[]);
    assert_eq!(outline(&[Step::new(moves[0].clone(), &Harms::default())]), ["root a {DataLoss}"]);
}

#[test]
fn a_stuck_finalizer_can_go_without_one_that_is_progressing() {
    let steps = steps([lock("root", "a", SOON), lock("root", "b", Hold::Stuck)], &[]);
    assert_eq!(outline(&steps), ["root b {}", "root a {Interrupt}"]);
    assert_eq!((steps[0].needs.len(), &steps[1].needs), (0, &vec![steps[0].key()]));
}

#[test]
fn a_delete_comes_last_and_stands_or_falls_with_the_patch() {
    let root = config_map("root", &["a", "b"]);
    let kubelet = Lock::new(root.id(), Cause::Kubelet, "Test", "").remedy(Remedy::new(Action::ForceDelete, &root));
    let steps = steps([kubelet.stands(Hold::Stuck), lock("root", "a", Hold::Stuck)], &[]);
    assert_eq!(steps[1].action(), &Action::ForceDelete);
    assert_eq!((&steps[0].needs, &steps[1].needs), (&vec![steps[1].key()], &vec![steps[0].key()]));
}

#[test]
fn partners_go_together() {
    let remedy =
        Remedy { together: vec!["b".into()], ..Remedy::remove_finalizer(&config_map("root", &["a", "b"]), "a") };
    let tree = [finalizer("root", "a").remedy(remedy).stands(Hold::Stuck), lock("root", "b", Hold::Blameless)];
    assert_eq!(outline(&steps(tree, &[])), ["root a+b {}"]);
}

#[test]
fn a_named_finalizer_goes_alone_and_answers_for_all_that_it_bypasses() {
    for (hold, risks) in
        [(Hold::Stuck, "{}"), (SOON, "{Interrupt}"), (Hold::Protected, "{Interrupt}"), (Hold::Unknown, "{Interrupt}")]
    {
        let chain = lock("root", "a", Hold::Chain).above([lock("one", "a", Hold::Stuck), lock("two", "a", hold)]);
        assert_eq!(outline(&steps([chain, lock("root", "b", Hold::Stuck)], &["a"])), [format!("root a {risks}")]);
    }
}

#[test]
fn naming_a_finalizer_that_waits_its_turn_interrupts() {
    assert_eq!(outline(&steps([lock("root", "a", Hold::Blameless)], &["a"])), ["root a {Interrupt}"]);
}
