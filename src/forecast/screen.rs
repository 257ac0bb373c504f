//! A forecast: what would hang, what would be lost, and the safe order.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::model::{Cure, Forecast, Hang, Wave};
use crate::impact::Destroyed;
use crate::model::{Advice, Command, ObjectRef, group_by};
use crate::output::{Page, Style, Tone, names, unchecked};
use crate::text::printable::printable;
use crate::text::words::{count, list, list_up_to};

const GROUPS_SHOWN: usize = 10;
const COMMANDS_SHOWN: usize = 3;
/// A wave whose commands are longer than this is only summed up.
const WAVE_BYTES_SHOWN: usize = 1500;

pub fn forecast_screen(style: &Style, context: &str, forecast: &Forecast) -> String {
    let mut page = Page::new(style);
    let targets: Vec<&ObjectRef> = forecast.targets.iter().collect();
    let subject = match targets[..] {
        [] => {
            return format!("None of these objects exists in {}, so nothing would be deleted.\n", printable(context));
        }
        [only] => only.seen_from(""),
        _ => count(targets.len(), "object"),
    };
    let named: IndexSet<&str> = targets.iter().map(|it| it.uid.as_str()).collect();
    let along: Vec<&ObjectRef> = forecast.deletes.iter().filter(|it| !named.contains(it.uid.as_str())).collect();
    let opening = format!("In {context}, deleting {subject} {}", consequences(forecast));
    if forecast.is_harmless() && !style.wide {
        let more =
            if along.is_empty() { String::new() } else { format!(" It takes {} along.", names::counted(&along)) };
        let cleanups = Some(forecast.cleanups).filter(|number| *number > 0);
        let cleanups = cleanups.map(|number| format!(" Controllers clean up after {}.", count(number, "object")));
        page.verbatim("", Tone::Plain, &format!("{opening}.{more}{}", cleanups.unwrap_or_default()));
        unchecked(&mut page, &forecast.unchecked);
        return page.finish();
    }
    let tone = if forecast.hangs.is_empty() && !forecast.destroys_data() { Tone::Strong } else { Tone::Bad };
    page.write("", "", tone, &format!("{opening}."));
    let (later, now): (Vec<&Hang>, Vec<&Hang>) = forecast.hangs.iter().partition(|it| it.cure == Cure::Later);
    hangs(&mut page, "Would hang:", now);
    hangs(&mut page, "Would stay, and hang later:", later);
    let by_type = group_by(along, |it| it.ty.qualified());
    let lines = by_type.iter().map(|same| names::named(&page, same, &same[0].namespace)).collect();
    section(&mut page, "Goes with it:", lines, Tone::Plain);
    section(&mut page, "Destroyed for good:", forecast.destroys.iter().map(destruction).collect(), Tone::Bad);
    section(&mut page, "Note:", forecast.notes.clone(), Tone::Plain);
    unchecked(&mut page, &forecast.unchecked);
    order(&mut page, forecast);
    page.finish()
}

/// For the report on an object that nobody has deleted.
pub fn forecast_headline(forecast: &Forecast) -> String {
    match forecast.is_harmless() {
        true if forecast.unchecked.is_empty() => {
            "Nothing would hold a deletion. --forecast shows what would go with it.".into()
        }
        _ => format!("A deletion {}. --forecast has the details and the safe order.", consequences(forecast)),
    }
}

pub fn aside(style: &Style, text: &str) -> String {
    let mut page = Page::new(style);
    page.blank();
    page.write("", "", Tone::Strong, text);
    page.finish()
}

/// Completes "deleting it …".
fn consequences(forecast: &Forecast) -> String {
    let later = forecast.hangs.iter().filter(|it| it.cure == Cure::Later);
    let later = group_by(later.map(|it| &it.object), |it| &it.uid).into_iter().map(|same| same[0]).collect::<Vec<_>>();
    let hangs = forecast.hangs.iter().any(|it| it.cure != Cure::Later);
    let mut parts = vec![if hangs { "would hang".to_owned() } else { "would not hang".to_owned() }];
    parts.extend((!later.is_empty()).then(|| format!("would leave {} to hang later", names::counted(&later))));
    let (doubtful, sure): (Vec<&Destroyed>, Vec<&Destroyed>) = forecast.destroys.iter().partition(|it| it.is_doubtful);
    let kinds = group_by(sure, |it| &it.what).into_iter().map(|same| count(same.len(), &same[0].what));
    parts.extend(Some(list(kinds)).filter(|it| !it.is_empty()).map(|it| format!("would destroy {it}")));
    parts.extend((!doubtful.is_empty()).then(|| "may destroy disks".into()));
    parts.extend(forecast.is_harmless().then(|| "destroys no disk".into()));
    let text = match &parts[..] {
        [first, rest @ ..] if !hangs && !forecast.is_harmless() => format!("{first}, but {}", list(rest)),
        all => list(all),
    };
    if forecast.unchecked.is_empty() { text } else { format!("{text}, as far as could be checked") }
}

