//! Carries out accepted steps: copies first, leaves before roots, and every temporary change undone whatever happens.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use futures::StreamExt;
use futures::stream;

use super::executed::{Batch, Executed, levels, skip_dependents};
use super::temporary_change;
use super::write::{self, Channel, Effect, MAX_TRIES, pin};
use crate::client::FAN_OUT;
use crate::error::{Error, Result};
use crate::history::Backup;
use crate::model::{Command, Object, Outcome, Status, group_by};
use crate::release::plan::{Pin, Step, StepJson};

pub enum Progress<'a> {
    Saved(&'a Path),
    /// With the number of steps.
    Began(usize),
    Settled(usize),
    NoReceipt(&'a Error),
}

/// Does for an execution what takes a diagnosis or a screen.
pub trait Supervisor {
    /// Ends each step that has become needless or different, and pins the others to what is there now.
    async fn reconsider(&self, steps: Vec<&mut Executed>);

    fn note(&self, progress: Progress<'_>);
}

pub struct Execution<'a, S> {
    pub channel: Channel<'a>,
    pub supervisor: S,
    pub backup: &'a mut Backup,
    /// Steps of earlier rounds, for the receipt.
    pub history: &'a [Step],
}

impl<S: Supervisor> Execution<'_, S> {
    /// `is_stale`: time has passed since the steps were planned.
    pub async fn run(mut self, steps: Vec<Step>, is_stale: bool) -> Vec<Executed> {
        let mut main: Vec<Executed> = steps.into_iter().map(Executed::pending).collect();
        // A scan reads only metadata, which would make a useless copy.
        if is_stale || main.iter().any(|it| !it.step.object().is_whole()) {
            self.supervisor.reconsider(main.iter_mut().collect()).await;
            skip_dependents(&mut main);
        }
        if !main.iter().any(Executed::is_pending) {
            return main;
        }
        let mut batch = Batch::of(main);
        let saved = self.backup.save(batch.all().filter(|it| it.is_pending()).map(|it| it.step.object()));
        if let Err(error) = saved.and_then(|()| self.record(&batch)) {
            skip_without_copy(&mut batch.main, &error);
            return batch.main;
        }
        if let (true, Some(folder)) = (self.history.is_empty(), self.backup.folder()) {
            self.supervisor.note(Progress::Saved(folder));
        }
        batch.opening.iter().for_each(|it| self.backup.freeze(it.step.object()));
        let _marks = temporary_change::open(self.channel, &mut batch).await;
        self.main_steps(&mut batch.main).await;
        temporary_change::close(self.channel, &mut batch).await;
        if let Err(error) = self.record(&batch) {
            self.supervisor.note(Progress::NoReceipt(&error));
        }
        batch.into_vec()
    }

    fn record(&mut self, batch: &Batch) -> Result<()> {
        let (steps, mut json) = (self.history.iter().chain(batch.all().map(|it| &it.step)), StepJson::default());
        self.backup.write_receipt(steps.map(|step| json.of(step, Command::plain)).collect())
    }

    async fn main_steps(&mut self, all: &mut [Executed]) {
        let (channel, opened) = (self.channel, Instant::now());
        self.supervisor.note(Progress::Began(all.len()));
        let levels = levels(all);
        for level in BTreeSet::from_iter(levels.iter().copied()) {
            for tries in 0..=MAX_TRIES {
                skip_dependents(all);
                let due = all.iter_mut().zip(&levels).filter(|(it, at)| **at == level && it.is_pending());
                let mut due: Vec<&mut Executed> = due.map(|(it, _)| it).collect();
                if due.is_empty() || tries == MAX_TRIES {
                    due.iter_mut().for_each(|it| it.end(Status::Failed, Some(Outcome::Changed), "it keeps changing"));
                    break;
                }
                if tries > 0 {
                    self.refresh(&mut due).await;
                }
                let units = group_by(due, |it| it.step.object().uid().to_owned());
                let runs = stream::iter(units).map(|unit| run_unit(channel, unit, pin(tries), opened));
                runs.buffer_unordered(FAN_OUT)
                    .for_each(async |settled| self.supervisor.note(Progress::Settled(settled)))
                    .await;
                let written = all.iter().filter(|it| it.step.status == Status::Done);
                written.for_each(|it| self.backup.freeze(it.step.object()));
            }
        }
    }

    /// After a conflict, both the steps and the copies must be brought up to date.
    async fn refresh(&mut self, due: &mut [&mut Executed]) {
        self.supervisor.reconsider(due.iter_mut().map(|it| &mut **it).collect()).await;
        if let Err(error) = self.backup.save(due.iter().filter(|it| it.is_pending()).map(|it| it.step.object())) {
            skip_without_copy(due.iter_mut().map(|it| &mut **it), &error);
        }
    }
}

fn skip_without_copy<'e>(steps: impl IntoIterator<Item = &'e mut Executed>, error: &Error) {
    for executed in steps.into_iter().filter(|it| it.is_pending()) {
        executed.end(Status::Skipped, Some(Outcome::Failed), "there is no backup");
        executed.error = Some(error.clone());
    }
}

/// Runs one object's steps in order, up to the first that does not go through. Returns how many it settled.
async fn run_unit(channel: Channel<'_>, unit: Vec<&mut Executed>, pin: Pin, opened: Instant) -> usize {
    let Channel { reader, writer, interrupt, server } = channel;
    let mut latest: Option<Object> = None;
    let mut settled = 0;
    for executed in unit.into_iter().filter(|it| it.is_pending()) {
        let object = latest.take().unwrap_or_else(|| executed.step.object().clone());
        let action = executed.step.action().clone();
        let effect = match interrupt
            .unless_raised(temporary_change::await_effect(channel, &executed.step, &object, opened))
            .await
        {
            None => {
                executed.interrupt();
                continue;
            }
            Some(Some(refusal)) => Some(Effect::Refused(refusal)),
            Some(None) => interrupt.with_grace(write::send(reader, writer, &action, &object, pin)).await,
        };
        match effect {
            Some(effect) => latest = executed.settle(effect, server),
            None => executed.end(
                Status::Failed,
                Some(Outcome::Interrupted),
                "interrupted before the server answered, so it may have been applied",
            ),
        }
        if executed.is_pending() || executed.setback.is_some() {
            break;
        }
        settled += 1;
    }
    settled
}
