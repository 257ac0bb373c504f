//! Explains why the server would not take a planned write, and finds the narrowest way round where there is one.

use super::backend::Backend;
use super::debris;
use super::webhooks::{self, Webhook};
use crate::cluster::{Failure, Query};
use crate::diagnose::evidence::quote;
use crate::diagnose::probe::{Probe, Survey};
use crate::model::{Action, Blocker, Cause, Command, Detour, Hold, Json, Object, Remedy, Source, Unchecked};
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

    /// Denied by RBAC, which words it so. Admission plugins use the same status.
    pub fn is_forbidden(&self) -> bool {
        matches!(self, Self::Failed(failure) if failure.is_forbidden() && failure.message().contains(" resource \""))
    }

    pub fn is_missing_namespace(&self) -> bool {
        matches!(self, Self::Failed(failure) if failure.is_missing_namespace())
    }

    /// Numbers in a message vary from one try to the next, but a port can be all that tells two webhooks apart.
    pub fn is_like(&self, other: &Self) -> bool {
        let without_digits = |refusal: &Self| refusal.to_string().replace(|c: char| c.is_ascii_digit(), "");
        self == other || (self.dead_webhook().is_none() && without_digits(self) == without_digits(other))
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

    /// The way round exists, but not for this user.
    pub fn close_detour(&mut self, why: &str) {
        if self.refusal.is_none() {
            self.blocker.note(Source::DryRun, format!("The way round is closed: {why}."));
            self.refusal = Some(why.to_owned());
        }
    }

    /// The server drops match conditions, so the way round has to be wider, and is left to a person.
    pub fn lack_exemptions(&mut self, object: &Object) {
        self.close_detour("this server is too old to exempt one object from a webhook, which takes Kubernetes 1.28");
        let configurations = std::mem::take(&mut self.detours).into_iter().filter_map(|detour| match detour {
            Detour::Exemption { configuration, .. } => Some((configuration.uid().to_owned(), configuration.id())),
            Detour::Namespace { .. } => None,
        });
        let configurations: indexmap::IndexMap<String, _> = configurations.collect();
        let change = match object.namespace() {
            "" => format!("take {} out of its rules", object.ty.plural),
            name => format!(
                "add {{key: kubernetes.io/metadata.name, operator: NotIn, values: [{name}]}} to the matchExpressions of its namespaceSelector"
            ),
        };
        if !configurations.is_empty() {
            self.blocker.advise(
                format!("Or edit the webhook: {change}, run this tool again, and undo the edit. Do not delete its configuration."),
                configurations.values().map(|id| Command::kubectl("edit", id)),
            );
        }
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
    let is_forbidden = refusals.iter().any(Refusal::is_forbidden);
    // Built-in admission plugins, and proxies in front of the server, say no without giving their name.
    let nameless =
        failure.filter(|failure| failure.code() == Some(403) && !is_forbidden).map(|_| "the cluster".to_owned());
    let mut obstacle = if let Some(denier) = refusals.iter().find_map(Refusal::denier).or(nameless) {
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
    } else if is_forbidden {
        forbidden(remedy)
    } else if failure.is_some_and(Failure::is_missing_namespace) {
        let debris::Stranded { blocker, detour } = debris::stranded(&probe, object).await;
        Obstacle { detours: vec![detour], ..blocker.into() }
    } else if failure.is_some_and(Failure::is_conversion) {
        let mut obstacle = Obstacle::new(
            Cause::ConversionWebhook,
            object,
            Hold::Stuck,
            "its broken conversion webhook makes this change fail".into(),
        );
        obstacle.blocker.advise("Bring the conversion webhook back: this write cannot do without it.", []);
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
        _ => "seems to alter every update into one that the server rejects".into(),
    };
    let names = |webhooks: &[Webhook]| webhooks.iter().map(Webhook::name).collect::<Vec<_>>().join(" or ");
    let verb = if matches!(remedy.action, Action::Delete | Action::ForceDelete) { "delete" } else { "change" };
    let summary = match (named.first(), mutators.is_empty()) {
        (Some(_), _) if dead.len() > 1 => {
            let names = list(dead.iter().map(|(webhook, _)| webhook.name()));
            format!("the webhooks {names} do not answer, so the server refuses to {verb} it")
        }
        (Some(name), _) => format!("the webhook {name} does not answer, so the server refuses to {verb} it"),
        (None, false) => format!("the webhook {} {effect}", names(&mutators)),
        (None, true) => return without_webhook(probe, object, &effect, unnamed, is_visible).await,
    };
    // Changes that the server accepts endanger the fix, but do not stop a controller.
    let is_accepted = refusals.iter().all(|refusal| matches!(refusal, Refusal::Mangled(_)));
    let hold = if is_accepted { Hold::Blameless } else { Hold::Stuck };
    let mut obstacle = Obstacle::new(Cause::AdmissionWebhook, object, hold, summary);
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
    if !is_visible {
        obstacle
            .blocker
            .note(Source::Related, "An admin who runs this same command is offered a way round that webhook.");
    }
    let culprits: Vec<Webhook> = dead.into_iter().map(|(webhook, _)| webhook).chain(mutators).collect();
    let fix = if named.is_empty() {
        "Stop that webhook from altering updates, for example by limiting its rules to CREATE."
    } else {
        "Get the webhook answering again or, if its product was removed, finish uninstalling that."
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
    obstacle.blocker.advise(fix, (cause == Cause::InvalidObject).then(|| Command::kubectl("edit", &object.id())));
    obstacle.impassable()
}

/// Whether the write goes to a webhook of that name. Where that cannot be read, it is taken to.
pub async fn is_sent_to(survey: &Survey<'_>, remedy: &Remedy, webhook: &str) -> bool {
    let called = webhooks::called_for(&Probe::new(survey), remedy).await;
    called.map_or(true, |called| called.iter().any(|it| it.name() == webhook))
}
