//! `--helm-release`: the objects that a release's stored manifest names.

use super::invocation::Invocation;
use crate::client::{Release, StoredRelease};
use crate::error::{Error, Result};
use crate::model::Object;
use crate::text::words::list;

impl Invocation<'_> {
    /// With its record. None where it is missing and may be.
    pub async fn stored_release(&self, name: &str) -> Result<Option<(Object, Release)>> {
        let (reader, namespace) = (self.session.reader, &self.place.namespace);
        let what = format!("read the Helm release {name} in namespace {namespace}");
        let stored =
            reader.helm_release(namespace, name).await.map_err(|why| why.into_error(&what, self.session.server))?;
        match stored {
            Some(stored) if stored.is_uninstalled() && self.args.forecast => {
                Err(Error::new(format!("the Helm release {name} is uninstalled already, and only its history is left"))
                    .hint("Without --forecast, this shows what is left of its objects."))
            }
            Some(StoredRelease { record, release: Ok(release) }) => Ok(Some((record, release))),
            Some(StoredRelease { record, release: Err(why) }) => {
                Err(Error::new(format!("cannot {what}, from {record}: {why}"))
                    .hint("Name its objects instead, or give the chart's output to -f."))
            }
            None if self.args.ignore_not_found => Ok(None),
            None => {
                let releases = reader.helm_release_names(namespace).await;
                let others = Some(list(&releases)).filter(|it| !it.is_empty());
                let others = others.map_or("Check -n and --context.".into(), |names| format!("It has {names}."));
                Err(Error::new(format!("not found: the Helm release {name} in namespace {namespace}")).hint(format!(
                    "{others} Helm drops the record when an uninstall ends. To see what hangs since: kubectl unstick -n {namespace}"
                )))
            }
        }
    }
}
