//! Whether the controller of each finalizer would be there to remove it.

use futures::future::join_all;

use super::findings::Findings;
use super::model::Cure;
use crate::client::Query;
use crate::inspect::controller::holdings::{Holding, Holdings, cleanups};
use crate::inspect::controller::supports::{self, Role, Support};
use crate::inspect::controller::{self, Controller};
use crate::inspect::holds::Deliberate;
use crate::inspect::related::users::{self, Guard};
use crate::inspect::{Case, View};
use crate::model::{Advice, Command, Lineage, Object, ObjectRef};
use crate::text::words::list;

pub async fn judge(view: &View<'_>, lineage: &Lineage) -> Findings {
    let (mut found, elsewhere) = tokio::join!(going(view, lineage), left_behind(view, lineage));
    found.extend(elsewhere);
    found
}

async fn going(view: &View<'_>, lineage: &Lineage) -> Findings {
    let held: Vec<&Object> = lineage.objects().filter(|it| cleanups(it).next().is_some()).collect();
    let read = view.reader.get_all(&Vec::from_iter(held.iter().map(|it| it.id()))).await;
    let held: Vec<Object> =
        held.into_iter().zip(read).filter_map(|(it, now)| now.unwrap_or(Some(it.clone()))).collect();
    let holdings = Holdings::of(view, &held).await;
    view.extend_unchecked(holdings.limit);
    let mut found = Findings::default();
    for part in join_all(holdings.all.iter().map(|holding| Box::pin(of_holding(view, holding, lineage)))).await {
        found.extend(part);
    }
    found
}

async fn of_holding(view: &View<'_>, holding: &Holding, lineage: &Lineage) -> Findings {
    let Holding { finalizer, controller, example, .. } = holding;
    view.extend_unchecked(holding.unchecked.iter().cloned());
    let example = Case { view, object: example };
    let (trouble, shared) =
        tokio::join!(trouble(example, finalizer, controller), supports::of_controller(example, controller, lineage));
    let mut found = Findings::default();
    for object in &holding.objects {
        let case = Case { view, object };
        let mut lost = [shared.clone(), supports::of_object(case, lineage).await].concat();
        lost.retain(|support| lineage.may_go_before(&support.object, object));
        lost.iter().for_each(|support| found.needs(object, &support.object));
        let (going, staying): (Vec<Object>, Vec<Object>) =
            users_of(case, finalizer).await.into_iter().partition(|it| lineage.has(it) || it.is_deleting());
        going.iter().for_each(|user| found.holds(user, object));

        if let Some((reason, advice)) = trouble.clone().or_else(|| on_purpose(case, finalizer)) {
            found.hang(object, Cure::Repair, &reason, advice);
        } else if !staying.is_empty() {
            let names = list(staying.iter().map(|user| user.id().seen_from(object.namespace())));
            let advice = Advice::new("Delete those first, or leave it out.", []);
            found.hang(object, Cure::Repair, &format!("it is still used by {names}"), [advice]);
        } else if let Some(loss) = loss(&lost, object.namespace()) {
            found.hang(object, Cure::Order, &format!("{loss}, with no order between them"), []);
        }
    }
    found
}

/// What keeps the controller from acting even now.
async fn trouble(case: Case<'_>, finalizer: &str, controller: &Controller) -> Option<(String, Option<Advice>)> {
    if let Some(outage) = controller.outage() {
        let reason = format!("{} {outage}, so nothing would remove the finalizer {finalizer}", controller.name);
        return Some((reason, controller.repair.clone()));
    }
    if controller.is_missing() {
        let advice = "Start or reinstall its controller. If that runs outside the cluster, say so in your catalogue.";
        return Some((
            format!("no controller for the finalizer {finalizer} is visible"),
            Some(Advice::new(advice, [])),
        ));
    }
    controller::missing_access(case, controller).await.map(|it| (it.summary, Some(it.advice)))
}

