//! Works out from the command line which objects are meant.

use std::rc::Rc;

use indexmap::IndexMap;
use k8s_openapi::api::core::v1::{Namespace, PersistentVolumeClaim, Pod, Service};
use serde::Deserialize;

use super::args::{Args, Output};
use super::manifest;
use crate::client::{Discovery, Snapshot, defined_type};
use crate::error::{Error, Result};
use crate::model::manifest::Named;
use crate::model::{Json, Object, ObjectRef, ResourceType, group_of};
use crate::output::terminal::Terminal;

#[derive(Debug, PartialEq, Eq)]
pub enum Request {
    /// Types, or none for all of them.
    List(Vec<String>),
    /// Those of these types, or of any, that are being deleted.
    Select(Vec<String>),
    /// Pairs of a type and a name.
    Names(Vec<(String, String)>),
    Manifest(Vec<Named>),
    HelmRelease(String),
}

impl Request {
    pub fn is_named(&self) -> bool {
        matches!(self, Self::Names(_) | Self::Manifest(_) | Self::HelmRelease(_))
    }

    /// What a recording was about.
    fn recorded(snapshot: &Snapshot) -> Option<Self> {
        let targets = Vec::from_iter(snapshot.targets.iter().filter_map(|it| Named::deserialize(it).ok()));
        let release = snapshot.helm_release().map(|name| Self::HelmRelease(name.into()));
        release.or((!targets.is_empty()).then_some(Self::Manifest(targets)))
    }

    /// Needs no cluster, so a wrong command line fails before any login.
    pub fn parse(args: &Args, snapshot: Option<&Snapshot>) -> Result<Self> {
        let types = |word: &String| -> Vec<String> { word.split(',').map(str::to_owned).collect() };
        if let Some(folder) = &args.kustomize {
            return Err(Error::usage("-k is not supported").hint(manifest::kustomize_hint(folder)));
        } else if args.output == Some(Output::Prometheus) && (args.forecast || args.rescue) {
            return Err(Error::usage("a forecast or a rescue has no gauges").hint("Use -o json."));
        } else if let Some(risk) = args.deny.iter().find(|risk| args.allow.contains(risk)) {
            return Err(Error::usage(format!("{risk} is in both --allow and --deny")).hint("Drop one of them."));
        }
        let selects = args.selects();
        let recorded =
            snapshot.filter(|_| !selects && !args.all_namespaces && args.older_than.is_none() && args.cause.is_none());
        let request = match args.words.as_slice() {
            _ if let Some(name) = &args.helm_release => Self::HelmRelease(name.clone()),
            _ if !args.filename.is_empty() => Self::Manifest(manifest::read_all(&args.filename, args.recursive)?),
            _ if args.selector.iter().chain(&args.field_selector).any(|selector| selector.trim().is_empty()) => {
                return Err(Error::usage("the selector is empty").hint("To mean every object of the type, say --all."));
            }
            [] if let Some(request) = recorded.and_then(Self::recorded) => request,
            [] if args.all && args.cause.is_some() => Self::Select(Vec::new()),
            [] if args.all => {
                let example = "For example: kubectl unstick pods --all. Across types, add --cause ID, from a listing.";
                return Err(Error::usage("--all needs a type").hint(example));
            }
            [] if args.forecast && selects => Self::Select(Vec::new()),
            [] if args.forecast => {
                let example = "For example: kubectl unstick ns staging --forecast, or -f app.yaml --forecast";
                return Err(Error::usage("--forecast needs the objects that would be deleted").hint(example));
            }
            [] => Self::List(Vec::new()),
            [first, ..] if first.contains('/') => {
                Self::Names(args.words.iter().map(|word| split_pair(word)).collect::<Result<_>>()?)
            }
            [only] if selects || args.forecast => Self::Select(types(only)),
            [only] => Self::List(types(only)),
            [first, names @ ..] => {
                if let Some(bad) = names.iter().find(|name| name.is_empty() || name.contains('/')) {
                    return Err(Error::usage(format!("\"{bad}\" is not a name"))
                        .hint("Give either TYPE NAME... or TYPE/NAME..., not both."));
                }
                Self::Names(
                    types(first)
                        .into_iter()
                        .flat_map(|ty| names.iter().map(move |name| (ty.clone(), name.clone())))
                        .collect(),
                )
            }
        };
        if args.rescue && matches!(request, Self::List(_)) {
            let example = "For example: kubectl unstick pvc data -n shop --rescue, or pvc --all --rescue";
            return Err(Error::usage("--rescue needs the objects that were deleted").hint(example));
        }
        if args.plan.is_some() && matches!(request, Self::List(_)) {
            let hint = "Give the same objects as to the dry run that printed the ID.";
            return Err(Error::usage("--plan needs the objects that the plan is about").hint(hint));
        }
        let is_named = request.is_named();
        let filters = [
            (args.field_selector.is_some(), "--field-selector"),
            (selects, "--all or -l"),
            (args.all_namespaces, "-A"),
            (args.older_than.is_some(), "--older-than"),
            (args.cause.is_some(), "--cause"),
        ];
        if let Some((_, flag)) = filters.iter().find(|(is_given, _)| *is_given && is_named) {
            return Err(
                Error::usage(format!("{flag} cannot be used with named objects")).hint("Drop it, or drop the names.")
            );
        }
        Ok(request)
    }

    /// The one object that is meant and its namespace, where that can be told without discovery.
    pub fn first_reads(&self, namespace: &str) -> Vec<ObjectRef> {
        let Self::Names(pairs) = self else { return Vec::new() };
        let [(word, name)] = &pairs[..] else { return Vec::new() };
        let common = [
            ("svc", ResourceType::of::<Service>()),
            ("po", ResourceType::of::<Pod>()),
            ("pvc", ResourceType::of::<PersistentVolumeClaim>()),
        ];
        let meant = common.iter().filter(|(short, ty)| [short, &*ty.singular, &*ty.plural].contains(&word.as_str()));
        let home = || ObjectRef::new(&ResourceType::of::<Namespace>(), "", namespace);
        meant.flat_map(|(_, ty)| [ObjectRef::new(ty, namespace, name), home()]).collect()
    }
}

