//! Looks at the objects that a stuck one names: a cleanup cannot work once those are gone, or are failing themselves.

use std::rc::Rc;

use futures::future::join_all;
use k8s_openapi::api::core::v1::Secret;
use serde_json::Value;

use crate::catalog::Entry;
use crate::client::Query;
use crate::inspect::Case;
use crate::inspect::names::{family, kind_fits, stem_of};
use crate::inspect::signals::{Fault, events, mentions, quote, status};
use crate::model::{Advice, Evidence, Json, Object, ObjectRef, ResourceType, Source};

const MAX_REFERENCES: usize = 8;
const MAX_DEPTH: usize = 5;
const MAX_SIBLINGS: usize = 20;

#[derive(Default)]
pub struct Related {
    pub faults: Vec<Fault>,
    /// Named objects that are being deleted on this one's behalf.
    pub deleting: Vec<Object>,
    /// The others that exist.
    pub named: Vec<Object>,
}

#[derive(Debug, PartialEq)]
struct Reference {
    path: String,
    group: String,
    /// Empty where only the key says what is named.
    kind: String,
    namespace: String,
    name: String,
}

pub async fn examine(case: Case<'_>, finalizer: &str, entry: Option<&Entry>) -> Related {
    let mut references = Vec::new();
    if !case.object.ty.is_built_in() {
        collect(case.object.at("spec"), "spec", 0, &mut references);
    }
    references.retain(|reference| type_of(case, reference).is_some());
    if references.len() > MAX_REFERENCES {
        case.not_checked(
            format!("all that {} names", case.object),
            format!("the search stops at {MAX_REFERENCES} objects"),
        );
    }
    let visits = join_all(references.iter().take(MAX_REFERENCES).map(|reference| visit(case, reference)));
    let (visited, siblings) = tokio::join!(visits, sibling_faults(case, finalizer, entry));
    let mut related = Related { faults: siblings, ..Related::default() };
    for found in visited.into_iter().flatten() {
        related.faults.extend(found.faults);
        related.deleting.extend(found.deleting);
        related.named.extend(found.named);
    }
    related
}

/// What its spec names, each with the path to it. Nothing is read.
pub fn prerequisites(case: Case<'_>) -> Vec<(String, ObjectRef)> {
    let mut references = Vec::new();
    if !case.object.ty.is_built_in() {
        collect(case.object.at("spec"), "spec", 0, &mut references);
    }
    references.into_iter().filter_map(|it| Some((it.path.clone(), id_of(case, &it)?))).collect()
}

fn id_of(case: Case<'_>, reference: &Reference) -> Option<ObjectRef> {
    let ty = type_of(case, reference)?;
    let namespace = if reference.namespace.is_empty() { case.object.namespace() } else { &reference.namespace };
    (!ty.namespaced || !namespace.is_empty()).then(|| ObjectRef::new(ty, namespace, &reference.name))
}

fn collect(value: &Value, path: &str, depth: usize, found: &mut Vec<Reference>) {
    // Templates describe other objects, and these others are written by the controller rather than needed by it.
    let is_needed = |key: &str| !mentions(key, &["template", "write", "target", "publish", "consumer", "claimref"]);
    for (key, inner) in value.as_object().into_iter().flatten().filter(|(key, _)| depth < MAX_DEPTH && is_needed(key)) {
        let lower = key.to_lowercase();
        let implied = match lower.as_str() {
            "serviceaccountname" => Some(("", "ServiceAccount")),
            "gatewayclassname" => Some(("gateway.networking.k8s.io", "GatewayClass")),
            _ if ["secretname", "secretref", "secretkeyref"].iter().any(|suffix| lower.ends_with(suffix)) => {
                Some(("", "Secret"))
            }
            _ if lower.ends_with("configmapref") => Some(("", "ConfigMap")),
            _ => None,
        };
        let group = inner.text("apiVersion").rsplit_once('/').map_or(inner.text("apiGroup"), |(group, _)| group);
        let is_reference = ["ref", "reference"].iter().any(|suffix| lower.ends_with(suffix));
        let stated = Some((group, inner.text("kind"))).filter(|(_, kind)| is_reference && !kind.is_empty());
        let by_key =
            (is_reference || (lower.ends_with("name") && lower != "name" && inner.is_string())).then_some((group, ""));
        let name = inner.as_str().unwrap_or(inner.text("name"));
        let path = format!("{path}.{key}");
        match stated.or(implied).or(by_key).filter(|_| !name.is_empty() && !inner.is_true("optional")) {
            Some((group, kind)) => {
                let namespace = inner.text("namespace").into();
                found.push(Reference { path, group: group.into(), kind: kind.into(), namespace, name: name.into() });
            }
            None => collect(inner, &path, depth + 1, found),
        }
    }
}

