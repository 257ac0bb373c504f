//! Sums up the objects that go as harms: one for each kind of consequence, with the names of all that it befalls.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::PersistentVolume;

use super::disk::Disk;
use super::scope::Scope;
use crate::inspect::related::dependents::{FOREGROUND, ORPHAN};
use crate::inspect::storage::CLAIM_PROTECTION;
use crate::model::{Action, Grade, Harm, HarmKind, Object, Stake, group_by};

pub struct Going {
    pub object: Object,
    pub stake: Stake,
    pub grade: Grade,
    /// A controller deletes it, since it is in an inventory.
    pub is_listed: bool,
    pub disks: Vec<Disk>,
    pub unread: Option<Harm>,
    /// What a write to this very object would be told by itself.
    pub if_set_off: Vec<Harm>,
}

/// `start` is the object that is written to, and `others` go because of that.
pub fn tally(start: Option<(&Action, &Going)>, others: &[&Going], scope: &Scope) -> Vec<Harm> {
    let all = || start.iter().map(|(_, going)| going).chain(others).copied();
    let mut volumes: HashSet<&str> = HashSet::new();
    let disks =
        all().flat_map(|it| it.disks.iter().map(|disk| (disk, if disk.is_unread { Grade::May } else { it.grade })));
    let disks: Vec<(&Disk, Grade)> = disks.filter(|(it, _)| volumes.insert(it.volume.name())).collect();

    let own = start.map(|(_, going)| going).filter(|it| it.stake != Stake::Nothing && !scope.names(&it.object));
    let objects = own.into_iter().chain(others.iter().copied());
    let is_a_disk = |it: &Object| it.ty.is::<PersistentVolume>() && volumes.contains(it.name());
    let news = objects.filter(|it| !scope.is_target(&it.object) && !is_a_disk(&it.object));
    let kind_of = |it: &&Going| match it.stake {
        _ if it.object.is_deleting() => HarmKind::Finishes,
        stake => HarmKind::Deletes { stake, is_named: scope.names(&it.object) },
    };
    let mut harms: Vec<Harm> = group_by(news, |it| (kind_of(it), it.grade, it.is_listed))
        .iter()
        .map(|alike| deletion(kind_of(&alike[0]), alike))
        .collect();

    let is_foreign = |name: &String| ![CLAIM_PROTECTION, FOREGROUND, ORPHAN].contains(&name.as_str());
    let skipped = start.filter(|(action, _)| action.finalizers().iter().any(is_foreign)).map(|(_, it)| it.object.uid());
    let skips_finalizer = |disk: &Disk| disk.claim.as_ref().is_some_and(|claim| Some(claim.uid()) == skipped);
    for alike in group_by(disks, |(disk, grade)| (*grade, disk.is_named, disk.users.clone(), skips_finalizer(disk))) {
        harms.push(destruction(&alike, skips_finalizer(alike[0].0)));
    }
    harms.extend(all().filter_map(|it| it.unread.clone()));
    harms.extend(others.iter().filter(|it| !it.object.is_deleting()).flat_map(|it| it.if_set_off.clone()));
    harms
}

fn deletion(kind: HarmKind, alike: &[&Going]) -> Harm {
    let deletes = match alike[0] {
        Going { grade: Grade::May, .. } => "A controller may then delete",
        Going { is_listed: true, .. } => "A controller then deletes",
        _ => "Kubernetes then deletes",
    };
    let (opening, closing) = match kind {
        HarmKind::Deletes { stake: Stake::Contents, .. } => (format!("{deletes}, with all that is in them: "), "."),
        HarmKind::Deletes { stake: Stake::Cleanup, is_named: false } => {
            (format!("{deletes} "), ", whose own cleanup may destroy data outside the cluster.")
        }
        HarmKind::Deletes { .. } => (format!("{deletes} "), "."),
        _ => ("This lets the deletion of ".into(), " finish."),
    };
    Harm::to(kind, opening, alike.iter().map(|it| &it.object), closing)
}

fn destruction(alike: &[(&Disk, Grade)], skips_finalizer: bool) -> Harm {
    let (Disk { is_named, users, .. }, grade) = alike[0];
    let closing = match users {
        Some(users) => format!(". It is still used by {users}."),
        None if skips_finalizer => ". The finalizer may be there to save that data first.".into(),
        None => ".".into(),
    };
    let kind = HarmKind::DestroysDisk { is_named: *is_named, is_in_use: users.is_some(), skips_finalizer };
    let opening = if grade == Grade::Will { "This destroys the data of " } else { "This may destroy the data of " };
    Harm::naming(kind, opening, alike.iter().map(|(disk, _)| disk.affected()), closing)
}