pub fn split_pair(word: &str) -> Result<(String, String)> {
    match word.split('/').collect::<Vec<_>>()[..] {
        [ty, name] if !ty.is_empty() && !name.is_empty() => Ok((ty.to_owned(), name.to_owned())),
        _ => Err(Error::usage(format!("\"{word}\" is not of the form TYPE/NAME"))
            .hint("Give either TYPE NAME... or TYPE/NAME..., not both.")),
    }
}

pub struct Resolver<'a> {
    pub discovery: &'a Discovery,
    pub terminal: &'a Terminal,
}

impl Resolver<'_> {
    fn one(&self, word: &str) -> Result<Rc<ResourceType>> {
        let mut found = self.discovery.resolve(word)?;
        let first = found.remove(0);
        // Kubernetes' own types win without comment, as everyone expects them to.
        if let Some(other) = found.first().filter(|_| !first.is_built_in()) {
            self.terminal.warn(&format!(
                "\"{word}\" is taken to mean {}, though it could also mean {}",
                first.qualified(),
                other.qualified()
            ));
        }
        Ok(first)
    }

    pub fn types(&self, words: &[String]) -> Result<Vec<Rc<ResourceType>>> {
        let mut types: IndexMap<String, Rc<ResourceType>> = IndexMap::new();
        for word in words {
            let category = self.discovery.category(word);
            let found = if category.is_empty() {
                vec![self.one(word)?]
            } else {
                self.one(word).map_or(category, |ty| vec![ty])
            };
            types.extend(found.into_iter().map(|ty| (ty.qualified(), ty)));
        }
        Ok(types.into_values().collect())
    }

    pub fn names(&self, pairs: &[(String, String)], namespace: &str) -> Result<Vec<ObjectRef>> {
        let mut types: IndexMap<&String, Rc<ResourceType>> = IndexMap::new();
        for (word, _) in pairs {
            if !types.contains_key(word) {
                types.insert(word, self.one(word)?);
            }
        }
        Ok(unique(pairs.iter().map(|(word, name)| ObjectRef::new(&types[word], namespace, name))))
    }

    pub fn knows_kind_of(&self, object: &Named) -> bool {
        self.discovery.of_kind(group_of(&object.api_version), &object.kind).is_some()
    }

    /// `namespace` is for the objects that name none. `unlisted` are the CRDs that discovery lacks.
    pub fn manifest(&self, objects: &[Named], namespace: &str, unlisted: &[Object]) -> Result<Vec<ObjectRef>> {
        let resolve = |object: &Named| {
            let ty = self.type_in_manifest(object, unlisted)?;
            Ok(ObjectRef::new(
                &ty,
                if object.namespace.is_empty() { namespace } else { &object.namespace },
                &object.name,
            ))
        };
        Ok(unique(objects.iter().map(resolve).collect::<Result<Vec<_>>>()?))
    }

    fn type_in_manifest(&self, object: &Named, unlisted: &[Object]) -> Result<Rc<ResourceType>> {
        let (group, version) = object.api_version.rsplit_once('/').unwrap_or(("", &object.api_version));
        if let Some(ty) = self.discovery.of_kind(group, &object.kind) {
            return Ok(ty.clone());
        }
        let defines_it = |crd: &&Object| crd.text("spec.group") == group && crd.text("spec.names.kind") == object.kind;
        if let Some(crd) = unlisted.iter().find(defines_it) {
            return defined_type(crd).ok_or_else(|| {
                Error::new(format!("cannot read {} {}: {crd} serves no version", object.kind, object.name))
                    .hint("Its objects may still be stored. Set served: true for one of its versions, and run again.")
            });
        }
        // The same `kubectl delete -f` may have removed the CRD. The read that follows then finds nothing, or fails.
        let lower = object.kind.to_lowercase();
        let assumed = ResourceType {
            group: group.into(),
            version: version.into(),
            kind: object.kind.clone(),
            plural: format!("{lower}s"),
            namespaced: !object.namespace.is_empty(),
            ..ResourceType::default()
        };
        let is_near =
            |ty: &&Rc<ResourceType>| ty.group == group && strsim::osa_distance(&ty.kind.to_lowercase(), &lower) <= 1;
        let near = self.discovery.types.iter().find(is_near);
        if near.is_some() || (assumed.is_built_in() && self.discovery.failure_of(group).is_none()) {
            let moved = self.discovery.types.iter().find(|ty| ty.is_built_in() && ty.kind == object.kind);
            let hint = match (near, moved) {
                (Some(ty), _) => format!("Did you mean {}?", ty.kind),
                (_, Some(ty)) => {
                    format!("That API has been removed, or is mistyped. Use apiVersion {}.", ty.api_version())
                }
                _ => "That API may have been removed. Check it against `kubectl api-resources`.".into(),
            };
            return Err(
                Error::new(format!("the server has no kind {} in {}", object.kind, object.api_version)).hint(hint)
            );
        }
        self.terminal.warn(&format!(
            "the server lists no kind {} in {}; if its CRD is gone, so are its objects",
            object.kind, object.api_version
        ));
        Ok(Rc::new(assumed))
    }
}

fn unique(ids: impl IntoIterator<Item = ObjectRef>) -> Vec<ObjectRef> {
    ids.into_iter().map(|id| (id.path(), id)).collect::<IndexMap<_, _>>().into_values().collect()
}
