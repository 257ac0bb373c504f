//! Reads across many types at once.

use std::cell::Cell;
use std::rc::Rc;

use futures::future::join_all;

use super::query::Query;
use super::reader::Reader;
use super::scan::Scan;
use crate::model::{Meta, Object, ResourceType};

impl Reader {
    pub async fn scan(&self, types: &[Rc<ResourceType>], query: &Query, keep: &dyn Fn(&Meta) -> bool) -> Scan {
        let query = query.clone().metadata();
        let done = Cell::new(0);
        let lists = types.iter().map(|ty| async {
            let is_wanted = |it: &&Object| ["", it.namespace()].contains(&&*query.namespace) && keep(&it.meta);
            let outline = if query.has_selector() { None } else { self.outline(ty).await };
            let listed = match outline {
                Some(all) => Ok(all.iter().filter(is_wanted).cloned().collect()),
                None => self.list_where(ty, &query, keep).await.map(|listed| listed.objects),
            };
            done.set(done.get() + 1);
            self.source.report_scan(done.get(), types.len());
            listed
        });
        let (mut objects, mut failures) = (Vec::new(), Vec::new());
        for (ty, listed) in types.iter().zip(join_all(lists).await) {
            match listed {
                Ok(listed) => objects.extend(listed),
                Err(failure) if self.is_type_gone(ty, &failure).await => {}
                Err(failure) => {
                    objects.extend(self.in_hand_where(ty, &query, keep));
                    failures.push((ty.clone(), failure));
                }
            }
        }
        Scan::new(objects, failures)
    }

    fn stored_types(&self, wanted: impl Fn(&ResourceType) -> bool) -> Vec<Rc<ResourceType>> {
        self.discovery.stored().filter(|ty| wanted(ty)).cloned().collect()
    }

    /// Everything in a namespace.
    pub async fn contents(&self, namespace: &str) -> Rc<Scan> {
        let scan = || async {
            Rc::new(
                self.scan(
                    &self.stored_types(|ty| ty.namespaced),
                    &Query { may_be_all_deleting: true, ..Query::within(namespace) },
                    &|_| true,
                )
                .await,
            )
        };
        self.scans.get(contents_key(namespace), scan).await
    }

    /// Whether `contents` costs nothing more.
    pub fn has_contents(&self, namespace: &str) -> bool {
        self.scans.has(&contents_key(namespace))
    }

    /// How many scans this view has started.
    pub fn scans_started(&self) -> usize {
        self.scans.len()
    }

    /// Takes a namespace's contents from a wider scan that kept all of them.
    pub fn adopt_contents(&self, namespace: &str, wider: &Scan) {
        let objects = wider.objects.iter().filter(|object| object.namespace() == namespace).cloned().collect();
        let failures = wider.failures.iter().filter(|(ty, _)| ty.namespaced).cloned().collect();
        self.scans.put(contents_key(namespace), Rc::new(Scan::new(objects, failures)));
    }

    /// The objects that have an owner: those of the cluster-scoped types or, with `namespaced`, those of the others.
    pub async fn owned_across_cluster(&self, namespaced: bool) -> Rc<Scan> {
        let scan = || async {
            let types = self.stored_types(|ty| ty.namespaced == namespaced);
            Rc::new(
                self.scan(&types, &Query::default().sieved("owned"), &|meta| !meta.owner_references.is_empty()).await,
            )
        };
        self.scans.get(format!("owned/{namespaced}"), scan).await
    }
}

fn contents_key(namespace: &str) -> String {
    format!("contents/{namespace}")
}