fn hangs(page: &mut Page<'_>, title: &str, all: Vec<&Hang>) {
    if all.is_empty() {
        return;
    }
    page.blank();
    page.write("", "", Tone::Strong, title);
    let (groups, most) = (group_by(all, |hang| &hang.reason), page.style.at_most(GROUPS_SHOWN));
    for alike in groups.iter().take(most) {
        let objects: Vec<&ObjectRef> =
            group_by(alike, |it| &it.object.uid).iter().map(|same| &same[0].object).collect();
        let home = if objects.len() > 1 && objects.iter().all(|it| it.namespace == objects[0].namespace) {
            &objects[0].namespace[..]
        } else {
            ""
        };
        let place = if home.is_empty() { String::new() } else { format!(" in {home}") };
        let each = if objects.len() > 1 { "for each, " } else { "" };
        let line = format!("{}{place}: {each}{}.", names::named(page, &objects, home), alike[0].reason);
        page.write("  ", "    ", Tone::Plain, &line);
        if alike[0].cure == Cure::Later {
            advice(page, "    ", alike);
        }
    }
    if groups.len() > most {
        page.line("  ", &format!("and {}; -o wide shows them", count(groups.len() - most, "more cause")));
    }
}

fn advice(page: &mut Page<'_>, indent: &str, hangs: &[&Hang]) {
    let groups = group_by(hangs.iter().flat_map(|hang| &hang.advice), |advice| &advice.summary);
    for same in groups.iter().take(page.style.at_most(GROUPS_SHOWN)) {
        page.line(indent, &same[0].summary);
        let commands: IndexSet<String> =
            same.iter().flat_map(|it| &it.commands).map(|it| page.style.spell(it)).collect();
        let (deeper, most) = (format!("{indent}  "), page.style.at_most(COMMANDS_SHOWN));
        commands.iter().take(most).for_each(|command| page.verbatim(&deeper, Tone::Command, command));
        if commands.len() > most {
            page.line(&deeper, &format!("and {} more; -o wide prints them all", commands.len() - most));
        }
    }
}

fn section(page: &mut Page<'_>, title: &str, lines: Vec<String>, tone: Tone) {
    if lines.is_empty() {
        return;
    }
    page.blank();
    page.write("", "", Tone::Strong, title);
    let most = page.style.at_most(GROUPS_SHOWN);
    lines.iter().take(most).for_each(|line| page.write("  ", "    ", tone, line));
    if lines.len() > most {
        page.line("  ", &format!("and {} more; -o wide lists them", lines.len() - most));
    }
}

fn destruction(Destroyed { what, id, object, claim, is_doubtful, .. }: &Destroyed) -> String {
    let thing = if id.is_empty() { format!("the {what}") } else { format!("{what} {id}") };
    match claim {
        _ if *is_doubtful => format!("any disk behind {}: what would tell could not be read", object.seen_from("")),
        Some(claim) => format!("{thing} of {object}, with all the data of {}", claim.seen_from("")),
        None => format!("{thing} of {}", object.seen_from("")),
    }
}

fn order(page: &mut Page<'_>, forecast: &Forecast) {
    page.blank();
    if forecast.waves.is_empty() {
        page.write("", "", Tone::Strong, "No order works as things are. Repair this first, and forecast again:");
        return advice(page, "  ", &Vec::from_iter(forecast.hangs.iter().filter(|it| it.cure == Cure::Repair)));
    }
    let is_open = forecast.hangs.iter().any(|it| it.cure == Cure::Later && !it.advice.is_empty());
    let title = if is_open { "Once that is settled, delete in this order." } else { "Delete in this order." };
    page.write("", "", Tone::Strong, &format!("{title} Each command waits."));
    for (wave, number) in forecast.waves.iter().zip(1..) {
        page.write(&format!("  {number}. "), "     ", Tone::Plain, &wave_summary(wave));
        let commands: Vec<String> = wave.commands.iter().map(|command| page.style.spell(command)).collect();
        if commands.iter().map(String::len).sum::<usize>() > page.style.at_most(WAVE_BYTES_SHOWN) {
            page.line("     ", "-o wide prints the commands.");
        } else {
            commands.iter().for_each(|command| page.verbatim("     ", Tone::Command, command));
        }
    }
}

fn wave_summary(wave: &Wave) -> String {
    let why = if wave.is_needy { ", while all that the cleanup needs is still there" } else { "" };
    let additions = match list(&wave.additions) {
        none if none.is_empty() => none,
        names => format!(" You did not name {names}, but it must not outlive its backend."),
    };
    format!("Delete {}{why}.{additions}", names::counted(&Vec::from_iter(&wave.objects)))
}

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
            json!({"what": it.what, "id": it.id, "object": it.object, "summary": destruction(it), "data": it.is_data});
        it.claim.iter().for_each(|claim| entry["claim"] = json!(claim));
        entry
    });
    let blocking = group_by(forecast.hangs.iter().filter(|it| it.cure == Cure::Repair), |hang| &hang.reason);
    let repairs = blocking.iter().map(|alike| {
        let words = alike[0].advice.iter().map(|it| [it.summary.clone(), spelled(&it.commands).join("; ")].join(" "));
        let names = list_up_to(COMMANDS_SHOWN, alike.iter().map(|it| &it.object));
        let summary = format!("Repair first, for {names}: {}. {}", alike[0].reason, words.collect::<String>());
        json!({"summary": summary.trim_end(), "commands": []})
    });
    let waves = forecast.waves.iter().map(|it| json!({"summary": wave_summary(it), "commands": spelled(&it.commands)}));
    json!({
        "summary": format!("The deletion {}.", consequences(forecast)),
        "hangs": Vec::from_iter(hangs),
        "deletes": Vec::from_iter(forecast.deletes.iter().map(|object| json!({"object": object}))),
        "destroys": Vec::from_iter(destroys),
        "order": Vec::from_iter(repairs.chain(waves)),
        "notes": forecast.notes,
    })
}
