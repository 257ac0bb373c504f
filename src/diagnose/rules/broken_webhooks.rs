//! A write that fails, or is altered, on its way through admission without anyone having meant to deny it.

use crate::client::{Query, Refusal};
use crate::diagnose::obstacle::Obstacle;
use crate::inspect::View;
use crate::inspect::webhooks::abandoned::is_abandoned;
use crate::inspect::webhooks::backend::Backend;
use crate::inspect::webhooks::configurations::{self, Webhook};
use crate::model::{
    Action, Advice, Blocker, Cause, Command, Evidence, Hold, Json, Lock, Object, Remedy, Source, TemporaryChange,
    group_by,
};
use crate::text::words::list;

pub struct BrokenWebhooks {
    remedy: Remedy,
    refusals: Vec<Refusal>,
    dead: Vec<(Webhook, Backend)>,
    /// The configurations of those whose product is gone.
    abandoned: Vec<Object>,
    mutators: Vec<Webhook>,
    policies: Vec<String>,
    /// The webhook configurations could be read.
    is_visible: bool,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
enum Finding {
    Dead,
    Mutator,
    Policy,
    Invalid,
    Unseen,
}

impl BrokenWebhooks {
    pub async fn gather(view: &View<'_>, remedy: &Remedy, refusals: &[Refusal]) -> Self {
        let called = configurations::called_for(view, remedy).await;
        let is_visible = called.is_ok();
        let called = called.unwrap_or_default();
        let is_altered = refusals.iter().any(|refusal| refusal.dead_webhook().is_none());
        let mutators: Vec<Webhook> = called.iter().filter(|it| is_altered && it.is_mutating()).cloned().collect();
        let mut policies = Vec::new();
        if is_altered && mutators.is_empty() {
            let ty = "mutatingadmissionpolicies.admissionregistration.k8s.io";
            let all = view.list_named(ty, &Query::default().metadata()).await.unwrap_or_default();
            policies.extend(all.iter().map(Object::name).map(str::to_owned));
        }
        let dead = dead_among(view, &called, refusals).await;
        let mut abandoned = Vec::new();
        for same in group_by(&dead, |(webhook, _)| webhook.configuration.uid()) {
            let configuration = &same[0].0.configuration;
            abandoned.extend(is_abandoned(view, configuration).await.then(|| configuration.clone()));
        }
        Self { remedy: remedy.clone(), refusals: refusals.to_vec(), dead, abandoned, mutators, policies, is_visible }
    }

    fn alteration(&self) -> Option<&Refusal> {
        self.refusals.iter().find(|refusal| refusal.dead_webhook().is_none())
    }

    fn judge(&self) -> Finding {
        if self.refusals.iter().any(|refusal| refusal.dead_webhook().is_some()) {
            Finding::Dead
        } else if !self.mutators.is_empty() {
            Finding::Mutator
        } else if !self.policies.is_empty() {
            Finding::Policy
        } else if self.is_visible && self.alteration().is_some_and(|refusal| refusal.failure().is_some()) {
            Finding::Invalid
        } else {
            Finding::Unseen
        }
    }

    /// The finding in words, and what it blames.
    fn summary(&self, finding: Finding) -> (String, String) {
        let effect = match self.alteration() {
            Some(Refusal::Undone) => "puts the finalizer back".into(),
            Some(Refusal::Mangled(fields)) => format!("also changes its {}", list(fields)),
            _ => "seems to alter every update into one that the server rejects".into(),
        };
        let verb = if self.remedy.action.is_delete() { "delete" } else { "change" };
        match finding {
            Finding::Dead if self.dead.len() > 1 => {
                let names = list(self.dead.iter().map(|(webhook, _)| webhook.name()));
                (format!("the webhooks {names} do not answer, so the server refuses to {verb} it"), names)
            }
            Finding::Dead => {
                let name = self.refusals.iter().find_map(Refusal::dead_webhook).unwrap_or_default();
                (format!("the webhook {name} does not answer, so the server refuses to {verb} it"), name.into())
            }
            Finding::Mutator => {
                let names = self.mutators.iter().map(Webhook::name).collect::<Vec<_>>().join(" or ");
                (format!("the webhook {names} {effect}"), names)
            }
            Finding::Policy => {
                (format!("a mutating admission policy, probably {}, {effect}", list(&self.policies)), String::new())
            }
            Finding::Invalid => ("the server rejects every change to it as it stands".into(), String::new()),
            Finding::Unseen => (format!("something in the server's admission chain {effect}"), String::new()),
        }
    }

