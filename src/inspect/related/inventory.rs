//! What a manager's finalizer deletes, where the catalogue says how to tell.

use std::collections::HashSet;
use std::rc::Rc;

use futures::future::join_all;
use k8s_openapi::api::core::v1::{PersistentVolume, Secret};
use serde_json::Value;

use super::references::split_id;
use super::selection;
use crate::catalog::{self, Deletes};
use crate::client::{Hook, StoredRelease};
use crate::inspect::{Case, View, helm, why};
use crate::model::manifest::Named;
use crate::model::{Json, Object, ObjectRef, group_of};

/// Why an inventory may not be all that goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// Where the catalogue says to look, there is nothing.
    Absent,
    /// It deploys to a cluster that may not be this one.
    Elsewhere,
    Unread,
}

pub struct Inventory {
    pub manager: Object,
    /// Empty for the record of a release that Helm is uninstalling.
    pub finalizer: String,
    pub rules: Deletes,
    /// Each with its place in the order, in which the highest goes first.
    pub objects: Vec<(Object, i64)>,
    /// Those that it lists and leaves alone.
    pub spared: Vec<Object>,
    /// Those that it lists and that do not exist.
    pub gone: Vec<ObjectRef>,
    pub hooks: Vec<Hook>,
    pub gap: Option<Gap>,
}

/// An object that a manager names, before it is read.
struct Item {
    group: String,
    kind: String,
    namespace: String,
    name: String,
    order: i64,
    is_kept: bool,
}

impl Inventory {
    /// One for each of its finalizers that the catalogue knows to delete objects.
    pub async fn all(case: Case<'_>) -> Vec<Rc<Self>> {
        join_all(case.object.meta.finalizers.iter().map(|name| Self::of(case, name)))
            .await
            .into_iter()
            .flatten()
            .collect()
    }

    pub async fn of(case: Case<'_>, finalizer: &str) -> Option<Rc<Self>> {
        // Most objects are no managers, and finding that out must not take the whole catalogue.
        case.catalog.with_inventories().find(|it| catalog::fits(&it.name, finalizer))?;
        let entry = case.entry(finalizer)?;
        let (rules, key) = (entry.deletes.as_ref()?, format!("{}|{finalizer}", case.object.uid()));
        Some(case.once(&key, async |view| Self::read(view, case.object, finalizer, rules).await).await)
    }

    /// What a `helm uninstall` that is under way has yet to delete. None for any object but such a release's record.
    pub async fn of_uninstall(case: Case<'_>) -> Option<Self> {
        let release = helm::uninstalling(case.object)?;
        let mut found = Self::empty(case.object, "", &Deletes::default());
        let items = found.released(&case, case.object.namespace(), release).await;
        let listed = found.find(&case, items.unwrap_or_default(), true).await.into_iter();
        let due = listed.filter(|(object, _, is_kept)| !is_kept && !object.is_deleting());
        Some(Self { objects: due.map(|(object, order, _)| (object, order)).collect(), ..found })
    }

    fn empty(manager: &Object, finalizer: &str, rules: &Deletes) -> Self {
        let (objects, spared, gone, hooks) = Default::default();
        Self {
            manager: manager.clone(),
            finalizer: finalizer.into(),
            rules: rules.clone(),
            objects,
            spared,
            gone,
            hooks,
            gap: None,
        }
    }

    /// Whether something is left to delete, here or out of sight.
    pub fn has_any(&self) -> bool {
        !self.objects.is_empty() || self.gap >= Some(Gap::Elsewhere)
    }

    pub fn going(&self) -> impl Iterator<Item = &Object> {
        self.objects.iter().map(|(object, _)| object)
    }

    /// Those whose data goes whatever their reclaim policy is.
    pub fn wiped_volumes(&self) -> impl Iterator<Item = &Object> {
        self.going().filter(|it| self.rules.wipes_volumes && it.ty.is::<PersistentVolume>())
    }

    /// Those that are being deleted, and so may be what the manager waits for.
    pub fn deleting(&self) -> impl Iterator<Item = &Object> {
        self.going().chain(self.spared.iter().filter(|_| self.rules.waits)).filter(|it| it.is_deleting())
    }

    async fn read(view: &View<'_>, manager: &Object, finalizer: &str, rules: &Deletes) -> Self {
        match &view.whole(manager).await {
            Ok(Some(manager)) if !rules.unless.iter().any(|it| it.holds_for(manager)) => {
                let mut found = Self::empty(manager, finalizer, rules);
                found.fill(Case { view, object: manager }, rules).await;
                found
            }
            Ok(_) => Self::empty(manager, finalizer, rules),
            Err(_) => Self { gap: Some(Gap::Unread), ..Self::empty(manager, finalizer, rules) },
        }
    }

