//! Explains why the server would not take a planned write, and finds the narrowest way round where there is one.

use super::backend::Backend;
use super::debris;
use super::webhooks::{self, Webhook};
use crate::cluster::{Failure, Query};
use crate::diagnose::evidence::quote;
use crate::diagnose::probe::{Probe, Survey};
use crate::model::{Action, Blocker, Cause, Command, Detour, Hold, Object, Remedy, Source, Unchecked};
use crate::words::list;

/// How a write, tried or real, went wrong.
#[derive(Debug, Clone, PartialEq)]
pub enum Refusal {
    Failed(Failure),
    /// It was accepted, but the finalizer is still there.
    Undone,
    /// It was accepted with changes to these fields.
    Mangled(Vec<String>),
}

impl Refusal {
    /// The webhook that could not be called.
    pub fn dead_webhook(&self) -> Option<&str> {
        between(self.message(), "failed calling webhook \"", "\"")
    }

    /// The webhook or policy that said no on purpose.
    pub fn denier(&self) -> Option<String> {
        let message = Some(self.message()).filter(|message| message.contains("denied"))?;
        let webhook = between(message, "admission webhook \"", "\"").map(|name| format!("the webhook {name}"));
        webhook.or_else(|| between(message, "AdmissionPolicy '", "'").map(|name| format!("the policy {name}")))
    }

    fn message(&self) -> &str {
        if let Self::Failed(failure) = self { failure.message() } else { "" }
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Failed(failure) => failure.fmt(formatter),
            Self::Undone => formatter.write_str("the server accepted it, but the change was undone"),
            Self::Mangled(fields) => write!(formatter, "a webhook would also change its {}", list(fields)),
        }
    }
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}

pub struct Obstacle {
    pub blocker: Blocker,
    pub detours: Vec<Detour>,
    /// Set where there is no way round.
    pub refusal: Option<String>,
    pub unchecked: Vec<Unchecked>,
}

impl From<Blocker> for Obstacle {
    fn from(blocker: Blocker) -> Self {
        Self { blocker, detours: Vec::new(), refusal: None, unchecked: Vec::new() }
    }
}

impl Obstacle {
    fn new(cause: Cause, object: &Object, hold: Hold, summary: String) -> Self {
        Blocker { hold, ..Blocker::new(cause, object.id(), summary) }.into()
    }

    fn impassable(mut self) -> Self {
        self.refusal = Some(self.blocker.summary.clone());
        self
    }

    fn exempting(mut self, webhooks: &[Webhook]) -> Self {
        let exemption = |webhook: &Webhook| Detour::Exemption {
            configuration: webhook.configuration.clone(),
            webhook: webhook.name().into(),
        };
        self.detours = webhooks.iter().map(exemption).collect();
        self
    }
}

/// `refusals` are all that this write has met, since the server reports only the first webhook that fails.
pub async fn explain_refusal(survey: &Survey<'_>, remedy: &Remedy, refusals: &[Refusal]) -> Obstacle {
    let probe = Probe::new(survey);
    let object = &remedy.object;
    let failure = refusals
        .iter()
        .rev()
        .find_map(|refusal| if let Refusal::Failed(failure) = refusal { Some(failure) } else { None });
    let mut obstacle = if let Some(denier) = refusals.iter().find_map(Refusal::denier) {
        let mut obstacle = Obstacle::new(
            Cause::AdmissionDenial,
            object,
            Hold::Protected,
            format!("{denier} denies the change on purpose"),
        );
        obstacle.blocker.advise(
            format!(
                "Meet the condition that {denier} states, or ask its owner. A deliberate denial is never bypassed."
            ),
            [],
        );
        obstacle.impassable()
    } else if failure.is_some_and(Failure::is_forbidden)
        && failure.is_some_and(|failure| failure.message().contains(" cannot "))
    {
        forbidden(remedy)
    } else if failure.is_some_and(Failure::is_missing_namespace) {
        let debris::Stranded { blocker, detour } = debris::stranded(&probe, object, None).await;
        Obstacle { detours: vec![detour], ..blocker.into() }
    } else if failure.is_some_and(Failure::is_conversion) {
        let mut obstacle = Obstacle::new(
            Cause::ConversionWebhook,
            object,
            Hold::Stuck,
            "its broken conversion webhook makes this change fail".into(),
        );
        obstacle.blocker.advise("Bring the conversion webhook back. Without it, only removing all of an object's finalizers at once can work.", []);
        obstacle.impassable()
    } else {
        broken_webhooks(&probe, remedy, refusals).await
    };
    if let (Some(failure), false) = (failure, obstacle.blocker.cause == Cause::Forbidden) {
        obstacle.blocker.evidence.insert(0, quote(Source::DryRun, "The server answers:", failure.message()));
    }
    obstacle.unchecked = probe.into_unchecked();
    obstacle
}

