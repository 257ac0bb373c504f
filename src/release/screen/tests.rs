use std::time::Duration;

use super::report::report_of;
use crate::model::fixtures::{config_map, hostile, seeded};
use crate::model::{
    Blocker, Cause, Command, Diagnosis, Evidence, Harm, HarmKind, Hold, Leftover, Lock, Outcome, Source, Status,
    Unchecked,
};
use crate::release::plan::Step;
use crate::release::{Item, Options, Question, Topic};
use crate::text::printable::is_unprintable;
use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::output::style::tests::style;
use crate::output::{Style, error_screen, heading, place};

fn held(name: &str, finalizer: &str, error: &str) -> Blocker {
    Lock::finalizer(&config_map(name, &[finalizer]), finalizer, Cause::Finalizer, "Failing")
        .error(error)
        .is(Hold::Stuck, "its controller fails to clean up after it")
        .evidence([Evidence {
            heading: Some("Its cleanup failed 2m ago:".into()),
            ..Evidence::new(Source::Event, error)
        }])
        .advise("Correct that error.", [Command::new(["fix", error])])
}

fn diagnosis(blocker: Blocker) -> Diagnosis {
    Diagnosis::of_deletion(blocker.object.clone(), Duration::from_secs(18 * 3600), vec![blocker])
}

fn plan(diagnosis: &Diagnosis) -> Vec<Step> {
    crate::release::plan::tests::plan(diagnosis, &[], |name| {
        let bucket = Leftover::new("bucket", name);
        let kind = HarmKind::Deletes { stake: crate::model::Stake::Nothing, is_named: false };
        vec![
            Harm::new(HarmKind::SkipsCleanup, "Its bucket stays behind.").leaving(vec![bucket]),
            Harm::to(kind, "Kubernetes then deletes ", [&config_map(&format!("{name}-keys"), &[])], "."),
        ]
    })
}

fn explained(style: &Style, diagnosis: &Diagnosis, steps: &[Step]) -> String {
    let topic = Topic { alike: vec![diagnosis.clone().into()], steps: steps.to_vec(), ..Topic::default() };
    let mut explanation = explanation(style, &topic, &mut Default::default());
    explanation.start() + &explanation.release()
}

fn crowd() -> Vec<Blocker> {
    (0..1000)
        .map(|number| held(&format!("part-{number}"), "acme.test/bucket", &format!("cannot delete part-{number}")))
        .collect()
}

#[test]
fn a_thousand_objects_with_one_cause_are_one_entry() {
    let app = config_map("app", &["foregroundDeletion"]);
    let owner = Lock::finalizer(&app, "foregroundDeletion", Cause::Dependents, "Waiting").is(Hold::Chain, "it waits");
    let mut diagnosis = diagnosis(owner.above(crowd()).above([held("odd", "acme.test/bucket", "the vault is sealed")]));
    diagnosis.unchecked.push(Unchecked { what: "list pods in namespace shop".into(), why: "forbidden".into() });
    insta::assert_snapshot!(explained(&style(), &diagnosis, &plan(&diagnosis)));
}

#[test]
fn a_listing_on_an_old_console() {
    let diagnoses: Vec<Diagnosis> =
        crowd().into_iter().take(12).chain([held("odd", "acme.test/vault", "sealed")]).map(diagnosis).collect();
    insta::assert_snapshot!(listing_screen(
        &Style { unicode: false, ..style() },
        &diagnoses.iter().collect::<Vec<_>>(),
        &[],
        "",
        "Nothing"
    ));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn text_from_the_cluster_stays_text(name in hostile(), finalizer in hostile(), message in hostile()) {
        let diagnosis = diagnosis(held(&name, &finalizer, &message));
        let mut steps = plan(&diagnosis);
        (steps[0].status, steps[0].reason) = (Status::Failed, Some(message.clone()));
        let style = Style { connection: vec![message.clone()], ..style() };
        let question = Question { steps: &[&steps[0]], context: &message, name: Some(&name), has_alternative: false };
        let explained = explained(&style, &diagnosis, &steps) + &prompt(&style, &question) + &listing_screen(&style, &[&diagnosis], &[], "", "") + &progress(&style, &steps);
        let items = [Item { steps, outcome: Outcome::Failed, ..Item::explained(diagnosis) }];
        let report = report_of(&style, &name, &items, &[], None);
        let error = error_screen(&style, &crate::error::Error::new(&message).hint(&name));
        let all = explained + &closing_screen(&style, &items, &Options::default(), None, None) + &heading(&style, &place(&style, &name, "", "")) + &error + &report.json() + &report.yaml();
        prop_assert!(!all.contains(|c| c != '\n' && is_unprintable(c)));

        let json: Value = serde_json::from_str(&report.json()).unwrap();
        prop_assert_eq!(&json["items"][0]["object"]["name"], &Value::from(name));
        prop_assert_eq!(serde_saphyr::from_str::<Value>(&report.yaml()).unwrap(), json);
    }
}
