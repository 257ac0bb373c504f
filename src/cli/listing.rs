//! Finds what is being deleted, and lists it.

use super::exit::Exit;
use super::invocation::{Invocation, is_alarming};
use crate::client::Query;
use crate::diagnose::{Absence, DryRunResults, examine_all};
use crate::error::Result;
use crate::inspect::{Purpose, Sweep, select, sweep};
use crate::model::{Blocker, Diagnosis, Hold, Object, ObjectRef, ResourceType, group_by};
use crate::release::screen::listing_screen;
use crate::release::{Item, Session};
use std::rc::Rc;

impl Invocation<'_> {
    /// What is being deleted among these types, by the flags that narrow it.
    pub async fn find(&self, types: &[Rc<ResourceType>]) -> Result<Sweep> {
        let Self { terminal, session: Session { reader, server, .. }, .. } = *self;
        let is_cluster_scoped = !types.is_empty() && types.iter().all(|ty| !ty.namespaced);
        let namespace = if self.args.all_namespaces || is_cluster_scoped { "" } else { &self.place.namespace };
        self.show_heading(&match namespace {
            _ if is_cluster_scoped => String::new(),
            "" => "all namespaces".into(),
            namespace => format!("namespace {namespace}"),
        });
        let _spinner = terminal.spinner("Looking at the cluster");
        let query = Query::within(namespace).labels(self.args.selector.clone().unwrap_or_default());
        let query = Query { field_selector: self.args.field_selector.clone().unwrap_or_default(), ..query };
        let wants_all = self.args.forecast || self.args.rescue;
        let found = if wants_all { select(reader, types, &query).await } else { sweep(reader, types, &query).await };
        let mut found = found.map_err(|failure| failure.into_error("list objects", server))?;
        let cluster = self.session.cluster(reader, Purpose::Listing);
        if found.objects.is_empty() && !namespace.is_empty() && matches!(cluster.namespace(namespace).await, Ok(None)) {
            terminal.warn(&format!("there is no namespace {namespace}. Check -n and --context."));
        }
        let age = |object: &Object| object.deletion_began().map(|began| cluster.since(began));
        found.objects.retain(|object| age(object).is_none_or(|age| Some(age) >= self.args.older_than));
        Ok(found)
    }

    /// Those that a listing would show under `--cause`. Where no type was given, a namespace or the like that also
    /// waits for something else is left out, or it would bring that into the plan.
    pub async fn with_cause(&self, ids: Vec<ObjectRef>, is_typeless: bool) -> Vec<ObjectRef> {
        let Some(cause) = &self.args.cause else { return ids };
        let cluster = self.session.cluster(self.session.reader, Purpose::Listing);
        let diagnoses = examine_all(&cluster, &ids, Absence::Expected, &DryRunResults::default()).await;
        // One that could not be read stays, so that its error is reported.
        let pairs = ids.into_iter().zip(diagnoses);
        let fits = |it: &Diagnosis| cause.fits(it) && !(is_typeless && has_other_causes(it));
        pairs.filter(|(_, found)| found.as_ref().map_or(true, fits)).map(|(id, _)| id).collect()
    }

    pub async fn list(&self, types: &[Rc<ResourceType>]) -> Result<Exit> {
        let Self { terminal, style, session: Session { reader, .. }, .. } = *self;
        let Sweep { objects, unchecked } = self.find(types).await?;
        let spinner = terminal.spinner("Looking at the cluster");
        let ids: Vec<ObjectRef> = objects.iter().map(Object::id).collect();
        let cluster = self.session.cluster(reader, Purpose::Listing);
        let mut items: Vec<Item> = Vec::new();
        for (object, diagnosis) in
            objects.iter().zip(examine_all(&cluster, &ids, Absence::Expected, &DryRunResults::default()).await)
        {
            let diagnosis = diagnosis.unwrap_or_else(|failure| Diagnosis {
                age: object.deletion_began().map(|began| cluster.since(began)),
                ..crate::diagnose::unreadable(&object.id(), &failure)
            });
            // Since the scan, an object can have gone, or turn out to be in a namespace that is merely new.
            let is_listed = diagnosis.is_deleting() || !diagnosis.reason.is_empty();
            if is_listed && self.args.cause.as_ref().is_none_or(|cause| cause.fits(&diagnosis)) {
                items.push(Item::explained(diagnosis));
            }
        }
        drop(spinner);
        let nothing = match self.args.older_than {
            Some(age) => format!("Nothing has been deleting for {} or longer", crate::text::words::span(age)),
            None => "Nothing is being deleted".into(),
        };
        terminal.tell(&listing_screen(
            style,
            &items.iter().map(|item| &item.diagnosis).collect::<Vec<_>>(),
            &unchecked,
            if self.args.all_namespaces { "" } else { &self.place.namespace },
            &nothing,
        ));
        for (_, flag) in
            [(self.args.yes, "--yes"), (self.args.repair, "--repair")].iter().filter(|(is_given, _)| *is_given)
        {
            terminal.warn(&format!(
                "a listing changes nothing, so {flag} has no effect. Name the objects, or add TYPE --all."
            ));
        }
        self.print(&items, &unchecked, || self.report(&items, &unchecked, None));
        // A check that could not look everywhere must not report that all is well.
        let is_alarming = !unchecked.is_empty() || items.iter().any(is_alarming);
        Ok(if self.args.exit_code && is_alarming { Exit::StillThere } else { Exit::Success })
    }
}

fn has_other_causes(diagnosis: &Diagnosis) -> bool {
    let Some(root) = diagnosis.root_cause() else { return false };
    let is_cause = |it: &&Blocker| !matches!(it.hold, Hold::Chain | Hold::Blameless) && it.object != diagnosis.object;
    let by_object = group_by(diagnosis.all_blockers().filter(is_cause), |it| &it.object.uid);
    by_object.iter().any(|locks| locks.iter().all(|lock| lock.key.id() != root.key.id()))
}
