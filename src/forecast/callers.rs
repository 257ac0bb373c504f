//! Admission and conversion webhooks, and aggregated APIs, that are down, or whose backend goes with the deletion.

use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::findings::Findings;
use super::model::Cure;
use crate::inspect::View;
use crate::inspect::controller::holdings::cleanups;
use crate::inspect::related::contents::Contents;
use crate::inspect::webhooks::backend::Backend;
use crate::inspect::webhooks::callers::{Call, Caller};
use crate::inspect::webhooks::configurations::Webhook;
use crate::model::{Action, Advice, Command, Json, Lineage, Object, ObjectRef, ResourceType, group_by};
use crate::text::words::list;

pub async fn judge(view: &View<'_>, lineage: &Lineage) -> Findings {
    let callers = Caller::all(view, lineage).await;
    let mut found = Findings::default();
    for caller in callers.iter().filter(|it| !it.is_optional()) {
        let stays = !lineage.has(&caller.object);
        // Deleting a CRD or a configuration that something else still serves would take more than was asked.
        let served = callers.iter().filter(|it| it.object.uid() == caller.object.uid() && !it.lost.is_empty());
        let is_useless =
            !matches!(caller.call, Call::Conversion) && served.count() >= caller.object.items("webhooks").len().max(1);
        let cure = if is_useless { Cure::Order } else { Cure::Repair };
        match &caller.call {
            Call::Admission(webhook) => admission(view, lineage, caller, webhook, cure, &mut found).await,
            Call::Conversion => conversion(lineage, caller, &mut found),
            Call::Api if stays && !caller.lost.is_empty() => {
                let reason =
                    format!("{} would stop answering, and Kubernetes then finishes no namespace", caller.object);
                namespaces(lineage).for_each(|namespace| found.hang(namespace, cure, &reason, []));
            }
            Call::Api => {}
        }
        if !stays || is_useless {
            caller.lost.iter().for_each(|backend| found.needs(&caller.object, backend));
        }
        if stays && !caller.lost.is_empty() && found.hangs.iter().all(|it| it.object.uid != caller.object.uid()) {
            outlives(caller, is_useless, &mut found);
        }
    }
    dead_conversions(view, lineage, &mut found).await;
    dead_apis(view, lineage, &mut found).await;
    found
}

fn namespaces(lineage: &Lineage) -> impl Iterator<Item = &Object> {
    lineage.objects().filter(|it| it.ty.is::<Namespace>())
}

fn backend_of(caller: &Caller) -> String {
    list(caller.lost.iter().map(|it| it.id().seen_from("")))
}

fn outlives(caller: &Caller, is_useless: bool, found: &mut Findings) {
    let effect = match caller.call {
        Call::Admission(_) => "refuses every write that it is called for",
        Call::Conversion => "fails every read that needs a conversion",
        Call::Api => "holds up the deletion of every namespace",
    };
    let reason = format!("it would outlive its backend, {}, and then {effect}", backend_of(caller));
    let advice = Advice::new("Take that webhook out of it first.", [Command::kubectl("edit", &caller.object.id())]);
    found.hang(&caller.object, Cure::Later, &reason, (!is_useless).then_some(advice));
    found.additions.extend(is_useless.then(|| caller.object.clone()));
}

