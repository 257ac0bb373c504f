//! Puts a deletion in an order in which nothing goes before what needs it.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::model::{Precedence, Wave};
use crate::inspect::controller::holdings::cleanups;
use crate::model::{Command, Lineage, Object, ObjectRef, group_by, is_container, unique};
use crate::output::names;
use crate::text::words::list;

/// cmd takes a line of 8,191 characters.
const NAME_BYTES_IN_COMMAND: usize = 4000;

type Edge<'a> = (&'a str, &'a str);

/// Stands between the custom resources and all else, so that their number does not multiply the edges.
const BARRIER: &str = "";

/// `additions` are deleted too, though they are not in the lineage. `last` takes all that need not go before anything.
/// Fails with the objects that need each other gone.
pub fn waves(
    lineage: &Lineage,
    precedences: &[Precedence],
    additions: &[Object],
    last: Option<Wave>,
) -> Result<Vec<Wave>, Vec<ObjectRef>> {
    let objects: IndexMap<&str, &Object> = lineage.objects().chain(additions).map(|it| (it.uid(), it)).collect();
    let is_inside_a_root =
        |it: &Object| lineage.parents(it.uid()).any(|up| is_container(up) && lineage.is_root(up.uid()));
    let roots = lineage.objects().filter(|it| lineage.is_root(it.uid()) && !is_inside_a_root(it));
    let mut order = Order {
        lineage,
        objects,
        named: roots.chain(additions).map(Object::uid).collect(),
        edges: IndexSet::new(),
        needy: HashSet::new(),
    };
    // Naming one more object can make further precedences matter.
    loop {
        let before = (order.named.len(), order.edges.len());
        precedences.iter().for_each(|precedence| order.heed(precedence));
        if before == (order.named.len(), order.edges.len()) {
            break;
        }
    }
    order.add_natural_edges();
    order.put_cleanups_first();
    let early: HashSet<&str> = order.edges.iter().map(|(first, _)| *first).collect();
    // Helm fails on a manifest whose types have gone.
    let is_left_to_last = |it: &Object| {
        last.is_some() && lineage.has(it) && (!early.contains(it.uid()) || it.ty.is::<CustomResourceDefinition>())
    };
    let mut by_level: BTreeMap<usize, Vec<&Object>> = BTreeMap::new();
    let levels = order.levels()?;
    for object in order.objects.values().filter(|it| order.named.contains(it.uid()) && !is_left_to_last(it)) {
        by_level.entry(levels[object.uid()]).or_default().push(object);
    }
    let wave = |mut objects: Vec<&Object>| {
        // One without a finalizer goes at once, and may be what would make the others again.
        objects.sort_by_key(|it| !it.ty.is_built_in() && !it.meta.finalizers.is_empty());
        let places = group_by(&objects, |it| it.ty.path(it.namespace()));
        Wave {
            summary: summary(&objects, lineage, &early),
            commands: places.iter().flat_map(|same| commands(same)).collect(),
        }
    };
    Ok(by_level.into_values().map(wave).chain(last).collect())
}

/// `early` are the UIDs of those that must go before something else.
fn summary(objects: &[&Object], lineage: &Lineage, early: &HashSet<&str>) -> String {
    let ids = Vec::from_iter(objects.iter().map(|it| it.id()));
    let is_needy = objects.iter().any(|it| early.contains(it.uid()) && !it.meta.finalizers.is_empty());
    let why = if is_needy { ", while all that the cleanup needs is still there" } else { "" };
    let mut summary = format!("Delete {}{why}.", names::counted(&Vec::from_iter(&ids)));
    let additions = list(objects.iter().filter(|it| !lineage.has(it)));
    if !additions.is_empty() {
        summary += &format!(" You did not name {additions}, but it must not outlive its backend.");
    }
    let managers = objects.iter().filter_map(|it| lineage.manager_above(it)).filter(|it| !early.contains(it.uid()));
    let managers = list(unique(managers.cloned()));
    if !managers.is_empty() {
        summary += &format!(" First stop the syncing of {managers}, which may create them again.");
    }
    summary
}

struct Order<'a> {
    lineage: &'a Lineage,
    objects: IndexMap<&'a str, &'a Object>,
    /// The objects that get a command. The rest go with these.
    named: HashSet<&'a str>,
    edges: IndexSet<Edge<'a>>,
    /// Those that would lose something that they need.
    needy: HashSet<&'a str>,
}

impl<'a> Order<'a> {
    fn heed(&mut self, precedence: &Precedence) {
        let (Precedence::Needs(first, then) | Precedence::Holds(first, then)) = precedence;
        let (Some(&first), Some(&then)) = (self.objects.get(first.as_str()), self.objects.get(then.as_str())) else {
            return;
        };
        if let Precedence::Needs(..) = precedence {
            let takers = self.takers(then, first);
            // Its owner would make it again, so that goes first, unless it takes the very thing that is needed.
            let owner = self.top_owner(first);
            self.named.extend([first.uid()].into_iter().chain((!takers.contains(&owner.uid())).then_some(owner.uid())));
            self.needy.insert(first.uid());
            self.edges.extend(takers.into_iter().map(|taker| (first.uid(), taker)));
        } else {
            // A namespace or a CRD waits for what is in it.
            let waiters = self.lineage.parents(then.uid()).filter(|it| is_container(it)).chain([then]);
            let line: Vec<&str> = self.lineage.ancestry(first, |_| true).iter().map(|it| it.uid()).collect();
            let is_at_risk =
                |it: &&Object| self.named.contains(it.uid()) && !(is_container(it) && line.contains(&it.uid()));
            let owner = self.top_owner(first).uid();
            for waiter in Vec::from_iter(waiters.filter(is_at_risk)).into_iter().filter(|it| it.uid() != owner) {
                self.named.insert(owner);
                self.edges.insert((owner, waiter.uid()));
            }
        }
    }