fn type_of<'a>(case: Case<'a>, reference: &Reference) -> Option<&'a Rc<ResourceType>> {
    let (discovery, own) = (&case.view.cluster.reader.discovery, &case.object.ty);
    if !reference.kind.is_empty() {
        let beside = || discovery.of_kind(&own.group, &reference.kind).filter(|_| reference.group.is_empty());
        return discovery.of_kind(&reference.group, &reference.kind).or_else(beside);
    }
    // `clusterRef` means a type of the same maker, if there is just one that fits. A Database's `databaseName` is its own.
    let key = reference.path.rsplit('.').next().unwrap_or_default();
    let fits = |ty: &&Rc<ResourceType>| family(&ty.group) == family(&own.group) && kind_fits(key, &ty.kind);
    let all: Vec<&Rc<ResourceType>> = discovery.stored().filter(fits).collect();
    let exact = all.iter().copied().find(|ty| ty.kind.eq_ignore_ascii_case(&stem_of(key)));
    exact.or(all.first().copied().filter(|_| all.len() == 1)).filter(|_| !kind_fits(key, &own.kind))
}

async fn visit(case: Case<'_>, reference: &Reference) -> Option<Related> {
    let id = id_of(case, reference)?;
    let (ty, namespace) = (&id.ty, id.namespace.as_str());
    let read = if ty.is_built_in() { case.reader.get_metadata(&id).await } else { case.reader.get(&id).await };
    let shown = id.seen_from(case.object.namespace());
    let mut related = Related::default();
    match read.inspect_err(|failure| case.failed("get", ty, namespace, failure)).ok()? {
        // What a controller creates for an object, it also deletes first; so only an absent prerequisite is a fault.
        None if mentions(&reference.path, &["infrastructureref", "resourceref", "controlplaneref", "configref"])
            && ty.kind != "ProviderConfig" => {}
        None => related.faults.push(Fault {
            summary: Some(format!("its cleanup may need {shown}, which is already gone")),
            advice: Some(crate::inspect::signals::explain::recreate(
                &shown,
                namespace,
                case.is_terminating(namespace).await,
            )),
            gist: shown.clone(),
            // Such a name may be that of something outside the cluster.
            is_doubtful: reference.kind.is_empty() && reference.path.ends_with("Name"),
            ..Fault::new(
                Evidence::new(Source::Related, format!("Its {} names {shown}, which does not exist.", reference.path)),
                false,
            )
        }),
        Some(object) if object.is_deleting() && object.is_owned_by(case.object) && !object.ty.is::<Secret>() => {
            related.deleting.push(object)
        }
        Some(object) => {
            related.faults.extend(status::findings(&object).first().map(|finding| {
                Fault::new(quote(Source::Related, format!("{shown}, which it names, reports:"), &finding.text), false)
            }));
            related.named.push(object);
        }
    }
    Some(related)
}

/// Where objects share one external thing, the error that stops all of them may be reported on any one.
async fn sibling_faults(case: Case<'_>, finalizer: &str, entry: Option<&Entry>) -> Vec<Fault> {
    if !entry.is_some_and(|entry| entry.shared) {
        return Vec::new();
    }
    let all = case.list(&case.object.ty, &Query::default().metadata()).await.unwrap_or_default();
    let siblings = all.iter().filter(|other| other.has_finalizer(finalizer) && other.uid() != case.object.uid());
    let searches = siblings.take(MAX_SIBLINGS).map(|sibling| async move {
        let found = case.reader.events_of(sibling).await.ok()?;
        let shown = sibling.id().seen_from("");
        let warning = *events::newest(&found, events::is_warning).first()?;
        let evidence = events::evidence(case, warning, &format!("{shown}, in the same group, got a warning"));
        Some(Fault {
            summary: Some(format!("its group cannot be reconciled, because of {shown}")),
            advice: Some(Advice::new(
                format!("Correct the error on {shown}. Do not delete what the group shares: the others still use it."),
                [],
            )),
            ..Fault::new(evidence, false)
        })
    });
    join_all(searches).await.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::collect;

    #[test]
    fn finds_prerequisites_but_not_outputs() {
        let spec = json!({
            "serviceAccountName": "deployer",
            "credentials": {"secretRef": {"name": "keys", "namespace": "vault"}},
            "clusterRef": {"apiVersion": "acme.test/v1", "kind": "Cluster", "name": "main"},
            "writeConnectionSecretToRef": {"name": "out"},
            "template": {"secretName": "later"},
        });
        let mut found = Vec::new();
        collect(&spec, "spec", 0, &mut found);
        let found: Vec<String> =
            found.iter().map(|it| format!("{}/{}/{}/{}", it.group, it.kind, it.namespace, it.name)).collect();
        assert_eq!(found, ["/ServiceAccount//deployer", "/Secret/vault/keys", "acme.test/Cluster//main"]);
    }
}
