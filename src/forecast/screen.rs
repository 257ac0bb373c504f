//! A forecast: what would be lost, what would hang, and the safe order.

use indexmap::IndexSet;
use k8s_openapi::api::core::v1::Namespace;

use super::model::{Cure, Forecast, Hang};
use super::summary::{consequences, destruction};
use crate::impact::{Certainty, Destroyed};
use crate::model::{Advice, ObjectRef, group_by};
use crate::output::{Page, ROWS, Style, Tone, Worth, names, unchecked};
use crate::text::printable::printable;
use crate::text::words::{count, list_up_to};

const LINES_TRIED: usize = 8;
const COMMANDS_SHOWN: usize = 3;
/// A last wave whose commands are longer than this is only summed up.
const WAVE_BYTES_SHOWN: usize = 600;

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
    let tone = if forecast.hangs.is_empty() && !forecast.destroys_data() { Tone::Strong } else { Tone::Bad };
    let opening = format!("In {context}, {subject} {}.", consequences(forecast));
    let is_all_said = forecast.keep.is_empty() && forecast.may_delete.is_empty() && forecast.unknown.is_empty();
    if forecast.is_quiet() && is_all_said && !style.wide {
        let more =
            if along.is_empty() { String::new() } else { format!(" It takes {} along.", names::counted(&along)) };
        page.line("", &format!("{opening}{more}"));
        forecast.notes.iter().for_each(|note| page.write("", "  ", Tone::Plain, &format!("Note: {note}")));
        unchecked(&mut page, &forecast.unchecked);
        return page.finish();
    }
    page.write("", "", tone, &opening);
    let home = home_of(&targets);
    page.blank();
    losses(&mut page, forecast, home);
    let (later, now): (Vec<&Hang>, Vec<&Hang>) = forecast.hangs.iter().partition(|it| it.cure == Cure::Later);
    hangs(&mut page, "Would hang:", now, home);
    hangs(&mut page, "Would stay, and hang later:", later, home);

    let unknown = group_by(&forecast.unknown, |it| &it.what);
    // The headline has the only one in full.
    for same in unknown.iter().take(style.at_most(LINES_TRIED)).filter(|_| unknown.len() > 1 || style.wide) {
        let objects = names::named(&page, &Vec::from_iter(same.iter().map(|it| &it.object)), home);
        page.optional(Worth::Useful, |page| {
            page.write("", "  ", Tone::Plain, &format!("Not known, for {objects}: {}.", same[0].what))
        });
    }
    let wiped: IndexSet<&String> = forecast
        .destroys
        .iter()
        .flat_map(|it| it.claim.iter().flat_map(|claim| [&claim.uid, &it.object.uid]))
        .collect();
    // A command's own objects were named by nobody.
    let going =
        if forecast.command.is_some() { ("Goes", forecast.deletes.iter().collect()) } else { ("Goes with it", along) };
    for (title, objects) in [going, ("May go with it", forecast.may_delete.iter().collect())] {
        let objects: Vec<&ObjectRef> = objects;
        let by_type =
            group_by(objects.into_iter().filter(|it| style.wide || !wiped.contains(&it.uid)), |it| it.ty.qualified());
        let names = list_up_to(style.at_most(LINES_TRIED), by_type.iter().map(|same| names::named(&page, same, home)));
        if !by_type.is_empty() {
            page.optional(Worth::Context, |page| page.write("", "  ", Tone::Plain, &format!("{title}: {names}.")));
        }
    }
    for note in forecast.notes.iter().take(style.at_most(LINES_TRIED)) {
        page.optional(Worth::Useful, |page| page.write("", "  ", Tone::Plain, &format!("Note: {note}")));
    }
    unchecked(&mut page, &forecast.unchecked);
    page.mention_omissions_here();
    page.optional(Worth::Important, |page| {
        forecast.keep.iter().take(1).for_each(|_| page.blank());
        advice(page, "", &forecast.keep);
    });
    // Its commands are as long as the objects are many, and get no room at the cost of the rest.
    let mut ending = Page::new(style);
    let prose = order(&mut ending, forecast);
    page.fitted(ROWS.saturating_sub(prose)).trim_end().to_owned() + "\n" + &ending.finish()
}

/// The namespace that goes without saying.
fn home_of<'a>(targets: &[&'a ObjectRef]) -> &'a str {
    match targets {
        [only] if only.ty.is::<Namespace>() => &only.name,
        [only] => &only.namespace,
        _ => "",
    }
}

