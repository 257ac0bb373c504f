//! A CRD waits for its instances, in every namespace.

use std::rc::Rc;
use std::time::Duration;

use super::contents::{self, Idle, RETRY, Sweeper};
use super::conversion::Conversion;
use crate::client::Query;
use crate::diagnose::rule::{Rule, RuleContext, YOUNG};
use crate::inspect::Case;
use crate::inspect::related::contents::{instance_type, instances};
use crate::inspect::signals::{quote, quoting};
use crate::model::{Blocker, Cause, Evidence, Hold, Json, Object, Remedy, Source};

/// The server backs off between its tries.
const CACHE_START: Duration = Duration::from_secs(300);

pub struct Instances {
    /// None if they could not be listed.
    all: Option<Rc<[Object]>>,
    idle: Vec<Idle>,
    /// What keeps them from being listed.
    conversion: Option<Conversion>,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Finding {
    Unreadable,
    /// They could not be listed, but the API server says what it fails at.
    ReportedFailure,
    NoneLeft,
    CacheIsStarting(Duration),
    Waits,
    LastAreGoing,
}

fn complaint(crd: &Object) -> Option<Evidence> {
    let terminating = Some(crd.condition("Terminating")).filter(|it| it.text("reason") == "InstanceDeletionFailed")?;
    Some(quote(Source::Condition, "The API server reports:", terminating.text("message")))
}

impl Rule for Instances {
    type Finding = Finding;

    async fn gather(case: Case<'_>, _: &str) -> Self {
        let in_hand = || Some(case.reader.in_hand(&instance_type(&case, case.object)?, &Query::default().metadata()));
        let all =
            instances(&case, case.object).await.or_else(|| in_hand().filter(|some| !some.is_empty()).map(Rc::from));
        let conversion = match instance_type(&case, case.object).filter(|_| all.is_none()) {
            Some(ty) => Conversion::of_type(&case, &ty).await,
            None => None,
        };
        Self { idle: Idle::among(&case, all.as_deref().unwrap_or_default(), false).await, all, conversion }
    }

    fn leads_to(&self, _: &RuleContext<'_>) -> Vec<&Object> {
        self.all.iter().flat_map(|all| all.iter()).collect()
    }

    fn below(&self, followed: Vec<Blocker>, context: &RuleContext<'_>) -> Vec<Blocker> {
        let mut below = contents::blockers(followed, &self.idle, Sweeper::Retrying, context);
        below.extend(self.conversion.as_ref().map(Conversion::unlistable));
        below
    }

    fn judge(&self, context: &RuleContext<'_>) -> Option<Finding> {
        let is_starting = context.object.condition("Terminating").text("message").contains("(re)initializing");
        Some(match self.all.as_deref() {
            None if self.conversion.is_none() && complaint(context.object).is_some() => Finding::ReportedFailure,
            None => Finding::Unreadable,
            Some([]) => context
                .until_age(CACHE_START)
                .filter(|_| is_starting)
                .map_or(Finding::NoneLeft, Finding::CacheIsStarting),
            Some(_) if context.is_held_below() => Finding::Waits,
            Some(_) => Finding::LastAreGoing,
        })
    }

    fn describe(&self, finding: Finding, context: &RuleContext<'_>) -> Blocker {
        let remedy = Remedy::remove_finalizer(context.object, context.name).after(RETRY);
        let lock = context.lock(Cause::CrdInstances, finding).remedy(remedy);
        let blocker = match finding {
            Finding::Unreadable => lock.is(Hold::Unknown, "its instances could not be listed"),
            Finding::ReportedFailure => {
                let words = complaint(context.object).map(|it| it.message).unwrap_or_default();
                lock.remedy(None)
                    .error(&words)
                    .is(Hold::Stuck, quoting("the API server fails to delete its instances", &words))
                    .advise("Correct that error. The API server then tries again.", [])
            }
            Finding::NoneLeft => {
                context.stuck_unless_young(lock, "it has no instances left, but the API server has not let go")
            }
            Finding::CacheIsStarting(left) => lock.is(
                Hold::Progressing { left },
                "the API server's cache of its type was still starting, and it will try again",
            ),
            Finding::Waits => lock.is(Hold::Chain, "it waits for its instances"),
            Finding::LastAreGoing => lock.is(Hold::Progressing { left: YOUNG }, "its last instances are going"),
        };
        let blocker = blocker.evidence([Evidence::purpose("keeps the CRD until every object of its type is gone")]);
        let is_explained = context.below.iter().any(|below| below.cause() == Cause::ConversionWebhook);
        match finding {
            Finding::NoneLeft => blocker.note(Source::Related, "No instance is left in any namespace."),
            _ => blocker,
        }
        .evidence(complaint(context.object).filter(|_| !is_explained))
    }
}
