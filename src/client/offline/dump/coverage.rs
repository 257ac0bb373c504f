//! Of which types, and in which namespaces, a dump has every object.

use std::collections::HashMap;

use crate::client::offline::store::{Kind, Store};
use crate::client::{Failure, Read};

/// Worst first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    /// It was asked for, and this is why it did not come.
    Refused(String),
    /// It is in a list, and nothing says what that was asked for.
    Assumed,
    Certain,
}

/// By namespace, which is empty for all of them.
#[derive(Default)]
pub struct Coverage(HashMap<Kind, HashMap<String, Proof>>);

impl Coverage {
    pub fn add(&mut self, kind: &Kind, namespace: &str, proof: Proof) {
        let known = self.0.entry(kind.clone()).or_default().entry(namespace.into()).or_insert(proof.clone());
        *known = proof.max(known.clone());
    }

    pub fn of(&self, kind: &Kind, namespace: &str) -> Read<&Proof> {
        match self.0.get(kind).and_then(|all| all.get("").max(all.get(namespace))) {
            None => Err(Failure::Unrecorded),
            Some(Proof::Refused(why)) => Err(Failure::Unavailable(why.clone())),
            Some(proof) => Ok(proof),
        }
    }

    /// Draws what follows from the list of namespaces.
    pub fn conclude(&mut self, store: &Store) {
        let kind = (String::new(), "Namespace".to_owned());
        let names = Vec::from_iter(store.within(&kind, "").into_iter().map(|it| it.meta.name.as_str()));
        match self.of(&kind, "") {
            Ok(Proof::Certain) if !names.is_empty() => {}
            // Objects whose namespace is not in such a list would look stranded.
            Ok(Proof::Assumed) if store.namespaces().iter().any(|it| store.find(&kind, "", it).is_none()) => {
                return drop(self.0.remove(&kind));
            }
            _ => return,
        }
        for all in self.0.values_mut() {
            if names.iter().all(|name| all.get(*name) == Some(&Proof::Certain)) {
                all.insert(String::new(), Proof::Certain);
            }
        }
    }
}