    /// The commands that would take `object` away while `holder` is still there.
    fn takers(&self, object: &'a Object, holder: &Object) -> Vec<&'a str> {
        self.lineage
            .takers(object, holder)
            .into_iter()
            .map(Object::uid)
            .filter(|uid| self.named.contains(uid))
            .collect()
    }

    fn top_owner(&self, object: &'a Object) -> &'a Object {
        self.lineage.ancestry(object, |it| !is_container(it)).last().copied().unwrap_or(object)
    }

    /// Owners before their dependents, and contents before what contains them, where nothing speaks against that.
    fn add_natural_edges(&mut self) {
        let named: Vec<&Object> = self.objects.values().copied().filter(|it| self.named.contains(it.uid())).collect();
        for object in named {
            let owners = self.lineage.ancestry(object, |it| !is_container(it)).into_iter().skip(1);
            let containers = self.lineage.parents(object.uid()).filter(|it| is_container(it));
            let edges = owners.map(|it| (it.uid(), object.uid())).chain(containers.map(|it| (object.uid(), it.uid())));
            for (first, then) in Vec::from_iter(edges) {
                let is_due = self.named.contains(first) && self.named.contains(then);
                if is_due && !self.edges.contains(&(first, then)) && !self.leads(then, first) {
                    self.edges.insert((first, then));
                }
            }
        }
    }

    /// What a controller needs cannot all be seen. So where it is known to lose something, its custom resources go
    /// first and alone, with the others of their types.
    fn put_cleanups_first(&mut self) {
        let needy = self.needy.iter().map(|uid| self.objects[uid]);
        let needy = needy.filter(|it| !it.ty.is_built_in() && cleanups(it).next().is_some());
        let types: HashSet<String> = needy.map(|it| it.ty.qualified()).collect();
        let is_one = |it: &&Object| {
            types.contains(&it.ty.qualified())
                && (self.named.contains(it.uid()) || self.top_owner(it).uid() == it.uid())
        };
        let cleaned: Vec<&'a str> = self.objects.values().copied().filter(is_one).map(Object::uid).collect();
        if cleaned.is_empty() {
            return;
        }
        let mut before: HashSet<&str> = cleaned.iter().copied().collect();
        loop {
            let earlier = self.edges.iter().filter(|(first, then)| before.contains(then) && !before.contains(first));
            let earlier = Vec::from_iter(earlier.map(|(first, _)| *first));
            if earlier.is_empty() {
                break;
            }
            before.extend(earlier);
        }
        let later = Vec::from_iter(self.named.difference(&before).map(|uid| (BARRIER, *uid)));
        self.edges.extend(
            cleaned.iter().filter(|_| !later.is_empty()).map(|uid| (*uid, BARRIER)).chain(later.iter().copied()),
        );
        self.named.extend(cleaned.into_iter().chain([BARRIER]));
    }

    fn leads(&self, from: &'a str, to: &str) -> bool {
        let mut reached = IndexSet::from([from]);
        let mut position = 0;
        while let Some(&uid) = reached.get_index(position) {
            reached.extend(self.edges.iter().filter(|(first, _)| *first == uid).map(|(_, then)| *then));
            position += 1;
        }
        reached.contains(to)
    }

    fn levels(&self) -> Result<HashMap<&'a str, usize>, Vec<ObjectRef>> {
        let (mut levels, mut left) = (HashMap::new(), self.named.clone());
        for level in 0.. {
            let waiting: HashSet<&str> =
                self.edges.iter().filter(|(first, _)| left.contains(first)).map(|(_, then)| *then).collect();
            let free: Vec<&str> = left.difference(&waiting).copied().collect();
            if free.is_empty() {
                break;
            }
            left = waiting;
            levels.extend(free.into_iter().map(|uid| (uid, level)));
        }
        let is_in_a_circle =
            |uid: &'a str| self.edges.iter().any(|(first, then)| *first == uid && self.leads(then, uid));
        let circle = self.objects.values().filter(|it| left.contains(it.uid()) && is_in_a_circle(it.uid()));
        if left.is_empty() { Ok(levels) } else { Err(circle.map(|it| it.id()).collect()) }
    }
}

/// For objects of one type in one namespace. kubectl waits until they have gone.
fn commands(same: &[&&Object]) -> Vec<Command> {
    let longest = same.iter().map(|it| it.name().len()).max().unwrap_or_default();
    let command = |objects: &[&&Object]| {
        let (start, ty) = (Command::new(["kubectl", "delete"]), objects[0].ty.kubectl_name());
        // A name that starts with a dash would be read as a flag.
        let named = match objects.iter().any(|it| it.name().starts_with('-')) {
            true => start.args(objects.iter().map(|it| format!("{ty}/{}", it.name()))),
            false => start.args([ty]).args(objects.iter().map(|it| it.name())),
        };
        named.within(objects[0].namespace()).args(["--ignore-not-found"])
    };
    same.chunks((NAME_BYTES_IN_COMMAND / (longest + 1)).max(1)).map(command).collect()
}