fn forbidden(remedy: &Remedy) -> Obstacle {
    let object = &remedy.object;
    let (verb, subresource) = match remedy.action {
        Action::Delete | Action::ForceDelete => ("delete", ""),
        Action::Finalize(_) => ("update", "/finalize"),
        Action::CreateNamespace => ("create", ""),
        Action::RemoveFinalizers(_) | Action::Exempt { .. } | Action::Restore { .. } => ("patch", ""),
    };
    let place = if object.ty.namespaced { format!(" in namespace {}", object.namespace()) } else { String::new() };
    let summary = format!("you may not {verb} {}{subresource}{place} (forbidden by RBAC)", object.ty.qualified());
    Obstacle::new(Cause::Forbidden, object, Hold::Blameless, summary).impassable()
}

async fn broken_webhooks(probe: &Probe<'_>, remedy: &Remedy, refusals: &[Refusal]) -> Obstacle {
    let object = &remedy.object;
    let named: Vec<&str> = refusals.iter().filter_map(Refusal::dead_webhook).collect();
    let unnamed = refusals.iter().find(|refusal| refusal.dead_webhook().is_none());
    let called = webhooks::called_for(probe, remedy).await;
    let is_visible = called.is_ok();
    let called = called.unwrap_or_default();
    let dead = dead_among(probe, &called, refusals).await;
    let mutators: Vec<Webhook> =
        called.iter().filter(|webhook| unnamed.is_some() && webhook.is_mutating()).cloned().collect();

    let effect = match unnamed {
        Some(Refusal::Undone) => "puts the finalizer back".into(),
        Some(Refusal::Mangled(fields)) => format!("also changes its {}", list(fields)),
        _ => "mangles every update, so that the server rejects it".into(),
    };
    let names = |webhooks: &[Webhook]| webhooks.iter().map(Webhook::name).collect::<Vec<_>>().join(" or ");
    let summary = match (named.first(), mutators.is_empty()) {
        (Some(name), _) => format!("the webhook {name} does not answer, which blocks every change to it"),
        (None, false) => format!("the webhook {} {effect}", names(&mutators)),
        (None, true) => return without_webhook(probe, object, &effect, unnamed, is_visible).await,
    };
    let mut obstacle = Obstacle::new(Cause::AdmissionWebhook, object, Hold::Stuck, summary);
    for (webhook, backend) in &dead {
        let state = backend.describe(webhook.service()).unwrap_or_default();
        obstacle.blocker.note(
            Source::Related,
            format!("Webhook {} is part of {}. {state}", webhook.name(), webhook.configuration).trim_end(),
        );
    }
    for webhook in &mutators {
        obstacle.blocker.note(
            Source::Related,
            format!("Webhook {}, of {}, gets to alter this write.", webhook.name(), webhook.configuration),
        );
    }
    let culprits: Vec<Webhook> = dead.into_iter().map(|(webhook, _)| webhook).chain(mutators).collect();
    let fix = if named.is_empty() {
        "Stop that webhook from altering updates, for example by limiting its rules to CREATE."
    } else {
        "Bring the webhook's backend back or, if its product is uninstalled, finish uninstalling it."
    };
    obstacle.blocker.advise(
        fix,
        culprits.first().map(|webhook| Command::kubectl("get", &webhook.configuration.id()).args(["-o", "yaml"])),
    );
    if culprits.is_empty() { obstacle.impassable() } else { obstacle.exempting(&culprits) }
}

/// Those that the server named, and those that would fail next.
async fn dead_among(probe: &Probe<'_>, called: &[Webhook], refusals: &[Refusal]) -> Vec<(Webhook, Backend)> {
    let errors: Vec<&Refusal> = refusals.iter().filter(|refusal| refusal.dead_webhook().is_some()).collect();
    let mut dead = Vec::new();
    for webhook in called.iter().filter(|webhook| !errors.is_empty() && webhook.spec()["failurePolicy"] != "Ignore") {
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
        let backend = Backend::of(probe, webhook.service()).await;
        if errors.iter().any(is_named) || errors.iter().any(is_unreachable) || backend != Backend::PossiblyUp {
            dead.push((webhook.clone(), backend));
        }
    }
    dead
}

async fn without_webhook(
    probe: &Probe<'_>,
    object: &Object,
    effect: &str,
    refusal: Option<&Refusal>,
    is_visible: bool,
) -> Obstacle {
    let policies = probe
        .list_named("mutatingadmissionpolicies.admissionregistration.k8s.io", &Query::default().metadata())
        .await
        .unwrap_or_default();
    let is_rejected = matches!(refusal, Some(Refusal::Failed(_)));
    let (cause, summary, fix) = if !policies.is_empty() {
        let names = list(policies.iter().map(Object::name));
        (
            Cause::AdmissionWebhook,
            format!("a mutating admission policy, probably {names}, {effect}"),
            "Exclude this object from that policy's binding.",
        )
    } else if is_rejected && is_visible {
        (
            Cause::InvalidObject,
            "the server rejects every change to it as it stands".into(),
            "Correct what the server's answer names, or loosen the rule that it breaks.",
        )
    } else {
        (
            Cause::AdmissionWebhook,
            format!("something in the server's admission chain {effect}"),
            "Ask an admin which webhook or policy acts on it.",
        )
    };
    let mut obstacle = Obstacle::new(cause, object, Hold::Stuck, summary);
    obstacle.blocker.advise(fix, []);
    obstacle.impassable()
}
