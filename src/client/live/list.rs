//! Lists objects page by page, keeping only those that are wanted.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::transport::{Call, Transport};
use crate::client::query::Listed;
use crate::client::{Failure, Query, Read};
use crate::mask;
use crate::model::{Body, Meta, Object, ResourceType};

pub(super) const METADATA_LIST: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
const PAGE_SIZE: usize = 500;
const MAX_PAGE_SIZE: usize = 4000;
const GOOD_PAGE_BYTES: usize = 3 << 20;
const SAMPLE_SIZE: usize = 50;
const MAX_PAGES: usize = 20_000;
const MAX_RESTARTS: usize = 2;

#[derive(Deserialize)]
struct Page<T> {
    kind: String,
    #[serde(default)]
    metadata: Cursor,
    items: Option<Vec<T>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Cursor {
    r#continue: String,
    resource_version: String,
}

#[derive(Deserialize)]
struct Partial {
    metadata: Meta,
}

pub async fn fetch(
    transport: &Transport,
    ty: &Rc<ResourceType>,
    query: &Query,
    keep: &dyn Fn(&Meta) -> bool,
) -> Read<Listed> {
    let mut objects = Vec::new();
    let mut token = String::new();
    let mut size = query.at_most.unwrap_or(PAGE_SIZE);
    let (mut restarts, mut seen) = (0, 0);
    let mut metadata_only = query.metadata_only;
    for page in 0..MAX_PAGES {
        let is_sample = page == 0 && query.may_be_all_deleting;
        let limit = if is_sample { SAMPLE_SIZE } else { size };
        let mut call = Call::get(query.path(ty, &[("limit", &limit.to_string()), ("continue", &token)]));
        call.impatient = token.is_empty() && metadata_only && !ty.is_built_in();
        if metadata_only {
            call.accept = METADATA_LIST;
        }
        let reply = match transport.send(&call).await {
            Err(failure) if failure.code() == Some(410) && restarts < MAX_RESTARTS => {
                (restarts, seen) = (restarts + 1, 0);
                objects.clear();
                token.clear();
                continue;
            }
            Err(Failure::TooLarge) if size >= PAGE_SIZE => {
                size = PAGE_SIZE / 20;
                continue;
            }
            reply => reply?,
        };
        let cursor = if metadata_only {
            let (items, cursor) = parse::<Partial>(&reply)?;
            seen += items.len();
            let wanted = items.into_iter().filter(|item| keep(&item.metadata));
            let wanted = wanted.inspect(|item| mask::learn_name(&item.metadata.name));
            objects.extend(wanted.map(|item| Object::from_meta(ty, item.metadata)));
            cursor
        } else {
            let (items, cursor) = parse::<&RawValue>(&reply)?;
            seen += items.len();
            for item in items {
                objects.extend(whole(ty, item, keep)?);
            }
            cursor
        };
        // A short answer is taken for a complete one, so a short page must not end the list.
        if cursor.r#continue.is_empty() || query.at_most.is_some_and(|most| seen >= most) {
            return Ok(Listed { objects, resource_version: cursor.resource_version });
        }
        if is_sample && objects.len() == SAMPLE_SIZE && objects.iter().all(Object::is_deleting) {
            (metadata_only, size) = (false, MAX_PAGE_SIZE / 2);
            objects.clear();
            continue;
        }
        if cursor.r#continue == token {
            break;
        }
        // Each page is a round trip, and for each, etcd counts all the keys that remain.
        if size >= PAGE_SIZE {
            size = (GOOD_PAGE_BYTES * limit / reply.len().max(1)).clamp(PAGE_SIZE, MAX_PAGE_SIZE);
        }
        token = cursor.r#continue;
    }
    Err(Failure::Garbled("the list does not end".into()))
}

/// One tree at a time, since a page of them takes ten times the memory of its text.
fn whole(ty: &Rc<ResourceType>, item: &RawValue, keep: &dyn Fn(&Meta) -> bool) -> Read<Option<Object>> {
    let tree: Value = serde_json::from_str(item.get())?;
    let Some(meta) = Some(Meta::of(&tree)?).filter(keep) else { return Ok(None) };
    mask::learn(ty, &tree);
    // Those that are being deleted can be tens of thousands, and are looked at one after another.
    let body = if meta.deletion_timestamp.is_some() { Body::packed(&tree) } else { tree.into() };
    Ok(Some(Object { body, ..Object::from_meta(ty, meta) }))
}

fn parse<'a, T: Deserialize<'a>>(reply: &'a [u8]) -> Read<(Vec<T>, Cursor)> {
    let page: Page<T> = serde_json::from_slice(reply)?;
    // Anything else that happens to be JSON must not pass for an empty list.
    if page.items.is_none() && !page.kind.ends_with("List") {
        return Err(Failure::Garbled("it is not a list".into()));
    }
    Ok((page.items.unwrap_or_default(), page.metadata))
}
