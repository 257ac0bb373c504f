//! Answers kubectl's completion requests. It is quick and quiet: whatever fails just offers nothing.

use std::rc::Rc;
use std::time::Duration;

use clap::{Arg, CommandFactory, Parser};
use k8s_openapi::api::core::v1::Namespace;

use super::args::Args;
use crate::client::connect::connect;
use crate::client::{self, Observer, Query, Reader, Source};
use crate::model::ResourceType;
use crate::text::printable::printable;

const PATIENCE: Duration = Duration::from_secs(4);
/// The directives that end an answer.
const NO_FILES: &str = ":4";
const FILES: &str = ":0";

struct Silent;

impl Observer for Silent {
    fn request(&self, _: &str) {}
    fn warning(&self, _: &str) {}
    fn scanned(&self, _: usize, _: usize) {}
}

/// `words` are those typed after `kubectl unstick`; the last is the one to complete.
pub async fn answer(words: &[String]) -> String {
    let (current, before) = words.split_last().map_or(("", &[][..]), |(last, before)| (last.as_str(), before));
    let mut command = Args::command();
    command.build();
    let flag_named = |word: &str| {
        let is_it = |flag: &&Arg| {
            flag.get_long().is_some_and(|long| word == format!("--{long}"))
                || flag.get_short().is_some_and(|short| word == format!("-{short}"))
        };
        command.get_arguments().find(is_it)
    };
    let awaiting = before
        .last()
        .and_then(|word| flag_named(word))
        .filter(|flag| flag.get_action().takes_values() && !flag.is_require_equals_set());
    let (flag, current, before) =
        match (awaiting, current.split_once('=').and_then(|(name, value)| Some((flag_named(name)?, value)))) {
            (Some(flag), _) => (Some(flag), current, &before[..before.len() - 1]),
            (None, Some((flag, value))) => (Some(flag), value, before),
            (None, None) => (None, current, before),
        };
    if flag
        .and_then(Arg::get_value_names)
        .is_some_and(|names| names.iter().any(|name| ["FILE", "DIR"].contains(&name.as_str())))
    {
        return format!("{FILES}\n");
    }

    let args = Args::try_parse_from(["kubectl-unstick"].into_iter().chain(before.iter().map(String::as_str))).ok();
    let candidates: Vec<String> = match (flag, args) {
        (None, _) if current.starts_with('-') => {
            let visible = command.get_arguments().filter(|flag| !flag.is_hide_set());
            visible.filter_map(|flag| Some(format!("--{}", flag.get_long()?))).collect()
        }
        (Some(flag), _) if !flag.get_possible_values().is_empty() => {
            let chosen = current.rfind(',').map_or("", |comma| &current[..=comma]);
            flag.get_possible_values().iter().map(|value| format!("{chosen}{}", value.get_name())).collect()
        }
        (Some(flag), Some(args)) if flag.get_long() == Some("context") => args.connection.context_names(),
        (flag, Some(args)) => {
            let lookup = from_cluster(&args, flag.and_then(Arg::get_long), current);
            tokio::time::timeout(PATIENCE, lookup).await.ok().flatten().unwrap_or_default()
        }
        (_, None) => Vec::new(),
    };
    let fitting =
        candidates.into_iter().filter(|candidate| candidate.starts_with(current) && printable(candidate) == *candidate);
    let lines: std::collections::BTreeSet<String> = fitting.collect();
    lines.into_iter().chain([NO_FILES.to_owned()]).map(|line| line + "\n").collect()
}

async fn from_cluster(args: &Args, flag: Option<&str>, current: &str) -> Option<Vec<String>> {
    if !matches!(flag, None | Some("namespace" | "finalizer" | "helm-release")) {
        return None;
    }
    let connection = connect(&args.connection).await.ok()?;
    let (reader, _) = client::open(Source::live(&connection, Rc::new(Silent), false), &[]).await.ok()?;
    let deleting = async |reader: &Reader, ty: &str| {
        let ty = reader.discovery.resolve(ty).ok()?.remove(0);
        reader.list(&ty, &Query::within(&connection.namespace).metadata().deleting()).await.ok()
    };
    let typed = args.words.first().map(|first| first.split('/').next().unwrap_or_default());
    let is_typed = |name: &str| args.words.iter().skip(1).any(|word| word == name);
    Some(match (flag, current.split_once('/'), typed) {
        (Some("namespace"), ..) => {
            let all = reader.list(&ResourceType::of::<Namespace>(), &Query::default().metadata()).await.ok()?;
            all.iter().map(|namespace| namespace.name().to_owned()).collect()
        }
        (Some("helm-release"), ..) => reader.helm_release_names(&connection.namespace).await.into_iter().collect(),
        (Some(_), _, ty) => {
            deleting(&reader, ty?).await?.iter().flat_map(|object| object.meta.finalizers.clone()).collect()
        }
        (None, Some((ty, _)), _) => {
            deleting(&reader, ty).await?.iter().map(|object| format!("{ty}/{}", object.name())).collect()
        }
        (None, None, Some(ty)) if !args.words[0].contains('/') => deleting(&reader, ty)
            .await?
            .iter()
            .map(|object| object.name().to_owned())
            .filter(|name| !is_typed(name))
            .collect(),
        (None, None, _) => reader.discovery.stored().map(|ty| ty.qualified()).collect(),
    })
}
