//! The course of a rescue: retain what is nearest, retain the rest, plan or resume, ask once, apply, and read back.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use futures::future::join_all;
use indexmap::IndexMap;

use super::apply::Rescuer;
use super::doom::Fate;
use super::inventory::RescueInventory;
use super::plan::Rescue;
use super::resume::{Earlier, is_about};
use super::siblings::Siblings;
use super::target::Target;
use super::verify::Ending;
use super::{dry_run, receipt, route, screen, trail};
use crate::error::{Error, Result};
use crate::history::Backup;
use crate::inspect::storage::stores::{self, KINDS, RETAIN};
use crate::inspect::{ClusterContext, Purpose, View};
use crate::model::{Object, ObjectRef, Outcome, ResourceType, Unchecked, is_container};
use crate::release::DryRun;

/// A controller that had begun to destroy a store gets this long to show it.
const SETTLING: Duration = Duration::from_secs(5);

/// What `--all` or a selector is about. That can include objects which no longer exist to be selected.
pub struct Selection<'a> {
    pub types: &'a [Rc<ResourceType>],
    /// None for all of them.
    pub namespace: Option<&'a str>,
    /// It asks for no label and no field.
    pub is_all: bool,
}

impl Selection<'_> {
    fn has_kind(&self, group: &str, kind: &str) -> bool {
        self.types.iter().any(|ty| ty.is_kind(group, kind))
    }

    fn has(&self, id: &ObjectRef) -> bool {
        self.has_kind(&id.ty.group, &id.ty.kind)
            && self.namespace.is_none_or(|name| ["", name].contains(&&*id.namespace))
    }
}

#[derive(Default)]
pub struct Rescued {
    pub rescues: Vec<Rescue>,
    /// One for each rescue, unless nothing was to be written.
    pub endings: Vec<Ending>,
    /// The targets that no deletion takes, and those that have gone without a trace.
    pub live: Vec<ObjectRef>,
    pub missing: Vec<ObjectRef>,
    /// What could not be read about those.
    pub unchecked: Vec<Unchecked>,
    /// Why the plan was not applied.
    pub refusal: Option<Outcome>,
    pub error: Option<Error>,
    pub backup: Option<PathBuf>,
    /// For a dry run, and with `--plan`.
    pub plan_id: Option<String>,
}

impl Rescued {
    pub fn outcome(&self, position: usize) -> Outcome {
        self.refusal.or(self.endings.get(position).map(Ending::outcome)).unwrap_or(Outcome::Failed)
    }
}