    async fn fill(&mut self, case: Case<'_>, rules: &Deletes) {
        let manager = case.object;
        let is_local = rules.local.is_empty() || rules.local.iter().any(|it| it.holds_for(manager));
        if !is_local {
            self.note(Gap::Elsewhere);
            // Only its own mark could show that an object here is more than a namesake.
            if rules.tracking.is_none() {
                return;
            }
        }
        let lists = Vec::from_iter(rules.lists.iter().map(|field| manager.at(field)).filter(|it| !it.is_null()));
        let entries = lists.iter().flat_map(|it| it.as_array().map_or(std::slice::from_ref(*it), Vec::as_slice));
        let mut items = Vec::from_iter(entries.filter_map(|it| Item::listed(it, &rules.order, manager.namespace())));
        let released = match rules.helm_release.as_ref().and_then(|it| it.of(manager)) {
            Some((namespace, name)) => self.released(&case, &namespace, &name).await,
            None => None,
        };
        let selected = join_all(rules.selects.iter().map(|it| selection::of(case, it))).await;
        if selected.iter().any(Result::is_err) {
            self.note(Gap::Unread);
        }
        let selected = Vec::from_iter(selected.into_iter().flatten().flatten().map(|it| (it, 0, false)));
        if lists.is_empty() && released.is_none() && selected.is_empty() {
            self.note(Gap::Absent);
        }
        items.extend(released.unwrap_or_default());

        let mut seen = HashSet::from([manager.uid().to_owned()]);
        for (object, order, is_kept) in [self.find(&case, items, is_local).await, selected].concat() {
            if !rules.tracking.as_ref().and_then(|it| it.claims(&object, manager)).unwrap_or(is_local)
                || !seen.insert(object.uid().into())
            {
                continue;
            }
            match is_kept || rules.spares.iter().any(|it| it.covers(&object)) {
                true => self.spared.push(object),
                false => self.objects.push((object, order)),
            }
        }
    }

    fn note(&mut self, gap: Gap) {
        self.gap = self.gap.max(Some(gap));
    }

    /// None where there is no release to go by.
    async fn released(&mut self, view: &View<'_>, namespace: &str, name: &str) -> Option<Vec<Item>> {
        let reason = match view.reader.helm_release(namespace, name).await.transpose()? {
            Ok(stored) if stored.is_uninstalled() => return Some(Vec::new()),
            Ok(StoredRelease { release: Ok(release), .. }) => {
                self.hooks = release.hooks;
                return Some(release.objects.into_iter().map(|it| Item::released(it, &release.namespace)).collect());
            }
            Ok(StoredRelease { release: Err(reason), .. }) => reason,
            Err(failure) => why(&failure),
        };
        view.not_checked(format!("read the Helm release {name} in namespace {namespace}"), reason);
        self.note(Gap::Unread);
        None
    }

    /// Those of the items that exist, each with its order and whether it is kept.
    async fn find(&mut self, view: &View<'_>, items: Vec<Item>, is_local: bool) -> Vec<(Object, i64, bool)> {
        let discovery = &view.reader.discovery;
        let mut wanted: Vec<(ObjectRef, Item)> = Vec::new();
        for item in items {
            match (discovery.of_kind(&item.group, &item.kind), discovery.failure_of(&item.group)) {
                (Some(ty), _) => wanted.push((ObjectRef::new(ty, &item.namespace, &item.name), item)),
                (None, Some(failed)) => {
                    view.not_checked(format!("list the types of {}/{}", failed.group, failed.version), &failed.why);
                    self.note(Gap::Unread);
                }
                (None, None) => {}
            }
        }
        // Opt-outs are annotations, which a scan drops. A Secret's values are none of this tool's business.
        let is_secret = |id: &ObjectRef| id.ty.is::<Secret>();
        let others = Vec::from_iter(wanted.iter().map(|(id, _)| id.clone()).filter(|id| !is_secret(id)));
        let secrets = wanted.iter().filter(|(id, _)| is_secret(id)).map(|(id, _)| view.reader.get_metadata(id));
        tokio::join!(view.reader.get_all(&others), join_all(secrets));
        let mut found = Vec::new();
        for (id, item) in wanted {
            match if is_secret(&id) { view.get_metadata(&id).await } else { view.get(&id).await } {
                Ok(Some(object)) => found.push((object, item.order, item.is_kept)),
                Ok(None) => self.gone.extend((is_local && !item.is_kept).then_some(id)),
                Err(_) => self.note(Gap::Unread),
            }
        }
        found
    }
}

impl Item {
    /// From a reference with a kind and a name, or from an `id` of the form `NAMESPACE_NAME_GROUP_KIND`.
    fn listed(entry: &Value, order: &str, home: &str) -> Option<Self> {
        let groups = [entry.text("group"), entry.text("apiGroup"), group_of(entry.text("apiVersion"))];
        let group = groups.into_iter().find(|it| !it.is_empty()).unwrap_or_default();
        let [namespace, name, group, kind] = match entry.text("kind") {
            "" => split_id(entry.text("id"))?,
            kind => [entry.text("namespace"), entry.text("name"), group, kind].map(str::to_owned),
        };
        let (namespace, order) = (or_home(&namespace, home), entry.number(order).unwrap_or_default());
        Some(Self { group, kind, namespace, name, order, is_kept: false })
    }

    fn released(Named { api_version, kind, namespace, name, is_kept }: Named, home: &str) -> Self {
        Self {
            group: group_of(&api_version).into(),
            kind,
            namespace: or_home(&namespace, home),
            name,
            order: 0,
            is_kept,
        }
    }
}

fn or_home(namespace: &str, home: &str) -> String {
    if namespace.is_empty() { home } else { namespace }.into()
}
