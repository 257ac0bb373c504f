//! A Job or a bare pod that has not done its work.

use k8s_openapi::api::core::v1::Pod;

use crate::client::Query;
use crate::inspect::signals::{events, quote, with_reason};
use crate::inspect::{Case, View, pods};
use crate::model::{Evidence, Json, Object, ResourceType, Source};

pub struct CleanupJob {
    pub object: Object,
    pub state: Progress,
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
pub enum Progress {
    Failed,
    CannotStart,
    Suspended,
    Running,
}

impl Progress {
    pub fn words(self) -> &'static str {
        match self {
            Self::Failed => "has failed",
            Self::CannotStart => "cannot start",
            Self::Suspended => "is suspended",
            Self::Running => "is still running",
        }
    }
}

impl CleanupJob {
    /// None if it has done its work.
    pub async fn of(view: &View<'_>, found: &Object) -> Option<Self> {
        let object = view.whole(found).await.ok()??;
        let is_true = |name: &str| object.condition(name).text("status") == "True";
        if is_true("Complete") || object.text("status.phase") == "Succeeded" {
            return None;
        }
        let case = Case { view, object: &object };
        let query = Query::within(object.namespace());
        let its_pods = async {
            if object.ty.is::<Pod>() {
                return vec![object.clone()];
            }
            let all = view.list(&ResourceType::of::<Pod>(), &query).await.unwrap_or_default();
            all.iter().filter(|pod| pod.is_owned_by(&object)).cloned().collect()
        };
        let (mut its_pods, seen) = tokio::join!(its_pods, case.events());
        its_pods.sort_by_key(|pod| std::cmp::Reverse(pod.meta.creation_timestamp));
        let trouble = its_pods.first().and_then(|pod| Some((pod, pods::trouble(pod)?)));
        let warning = events::newest(seen.as_deref().unwrap_or_default(), events::is_warning).first().copied();
        let state = if is_true("Failed") || object.text("status.phase") == "Failed" {
            Progress::Failed
        } else if object.is_true("spec.suspend") {
            Progress::Suspended
        } else if trouble.is_some() || (its_pods.is_empty() && warning.is_some()) {
            Progress::CannotStart
        } else {
            Progress::Running
        };
        let failed = object.condition("Failed");
        let verdict = Some(with_reason(failed.text("reason"), failed.text("message"))).filter(|_| is_true("Failed"));
        let mut evidence =
            Vec::from_iter(verdict.map(|text| quote(Source::Condition, "Its condition Failed says:", &text)));
        evidence.extend(trouble.map(|(pod, text)| quote(Source::Status, format!("Its {pod} reports:"), &text)));
        evidence
            .extend(warning.filter(|_| evidence.is_empty()).map(|it| events::evidence(case, it, "It got a warning")));
        Some(Self { object, state, evidence })
    }
}