impl Rescuer<'_> {
    /// At a terminal, `--rescue` is itself the consent to retain. A plan that was reviewed has to be compared first.
    fn may_write(&self) -> bool {
        !self.session.options.is_reviewed() && (self.session.options.yes || self.terminal.can_ask())
    }

    pub async fn run(&self, ids: &[ObjectRef], selection: Option<Selection<'_>>) -> Result<Rescued> {
        let (session, mut done, mut backup) = (self.session, Rescued::default(), self.session.backup());
        let planned = session.interrupt.unless_raised(self.plan(ids, selection, &mut done, &mut backup)).await;
        let planned_at = Instant::now();
        done.plan_id = session.options.is_reviewed().then(|| trail::plan_id(&done.rescues));
        match planned {
            Some(Err(error)) if backup.folder().is_none() => return Err(error),
            Some(Err(error)) => done.error = Some(error),
            Some(Ok(())) if done.rescues.is_empty() => return Ok(done),
            Some(Ok(())) => done.refusal = self.consent(&done).await,
            None => done.refusal = Some(Outcome::Interrupted),
        }
        if done.refusal.is_none() && done.error.is_none() {
            done.error = self.apply(&mut done.rescues, &mut backup).await.err();
        } else if backup.folder().is_none() {
            return Ok(done);
        }

        if done.rescues.iter().flat_map(|it| &it.stores).any(|it| it.was_exposed) {
            let _busy = self.terminal.waiting("Watching whether a wipe had begun");
            session.interrupt.unless_raised(tokio::time::sleep(SETTLING.saturating_sub(planned_at.elapsed()))).await;
        }
        let reader = session.reader.afresh();
        let cluster = session.cluster(&reader, Purpose::Recheck);
        let reads = join_all(done.rescues.iter_mut().map(|it| Box::pin(Ending::read(&cluster, it))));
        done.endings = session.interrupt.with_grace(reads).await.unwrap_or_default();
        // A resumed rescue with nothing left to write still has to be closed.
        if backup.folder().is_some() || done.rescues.iter().any(|it| it.is_resumed) {
            receipt::write(&mut backup, &done.rescues, &done.endings)
                .unwrap_or_else(|error| self.terminal.warn(&error.message));
        }
        if backup.folder().is_some() {
            session
                .announce(
                    &backup,
                    session.interrupt.with_grace(trail::changes(&reader, &done.rescues)).await.unwrap_or_default(),
                )
                .await;
        }
        Ok(Rescued { backup: backup.folder().map(Into::into), ..done })
    }

    /// Shows the plan. Returns why it is not to be applied.
    async fn consent(&self, Rescued { rescues, plan_id, .. }: &Rescued) -> Option<Outcome> {
        let (options, is_dry_run) = (self.session.options, self.session.options.dry_run != DryRun::None);
        let has_steps =
            rescues.iter().any(|it| it.due().next().is_some() || it.is_resumed || !it.checkpoints.is_empty());
        if has_steps || is_dry_run {
            let will_ask = self.session.will_ask() && !is_dry_run;
            self.terminal.explain(&screen::plan(self.style, rescues, options), will_ask);
        }
        match () {
            () if is_dry_run => Some(Outcome::Explained),
            () if plan_id.as_ref().is_some_and(|id| options.mismatch(id).is_some()) => Some(Outcome::Changed),
            () if options.yes || !has_steps => None,
            () if !self.terminal.can_ask() => Some(Outcome::NoTerminal),
            () => match self.terminal.ask(screen::prompt(self.style, rescues, self.session.context)).await {
                Some(answer) => (!["y", "yes"].contains(&answer.to_lowercase().as_str())).then_some(Outcome::Declined),
                None => Some(Outcome::Interrupted),
            },
        }
    }

    async fn plan(
        &self,
        ids: &[ObjectRef],
        selection: Option<Selection<'_>>,
        done: &mut Rescued,
        backup: &mut Backup,
    ) -> Result<()> {
        let session = self.session;
        // Someone will act on it, so even a dry run searches as widely as a run that writes.
        let cluster = session.cluster(session.reader, Purpose::Release);
        let retain = async |rescues: &mut [Rescue], backup: &mut Backup| {
            if self.may_write() { self.protect(rescues, backup).await } else { Ok(()) }
        };

        let (view, mut ids) = (View::new(&cluster), ids.to_vec());
        if let Some(selection) = selection.as_ref().filter(|it| it.is_all) {
            ids.extend(lost_users(&view, selection).await);
        }
        done.unchecked = view.into_unchecked();
        let (views, targets): (Vec<View<'_>>, Vec<Target>) =
            self.targets(&cluster, &ids, selection.is_some()).await?.into_iter().unzip();
        let are_doomed = join_all(targets.iter().zip(&views).map(|(it, view)| Box::pin(it.is_doomed(view)))).await;
        for (target, is_doomed) in targets.iter().zip(are_doomed) {
            done.rescues.push(Rescue::of(target.id.clone()));
            done.rescues.last_mut().into_iter().filter(|_| is_doomed).for_each(|it| it.cover(&target.stores));
        }
        retain(&mut done.rescues, backup).await?;

        let (busy, followed) = (self.terminal.spinner("Looking at the cluster"), RefCell::default());
        let siblings =
            join_all(targets.iter().zip(&views).map(|(it, view)| Box::pin(Siblings::of(view, it, &followed)))).await;
        drop(busy);
        share_out(&mut done.rescues, siblings.iter().map(|it| it.stores.iter()));
        retain(&mut done.rescues, backup).await?;

        let busy = self.terminal.spinner("Looking at the cluster");
        let inventories = targets.into_iter().zip(siblings).zip(&views);
        let inventories = inventories
            .map(|((it, siblings), view)| Box::pin(RescueInventory::of(view, it, siblings, selection.is_none())));
        let (inventories, earlier) = tokio::join!(join_all(inventories), Earlier::read(session));
        drop(busy);
        backup.receipt.cluster.clone_from(&earlier.cluster);
        done.rescues.iter_mut().zip(&inventories).for_each(|(rescue, it)| rescue.cover(&it.stores));
        let mut seen = HashSet::new();
        let wider =
            inventories.iter().map(|it| Vec::from_iter(it.wider.iter().filter(|it| seen.insert(Rc::as_ptr(it)))));
        share_out(&mut done.rescues, wider.map(|all| all.into_iter().flat_map(|it| &it.stores)));
        retain(&mut done.rescues, backup).await?;

        let _busy = self.terminal.spinner("Looking at the cluster");
        done.rescues = self.complete(done, inventories.iter().zip(views), &earlier, selection.as_ref()).await?;
        let untried = done
            .rescues
            .iter_mut()
            .filter(|it| !it.is_resumed && it.obstacle.is_none() && session.options.dry_run != DryRun::Client);
        join_all(untried.map(async |it| it.obstacle = dry_run::obstacle(self.channel(), it).await)).await;
        Ok(())
    }

    /// Resumes or completes each rescue, and sorts out the targets that need none.
    async fn complete<'i>(
        &self,
        done: &mut Rescued,
        inventories: impl Iterator<Item = (&'i RescueInventory, View<'i>)>,
        earlier: &Earlier,
        selection: Option<&Selection<'_>>,
    ) -> Result<Vec<Rescue>> {
        let resume = async |id: &ObjectRef, is_doomed: bool| {
            let read = earlier.resume(self.session.reader, id, is_doomed).await;
            read.map_err(|why| {
                why.into_error(&format!("check the unfinished rescue of {}", id.seen_from("")), self.session.server)
            })
        };
        let mut rescues: Vec<Rescue> = Vec::new();
        for (mut rescue, (inventory, view)) in done.rescues.clone().into_iter().zip(inventories) {
            let (id, is_safe) = (&inventory.target.id, inventory.doom.fate == Fate::Stays && rescue.steps.is_empty());
            if rescues.iter().any(|it| it.is_resumed && is_about(it, id)) {
                continue;
            }
            if let Some(resumed) = resume(id, inventory.doom.fate == Fate::Goes).await? {
                rescues.push(resumed.after(rescue));
            } else if is_safe && inventory.target.object.is_none() {
                done.missing.push(id.clone());
                done.unchecked.extend(view.into_unchecked().into_iter().filter(|_| inventory.is_blind));
            } else if is_safe && !inventory.is_blind {
                done.live.extend(selection.is_none().then(|| id.clone()));
            } else {
                Box::pin(route::complete(&view, &mut rescue, inventory)).await;
                rescues.push(Rescue { unchecked: view.into_unchecked(), ..rescue });
            }
        }
        for id in earlier.targets().filter(|id| selection.is_some_and(|it| it.has(id))) {
            if !rescues.iter().any(|it| it.target.has_name_of(id) || is_about(it, id)) {
                rescues.extend(resume(id, false).await?);
            }
        }
        rescues.iter_mut().for_each(|it| earlier.inform(it));
        Ok(rescues)
    }

    /// Each with the account of what could not be read for it. Those that another's rescue includes are left out.
    async fn targets<'s>(
        &self,
        cluster: &'s ClusterContext<'s>,
        ids: &[ObjectRef],
        are_selected: bool,
    ) -> Result<Vec<(View<'s>, Target)>> {
        let reads = ids.iter().zip(cluster.reader.get_all(ids).await).map(|(id, read)| {
            read.map(|object| (id, object))
                .map_err(|why| why.into_error(&format!("get {}", id.seen_from("")), self.session.server))
        });
        let mut found = reads.collect::<Result<Vec<_>>>()?;
        let dying = found.iter().flat_map(|(_, object)| object).filter(|it| is_container(it) && it.is_deleting());
        let containers: HashSet<String> = dying.map(|it| it.name().into()).collect();
        found.retain(|(id, object)| {
            object.is_none() || !containers.contains(&id.namespace) && !containers.contains(&id.ty.qualified())
        });
        let targets = found.into_iter().map(async |(id, object)| {
            let view = View::new(cluster);
            let target = Box::pin(Target::of(&view, id, object)).await;
            (view, target)
        });
        let mut unique: IndexMap<String, (View<'s>, Target)> = IndexMap::new();
        for (view, target) in join_all(targets).await {
            // Only by its name is a volume that was released and retained long ago given a claim again.
            if !(are_selected && target.is_at_rest()) {
                unique
                    .entry(target.store.as_ref().map_or_else(|| target.id.path(), |it| it.id().path()))
                    .or_insert((view, target));
            }
        }
        Ok(unique.into_values().collect())
    }
}

/// Gives each rescue those of its further stores that no other has.
fn share_out<'a>(rescues: &mut [Rescue], further: impl Iterator<Item = impl Iterator<Item = &'a Object>>) {
    let mut covered: HashSet<String> =
        rescues.iter().flat_map(|it| &it.stores).map(|it| it.object.uid.clone()).collect();
    for (rescue, stores) in rescues.iter_mut().zip(further) {
        rescue.cover(stores.filter(|it| covered.insert(it.uid().to_owned())));
    }
}

/// The selected claims and snapshots that have gone, and whose stores are about to be destroyed.
async fn lost_users(view: &View<'_>, selection: &Selection<'_>) -> Vec<ObjectRef> {
    let lists =
        join_all(KINDS.iter().filter(|it| selection.has_kind(it.group, it.user)).map(|kind| kind.all(view))).await;
    let exposed = lists
        .iter()
        .flatten()
        .flat_map(|all| all.iter())
        .filter(|it| stores::is_released(it) && stores::policy(it) != RETAIN);
    exposed.filter_map(|it| stores::user_id(view, it)).filter(|id| selection.has(id)).collect()
}
