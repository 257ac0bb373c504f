//! A namespace waits until it is empty. Its conditions can be wrong about that, so the contents are listed.

use std::rc::Rc;

use futures::future::join_all;
use k8s_openapi::api::core::v1::Pod;

use super::api_service::{self, SilentApi};
use super::contents::{self, Idle, RETRY, Sweeper};
use super::conversion::Conversion;
use crate::client::Refusal;
use crate::diagnose::rule::{JUST_BEGUN, Rule, RuleContext, YOUNG};
use crate::inspect::Case;
use crate::inspect::related::contents::{Contents, Doubt, NAMESPACE_FINALIZER, complaint};
use crate::inspect::signals::{quote, quoting};
use crate::model::{Action, Advice, Blocker, Cause, Evidence, Hold, Json, Lock, Object, ObjectRef, Remedy, Source};
use crate::text::words::list;

const DISCOVERY_FAILURE: &str = "NamespaceDeletionDiscoveryFailure";
const CONTENT_FAILURE: &str = "NamespaceDeletionContentFailure";

pub struct Emptying {
    contents: Rc<Contents>,
    sweeper: Sweeper,
    idle: Vec<Idle>,
    apis: Vec<SilentApi>,
    /// Of the types that could not be listed.
    conversions: Vec<Conversion>,
    /// The APIs that its condition blames, where no APIService could be read.
    blamed: Vec<ObjectRef>,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    /// Someone has forced it, but what is inside should still go before the namespace does.
    ForcedButNotEmpty,
    NotEmpty,
    ApiSilent,
    Unlistable,
    /// It could not be listed, but the namespace controller says what it fails at.
    ReportedFailure,
    /// It could not be listed, but the namespace controller says what is left.
    ReportedNotEmpty,
    Unproven,
    Empty,
}

fn is_forced(namespace: &Object) -> bool {
    // Only a paste lacks the whole spec.
    namespace.at("spec").is_object() && !namespace.texts("spec.finalizers").contains(&NAMESPACE_FINALIZER)
}

fn remaining(namespace: &Object) -> Vec<Evidence> {
    let names = ["NamespaceContentRemaining", "NamespaceFinalizersRemaining"];
    let said = names.into_iter().filter(|name| !complaint(namespace, name).is_empty());
    said.map(|name| quote(Source::Condition, format!("Its condition {name} says:"), complaint(namespace, name)))
        .collect()
}

impl Rule for Emptying {
    type Finding = Finding;

    async fn gather(case: Case<'_>, _: &str) -> Self {
        let namespace = case.object;
        let contents = Contents::of(&case, namespace).await;
        let sweeper = if Refusal::denier_in(complaint(namespace, CONTENT_FAILURE)).is_some() {
            Sweeper::Denied
        } else if namespace.items("status.conditions").is_empty() && case.age() >= RETRY {
            Sweeper::Absent
        } else {
            Sweeper::Retrying
        };
        let scan = &contents.scan;
        let (idle, apis, conversions) = tokio::join!(
            Idle::among(&case, &scan.objects, scan.failures.iter().any(|(ty, _)| ty.is::<Pod>())),
            join_all(contents.silent_apis.iter().map(|api| SilentApi::gather(&case, api))),
            join_all(scan.failures.iter().map(|(ty, _)| Conversion::of_type(&case, ty))),
        );
        let blamed = if apis.is_empty() {
            api_service::blamed(&case, complaint(namespace, DISCOVERY_FAILURE)).await
        } else {
            Vec::new()
        };
        Self { sweeper, idle, apis, blamed, conversions: conversions.into_iter().flatten().collect(), contents }
    }

    fn leads_to(&self, _: &RuleContext<'_>) -> Vec<&Object> {
        self.contents.scan.objects.iter().collect()
    }

    fn below(&self, followed: Vec<Blocker>, context: &RuleContext<'_>) -> Vec<Blocker> {
        let mut below = contents::blockers(followed, &self.idle, self.sweeper, context);
        if !is_forced(context.object) {
            below.extend(self.apis.iter().map(|api| api.blocker(context.object.name())));
            below.extend(
                self.blamed.iter().map(|api| api_service::reported(api, complaint(context.object, DISCOVERY_FAILURE))),
            );
            below.extend(self.conversions.iter().map(Conversion::unlistable));
        }
        below
    }