    fn describe(&self, finding: Finding, hold: Hold, aside: &str) -> Blocker {
        let (summary, culprit) = self.summary(finding);
        let cause = if matches!(finding, Finding::Invalid) { Cause::InvalidObject } else { Cause::AdmissionWebhook };
        let dead = self.dead.iter().map(|(webhook, backend)| {
            let state = backend.describe(webhook.service()).map(|state| format!(" {state}")).unwrap_or_default();
            format!("Webhook {} is part of {}.{state}", webhook.name(), webhook.configuration)
        });
        let mutators = self
            .mutators
            .iter()
            .map(|it| format!("Webhook {}, of {}, gets to alter this write.", it.name(), it.configuration));
        let is_hidden = !self.is_visible && matches!(finding, Finding::Dead);
        let admin =
            is_hidden.then(|| "An admin who runs this same command is offered a way round that webhook.".into());
        Lock::new(self.remedy.object.id(), cause, finding, format!("{summary}{aside}"))
            .culprit(&culprit)
            .is(hold, summary)
            .evidence(dead.chain(mutators).chain(admin).map(|note| Evidence::new(Source::Related, note)))
    }

    /// For changes that do no harm.
    pub fn in_passing(&self) -> Blocker {
        self.describe(self.judge(), Hold::Blameless, ", which does not stop the fix")
    }

    pub fn obstacle(&self, hold: Hold) -> Obstacle {
        let finding = self.judge();
        // Changes that the server accepts endanger the fix, but do not stop a controller.
        let is_accepted = self.refusals.iter().all(|refusal| matches!(refusal, Refusal::Mangled(_)));
        let blocker = self.describe(finding, if is_accepted { Hold::Blameless } else { hold }, "");
        let culprits: Vec<&Webhook> = self.dead.iter().map(|(webhook, _)| webhook).chain(&self.mutators).collect();
        let show = culprits.first().map(|it| Command::kubectl("get", &it.configuration.id()).args(["-o", "yaml"]));
        let (fix, command) = match finding {
            Finding::Dead => {
                ("Get the webhook answering again or, if its product was removed, finish uninstalling that.", show)
            }
            Finding::Mutator => {
                ("Stop that webhook from altering updates, for example by limiting its rules to CREATE.", show)
            }
            Finding::Policy => ("Exclude this object from that policy's binding.", None),
            Finding::Invalid => (
                "Correct what the server's answer names, or loosen the rule that it breaks.",
                Some(Command::kubectl("edit", &self.remedy.object.id())),
            ),
            Finding::Unseen => (
                "Ask an admin which webhook or policy acts on it. Those that the server loads from files are in no list.",
                None,
            ),
        };
        let removal = |configuration: &Object| {
            let summary = format!("Finish uninstalling its product: {configuration} has no Service or workload left.");
            Advice::new(summary, [Command::kubectl("delete", &configuration.id())])
                .done_by(Action::DropWebhooks, configuration)
        };
        let blocker = blocker.advise(fix, command).advice(self.abandoned.iter().map(removal));
        let exemption = |webhook: &&Webhook| TemporaryChange::Exemption {
            configuration: webhook.configuration.clone(),
            webhook: webhook.name().into(),
        };
        if culprits.is_empty() {
            Obstacle::impassable(blocker)
        } else {
            Obstacle::passable(blocker, culprits.iter().map(exemption).collect())
        }
    }
}

/// Those that the server named, and those that would fail next.
async fn dead_among(view: &View<'_>, called: &[Webhook], refusals: &[Refusal]) -> Vec<(Webhook, Backend)> {
    let errors: Vec<&Refusal> = refusals.iter().filter(|refusal| refusal.dead_webhook().is_some()).collect();
    let mut dead = Vec::new();
    for webhook in
        called.iter().filter(|webhook| !errors.is_empty() && webhook.spec().text("failurePolicy") != "Ignore")
    {
        // A healthy namesake in another configuration must keep its say.
        let is_only_one = called.iter().filter(|other| other.name() == webhook.name()).count() == 1;
        let is_named = |error: &&Refusal| {
            error.dead_webhook() == Some(webhook.name()) && (is_only_one || error.message().contains(&webhook.host()))
        };
        let is_unreachable = |error: &&Refusal| {
            let message = error.message();
            message.contains(&format!("//{}", webhook.host()))
                && ["connection refused", "x509", "no such host"].iter().any(|sign| message.contains(sign))
        };
        let backend = Backend::of(view, webhook.service()).await;
        if errors.iter().any(is_named) || errors.iter().any(is_unreachable) || backend != Backend::PossiblyUp {
            dead.push((webhook.clone(), backend));
        }
    }
    dead
}
