//! What makes the forecast one of `helm uninstall`: what Helm keeps, its hooks, and its command.

use super::model::{Forecast, Wave};
use crate::client::Hook;
use crate::impact::Unknown;
use crate::model::manifest::RESOURCE_POLICY;
use crate::model::{Command, Lineage, Object, ObjectRef, Word};
use crate::text::words::list;

pub struct HelmUninstall {
    pub name: String,
    /// The Secret or ConfigMap that holds the release.
    pub record: ObjectRef,
    /// By the stored manifest, which is all that Helm reads.
    pub kept: Vec<ObjectRef>,
    pub hooks: Vec<Hook>,
}

impl HelmUninstall {
    pub(super) fn keeps(&self, object: &Object) -> bool {
        self.kept.iter().any(|id| id.has_name_of(&object.id()))
    }

    pub(super) fn amend(&self, forecast: &mut Forecast, lineage: &Lineage, all: &[Object]) {
        forecast.command = Some(format!("helm uninstall {}", self.name));
        let (kept, deleted): (Vec<&Object>, Vec<&Object>) = all.iter().partition(|it| self.keeps(it));
        let (taken, kept): (Vec<&Object>, Vec<&Object>) = kept.into_iter().partition(|it| lineage.has(it));
        let too_late = deleted.into_iter().filter(|it| it.annotation(RESOURCE_POLICY).is_some()).collect();
        for (objects, opening, closing) in [
            (kept, "Helm keeps ", "."),
            (taken, "Helm keeps ", ", but something else that it deletes takes that along."),
            (
                too_late,
                "Helm deletes ",
                ": only the live object is marked to be kept, and Helm reads its stored manifest.",
            ),
        ] {
            let names = list(objects.iter().map(|it| it.id().seen_from(&self.record.namespace)));
            forecast.notes.extend((!objects.is_empty()).then(|| format!("{opening}{names}{closing}")));
        }
        if !forecast.hangs.is_empty() {
            forecast.notes.push(
                "Helm deletes workloads and rights before custom resources, and waits for none in between.".into(),
            );
        }
        forecast.unknown.extend(
            self.hooks.iter().map(|hook| Unknown { object: self.record.clone(), what: format!("what {hook} does") }),
        );
    }

    pub(super) fn last_wave(&self) -> Wave {
        let command = Command::new(["helm", "uninstall", &self.name, "-n", &self.record.namespace, "--wait"]);
        let driver = self.record.ty.is_kind("", "ConfigMap").then_some(Word::Variable("HELM_DRIVER", "configmap"));
        let command = driver.into_iter().fold(command.word(Word::HelmConnection), Command::word);
        Wave { summary: "Uninstall the release.".into(), commands: vec![command] }
    }
}
