//! Forecasts a deletion, in full or as a headline.

use super::exit::Exit;
use super::invocation::Invocation;
use crate::diagnose::{Absence, DryRunResults, examine_all};
use crate::error::{Error, Result};
use crate::forecast::{aside, forecast_headline, forecast_json, forecast_screen, work_out};
use crate::inspect::Purpose;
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
        let mut forecast = work_out(session, &Vec::from_iter(objects.into_iter().flatten())).await;
        forecast.unchecked.extend_from_slice(gaps);
        terminal.tell(&forecast_screen(style, session.context, &forecast));
        if self.args.is_for_programs() {
            let cluster = session.cluster(session.reader, Purpose::Listing);
            let diagnoses = examine_all(&cluster, ids, Absence::Expected, &DryRunResults::default()).await;
            let items: Vec<Item> = diagnoses.into_iter().flatten().map(Item::explained).collect();
            let gaps = &forecast.unchecked;
            self.print(&items, gaps, || {
                self.report(&items, gaps, None).with("forecast", forecast_json(style, &forecast))
            });
        }
        let is_loss = forecast.destroys_data() && !session.options.allow.contains(&Risk::DataLoss);
        let is_alarming = is_loss || !forecast.hangs.is_empty();
        Ok(if self.args.exit_code && is_alarming { Exit::StillThere } else { Exit::Success })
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
            Some(work_out(&self.session, &Vec::from_iter(self.read(&ids).await.ok()?.into_iter().flatten())).await)
        };
        let Some(Some(forecast)) = self.terminal.interrupt.unless_raised(work).await else { return };
        // Below news of something that hangs, "nothing would hold a deletion" would read as a contradiction.
        if forecast.is_harmless() && items.iter().any(|item| item.diagnosis.root_cause().is_some()) {
            return;
        }
        let headline = forecast_headline(&forecast);
        self.terminal.tell(&aside(self.style, &headline));
        let first = items.iter_mut().find(|item| item.diagnosis.verdict == Verdict::NotDeleting);
        first.into_iter().for_each(|item| item.diagnosis.notes.push(Evidence::new(Source::Related, &headline)));
    }

    async fn read(&self, ids: &[ObjectRef]) -> Result<Vec<Option<Object>>> {
        let read = ids.iter().zip(self.session.reader.get_all(ids).await);
        read.map(|(id, it)| it.map_err(|why| why.into_error(&format!("get {}", id.seen_from("")), self.session.server)))
            .collect()
    }
}