async fn admission(
    view: &View<'_>,
    lineage: &Lineage,
    caller: &Caller,
    webhook: &Webhook,
    cure: Cure,
    found: &mut Findings,
) {
    let mut called: Vec<&Object> = Vec::new();
    let release = Action::RemoveFinalizers(Vec::new());
    for object in lineage.objects() {
        let actions = [(!object.is_deleting(), &Action::Delete), (!object.meta.finalizers.is_empty(), &release)];
        let is_covered = actions.into_iter().any(|(is_due, action)| is_due && webhook.covers(object, action));
        called.extend((is_covered && webhook.selects(view, object).await).then_some(object));
    }
    if called.is_empty() {
        return;
    }
    let (configuration, name) = (&caller.object, webhook.name());
    let state = Backend::of(view, caller.service()).await.describe(caller.service());
    for object in called {
        let has_cleanup = cleanups(object).next().is_some();
        match (&state, lineage.has(configuration)) {
            (Some(_), true) => {
                let is_refused = webhook.covers(object, &Action::Delete);
                let reason =
                    format!("the webhook {name} is down, and refuses the deletion until {configuration} has gone");
                found.needs(configuration, object);
                if is_refused && lineage.is_root(object.uid()) {
                    found.hang(object, Cure::Order, &reason, []);
                }
            }
            (Some(state), false) => {
                let advice = Advice::new(format!("{state} Bring that back, or remove {configuration}."), []);
                found.hang(
                    object,
                    Cure::Repair,
                    &format!("the webhook {name} is down, and refuses every request about it"),
                    [advice],
                );
            }
            (None, _) if caller.lost.is_empty() => {}
            (None, goes_too) => {
                // A cleanup is still checked by its webhook. For the rest it is enough that the webhook goes first.
                if has_cleanup {
                    found.needs(object, configuration);
                }
                if !goes_too && (has_cleanup || caller.lost.iter().any(|it| lineage.may_go_before(it, object))) {
                    let reason =
                        format!("the webhook {name} is called for it, and the deletion takes {}", backend_of(caller));
                    found.hang(object, cure, &reason, []);
                }
            }
        }
    }
}

fn conversion(lineage: &Lineage, caller: &Caller, found: &mut Findings) {
    let instances = lineage.objects().filter(|it| it.ty.qualified() == caller.object.name());
    for object in instances.filter(|it| caller.lost.iter().any(|backend| lineage.may_go_before(backend, it))) {
        caller.lost.iter().for_each(|backend| found.needs(object, backend));
        if caller.object.texts("status.storedVersions") != [&object.ty.version] {
            let reason = format!("its type needs a conversion webhook, and the deletion takes {}", backend_of(caller));
            found.hang(object, Cure::Order, &reason, []);
        }
    }
}

async fn dead_conversions(view: &View<'_>, lineage: &Lineage, found: &mut Findings) {
    let types = &view.reader.discovery;
    for instances in group_by(lineage.objects().filter(|it| !it.ty.is_built_in()), |it| it.ty.qualified()) {
        let (ty, name) = (&instances[0].ty, instances[0].ty.qualified());
        let id = ObjectRef::new(&ResourceType::of::<CustomResourceDefinition>(), "", &name);
        if !types.types.iter().any(|it| it.secondary && it.is_kind(&ty.group, &ty.kind)) {
            continue;
        }
        let Ok(Some(crd)) = view.get(&id).await else { continue };
        if crd.text("spec.conversion.strategy") != "Webhook" {
            continue;
        }
        let service = crd.at("spec.conversion.webhook.clientConfig.service");
        let (backend, ()) = tokio::join!(Backend::of(view, service), view.reader.try_conversion(instances[0]));
        let failing = || view.reader.conversion_fault(ty).map(|_| "A read that needs it fails.".to_owned());
        let Some(state) = backend.describe(service).or_else(failing) else { continue };
        // kubectl and Kubernetes' own controllers ask for the preferred version.
        if types.named(&name).is_some_and(|preferred| crd.texts("status.storedVersions") == [&preferred.version]) {
            view.not_checked(format!("whether the deletion of {name} needs a conversion"), "that webhook is down");
            continue;
        }
        let advice = Advice::new(format!("{state} Bring that webhook back."), []);
        let reason = format!("the conversion webhook of {name} is down");
        instances.iter().for_each(|object| found.hang(object, Cure::Repair, &reason, [advice.clone()]));
    }
}

async fn dead_apis(view: &View<'_>, lineage: &Lineage, found: &mut Findings) {
    for namespace in namespaces(lineage) {
        for api in &Contents::of(view, namespace).await.silent_apis {
            if lineage.has(api) {
                found.holds(api, namespace);
                continue;
            }
            let service = format!("{}/{}", api.text("spec.service.namespace"), api.text("spec.service.name"));
            let advice = format!("Repair what serves it at Service {service}. If that is gone for good, delete it:");
            let reason = format!("{api} does not answer, and Kubernetes then finishes no namespace");
            found.hang(
                namespace,
                Cure::Repair,
                &reason,
                [Advice::new(advice, [Command::kubectl("delete", &api.id())])],
            );
        }
    }
}
