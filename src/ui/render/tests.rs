use std::time::Duration;

use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::model::fixtures::{config_map, hostile, seeded};
use crate::model::{
    Blocker, Cause, Command, Diagnosis, Evidence, Hold, Item, Leftover, Outcome, Risk, Source, Status, Unchecked,
    Verdict,
};
use crate::plan::plan;

pub fn style() -> Style {
    let connection = vec!["--context".into(), "prod".into()];
    Style { shell: Shell::Posix, is_msys: false, connection, width: Some(90), color: false, unicode: true, wide: false }
}

fn held(name: &str, finalizer: &str, error: &str) -> Blocker {
    let mut blocker = Blocker::for_finalizer(Cause::Finalizer, &config_map(name, &[finalizer]), finalizer);
    blocker.judge(Hold::Stuck, "its controller fails to clean up after it");
    blocker
        .evidence
        .push(Evidence { heading: Some("Its cleanup failed 2m ago:".into()), ..Evidence::new(Source::Event, error) });
    blocker.advise("Correct that error.", [Command::new(["fix", error])]);
    blocker.costs(Risk::Leak, "Its bucket stays behind.");
    blocker.remedy.as_mut().unwrap().leftovers.push(Leftover { what: "bucket".into(), id: name.into() });
    blocker
}

fn diagnosis(blocker: Blocker) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(blocker.object.clone(), Verdict::Unknown, "");
    diagnosis.age = Some(Duration::from_secs(18 * 3600));
    diagnosis.blockers = vec![blocker];
    diagnosis.conclude();
    diagnosis
}

fn crowd() -> Vec<Blocker> {
    (0..1000)
        .map(|number| held(&format!("part-{number}"), "acme.test/bucket", &format!("cannot delete part-{number}")))
        .collect()
}

#[test]
fn a_thousand_objects_with_one_cause_are_one_entry() {
    let mut owner =
        Blocker::for_finalizer(Cause::Dependents, &config_map("app", &["foregroundDeletion"]), "foregroundDeletion");
    owner.waits_for(
        crowd().into_iter().chain([held("odd", "acme.test/bucket", "the vault is sealed")]).collect(),
        "it waits",
    );
    let mut diagnosis = diagnosis(owner);
    diagnosis.deleted_next.push("what configmap/app owns: secret/keys".into());
    diagnosis.unchecked.push(Unchecked { what: "list pods in namespace shop".into(), why: "forbidden".into() });
    insta::assert_snapshot!(explanation(&style(), &[&diagnosis], &plan(&diagnosis, &[])));
}

#[test]
fn a_listing_on_an_old_console() {
    let diagnoses: Vec<Diagnosis> =
        crowd().into_iter().take(12).chain([held("odd", "acme.test/vault", "sealed")]).map(diagnosis).collect();
    insta::assert_snapshot!(listing(
        &Style { unicode: false, ..style() },
        &diagnoses.iter().collect::<Vec<_>>(),
        &[],
        "Nothing"
    ));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn text_from_the_cluster_stays_text(name in hostile(), finalizer in hostile(), message in hostile()) {
        let diagnosis = diagnosis(held(&name, &finalizer, &message));
        let steps: Vec<_> = plan(&diagnosis, &[]).into_iter().map(|step| step.ended(Status::Failed, &message)).collect();
        let style = Style { connection: vec![message.clone()], ..style() };
        let explained = explanation(&style, &[&diagnosis], &steps) + &listing(&style, &[&diagnosis], &[], "") + &progress(&style, &steps);
        let items = [Item { diagnosis, steps, outcome: Outcome::Failed }];
        let report = Report::new(&style, &name, &items, &[], None);
        let error = error(&style, &crate::error::Error::new(&message).hint(&name));
        let all = explained + &closing(&style, &items, false) + &heading(&style, &name, "", "") + &error + &report.json() + &report.yaml();
        prop_assert!(!all.contains(|c| c != '\n' && is_unprintable(c)));

        let json: Value = serde_json::from_str(&report.json()).unwrap();
        prop_assert_eq!(&json["items"][0]["object"]["name"], &Value::from(name));
        prop_assert_eq!(serde_saphyr::from_str::<Value>(&report.yaml()).unwrap(), json);
    }
}
