//! Forecasts a deletion, in full or as a headline.

use super::exit::Exit;
use super::invocation::Invocation;
use crate::diagnose::{Absence, DryRunResults, examine_all};
use crate::error::{Error, Result};
use crate::forecast::{Gate, aside, forecast_headline, forecast_json, forecast_screen, work_out};
use crate::inspect::{Purpose, lack};
use crate::model::{Evidence, Object, ObjectRef, Risk, Source, Unchecked, Verdict};
use crate::release::Item;
use crate::text::words::list;

impl Invocation<'_> {
    pub async fn forecast(&self, ids: &[ObjectRef], gaps: &[Unchecked]) -> Result<Exit> {
        let Self { terminal, style, session, .. } = self;
        self.targets.replace(ids.into());
        let objects = self.read(ids).await?;
        let missing =
            list(ids.iter().zip(&objects).filter(|(_, found)| found.is_none()).map(|(id, _)| id.seen_from("")));
        if self.args.must_exist() && !missing.is_empty() {
            return Err(Error::new(format!("not found: {missing}")).hint("Check the name, -n and --context."));
        }
        let found = Vec::from_iter(objects.into_iter().flatten());
        // A gate must not open because it was shown the wrong place.
        if found.is_empty() && gaps.is_empty() && self.args.exit_code && !self.args.ignore_not_found {
            return Err(Error::new("not found: any object to forecast")
                .hint("Check -n and --context. If they may have gone already, add --ignore-not-found."));
        }
        let mut forecast = work_out(session, &found, self.helm.get()).await;
        forecast
            .notes
            .extend((!missing.is_empty() && !found.is_empty()).then(|| format!("Not found, and left out: {missing}.")));
        let lacks = found.iter().filter_map(|it| lack(session.reader, it));
        forecast.unchecked.extend(gaps.iter().cloned().chain(lacks));
        terminal.tell(&forecast_screen(style, session.context, &forecast));
        let to_settle = self.ask_for_more(&[], &forecast.unchecked).await;
        if self.args.is_for_programs() {
            let cluster = session.cluster(session.reader, Purpose::Listing);
            let diagnoses = examine_all(&cluster, ids, Absence::Expected, &DryRunResults::default()).await;
            let items: Vec<Item> = diagnoses.into_iter().flatten().map(Item::explained).collect();
            let gaps = &forecast.unchecked;
            self.print(&items, gaps, || {
                self.report(&items, gaps, None)
                    .with("forecast", forecast_json(style, &forecast))
                    .with_requests(to_settle)
            });
        }
        Ok(match forecast.gate() {
            Gate::Loss if session.options.allow.contains(&Risk::DataLoss) => Exit::Success,
            Gate::Loss | Gate::Shut if self.args.exit_code => Exit::StillThere,
            _ => Exit::Success,
        })
    }

    /// Where nothing is being deleted, says in a sentence what a deletion would do.
    pub async fn add_headline(&self, items: &mut [Item]) {
        let is_idle = |item: &Item| item.diagnosis.verdict >= Verdict::NotDeleting && item.steps.is_empty();
        let live = items.iter().filter(|item| item.diagnosis.verdict == Verdict::NotDeleting);
        let ids: Vec<ObjectRef> = live.map(|item| item.diagnosis.object.clone()).collect();
        if ids.is_empty() || self.args.repair || !items.iter().all(is_idle) {
            return;
        }
        let work = async {
            Some(
                work_out(
                    &self.session,
                    &Vec::from_iter(self.read(&ids).await.ok()?.into_iter().flatten()),
                    self.helm.get(),
                )
                .await,
            )
        };
        let Some(Some(forecast)) = self.terminal.interrupt.unless_raised(work).await else { return };
        // Below news of something that hangs, "nothing would hold a deletion" would read as a contradiction.
        if forecast.is_quiet() && items.iter().any(|item| item.diagnosis.root_cause().is_some()) {
            return;
        }
        let headline = forecast_headline(&forecast);
        self.terminal.tell(&aside(self.style, &headline));
        let first = items.iter_mut().find(|item| item.diagnosis.verdict == Verdict::NotDeleting);
        first.into_iter().for_each(|item| item.diagnosis.notes.push(Evidence::new(Source::Related, &headline)));
    }

    async fn read(&self, ids: &[ObjectRef]) -> Result<Vec<Option<Object>>> {
        let read = ids.iter().zip(self.session.reader.get_all(ids).await);
        read.map(|(id, it)| {
            self.session
                .reader
                .or_trimmed(id, it)
                .map_err(|why| why.into_error(&format!("get {}", id.seen_from("")), self.session.server))
        })
        .collect()
    }
}
