//! A forecast as it is in the report.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::model::{Cure, Forecast};
use super::summary::{consequences, destruction};
use crate::impact::Certainty;
use crate::model::{Advice, Command, group_by};
use crate::output::Style;
use crate::text::words::{capitalize, list_up_to};

const NAMES_SHOWN: usize = 3;

pub fn forecast_json(style: &Style, forecast: &Forecast) -> Value {
    let spelled = |commands: &[Command]| Vec::from_iter(commands.iter().map(|it| style.spell(it)));
    let advice = |it: &Advice| json!({"summary": it.summary, "commands": spelled(&it.commands)});
    let hangs = group_by(&forecast.hangs, |hang| &hang.object.uid).into_iter().map(|same| {
        let (object, is_later) = (&same[0].object, same.iter().all(|it| it.cure == Cure::Later));
        let reasons = Vec::from_iter(IndexSet::<&str>::from_iter(same.iter().map(|it| it.reason.as_str()))).join("; ");
        let summary = format!("{object} would hang{}: {reasons}.", if is_later { " later" } else { "" });
        let advice: Vec<Value> = same.iter().flat_map(|it| &it.advice).map(advice).collect();
        json!({"object": object, "summary": summary, "later": is_later, "advice": advice})
    });
    let destroys = forecast.destroys.iter().map(|it| {
        let mut entry =
            json!({"what": it.what, "id": it.id, "object": it.object, "summary": destruction(it, ""), "data": it.is_data, "certain": it.certainty == Certainty::Will});
        it.claim.iter().for_each(|claim| entry["claim"] = json!(claim));
        entry
    });
    let blocking = group_by(forecast.hangs.iter().filter(|it| it.cure == Cure::Repair), |hang| &hang.reason);
    let repairs = blocking.iter().map(|alike| {
        let words = alike[0].advice.iter().map(|it| [it.summary.clone(), spelled(&it.commands).join("; ")].join(" "));
        let names = list_up_to(NAMES_SHOWN, alike.iter().map(|it| &it.object));
        let summary = format!("Repair first, for {names}: {}. {}", alike[0].reason, words.collect::<String>());
        json!({"summary": summary.trim_end(), "commands": []})
    });
    let unknown = forecast
        .unknown
        .iter()
        .map(|it| json!({"object": it.object, "summary": format!("{} is not known.", capitalize(&it.what))}));
    let waves = forecast.waves.iter().map(|it| json!({"summary": it.summary, "commands": spelled(&it.commands)}));
    json!({
        "summary": format!("The deletion {}.", consequences(forecast)),
        "hangs": Vec::from_iter(hangs),
        "deletes": Vec::from_iter(forecast.deletes.iter().map(|object| json!({"object": object}))),
        "mayDelete": Vec::from_iter(forecast.may_delete.iter().map(|object| json!({"object": object}))),
        "unknown": Vec::from_iter(unknown),
        "keep": Vec::from_iter(forecast.keep.iter().map(advice)),
        "destroys": Vec::from_iter(destroys),
        "order": Vec::from_iter(repairs.chain(waves)),
        "notes": forecast.notes,
    })
}
