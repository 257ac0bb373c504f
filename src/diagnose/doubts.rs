//! Takes back what the rules have concluded from a dump's silence. What is not in a file is unknown.

use k8s_openapi::api::core::v1::Namespace;

use super::walker;
use crate::client::{Reader, Shortfall};
use crate::inspect::{Case, ClusterContext, View};
use crate::model::{Blocker, Cause, Evidence, Hold, Object, Source, Unchecked};

pub struct Doubts {
    /// Something that bears on the causes could be added to the files.
    is_incomplete: bool,
    may_hide_a_hold: bool,
    pub gaps: Vec<Unchecked>,
}

/// Something in the files says so, as opposed to its being inferred.
fn is_attested(blocker: &Blocker) -> bool {
    let is_said = |it: &Evidence| it.heading.is_some() || matches!(it.source, Source::Condition | Source::Lease);
    blocker.cause() != Cause::HalfFinished && (blocker.words().is_some() || blocker.evidence.iter().any(is_said))
}

impl Doubts {
    /// Looks for the causes once, to see what that takes.
    pub async fn about(cluster: &ClusterContext<'_>, objects: impl Iterator<Item = &Object>) -> Self {
        // Other work goes on meanwhile, whose reads have no bearing on the causes.
        let reader = &cluster.reader.afresh();
        let cluster = ClusterContext::new(reader, cluster.catalog, cluster.now, cluster.purpose);
        let view = View::new(&cluster);
        for object in objects.filter(|it| it.is_deleting()) {
            // The clone takes the parsed tree away with it.
            Box::pin(walker::from(Case { view: &view, object: &object.clone() })).await;
        }
        let (gaps, shortfall) = (view.into_unchecked(), reader.shortfall());
        let is_incomplete =
            shortfall == Shortfall::Missing || gaps.iter().any(Unchecked::is_missing) || reader.is_timeless();
        let may_hide_a_hold =
            is_incomplete || shortfall > Shortfall::None || gaps.iter().any(Unchecked::may_hide_a_risk);
        Self { is_incomplete, may_hide_a_hold, gaps }
    }

    pub(super) fn heed(&self, reader: &Reader, blockers: Vec<Blocker>) -> Vec<Blocker> {
        blockers.into_iter().map(|it| self.weigh(reader, it.map_below(|below| self.heed(reader, below)))).collect()
    }

    fn weigh(&self, reader: &Reader, blocker: Blocker) -> Blocker {
        let (lack, is_cleanup) = (reader.lack_of(&blocker.object.uid), blocker.cause() == Cause::Finalizer);
        let is_decided = matches!(blocker.hold, Hold::Stuck | Hold::Protected | Hold::Progressing { .. });
        let is_inferred = is_decided && !is_attested(&blocker);
        // A grace period can be as long as any dump is old.
        let is_by_the_clock = matches!(blocker.cause(), Cause::Kubelet | Cause::GracePeriod);
        let blocker = match lack {
            _ if is_cleanup && is_decided && blocker.is_vague && self.is_incomplete => {
                blocker.in_doubt(Hold::Undecided, "nothing in the files says why its finalizer is still there".into())
            }
            Some(part) if is_inferred && !is_cleanup => {
                blocker.in_doubt(Hold::Unknown, format!("the file lacks {part}"))
            }
            _ if blocker.cause() == Cause::HalfFinished
                && blocker.object.ty.is::<Namespace>()
                && self.is_incomplete =>
            {
                blocker
                    .in_doubt(Hold::Unknown, "it has been forced, and the files do not show what is left in it".into())
            }
            _ if is_inferred && is_by_the_clock && reader.is_timeless() => {
                blocker.in_doubt(Hold::Undecided, "the files do not say whether its grace period was over".into())
            }
            _ => blocker,
        };
        // Where not even the lock is understood, a step would only be the most destructive guess.
        let is_obscure = !is_cleanup && matches!(blocker.hold, Hold::Unknown | Hold::Undecided);
        let is_homeless = blocker.object.ty.namespaced && blocker.object.namespace.is_empty();
        match blocker {
            _ if is_obscure || is_homeless || (lack.is_some() && !is_cleanup) => blocker.without_remedy(),
            _ if self.may_hide_a_hold && blocker.finalizer().is_some() => blocker.besides([Hold::Undecided]),
            _ => blocker,
        }
    }
}
