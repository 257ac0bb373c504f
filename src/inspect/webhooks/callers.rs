//! What the API server calls a Service for, and whether that Service survives a deletion.

use futures::future::join_all;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, StatefulSet};
use k8s_openapi::api::core::v1::{Pod, Service};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::APIService;
use serde_json::Value;

use super::configurations::{self, Webhook};
use crate::client::Query;
use crate::inspect::View;
use crate::model::{Json, Lineage, Object, ObjectRef, ResourceType};

pub enum Call {
    Admission(Webhook),
    Conversion,
    Api,
}

pub struct Caller {
    /// The webhook configuration, the CRD or the APIService.
    pub object: Object,
    pub call: Call,
    /// The Service or the workloads behind it, where the deletion leaves nothing to answer.
    pub lost: Vec<Object>,
}

impl Caller {
    pub fn service(&self) -> &Value {
        match &self.call {
            Call::Admission(webhook) => webhook.service(),
            Call::Conversion => self.object.at("spec.conversion.webhook.clientConfig.service"),
            Call::Api => self.object.at("spec.service"),
        }
    }

    /// The request goes on without it.
    pub fn is_optional(&self) -> bool {
        matches!(&self.call, Call::Admission(webhook) if webhook.spec().text("failurePolicy") == "Ignore")
    }

    pub async fn all(view: &View<'_>, lineage: &Lineage) -> Vec<Self> {
        let may_serve = |it: &Object| it.ty.is::<Service>() || it.ty.is::<Pod>() || it.ty.group == "apps";
        let is_any_at_stake = lineage.objects().any(may_serve);
        let (apis, everything) = (ResourceType::of::<APIService>(), Query::default());
        let others = async {
            if is_any_at_stake {
                tokio::join!(view.list(&apis, &everything), converted(view))
            } else {
                (Ok([].into()), Vec::new())
            }
        };
        let (webhooks, (apis, converted)) = tokio::join!(configurations::all(view), others);
        let webhooks = webhooks.unwrap_or_default().into_iter();
        let mut calls: Vec<(Object, Call)> =
            webhooks.map(|it| (it.configuration.clone(), Call::Admission(it))).collect();
        calls.extend(apis.unwrap_or_default().iter().map(|api| (api.clone(), Call::Api)));
        calls.extend(converted.into_iter().map(|crd| (crd, Call::Conversion)));
        let callers = calls.into_iter().map(|(object, call)| Self { object, call, lost: Vec::new() });
        let checks = callers.filter(|it| it.service().is_object()).map(async |caller| {
            let home = caller.service().text("namespace");
            let is_at_stake = lineage.objects().any(|it| it.namespace() == home && may_serve(it));
            let lost = if is_at_stake { lost(view, caller.service(), lineage).await } else { Vec::new() };
            Self { lost, ..caller }
        });
        join_all(checks).await
    }
}

/// CRDs are large, so only those that are served at several versions are read.
async fn converted(view: &View<'_>) -> Vec<Object> {
    let ty = ResourceType::of::<CustomResourceDefinition>();
    let several = view.reader.discovery.types.iter().filter(|it| it.secondary && !it.is_built_in());
    let names: indexmap::IndexSet<String> = several.map(|it| it.qualified()).collect();
    let ids: Vec<ObjectRef> = names.iter().map(|name| ObjectRef::new(&ty, "", name)).collect();
    let read = view.reader.get_all(&ids).await.into_iter();
    let found = read.filter_map(|it| it.inspect_err(|failure| view.failed("get", &ty, "", failure)).ok()?);
    found.filter(|crd| crd.text("spec.conversion.strategy") == "Webhook").collect()
}

async fn lost(view: &View<'_>, reference: &Value, lineage: &Lineage) -> Vec<Object> {
    let home = reference.text("namespace");
    let id = ObjectRef::new(&ResourceType::of::<Service>(), home, reference.text("name"));
    let Ok(Some(service)) = view.get(&id).await else { return Vec::new() };
    let selector = service.at("spec.selector").as_object().filter(|labels| !labels.is_empty());
    let fits = |labels: &Value| selector.is_some_and(|all| all.iter().all(|(key, value)| labels[key] == *value));
    let types = [
        ResourceType::of::<Deployment>(),
        ResourceType::of::<StatefulSet>(),
        ResourceType::of::<DaemonSet>(),
        ResourceType::of::<Pod>(),
    ];
    let query = Query::within(home);
    let lists = join_all(types.iter().map(|ty| view.list(ty, &query))).await;
    let serves = |it: &&Object| match it.ty.is::<Pod>() {
        true => it.controlling_owner().is_none() && fits(it.at("metadata.labels")),
        false => fits(it.at("spec.template.metadata.labels")),
    };
    let mut behind: Vec<Object> = lists.iter().flatten().flat_map(|all| all.iter()).filter(serves).cloned().collect();
    if !behind.iter().all(|it| lineage.has(it)) {
        behind.clear();
    }
    Some(service).filter(|it| lineage.has(it)).into_iter().chain(behind).collect()
}
