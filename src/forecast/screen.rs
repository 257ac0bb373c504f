//! A forecast: what would hang, what would be lost, and the safe order.

use indexmap::IndexSet;

use super::model::{Cure, Forecast, Hang};
use super::summary::{consequences, destruction};
use crate::impact::{Certainty, Destroyed};
use crate::model::{Advice, ObjectRef, group_by};
use crate::output::{Page, Style, Tone, names, unchecked};
use crate::text::printable::printable;
use crate::text::words::{capitalize, count};

const GROUPS_SHOWN: usize = 10;
const COMMANDS_SHOWN: usize = 3;
/// A last wave whose commands are longer than this is only summed up.
const WAVE_BYTES_SHOWN: usize = 1500;

pub fn forecast_screen(style: &Style, context: &str, forecast: &Forecast) -> String {
    let mut page = Page::new(style);
    let targets: Vec<&ObjectRef> = forecast.targets.iter().collect();
    let subject = match (&forecast.command, &targets[..]) {
        (Some(command), _) => command.clone(),
        (None, []) if forecast.unchecked.is_empty() => {
            return format!("None of these objects exists in {}, so nothing would be deleted.\n", printable(context));
        }
        (None, [only]) => format!("deleting {}", only.seen_from("")),
        _ => format!("deleting {}", count(targets.len(), "object")),
    };
    let named: IndexSet<&str> = targets.iter().map(|it| it.uid.as_str()).collect();
    let along: Vec<&ObjectRef> = forecast.deletes.iter().filter(|it| !named.contains(it.uid.as_str())).collect();
    let opening = format!("In {context}, {subject} {}", consequences(forecast));
    let is_all_said = forecast.keep.is_empty() && forecast.may_delete.is_empty() && forecast.unknown.is_empty();
    if forecast.is_quiet() && is_all_said && !style.wide {
        let more =
            if along.is_empty() { String::new() } else { format!(" It takes {} along.", names::counted(&along)) };
        page.verbatim("", Tone::Plain, &format!("{opening}.{more}"));
        section(&mut page, "Note:", forecast.notes.clone(), Tone::Plain);
        unchecked(&mut page, &forecast.unchecked);
        return page.finish();
    }
    let tone = if forecast.hangs.is_empty() && !forecast.destroys_data() { Tone::Strong } else { Tone::Bad };
    page.write("", "", tone, &format!("{opening}."));
    let (later, now): (Vec<&Hang>, Vec<&Hang>) = forecast.hangs.iter().partition(|it| it.cure == Cure::Later);
    hangs(&mut page, "Would hang:", now);
    hangs(&mut page, "Would stay, and hang later:", later);
    // A command's own objects were named by nobody.
    let going = if forecast.command.is_some() {
        ("Goes:", forecast.deletes.iter().collect())
    } else {
        ("Goes with it:", along)
    };
    for (title, objects) in [going, ("May go with it:", forecast.may_delete.iter().collect())] {
        let by_type = group_by(objects, |it| it.ty.qualified());
        let lines = by_type.iter().map(|same| names::named(&page, same, &same[0].namespace)).collect();
        section(&mut page, title, lines, Tone::Plain);
    }
    let (sure, doubtful): (Vec<&Destroyed>, Vec<&Destroyed>) =
        forecast.destroys.iter().partition(|it| it.certainty == Certainty::Will);
    section(&mut page, "Destroyed for good:", sure.into_iter().map(destruction).collect(), Tone::Bad);
    section(&mut page, "May be destroyed for good:", doubtful.into_iter().map(destruction).collect(), Tone::Bad);
    let unknown = group_by(&forecast.unknown, |it| &it.what).into_iter().map(|same| {
        let objects = Vec::from_iter(same.iter().map(|it| &it.object));
        format!("{}, for {}.", capitalize(&same[0].what), names::named(&page, &objects, ""))
    });
    let unknown = unknown.collect();
    section(&mut page, "Not known:", unknown, Tone::Plain);
    section(&mut page, "Note:", forecast.notes.clone(), Tone::Plain);
    unchecked(&mut page, &forecast.unchecked);
    if !forecast.keep.is_empty() {
        page.blank();
        advice(&mut page, "", &forecast.keep);
    }
    order(&mut page, forecast);
    page.finish()
}

pub fn aside(style: &Style, text: &str) -> String {
    let mut page = Page::new(style);
    page.blank();
    page.write("", "", Tone::Strong, text);
    page.finish()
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
            advice(page, "    ", alike.iter().flat_map(|hang| &hang.advice));
        }
    }
    if groups.len() > most {
        page.line("  ", &format!("and {}; -o wide shows them", count(groups.len() - most, "more cause")));
    }
}

fn advice<'a>(page: &mut Page<'_>, indent: &str, all: impl IntoIterator<Item = &'a Advice>) {
    let groups = group_by(all, |advice| &advice.summary);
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

fn order(page: &mut Page<'_>, forecast: &Forecast) {
    page.blank();
    if forecast.waves.is_empty() {
        page.write("", "", Tone::Strong, "No order works as things are. Repair this first, and forecast again:");
        return advice(
            page,
            "  ",
            forecast.hangs.iter().filter(|it| it.cure == Cure::Repair).flat_map(|it| &it.advice),
        );
    }
    let is_open = forecast.hangs.iter().any(|it| it.cure == Cure::Later && !it.advice.is_empty());
    let title = if is_open { "Once that is settled, delete in this order." } else { "Delete in this order." };
    page.write("", "", Tone::Strong, &format!("{title} Each command waits."));
    for (wave, number) in forecast.waves.iter().zip(1..) {
        page.write(&format!("  {number}. "), "     ", Tone::Plain, &wave.summary);
        let commands: Vec<String> = wave.commands.iter().map(|command| page.style.spell(command)).collect();
        let is_long = commands.iter().map(String::len).sum::<usize>() > page.style.at_most(WAVE_BYTES_SHOWN);
        if is_long && number == forecast.waves.len() {
            page.line("     ", "The kubectl delete that you had in mind does that. -o wide prints the commands.");
        } else {
            commands.iter().for_each(|command| page.verbatim("     ", Tone::Command, command));
        }
    }
}
