//! What is being deleted, grouped by root cause, with the command for each group.

use super::explanation::{common_reason, verdict_words};
use crate::model::{Command, Diagnosis, ObjectRef, Unchecked, Verdict, group_by, lead};
use crate::output::unchecked;
use crate::output::{Page, Style, Tone, names};
use crate::text::printable::printable;
use crate::text::words::{count, span};

/// From here on, further causes are only counted.
const LINES_SHOWN: usize = 120;
const ROWS_SHOWN: usize = 10;
/// Up to this many objects are named in a command; more are picked by their cause.
const NAMES_IN_COMMAND: usize = 5;

pub fn listing_screen(style: &Style, diagnoses: &[&Diagnosis], gaps: &[Unchecked], nothing: &str) -> String {
    let mut page = Page::new(style);
    let mut groups = group_by(diagnoses.iter().copied(), |diagnosis| diagnosis.cause_id());
    groups.sort_by_key(|group| (group[0].verdict, std::cmp::Reverse(group.len())));
    for position in 0..groups.len() {
        if page.lines() >= style.at_most(LINES_SHOWN) {
            let rest: Vec<&ObjectRef> = groups[position..].iter().flatten().map(|it| &it.object).collect();
            let causes = count(groups.len() - position, "more cause");
            page.blank();
            page.line("", &format!("And {causes}, for {}. -o wide lists them all.", names::counted(&rest)));
            break;
        }
        let group = &mut groups[position];
        group.sort_by_key(|diagnosis| std::cmp::Reverse(diagnosis.age.map(|age| age.as_secs())));
        page.blank();
        entry(&mut page, group);
    }
    if groups.is_empty() {
        page.blank();
        page.line(
            "",
            &if gaps.is_empty() { format!("{nothing}.") } else { format!("{nothing}, as far as could be checked.") },
        );
    }
    unchecked(&mut page, gaps.iter().chain(diagnoses.iter().flat_map(|diagnosis| &diagnosis.unchecked)));
    page.finish()
}

fn entry(page: &mut Page<'_>, group: &[&Diagnosis]) {
    let first = group[0];
    let objects: Vec<&ObjectRef> = group.iter().map(|diagnosis| &diagnosis.object).collect();
    let reason = common_reason(group);
    let verdict = verdict_words(first.verdict, group.len() > 1);
    // The reason is about the object at the end of the chain, which need not be any of these.
    let ends = group_by(group.iter().filter_map(|it| lead(&it.blockers)), |leader| &leader.object.uid);
    let end = match &ends[..] {
        [only] if objects.iter().any(|object| object.uid != only[0].object.uid) => {
            let link = match first.verdict {
                Verdict::Stuck => "on",
                Verdict::Protected => "by",
                _ => "behind",
            };
            format!(" {link} {}", only[0].object)
        }
        _ => String::new(),
    };
    page.write("", "", first.verdict.into(), &format!("{} {verdict}{end}: {reason}.", names::counted(&objects)));

    let shown = &group[..group.len().min(page.style.at_most(ROWS_SHOWN))];
    let names: Vec<String> = shown.iter().map(|diagnosis| printable(&diagnosis.object.seen_from(""))).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or_default().min(200);
    for (diagnosis, name) in shown.iter().zip(&names) {
        let leader = lead(&diagnosis.blockers).filter(|leader| leader.object.uid != diagnosis.object.uid);
        let via = leader.map(|leader| format!("  waits for {}", leader.object)).unwrap_or_default();
        page.verbatim("  ", Tone::Plain, &format!("{name:width$}  {:>4}{via}", diagnosis.age.map_or("-".into(), span)));
    }
    if shown.len() < group.len() {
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
    let start = Command::new(["kubectl", "unstick", &first.ty.kubectl_name()]);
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
