//! What controllers delete for the finalizers of an object that goes. No owner reference shows any of it.

use std::collections::HashMap;
use std::rc::Rc;

use futures::future::join_all;

use super::links::{Link, is_tended};
use crate::inspect::controller::holdings::cleanups;
use crate::inspect::related::inventory::{Gap, Inventory};
use crate::inspect::related::managers::Managers;
use crate::inspect::related::within_reach;
use crate::inspect::{Case, View};
use crate::model::{Grade, Harm, HarmKind, Object};

/// `is_run` says which finalizers get to do their work.
pub async fn links(case: Case<'_>, is_run: impl Fn(&str) -> bool, down_to: Grade) -> Vec<Rc<Link>> {
    let (mut links, mut unknown) = (Vec::new(), Vec::new());
    for finalizer in cleanups(case.object).filter(|name| is_run(name)) {
        let inventory = Inventory::of(case, finalizer).await;
        let is_known = match &inventory {
            Some(inventory) => inventory.gap != Some(Gap::Absent),
            None => down_to == Grade::Will || case.entry(finalizer).is_some_and(|it| it.has_known_effect()),
        };
        unknown.extend((!is_known).then(|| format!("what the finalizer {finalizer} deletes")));
        links.extend(inventory.filter(|_| is_known).map(listed));
    }
    if !unknown.is_empty() && down_to == Grade::May {
        // An inventory tells better than a guess what its status lists, and in which cluster.
        let reach = if links.is_empty() { within_reach::of(case).await } else { Ok(Vec::new()) };
        let unread = format!("What {} may delete could not be read, and may hold data.", case.object);
        links.push(Link { grade: Grade::May, unknown, ..reach.map_or_else(|_| Link::unread(unread), Link::to) });
    }
    links.into_iter().map(Rc::new).chain(waiting_managers(case).await).collect()
}

fn listed(inventory: Rc<Inventory>) -> Link {
    let manager = inventory.manager.id().seen_from("");
    let mut link = Link::to(inventory.going().cloned());
    link.unknown.extend(inventory.hooks.iter().map(|it| format!("what {it} does")));
    let blind = match inventory.gap {
        Some(Gap::Unread) => Some(format!("What {manager} deletes could not all be read, and may hold data.")),
        Some(Gap::Elsewhere) => {
            link.unknown.push("what it deletes in another cluster".into());
            Some(format!("What {manager} deletes in another cluster cannot be seen from here, and may hold data."))
        }
        Some(Gap::Absent) | None => None,
    };
    link.harms.extend(blind.map(|sentence| Harm::new(HarmKind::Unread, sentence)));
    Link { inventory: Some(inventory), ..link }
}

/// By the UID of an object that is being deleted, the managers that go on to the rest once it has gone.
struct Waiting(HashMap<String, Vec<Rc<Link>>>);

async fn waiting_managers(case: Case<'_>) -> Vec<Rc<Link>> {
    if !case.object.is_deleting() {
        return Vec::new();
    }
    let work_out = async |view: &View<'_>| {
        let mut waiting: HashMap<String, Vec<Rc<Link>>> = HashMap::new();
        let managers = Managers::of(view).await;
        let deleting: Vec<Object> = view.all_whole(managers.all.iter().filter(|it| it.is_deleting())).await;
        let inventories = deleting.iter().map(|object| Inventory::all(Case { view, object }));
        for inventory in join_all(inventories).await.concat() {
            if inventory.rules.waits
                && inventory.deleting().next().is_some()
                && is_tended(view, &inventory.manager).await
            {
                let link = Rc::new(Link::to([inventory.manager.clone()]).after(view, inventory.deleting()).await);
                inventory.deleting().for_each(|it| waiting.entry(it.uid().into()).or_default().push(link.clone()));
            }
        }
        Waiting(waiting)
    };
    case.once("", work_out).await.0.get(case.object.uid()).cloned().unwrap_or_default()
}
