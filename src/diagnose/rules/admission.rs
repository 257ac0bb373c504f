//! Explains why the server would not take a planned write, and finds the narrowest way round where there is one.

use indexmap::IndexMap;

use super::broken_webhooks::BrokenWebhooks;
use super::stranded::Stranded;
use crate::client::{Failure, Refusal};
use crate::diagnose::obstacle::Obstacle;
use crate::inspect::View;
use crate::inspect::signals::{quote, quoting};
use crate::model::{Action, Advice, Blocker, Cause, Command, Hold, Lock, ObjectRef, Remedy, Source, TemporaryChange};

pub struct Admission {
    remedy: Remedy,
    finding: Finding,
    /// The server's last words.
    answer: Option<String>,
    is_harmless: bool,
    /// Why the way round is closed.
    closed: Option<String>,
    lacks_exemptions: bool,
}

#[derive(strum::IntoStaticStr)]
enum Finding {
    /// Only the steps of its temporary change were refused.
    Admitted,
    Denied(String),
    Forbidden,
    Stranded(Stranded),
    Unconvertible,
    Webhooks(Box<BrokenWebhooks>),
}

impl Admission {
    pub async fn gather(view: &View<'_>, remedy: &Remedy, refusals: &[Refusal], is_harmless: bool) -> Self {
        let failure = refusals.iter().rev().find_map(Refusal::failure);
        let is_forbidden = refusals.iter().any(Refusal::is_forbidden);
        // Built-in admission plugins, and proxies in front of the server, say no without giving their name.
        let nameless = failure.filter(|it| it.code() == Some(403) && !is_forbidden).map(|_| "the cluster".to_owned());
        let finding = if refusals.is_empty() {
            Finding::Admitted
        } else if let Some(denier) = refusals.iter().find_map(Refusal::denier).or(nameless) {
            Finding::Denied(denier)
        } else if is_forbidden {
            Finding::Forbidden
        } else if failure.is_some_and(Failure::is_missing_namespace) {
            Finding::Stranded(Stranded::for_certain(view, &remedy.object).await)
        } else if failure.is_some_and(Failure::is_conversion) {
            Finding::Unconvertible
        } else {
            Finding::Webhooks(Box::new(BrokenWebhooks::gather(view, remedy, refusals).await))
        };
        let answer = failure.filter(|_| !matches!(finding, Finding::Forbidden)).map(|it| it.message().to_owned());
        Self { remedy: remedy.clone(), finding, answer, is_harmless, closed: None, lacks_exemptions: false }
    }

    /// The way round exists, but not for this user.
    pub fn without_way_round(self, why: String) -> Self {
        Self { closed: Some(why), ..self }
    }

    /// The server drops match conditions, so the way round has to be wider, and is left to a person.
    pub fn without_exemptions(self) -> Self {
        let why = "this server is too old to exempt one object from a webhook, which takes Kubernetes 1.28";
        Self { lacks_exemptions: true, ..self.without_way_round(why.into()) }
    }

    /// `above` is the hold of the lock whose remedy was refused. Only where that is stuck is the refusal to blame.
    pub fn obstacle(&self, above: Hold) -> Obstacle {
        let blame = |hold: Hold| if above == Hold::Stuck { hold } else { Hold::Blameless };
        let lock = |cause: Cause, label: &str| Lock::new(self.remedy.object.id(), cause, &self.finding, label);
        let answer = self.answer.as_ref().map(|answer| quote(Source::DryRun, "The server answers:", answer));
        let obstacle = match &self.finding {
            Finding::Admitted => {
                let lock = lock(Cause::Forbidden, "its namespace has to be recreated, and deleted again");
                Obstacle::passable(lock.stands(Hold::Blameless), Vec::new())
            }
            Finding::Denied(denier) => {
                let fix = format!(
                    "Meet the condition that {denier} states, or ask its owner. A deliberate denial is never bypassed."
                );
                let label = format!("{denier} denies the change on purpose");
                let reason = answer.as_ref().and_then(|it| it.message.split_once(" request: ")).unwrap_or_default().1;
                let lock = lock(Cause::AdmissionDenial, &label).culprit(denier).in_general(&label);
                Obstacle::impassable(lock.is(blame(Hold::Protected), quoting(&label, reason)).advise(fix, []))
            }
            Finding::Forbidden => {
                let lock = lock(Cause::Forbidden, &missing_right(&self.remedy));
                Obstacle::impassable(lock.culprit(self.remedy.object.namespace()).stands(Hold::Blameless))
            }
            Finding::Stranded(stranded) => stranded.as_obstacle(Hold::Blameless),
            Finding::Unconvertible => Obstacle::impassable(
                lock(Cause::ConversionWebhook, "its broken conversion webhook makes this change fail")
                    .stands(blame(Hold::Stuck))
                    .advise("Bring the conversion webhook back: this write cannot do without it.", []),
            ),
            Finding::Webhooks(webhooks) if self.is_harmless => Obstacle::passable(webhooks.in_passing(), Vec::new()),
            Finding::Webhooks(webhooks) => webhooks.obstacle(blame(Hold::Stuck)),
        };
        self.with_closure(Obstacle { blocker: obstacle.blocker.evidence(answer), ..obstacle })
    }

    fn with_closure(&self, obstacle: Obstacle) -> Obstacle {
        let Some(why) = self.closed.as_ref().filter(|_| obstacle.refusal.is_none()) else { return obstacle };
        let blocker: Blocker = obstacle.blocker.note(Source::DryRun, format!("The way round is closed: {why}."));
        let refusal = Some(why.clone());
        if self.lacks_exemptions {
            return Obstacle {
                blocker: blocker.advice(self.by_hand(&obstacle.temporary_changes)),
                temporary_changes: Vec::new(),
                refusal,
            };
        }
        Obstacle { blocker, temporary_changes: obstacle.temporary_changes, refusal }
    }

    fn by_hand(&self, temporary_changes: &[TemporaryChange]) -> Option<Advice> {
        let configurations = temporary_changes.iter().filter_map(|change| match change {
            TemporaryChange::Exemption { configuration, .. } => Some((configuration.uid(), configuration.id())),
            TemporaryChange::Namespace(_) => None,
        });
        let configurations: IndexMap<&str, ObjectRef> = configurations.collect();
        let change = match self.remedy.object.namespace() {
            "" => format!("take {} out of its rules", self.remedy.object.ty.plural),
            name => format!(
                "add {{key: kubernetes.io/metadata.name, operator: NotIn, values: [{name}]}} to the matchExpressions of its namespaceSelector"
            ),
        };
        let summary = format!(
            "Or edit the webhook: {change}, run this tool again, and undo the edit. Do not delete its configuration."
        );
        (!configurations.is_empty())
            .then(|| Advice::new(summary, configurations.values().map(|id| Command::kubectl("edit", id))))
    }
}

pub fn missing_right(Remedy { action, object, .. }: &Remedy) -> String {
    let (verb, subresource) = match action {
        Action::Delete | Action::ForceDelete | Action::DropWebhooks => ("delete", ""),
        Action::Finalize(_) => ("update", "/finalize"),
        Action::CreateNamespace => ("create", ""),
        Action::RemoveFinalizers(_)
        | Action::Exempt { .. }
        | Action::Restore { .. }
        | Action::Start
        | Action::Restart { .. }
        | Action::Fence => ("patch", ""),
    };
    let place = if object.ty.namespaced { format!(" in namespace {}", object.namespace()) } else { String::new() };
    format!("you may not {verb} {}{subresource}{place} (forbidden by RBAC)", object.ty.qualified())
}
