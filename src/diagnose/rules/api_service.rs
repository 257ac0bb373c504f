//! An aggregated API that does not answer keeps every namespace from being declared empty.

use std::sync::LazyLock;

use indexmap::IndexSet;
use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::APIService;
use regex_lite::Regex;

use crate::client::Query;
use crate::inspect::View;
use crate::inspect::signals::{quote, with_reason};
use crate::inspect::webhooks::backend::Backend;
use crate::mask::pattern;
use crate::model::{
    Action, Blocker, Cause, Command, Evidence, Hold, Json, Lock, Object, ObjectRef, Remedy, ResourceType, Source,
    invented_uid,
};

pub struct SilentApi {
    api: Object,
    backend: Backend,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
enum Finding {
    Dead,
    GoesWithIt,
    MayComeBack,
    Reported,
}

/// The APIServices that a namespace's condition names, unless they can be listed: the condition may be out of date.
pub async fn blamed(view: &View<'_>, complaint: &str) -> Vec<ObjectRef> {
    static FAILING: LazyLock<Regex> = LazyLock::new(|| pattern(r"[:,] ([a-z0-9-]+\.[a-z0-9.-]+)/(v\w+): "));
    let ty = ResourceType::of::<APIService>();
    if complaint.is_empty() || view.list(&ty, &Query::default()).await.is_ok() {
        return Vec::new();
    }
    let names =
        IndexSet::<String>::from_iter(FAILING.captures_iter(complaint).map(|it| format!("{}.{}", &it[2], &it[1])));
    names.into_iter().map(|name| ObjectRef { uid: invented_uid(&name), ..ObjectRef::new(&ty, "", &name) }).collect()
}

pub fn reported(api: &ObjectRef, complaint: &str) -> Blocker {
    Lock::new(api.clone(), Cause::ApiService, Finding::Reported, "does not answer")
        .culprit(&api.name)
        .is(Hold::Stuck, "that API does not answer, so Kubernetes cannot tell whether the namespace is empty")
        .evidence([quote(Source::Condition, "The namespace controller reports:", complaint)])
        .advise(
            "Repair what serves that API or, if it was uninstalled, delete its APIService. See which:",
            [Command::kubectl("get", api)],
        )
}

impl SilentApi {
    pub async fn gather(view: &View<'_>, api: &Object) -> Self {
        Self { api: api.clone(), backend: Backend::of(view, api.at("spec.service")).await }
    }

    fn is_unavailable(&self) -> bool {
        self.api.condition("Available").text("status") == "False"
    }

    fn judge(&self, namespace: &str) -> Finding {
        if self.is_unavailable() && matches!(self.backend, Backend::Missing | Backend::Deserted) {
            Finding::Dead
        } else if self.api.text("spec.service.namespace") == namespace {
            Finding::GoesWithIt
        } else {
            Finding::MayComeBack
        }
    }

    pub fn may_come_back(&self, namespace: &str) -> bool {
        self.judge(namespace) == Finding::MayComeBack
    }

    /// As it bears on the namespace of that name.
    pub fn blocker(&self, namespace: &str) -> Blocker {
        let (api, service, finding) = (&self.api, self.api.at("spec.service"), self.judge(namespace));
        let place = format!("{}/{}", service.text("namespace"), service.text("name"));
        let lock = Lock::new(api.id(), Cause::ApiService, finding, "does not answer").culprit(&place);
        let blocker = match finding {
            Finding::Dead => lock
                .remedy(Remedy::new(Action::Delete, api))
                .is(Hold::Stuck, format!("that API is dead: nothing is behind its Service {place}"))
                .advise(format!("If you still need that API, reinstall what served it at {place}."), []),
            Finding::GoesWithIt => lock
                .label("does not answer, and its backend is being deleted with this namespace")
                .stands(Hold::Blameless),
            Finding::MayComeBack | Finding::Reported => lock
                .is(Hold::Stuck, format!("that API does not answer, although its Service {place} may come back"))
                .advise(
                    format!("Repair or restart the pods behind Service {place}. Do not delete the APIService."),
                    [Command::new(["kubectl", "get", "pods"]).within(service.text("namespace"))],
                ),
        };
        let available = api.condition("Available");
        let reason = with_reason(available.text("reason"), available.text("message"));
        blocker
            .note(
                Source::Related,
                "Kubernetes asks every API what is left in a namespace, so this one holds up every namespace deletion.",
            )
            .evidence(self.backend.describe(service).map(|state| Evidence::new(Source::Related, state)))
            .evidence(self.is_unavailable().then(|| quote(Source::Condition, "Its condition Available says:", &reason)))
    }
}
