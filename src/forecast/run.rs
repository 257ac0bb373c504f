//! Works out what a deletion would do. It only reads.

use super::model::{Cure, Forecast, Hang};
use super::outlook::{Outlook, outlook};
use super::waves;
use crate::inspect::Purpose;
use crate::model::{Advice, Object};
use crate::release::{Session, Task};
use crate::text::words::list;

pub async fn work_out(session: &Session<'_>, targets: &[Object]) -> Forecast {
    let _busy = session.ui.busy(Task::Looking);
    // Someone will act on it, so it searches as widely as a run that writes.
    let cluster = session.cluster(session.reader, Purpose::Release);
    let Outlook { mut forecast, lineage, precedences, additions } = outlook(&cluster, targets).await;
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
