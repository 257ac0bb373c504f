//! What is being deleted, grouped by root cause, with the command for each group.

use super::headline::Headline;
use crate::model::{Command, Diagnosis, ObjectRef, Unchecked, group_by};
use crate::output::{Page, ROWS, Style, Tone, names, unchecked};
use crate::text::printable::printable;
use crate::text::words::{count, span};

/// From here on, further causes are only counted.
const ROWS_SHOWN: usize = 2 * ROWS;
/// The objects of all the causes share these rows.
const OBJECTS_SHOWN: usize = 10;
/// Up to this many objects are named in a command; more are picked by their cause.
const NAMES_IN_COMMAND: usize = 5;

/// `home` is the namespace that was searched, if only one was.
pub fn listing_screen(
    style: &Style,
    diagnoses: &[&Diagnosis],
    gaps: &[Unchecked],
    home: &str,
    nothing: &str,
) -> String {
    let mut page = Page::new(style);
    let mut groups = group_by(diagnoses.iter().copied(), |diagnosis| diagnosis.cause_id());
    groups.sort_by_key(|group| (group[0].verdict, std::cmp::Reverse(group.len())));
    let share = style.at_most((OBJECTS_SHOWN / groups.len().max(1)).max(2));
    for position in 0..groups.len() {
        page.blank();
        if !style.wide && page.rows() >= ROWS_SHOWN {
            let rest: Vec<&ObjectRef> = groups[position..].iter().flatten().map(|it| &it.object).collect();
            let causes = count(groups.len() - position, "more cause");
            page.line("", &format!("And {causes}, for {}. -o wide lists them all.", names::counted(&rest)));
            break;
        }
        let group = &mut groups[position];
        group.sort_by_key(|diagnosis| std::cmp::Reverse(diagnosis.age.map(|age| age.as_secs())));
        entry(&mut page, group, home, share);
    }
    if groups.is_empty() {
        page.blank();
        page.line(
            "",
            &if gaps.is_empty() { format!("{nothing}.") } else { format!("{nothing}, as far as could be checked.") },
        );
    }
    let gaps = Vec::from_iter(gaps.iter().chain(diagnoses.iter().flat_map(|diagnosis| &diagnosis.unchecked)));
    if !gaps.is_empty() {
        page.blank();
    }
    unchecked(&mut page, gaps);
    page.finish()
}

/// Up to `most` of its objects get a row.
fn entry(page: &mut Page<'_>, group: &[&Diagnosis], home: &str, most: usize) {
    let first = group[0];
    let objects: Vec<&ObjectRef> = group.iter().map(|diagnosis| &diagnosis.object).collect();
    let headline = Headline::of(group, if group.len() == 1 { first.home() } else { home });
    let subject = if let [only] = objects[..] { only.seen_from(home) } else { names::counted(&objects) };
    page.write("", "", first.verdict.into(), &headline.sentence(page, &subject, None));
    headline.quote(page);

    let shown = match group.len() {
        1 => &[],
        all if all <= most.saturating_add(1) => group,
        _ => &group[..most],
    };
    let names: Vec<String> = shown.iter().map(|diagnosis| printable(&diagnosis.object.seen_from(home))).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or_default().min(200);
    for (diagnosis, name) in shown.iter().zip(&names) {
        page.verbatim("  ", Tone::Plain, &format!("{name:width$}  {:>4}", diagnosis.age.map_or("-".into(), span)));
    }
    if (1..group.len()).contains(&shown.len()) {
        page.line("  ", &format!("and {} more; -o wide lists them all", group.len() - shown.len()));
    }
    let by_type = group_by(objects.iter().copied(), |object| object.ty.qualified());
    if by_type.len() > 1 && first.is_deleting() {
        return page.command("  ", &by_cause(Command::new(["kubectl", "unstick"]), &objects, first));
    }
    by_type.iter().for_each(|same_type| page.command("  ", &command(same_type, first)));
}

fn command(objects: &[&ObjectRef], example: &Diagnosis) -> Command {
    let first = objects[0];
    let is_one_place = objects.iter().all(|object| object.namespace == first.namespace);
    let start = Command::new(["kubectl", "unstick", &first.ty.label()]);
    let can_name = objects.iter().all(|object| !object.name.starts_with('-'));
    if is_one_place && can_name && (objects.len() <= NAMES_IN_COMMAND || !example.is_deleting()) {
        start.args(objects.iter().take(NAMES_IN_COMMAND).map(|object| &object.name)).within(&first.namespace)
    } else {
        by_cause(start, objects, example)
    }
}

fn by_cause(start: Command, objects: &[&ObjectRef], example: &Diagnosis) -> Command {
    let (command, place) = (start.args(["--all", "--cause", &example.cause_id()]), &objects[0].namespace);
    let is_one_type = objects.iter().all(|object| object.ty == objects[0].ty);
    let is_one_place = objects.iter().all(|object| object.namespace == *place) && (is_one_type || !place.is_empty());
    if is_one_place { command.within(place) } else { command.args(["-A"]).within("") }
}
