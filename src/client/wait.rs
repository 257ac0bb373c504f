//! Waits for objects to leave the cluster.

use std::cell::RefCell;
use std::collections::HashSet;
use std::time::Duration;

use futures::future::join_all;
use tokio::time::{sleep, timeout};

use super::failure::Read;
use super::query::Query;
use super::reader::{CROWD, Reader};
use crate::model::{ObjectRef, group_by};

/// The pace where watching is forbidden or keeps breaking.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A watch is a connection where the server speaks only HTTP/1.1, so their number is bounded.
const MAX_WATCHES: usize = 16;

impl Reader {
    /// The UIDs of those that a fresh read no longer finds, as soon as that is all of them, or after `patience`.
    /// Each is read at least once.
    pub async fn wait_until_gone(&self, objects: &[ObjectRef], patience: Duration) -> HashSet<String> {
        self.source.recorder().filter(|_| !objects.is_empty()).inspect(|recorder| recorder.close());
        let gone = RefCell::new(HashSet::new());
        let places = group_by(objects, |id| id.ty.path(&id.namespace));
        let waits = places.iter().enumerate().map(|(position, place)| {
            let gone = &gone;
            async move {
                let mut version = self.look(place, gone).await;
                let remains = || place.iter().any(|id| !gone.borrow().contains(&id.uid));
                let follow = async {
                    while remains() && position < MAX_WATCHES {
                        let ended_in_deletion = match &version {
                            Ok(version) => self.watch(place, version, gone).await,
                            Err(_) => false,
                        };
                        if !ended_in_deletion {
                            sleep(POLL_INTERVAL).await;
                        }
                        version = self.look(place, gone).await;
                    }
                    if remains() {
                        std::future::pending::<()>().await;
                    }
                };
                // Running out of patience is an ordinary end.
                let _ = timeout(patience, follow).await;
            }
        });
        join_all(waits).await;
        gone.into_inner()
    }

    /// Adds the absent to `gone`. Returns the version to watch from, which is empty for "now, with what exists".
    async fn look(&self, place: &[&ObjectRef], gone: &RefCell<HashSet<String>>) -> Read<String> {
        let fresh = self.afresh();
        if place.len() > CROWD {
            let wanted: HashSet<&str> = place.iter().map(|id| id.uid.as_str()).collect();
            let query = Query::within(&place[0].namespace).metadata();
            if let Ok(listed) = fresh.list_where(&place[0].ty, &query, &|meta| wanted.contains(meta.uid.as_str())).await
            {
                let present: HashSet<&str> = listed.objects.iter().map(|object| object.uid()).collect();
                gone.borrow_mut().extend(wanted.difference(&present).map(|uid| (*uid).to_owned()));
                return Ok(listed.resource_version);
            }
        }
        for (id, found) in place.iter().zip(join_all(place.iter().map(|id| fresh.get_same(id))).await) {
            if let Ok(None) = found {
                gone.borrow_mut().insert(id.uid.clone());
            }
        }
        Ok(String::new())
    }

    /// Returns true once it has seen every remaining object deleted, and false if the watch broke.
    async fn watch(&self, place: &[&ObjectRef], version: &str, gone: &RefCell<HashSet<String>>) -> bool {
        let mut query = Query::within(&place[0].namespace);
        if let [only] = place {
            query = query.field("metadata.name", &only.name);
        }
        let Ok(watch) = self.source.watch(&place[0].ty, &query, version).await else { return false };
        if version.is_empty() {
            // What went between the last look and the start of the watch gets no event.
            let _ = self.look(place, gone).await;
        }
        let awaited = place.iter().map(|id| id.uid.as_str()).filter(|uid| !gone.borrow().contains(*uid)).collect();
        watch.sees_deleted(awaited).await
    }
}
