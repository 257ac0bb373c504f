//! Works out which admission webhooks a write is sent to.

use std::collections::BTreeMap;

use k8s_openapi::api::admissionregistration::v1::{MutatingWebhookConfiguration, ValidatingWebhookConfiguration};
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use serde::Deserialize;
use serde_json::Value;

use crate::client::{Query, Read};
use crate::inspect::View;
use crate::model::{Action, Json, Object, Remedy, ResourceType};

#[derive(Clone)]
pub struct Webhook {
    pub configuration: Object,
    position: usize,
}

impl Webhook {
    pub fn spec(&self) -> &Value {
        &self.configuration.at("webhooks")[self.position]
    }

    pub fn name(&self) -> &str {
        self.spec().text("name")
    }

    pub fn is_mutating(&self) -> bool {
        self.configuration.ty.is::<MutatingWebhookConfiguration>()
    }

    pub fn service(&self) -> &Value {
        self.spec().at("clientConfig.service")
    }

    /// By its rules. No webhook is called for a webhook configuration.
    pub fn covers(&self, object: &Object, action: &Action) -> bool {
        !(object.ty.is::<MutatingWebhookConfiguration>() || object.ty.is::<ValidatingWebhookConfiguration>())
            && self.spec().items("rules").iter().any(|rule| covers(rule, &object.ty, action))
    }

    /// By its selectors.
    pub async fn selects(&self, view: &View<'_>, object: &Object) -> bool {
        selects_object(view, self.spec(), object).await
    }

    /// The host that the API server calls, as it appears in errors.
    pub fn host(&self) -> String {
        match self.spec().text("clientConfig.url").split('/').nth(2) {
            Some(host) => host.to_owned(),
            None => format!("{}.{}.svc", self.service().text("name"), self.service().text("namespace")),
        }
    }
}

pub async fn configurations(view: &View<'_>) -> Read<Vec<Object>> {
    let (mutating, validating) =
        (ResourceType::of::<MutatingWebhookConfiguration>(), ResourceType::of::<ValidatingWebhookConfiguration>());
    let all = Query::default();
    let (mutating, validating) = tokio::join!(view.list(&mutating, &all), view.list(&validating, &all));
    Ok(mutating?.iter().chain(validating?.iter()).cloned().collect())
}

pub async fn all(view: &View<'_>) -> Read<Vec<Webhook>> {
    let of_configuration = |configuration: Object| {
        (0..configuration.items("webhooks").len())
            .map(move |position| Webhook { configuration: configuration.clone(), position })
    };
    Ok(configurations(view).await?.into_iter().flat_map(of_configuration).collect())
}

/// Match conditions are not evaluated, so this can name too many but never too few.
pub async fn called_for(view: &View<'_>, Remedy { object, action, .. }: &Remedy) -> Read<Vec<Webhook>> {
    let (all, _) = tokio::join!(all(view), view.namespace(object.namespace()));
    let mut called = Vec::new();
    for webhook in all?.into_iter().filter(|webhook| webhook.covers(object, action)) {
        called.extend(webhook.selects(view, object).await.then_some(webhook));
    }
    Ok(called)
}

/// Whether the write goes to a webhook of that name. Where that cannot be read, it is taken to.
pub async fn is_sent_to(view: &View<'_>, remedy: &Remedy, webhook: &str) -> bool {
    called_for(view, remedy).await.map_or(true, |called| called.iter().any(|it| it.name() == webhook))
}

/// By the `objectSelector` and the `namespaceSelector` in `spec`.
pub(super) async fn selects_object(view: &View<'_>, spec: &Value, object: &Object) -> bool {
    let namespace = match object.ty.is::<Namespace>() {
        true => Some(object.clone()),
        false => view.namespace(object.namespace()).await.ok().flatten(),
    };
    selects(&spec["objectSelector"], &object.meta.labels)
        && namespace.is_none_or(|namespace| selects(&spec["namespaceSelector"], &namespace.meta.labels))
}

pub(super) fn covers(rule: &Value, ty: &ResourceType, action: &Action) -> bool {
    let has = |field: &str, wanted: &str| rule.texts(field).iter().any(|value| *value == "*" || *value == wanted);
    let operation = if action.is_delete() { "DELETE" } else { "UPDATE" };
    let subresource = if matches!(action, Action::Finalize(_)) { "finalize" } else { "" };
    let has_resource = rule.texts("resources").iter().any(|resource| {
        let (name, sub) = resource.split_once('/').unwrap_or((resource, ""));
        (name == "*" || name == ty.plural) && (sub == "*" || sub == subresource)
    });
    let other_scope = if ty.namespaced { "Cluster" } else { "Namespaced" };
    has("operations", operation) && has("apiGroups", &ty.group) && has_resource && rule.text("scope") != other_scope
}

/// An absent or malformed selector selects everything.
pub fn selects(selector: &Value, labels: &BTreeMap<String, String>) -> bool {
    let selector = LabelSelector::deserialize(selector).ok().and_then(|selector| Selector::try_from(selector).ok());
    selector.is_none_or(|selector| selector.matches(labels))
}