fn on_purpose(case: Case<'_>, finalizer: &str) -> Option<(String, Option<Advice>)> {
    match Deliberate::of(case.object, case.entry(finalizer).as_deref())? {
        Deliberate::Marked { key, fix } => {
            Some((format!("it is held on purpose, by {key}"), Some(Advice::new(fix, []))))
        }
        Deliberate::Paused(by) => {
            Some((format!("it is paused, by {by}"), Some(Advice::new("Let its controller resume first.", []))))
        }
        // Such a hold ends with its users, which may well be going too.
        _ => None,
    }
}

async fn users_of(case: Case<'_>, finalizer: &str) -> Vec<Object> {
    let found = match Guard::named(finalizer) {
        // A copy that is under way ends by itself.
        Some(Guard::SnapshotSource | Guard::ClaimSource) => return Vec::new(),
        Some(guard) => guard.users(case).await,
        None => users::before_cleanup(case, finalizer, case.entry(finalizer).as_deref()).await,
    };
    found.unwrap_or_default()
}

/// The gravest of the losses, in words.
fn loss(lost: &[Support], home: &str) -> Option<String> {
    let role = lost.iter().map(|support| support.role).min()?;
    let names = lost.iter().filter(|it| it.role == role).map(|it| it.object.id().seen_from(home));
    let names = list(indexmap::IndexSet::<String>::from_iter(names));
    Some(match role {
        Role::Workload => format!("the deletion also takes its controller, {names}"),
        Role::Account => format!("the deletion also takes its controller's account, {names}"),
        Role::Rights => format!("the deletion also takes its controller's rights, in {names}"),
        Role::Credentials => format!("the deletion also takes the credentials for its cleanup, {names}"),
        Role::Prerequisite => format!("the deletion also takes {names}, which its cleanup needs"),
        Role::Accessory => return None,
    })
}

/// The objects that stay, while their controller does not.
async fn left_behind(view: &View<'_>, lineage: &Lineage) -> Findings {
    let mut found = Findings::default();
    if !lineage.objects().any(|it| supports::may_be_one(&it.ty)) {
        return found;
    }
    let types: Vec<_> = view.reader.discovery.stored().cloned().collect();
    let scan = view
        .reader
        .scan(&types, &Query::default().sieved("with finalizers"), &|meta| !meta.finalizers.is_empty())
        .await;
    view.is_complete(&scan, "");
    let holdings = Holdings::of(view, scan.objects.iter().filter(|it| !lineage.has(it))).await;
    view.extend_unchecked(holdings.limit);
    let checks = holdings.all.iter().map(async |holding| {
        let example = Case { view, object: &holding.example };
        let shared = supports::of_controller(example, &holding.controller, lineage).await;
        let mut losses = vec![loss(&shared, ""); holding.objects.len()];
        // Only a Secret that goes can be the credentials which they name themselves.
        let has_secrets = lineage.objects().any(|it| it.ty.is_kind("", "Secret"));
        if has_secrets && losses[0].is_none() && !holding.example.ty.is_built_in() {
            let ids: Vec<ObjectRef> = holding.objects.iter().map(Object::id).collect();
            for (slot, read) in losses.iter_mut().zip(view.reader.get_all(&ids).await) {
                let Ok(Some(object)) = read else { continue };
                *slot = loss(&supports::of_object(Case { view, object: &object }, lineage).await, "");
            }
        }
        losses
    });
    for (holding, losses) in holdings.all.iter().zip(join_all(checks.map(Box::pin)).await) {
        let look = Command::new(["kubectl", "get", &holding.example.ty.kubectl_name(), "-A"]).within("");
        let advice = Advice::new("If these should go too, delete them first. If not, keep what they need.", [look]);
        for (object, loss) in holding.objects.iter().zip(losses) {
            loss.iter().for_each(|it| found.hang(object, Cure::Later, &it.replace(" also ", " "), [advice.clone()]));
        }
    }
    found
}
