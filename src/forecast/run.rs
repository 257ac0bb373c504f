//! Works out what a deletion would do. It only reads.

use super::helm::HelmUninstall;
use super::model::{Cure, Forecast, Hang};
use super::outlook::{Outlook, outlook};
use super::waves::waves;
use crate::inspect::Purpose;
use crate::model::manifest::RESOURCE_POLICY;
use crate::model::{Advice, Object};
use crate::release::{Session, Task};
use crate::text::words::list;

/// With `helm`, the objects are that release's, and Helm is the one to delete them.
pub async fn work_out(session: &Session<'_>, objects: &[Object], helm: Option<&HelmUninstall>) -> Forecast {
    if objects.is_empty() {
        return Forecast::default();
    }
    let _busy = session.ui.busy(Task::Looking);
    // Someone will act on it, so it searches as widely as a run that writes.
    let cluster = session.cluster(session.reader, Purpose::Release);
    let targets = Vec::from_iter(objects.iter().filter(|it| !helm.is_some_and(|helm| helm.keeps(it))).cloned());
    let Outlook { mut forecast, lineage, precedences, additions } = outlook(&cluster, &targets).await;
    match helm {
        Some(helm) => helm.amend(&mut forecast, &lineage, objects),
        None => forecast.notes.extend(not_kept(objects)),
    }
    if forecast.hangs.iter().any(|hang| hang.cure == Cure::Repair) {
        return forecast;
    }
    match waves(&lineage, &precedences, &additions, helm.map(HelmUninstall::last_wave)) {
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

fn not_kept(objects: &[Object]) -> Option<String> {
    let marked = Some(list(objects.iter().filter(|it| it.annotation(RESOURCE_POLICY).is_some())));
    marked.filter(|names| !names.is_empty()).map(|names| {
        format!("kubectl delete ignores {RESOURCE_POLICY} on {names}. For helm uninstall, use --helm-release.")
    })
}
