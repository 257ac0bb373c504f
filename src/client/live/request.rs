//! Single reads and writes.

use std::rc::Rc;

use http::Method;
use serde_json::Value;

use super::list::METADATA_LIST;
use super::transport::{Call, Transport};
use crate::client::helm_record::{Decoded, Release};
use crate::client::query::{Detail, Query};
use crate::client::{Failure, Read};
use crate::model::{Object, ObjectRef, ResourceType, Write, escape};

pub(super) const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const LOG_TAIL: &str = "tailLines=2000&limitBytes=2097152&timestamps=true";

/// `ty` may be another version than that of `id`.
pub async fn get(transport: &Transport, ty: &Rc<ResourceType>, id: &ObjectRef, detail: Detail) -> Read<Object> {
    let mut call = Call::get(ty.object_path(&id.namespace, &id.name));
    call.impatient = detail == Detail::Glance;
    if detail != Detail::Whole {
        call.accept = METADATA;
    }
    let tree: Value = match transport.send(&call).await {
        Err(refusal) if refusal.is_forbidden() => by_list(transport, ty, id, call).await.unwrap_or(Err(refusal))?,
        reply => serde_json::from_slice(&reply?)?,
    };
    crate::mask::learn(ty, &tree);
    Ok(Object::parse(ty, tree)?)
}

/// A role can grant `list` on every type, but `get` on every type would also open `pods/exec` and `nodes/proxy`.
async fn by_list(transport: &Transport, ty: &ResourceType, id: &ObjectRef, get: Call) -> Option<Read<Value>> {
    let path = Query::within(&id.namespace).field("metadata.name", &id.name).path(ty, &[]);
    let accept = if get.accept == METADATA { METADATA_LIST } else { get.accept };
    let mut list: Value = serde_json::from_slice(&transport.send(&Call { path, accept, ..get }).await.ok()?).ok()?;
    let Some(mut item) = list.get_mut("items")?.as_array_mut()?.pop().filter(Value::is_object) else {
        return Some(Err(Failure::not_found(ty)));
    };
    (item["apiVersion"], item["kind"]) = (ty.api_version().into(), ty.kind.as_str().into());
    Some(Ok(item))
}

/// The release's values are dropped here, before anything could show or record them.
pub async fn release(transport: &Transport, record: &ObjectRef) -> Read<Decoded> {
    let reply = transport.send(&Call::get(record.path())).await?;
    Ok(Release::decode(&record.ty, &serde_json::from_slice(&reply)?))
}

pub async fn readiness(transport: &Transport) -> Read<()> {
    transport.send(&Call { accept: "*/*", ..Call::get("/readyz") }).await.map(drop)
}

pub async fn minor_version(transport: &Transport) -> Read<u32> {
    let version: Value = serde_json::from_slice(&transport.send(&Call::get("/version")).await?)?;
    let minor = version["minor"].as_str().and_then(|text| text.trim_end_matches('+').parse().ok());
    minor.ok_or_else(|| Failure::Garbled("it is not a version".into()))
}

pub async fn log(transport: &Transport, pod: &Object, container: &str, previous: bool) -> Read<String> {
    let container = escape(container);
    let path = format!("{}/log?container={container}&previous={previous}&{LOG_TAIL}", pod.id().path());
    let reply = transport.send(&Call { accept: "*/*", impatient: true, ..Call::get(path) }).await?;
    Ok(String::from_utf8_lossy(&reply).into_owned())
}

/// A POST, but one that stores nothing.
pub async fn review(transport: &Transport, review: Value) -> Read<bool> {
    let call = Call {
        method: Method::POST,
        body: Some(("application/json", review.to_string().into_bytes())),
        ..Call::get("/apis/authorization.k8s.io/v1/subjectaccessreviews")
    };
    let reply: Value = serde_json::from_slice(&transport.send(&call).await?)?;
    reply["status"]["allowed"].as_bool().ok_or_else(|| Failure::Garbled("it is not a review".into()))
}

pub async fn write(transport: &Transport, mut write: Write, is_dry_run: bool) -> Read<Value> {
    // A delete that has a body takes its options from there, and ignores the query.
    if is_dry_run && write.method == Method::DELETE {
        write.body["dryRun"] = ["All"].into();
    }
    let dry_run = if is_dry_run { "&dryRun=All" } else { "" };
    // An old server drops match conditions. The reply shows that, so its warning would only confuse.
    let (content_type, validation) = match write.method {
        Method::PATCH => ("application/json-patch+json", "&fieldValidation=Ignore"),
        _ => ("application/json", ""),
    };
    let call = Call {
        method: write.method,
        body: Some((content_type, write.body.to_string().into_bytes())),
        ..Call::get(format!("{}?fieldManager=kubectl-unstick{validation}{dry_run}", write.path))
    };
    Ok(serde_json::from_slice(&transport.send(&call).await?)?)
}