fn losses(page: &mut Page<'_>, forecast: &Forecast, home: &str) {
    let (sure, doubtful): (Vec<&Destroyed>, Vec<&Destroyed>) =
        forecast.destroys.iter().partition(|it| it.certainty == Certainty::Will);
    for (title, mut all) in [("Destroyed for good:", sure), ("May be destroyed for good:", doubtful)] {
        all.sort_by_key(|it| !it.is_data);
        let lines = Vec::from_iter(all.iter().map(|it| destruction(it, home)));
        section(page, title, &lines, |page, line| page.write("  ", "    ", Tone::Bad, line));
    }
}

/// Its first entry is always shown, and the headline has the count.
fn section<T>(page: &mut Page<'_>, title: &str, entries: &[T], write: impl Fn(&mut Page<'_>, &T)) {
    let Some((first, rest)) = entries.split_first() else { return };
    page.write("", "", Tone::Strong, title);
    write(page, first);
    let most = page.style.at_most(LINES_TRIED);
    rest.iter().take(most).for_each(|entry| page.optional(Worth::Useful, |page| write(page, entry)));
    if rest.len() > most {
        page.line("  ", &format!("{} in all; -o wide lists them", entries.len()));
    }
}

pub fn aside(style: &Style, text: &str) -> String {
    let mut page = Page::new(style);
    page.blank();
    page.write("", "", Tone::Strong, text);
    page.finish()
}

fn hangs(page: &mut Page<'_>, title: &str, all: Vec<&Hang>, home: &str) {
    section(page, title, &group_by(all, |hang| &hang.reason), |page, alike| {
        let objects = names::distinct(alike.iter().map(|it| &it.object));
        let each = if objects.len() > 1 { "for each, " } else { "" };
        page.write(
            "  ",
            "    ",
            Tone::Plain,
            &format!("{}: {each}{}.", names::named(page, &objects, home), alike[0].reason),
        );
        if alike[0].cure == Cure::Later {
            page.optional(Worth::Useful, |page| advice(page, "    ", alike.iter().flat_map(|hang| &hang.advice)));
        }
    });
}

fn advice<'a>(page: &mut Page<'_>, indent: &str, all: impl IntoIterator<Item = &'a Advice>) {
    let groups = group_by(all, |advice| &advice.summary);
    for same in groups.iter().take(page.style.at_most(LINES_TRIED)) {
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

/// Returns the rows that it takes, with one for the commands of each wave.
fn order(page: &mut Page<'_>, forecast: &Forecast) -> usize {
    page.blank();
    if forecast.waves.is_empty() {
        page.write("", "", Tone::Strong, "No order works as things are. Repair this first, and forecast again:");
        advice(page, "  ", forecast.hangs.iter().filter(|it| it.cure == Cure::Repair).flat_map(|it| &it.advice));
        return page.rows();
    }
    let is_open = forecast.hangs.iter().any(|it| it.cure == Cure::Later && !it.advice.is_empty());
    let title = match (forecast.waves.len(), is_open) {
        (1, false) => "To delete it:",
        (1, true) => "Once that is settled, delete it:",
        (_, false) => "Delete in this order. Each command waits.",
        (_, true) => "Once that is settled, delete in this order. Each command waits.",
    };
    page.write("", "", Tone::Strong, title);
    let (mut overflow, indent) = (0, if forecast.waves.len() == 1 { "  " } else { "     " });
    for (wave, number) in forecast.waves.iter().zip(1..) {
        if forecast.waves.len() > 1 || wave.commands.is_empty() {
            page.write(&format!("  {number}. "), "     ", Tone::Plain, &wave.summary);
        }
        let before = page.rows();
        let commands: Vec<String> = wave.commands.iter().map(|command| page.style.spell(command)).collect();
        let is_long = commands.iter().map(String::len).sum::<usize>() > page.style.at_most(WAVE_BYTES_SHOWN);
        if is_long && number == forecast.waves.len() {
            page.line(indent, "The kubectl delete that you had in mind does that. -o wide prints the commands.");
        } else {
            commands.iter().for_each(|command| page.verbatim(indent, Tone::Command, command));
        }
        overflow += (page.rows() - before).saturating_sub(1);
    }
    page.rows() - overflow
}