    fn judge(&self, context: &RuleContext<'_>) -> Option<Finding> {
        if is_forced(context.object) {
            return context.is_held_below().then_some(Finding::ForcedButNotEmpty);
        }
        let unfixable =
            self.apis.iter().filter(|api| api.may_come_back(context.object.name())).count() + self.conversions.len();
        Some(if context.below.iter().filter(|below| below.is_at_fault()).count() > unfixable {
            Finding::NotEmpty
        } else if unfixable > 0 {
            Finding::ApiSilent
        } else if !self.contents.is_complete && !complaint(context.object, CONTENT_FAILURE).is_empty() {
            Finding::ReportedFailure
        } else if !self.contents.is_complete && !remaining(context.object).is_empty() {
            Finding::ReportedNotEmpty
        } else if !self.contents.is_complete {
            Finding::Unlistable
        } else if self.contents.doubt.is_some() {
            Finding::Unproven
        } else {
            Finding::Empty
        })
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        let namespace = context.object;
        let finalize =
            Remedy::new(Action::Finalize(vec![context.name.into()]), namespace).after(self.sweeper.patience());
        let lock = context
            .lock(Cause::NamespaceContent, finding)
            .label("waits until it is empty (spec.finalizers: kubernetes)")
            .remedy(finalize);
        let blocker = match (finding, context.until_age(YOUNG)) {
            (Finding::ForcedButNotEmpty, _) => {
                return Lock::new(namespace.id(), Cause::NamespaceContent, finding, "is not empty")
                    .is(Hold::Chain, "it is not empty");
            }
            (Finding::NotEmpty, _) => lock.is(Hold::Chain, "it is not empty"),
            (Finding::ApiSilent, _) => {
                lock.is(Hold::Stuck, "an API does not answer, so Kubernetes cannot tell whether it is empty")
            }
            (Finding::ReportedFailure, _) => {
                let said = quote(
                    Source::Condition,
                    "The namespace controller reports:",
                    complaint(namespace, CONTENT_FAILURE),
                );
                let summary = quoting("the namespace controller fails to empty it", &said.message);
                let blocker = lock.remedy(None).error(&said.message).is(Hold::Stuck, summary).evidence([said]);
                return blocker
                    .evidence(remaining(namespace))
                    .advise("Correct that error. Kubernetes then tries again.", []);
            }
            (Finding::ReportedNotEmpty, _) => lock
                .remedy(None)
                .is(
                    Hold::Unknown,
                    "the namespace controller says that objects remain in it, and those could not be listed",
                )
                .evidence(remaining(namespace))
                .advise("Have someone who may list those types run this same command.", []),
            (Finding::Unlistable, _) => {
                lock.is(Hold::Unknown, "some types could not be listed, so it may not be empty")
            }
            (Finding::Unproven | Finding::Empty, Some(left)) => lock.is(Hold::Progressing { left }, JUST_BEGUN),
            (Finding::Unproven, None) => lock.is(Hold::Unknown, "nothing was found inside, but it may not be empty"),
            (Finding::Empty, None) => {
                lock.is(Hold::Stuck, "it is empty, but the namespace controller has not finished with it")
            }
        };
        let is_api_named = !self.apis.is_empty() || !self.blamed.is_empty();
        let undiscovered = if is_api_named { "" } else { complaint(namespace, DISCOVERY_FAILURE) };
        let complaint = [complaint(namespace, CONTENT_FAILURE), undiscovered].into_iter().find(|text| !text.is_empty());
        let proof = match finding {
            Finding::Empty => {
                Some(Evidence::new(Source::Related, "Every type was listed, and nothing is left inside."))
            }
            Finding::Unproven => self.contents.doubt.as_ref().map(doubt),
            _ => None,
        };
        let advice = match (finding, blocker.hold) {
            (Finding::Unproven, Hold::Unknown) => {
                Some("Run this again in a minute, when the control plane has caught up.")
            }
            _ if self.sweeper == Sweeper::Absent => {
                Some("Check kube-controller-manager: it has not reported on this namespace.")
            }
            (Finding::Empty, Hold::Stuck) if complaint.is_some() => {
                Some("Give it a minute if it was only just emptied. Otherwise correct that error.")
            }
            (Finding::Empty, Hold::Stuck) => {
                Some("Give it a minute if it was only just emptied. Otherwise check kube-controller-manager.")
            }
            _ => None,
        };
        blocker
            .evidence(complaint.map(|text| quote(Source::Condition, "The namespace controller reports:", text)))
            .evidence(proof)
            .advice(advice.map(|summary| Advice::new(summary, [])))
    }
}

fn doubt(doubt: &Doubt) -> Evidence {
    match doubt {
        Doubt::ServerUnready => {
            Evidence::new(Source::Related, "The API server is not ready, and may not know all of its types yet.")
        }
        Doubt::Undiscovered(names) => {
            Evidence::new(Source::Related, format!("The server does not serve {}, though it has the CRD.", list(names)))
        }
        Doubt::Contradicted(message) => quote(Source::Condition, "The namespace controller last reported:", message),
    }
}
