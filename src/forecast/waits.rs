//! What Kubernetes itself would wait for: a kubelet, the users of a claim, the contents of a namespace.

use std::collections::{HashMap, HashSet};

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim, Pod};

use super::findings::Findings;
use super::model::{Cure, Precedence};
use crate::diagnose::rule::YOUNG;
use crate::diagnose::walker;
use crate::inspect::nodes::host::Host;
use crate::inspect::storage::{self, stores};
use crate::inspect::{Case, View, pods};
use crate::model::{Advice, Command, Hold, Json, Lineage, Object, ObjectRef, group_by, is_container, lead};
use crate::text::words::list;

pub async fn judge(view: &View<'_>, lineage: &Lineage) -> Findings {
    let is_one =
        |it: &&Object| it.ty.is::<Pod>() || it.ty.is::<PersistentVolumeClaim>() || it.ty.is::<PersistentVolume>();
    let ids: Vec<ObjectRef> = lineage.objects().filter(is_one).map(Object::id).collect();
    let mut found = Findings::default();
    let read = view.reader.get_all(&ids).await;
    let hosts = read.iter().flatten().flatten().filter(|it| it.ty.is::<Pod>()).map(|pod| Host::of(view, pod));
    futures::future::join_all(hosts).await;
    for (id, object) in ids.iter().zip(read) {
        match object {
            Ok(Some(object)) if id.ty.is::<Pod>() => pod(Case { view, object: &object }, lineage, &mut found).await,
            Ok(Some(object)) => storage(Case { view, object: &object }, lineage, &mut found).await,
            Ok(None) => {}
            Err(failure) => view.failed("get", &id.ty, &id.namespace, &failure),
        }
    }
    found
}

async fn pod(case: Case<'_>, lineage: &Lineage, found: &mut Findings) {
    let host = Host::of(&case, case.object).await;
    // Kubernetes clears the pods of a node that is fenced or deleted.
    let Host::Down { node, .. } = &host else { return };
    if lineage.has(node) {
        found.holds(node, case.object);
    } else if !host.is_fenced() && !pods::is_finished(case.object) {
        let advice = "Bring the node back or, if its machine is off, fence it:";
        let advice = Advice::new(advice, [Command::unstick(&node.id()).args(["--repair"])]);
        let reason = format!("node {} is down, so no kubelet would confirm that it has stopped", node.name());
        found.hang(case.object, Cure::Repair, &reason, [advice]);
    }
}

async fn storage(case: Case<'_>, lineage: &Lineage, found: &mut Findings) {
    let object = case.object;
    let (users, reason, advice) = if object.ty.is::<PersistentVolumeClaim>() {
        let users = storage::pods_using(&case, object).await.unwrap_or_default();
        (users, "it is still used by", "Delete those pods first, through what owns them, or leave the claim out.")
    } else if object.text("status.phase") == "Bound" {
        let claim = stores::user_of(&case, object).await.ok().flatten();
        (Vec::from_iter(claim), "it is still bound to", "Delete that claim first, or leave the volume out.")
    } else {
        return;
    };
    let is_leaving =
        |user: &Object| case.age_of(user).is_some_and(|age| age < user.grace_period().saturating_add(YOUNG));
    let (going, staying): (Vec<Object>, Vec<Object>) =
        users.into_iter().partition(|user| lineage.has(user) || is_leaving(user));
    going.iter().for_each(|user| found.holds(user, object));
    if !staying.is_empty() {
        let names = list(staying.iter().map(|user| user.id().seen_from(object.namespace())));
        found.hang(object, Cure::Repair, &format!("{reason} {names}"), [Advice::new(advice, [])]);
    }
}

/// What is being deleted already gets the ordinary diagnosis, which sees errors that no forecast can.
pub async fn add_stuck(view: &View<'_>, lineage: &Lineage, found: &mut Findings) {
    let known: HashSet<String> = found.hangs.iter().map(|hang| hang.object.uid.clone()).collect();
    let pending = lineage.objects().filter(|it| it.is_deleting() && !is_container(it) && !known.contains(it.uid()));
    let blockers = walker::beside(view, pending.cloned().collect()).await;
    for locks in group_by(blockers, |lock| lock.object.uid.clone()) {
        let (Some(object), Some(leader)) = (lineage.get(&locks[0].object.uid), lead(&locks)) else { continue };
        let is_resolved = lineage.get(&leader.object.uid).is_some_and(|it| !it.is_deleting());
        if matches!(leader.hold, Hold::Stuck | Hold::Protected) && !is_resolved {
            let advice = Advice::new("See what holds it:", [Command::unstick(&object.id())]);
            found.hang(object, Cure::Repair, &format!("it hangs already, since {}", leader.summary), [advice]);
        }
    }
}

/// Whatever waits for something that hangs, hangs too.
pub fn add_indirect(lineage: &Lineage, found: &mut Findings) {
    let direct = found.hangs.iter().filter(|hang| hang.cure != Cure::Later);
    let mut hanging: indexmap::IndexSet<String> = direct.map(|hang| hang.object.uid.clone()).collect();
    let mut waiting: HashMap<&str, Vec<&Object>> = HashMap::new();
    let precedences = found.precedences.clone();
    for precedence in &precedences {
        if let Precedence::Holds(first, then) = precedence {
            // What is deleted only once the first has gone does not hang: it stays as it is.
            let begins = |it: &&Object| lineage.get(first).is_some_and(|first| lineage.may_go_before(it, first));
            waiting.entry(first).or_default().extend(lineage.get(then).filter(begins));
        }
    }
    let mut position = 0;
    while let Some(uid) = hanging.get_index(position).cloned() {
        let manager = lineage.managed(&uid).filter(|it| it.is_awaited).and_then(|it| lineage.get(&it.manager));
        let containers = lineage.parents(&uid).filter(|parent| is_container(parent)).chain(manager);
        for waiter in containers.chain(waiting.get(uid.as_str()).into_iter().flatten().copied()) {
            if hanging.insert(waiter.uid().into()) {
                found.hang(waiter, Cure::Indirect, "it waits for what hangs", []);
            }
        }
        position += 1;
    }
}
