//! Once all is read: a dump's types, its time, and how far it goes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use regex_lite::Regex;

use super::coverage::{Coverage, Proof};
use super::intake::Dump;
use super::logs::Logs;
use crate::client::discovery::FailedGroup;
use crate::client::offline::file::Doubts;
use crate::client::offline::request::Want;
use crate::client::offline::store::{Kind, Store, kind_of};
use crate::client::offline::types::{BUILT_IN, guessed, is_surely_served, paired};
use crate::client::{Discovery, Failure, Read};
use crate::mask::pattern;
use crate::model::{Json, ResourceType};

const MAX_MENTIONS: usize = 100;

pub struct Findings {
    pub discovery: Discovery,
    pub store: Store,
    /// None if it does not say.
    pub time: Option<Timestamp>,
    pub doubts: Doubts,
    pub extent: Extent,
}

/// What a dump has beside its objects, and what it has been asked for in vain.
pub struct Extent {
    coverage: Coverage,
    pub logs: Logs,
    pub wants: RefCell<IndexSet<Want>>,
}

impl Extent {
    /// Whether it has all the objects of that type in that namespace.
    pub fn covers(&self, ty: &ResourceType, namespace: &str) -> Read<&Proof> {
        self.coverage.of(&kind_of(ty), if ty.namespaced { namespace } else { "" })
    }

    /// To ask again for what has been answered would never end.
    pub fn want(&self, ty: &ResourceType, namespace: &str) {
        if matches!(self.covers(ty, namespace), Ok(Proof::Assumed) | Err(Failure::Unrecorded)) {
            self.wants.borrow_mut().insert(Want::list(ty, namespace));
        }
    }
}

impl Dump {
    pub fn conclude(mut self) -> Findings {
        let types = self.types().into_values().map(Rc::new).collect();
        let mut discovery = Discovery { types, failed: Vec::new() }.with_unique_types_marked();
        let mut by_word: HashMap<String, Option<Rc<ResourceType>>> = HashMap::new();
        for (request, proof) in std::mem::take(&mut self.requests) {
            let resolve = |word: &String| discovery.called(word).into_iter().next();
            let types = Vec::from_iter(
                request.types.into_iter().map(|it| by_word.entry(it).or_insert_with_key(resolve).clone()),
            );
            // A server that lacks a type has no such objects. Such types are asked for by themselves.
            let is_unserved = matches!(&proof, Proof::Refused(why) if why.contains("doesn't have a resource type"))
                && types.iter().all(|it| it.as_ref().is_some_and(|ty| !is_surely_served(ty)));
            for ty in types.iter().flatten() {
                let place = if ty.namespaced { request.namespace.as_deref() } else { Some("") };
                let proof = if is_unserved { Proof::Certain } else { proof.clone() };
                place.into_iter().for_each(|place| self.coverage.add(&kind_of(ty), place, proof.clone()));
            }
        }
        self.coverage.conclude(&self.store);
        let definitions = kind_of(&ResourceType::of::<CustomResourceDefinition>());
        let unlisted = match self.coverage.of(&definitions, "") {
            // People fetch the few CRDs that matter.
            Ok(Proof::Assumed) => Some(Failure::Unrecorded),
            other => other.err(),
        };
        discovery.failed.extend(unlisted.map(|failure| FailedGroup::any(failure.to_string())));

        let time = self.clock.time();
        let outdated =
            self.renewals.iter().filter(|(_, it)| self.clock.may_be_outdated(time, it.file, it.time, it.is_collected));
        self.lacks.extend(outdated.map(|(uid, _)| (uid.clone(), "its latest renewal".into())));
        let doubts = Doubts { is_timeless: time.is_none(), lacks: self.lacks };
        let extent = Extent { coverage: self.coverage, logs: self.logs, wants: RefCell::default() };
        Findings { discovery, store: self.store, time, doubts, extent }
    }

    fn types(&self) -> IndexMap<Kind, ResourceType> {
        let mut types: IndexMap<Kind, ResourceType> = BUILT_IN.iter().map(|ty| (kind_of(ty), ty.clone())).collect();
        let pairs = self.seen.keys().flat_map(|(group, _)| paired(group));
        for ty in self.defined.values().cloned().chain(pairs).chain(self.seen.values().cloned()) {
            types.entry(kind_of(&ty)).or_insert(ty);
        }
        for (plural, group) in self.mentioned() {
            if !types.values().any(|ty| ty.plural == plural && ty.group == group) {
                let ty = ResourceType { plural: plural.clone(), ..guessed(&format!("{group}/v1"), &plural, true) };
                types.insert(kind_of(&ty), ty);
            }
        }
        types
    }

    /// The custom types of which a namespace says that it still has objects, each as its plural and its group.
    fn mentioned(&self) -> IndexSet<(String, String)> {
        static REMAINING: LazyLock<Regex> = LazyLock::new(|| pattern(r"([a-z0-9]+)\.([a-z0-9-]+\.[a-z0-9.-]+) has \d"));
        let all = self.store.within(&kind_of(&ResourceType::of::<Namespace>()), "").into_iter();
        let mut found = IndexSet::new();
        for body in all.filter(|it| it.meta.deletion_timestamp.is_some()).map(|it| self.store.body(it)) {
            let said = body.items("status.conditions").iter().filter(|it| it["type"] == "NamespaceContentRemaining");
            found.extend(
                said.flat_map(|it| REMAINING.captures_iter(it.text("message"))).map(|it| (it[1].into(), it[2].into())),
            );
            found.truncate(MAX_MENTIONS);
        }
        found
    }
}
