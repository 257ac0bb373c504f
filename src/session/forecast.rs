//! Works out what a deletion would do. It only reads.

use super::setting::Session;
use super::ui::Task;
use crate::diagnose::{Outlook, outlook};
use crate::facts::Purpose;
use crate::model::{Advice, Cure, Forecast, Hang, Object};
use crate::plan::waves;
use crate::words::list;

impl Session<'_> {
    pub async fn forecast(&self, targets: &[Object]) -> Forecast {
        let _busy = self.ui.busy(Task::Looking);
        // Someone will act on it, so it searches as widely as a run that writes.
        let survey = self.survey(self.reader, Purpose::Release);
        let Outlook { mut forecast, lineage, precedences, additions } = outlook(&survey, targets).await;
        if forecast.hangs.iter().any(|hang| hang.cure == Cure::Repair) {
            return forecast;
        }
        match waves(&lineage, &precedences, &additions) {
            Ok(waves) => forecast.waves = waves,
            Err(circle) => {
                let reason = format!("the deletion of {} takes away what it needs to finish", list(&circle));
                let advice = vec![Advice::new("Move what the cleanup needs out of this deletion.", [])];
                let hang = |object| Hang { object, reason: reason.clone(), cure: Cure::Repair, advice: advice.clone() };
                forecast.hangs.extend(circle.iter().cloned().map(hang));
            }
        }
        forecast
    }
}
