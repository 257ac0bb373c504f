//! Steps, each with its risks and its price. Like steps on many objects are one entry.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use crate::impact::risk;
use crate::model::{Action, Affected, Command, Harm, HarmKind, Leftover, ObjectRef, Risk, Risks, Stake, group_by};
use crate::output::{GLUE, Page, Tone, names};
use crate::release::plan::{Step, commands, with_temporary_changes};
use crate::text::words::uncapitalize;

/// Up to this many steps get their commands.
const COMMANDS_SHOWN: usize = 3;
const FINALIZERS_SHOWN: usize = 3;

/// How many of each thing are spelled out.
#[derive(Clone, Copy)]
pub struct Room {
    entries: usize,
    harms: usize,
    names: usize,
    leftovers: usize,
}

impl Room {
    pub const USUAL: Self = Self { entries: 6, harms: 5, names: 6, leftovers: 3 };
    pub const TIGHT: Self = Self { entries: 2, harms: 3, names: 2, leftovers: 1 };
    /// Only to repeat a price that has scrolled away.
    pub const LEAST: Self = Self { entries: 0, harms: 0, names: 1, leftovers: 0 };
}

/// What the rest of the screen has said, and how much room it has left.
pub struct Listing<'a> {
    /// The one object that the screen is about, if it is about only one.
    pub target: Option<&'a ObjectRef>,
    /// The one finalizer that it has named.
    pub finalizer: Option<&'a String>,
    pub home: &'a str,
    /// What leads in to one step, and what stands above several.
    pub opening: (&'a str, &'a str),
    pub has_commands: bool,
    pub room: Room,
}

type Entry<'a> = Vec<&'a Step>;

fn entries<'a>(page: &Page<'_>, steps: &'a [Step], room: Room) -> Vec<Entry<'a>> {
    let alike = group_by(steps, |step| step.likeness());
    if alike.len() <= page.style.at_most(room.entries) {
        return alike;
    }
    group_by(alike.into_iter().flatten(), |step| step.sort())
}

pub fn list(page: &mut Page<'_>, steps: &[Step], listing: &Listing<'_>) {
    let all = with_temporary_changes(steps.to_vec());
    let entries = entries(page, &all, listing.room);
    let spelled = if listing.has_commands { spelled(page, &all) } else { None };
    if entries.len() > 1 {
        page.write("", "", Tone::Strong, listing.opening.1);
    }
    let mut said = HashSet::new();
    for (entry, number) in entries.iter().zip(1..) {
        let title = title(page, entry, listing);
        let (first, indent, title) = match entries.len() {
            1 => (String::new(), "  ", format!("{}{}", listing.opening.0, uncapitalize(&title))),
            _ => (format!("  {number}. "), "     ", title),
        };
        // An exemption says itself that it is for a moment.
        if entry[0].is_main() || entry[0].action().undoes().is_empty() || page.style.wide {
            page.write(&first, indent, Tone::Strong, &title);
        }
        price(page, entry, indent, listing, &mut said);
        let own = entry.iter().filter_map(|step| spelled.as_ref()?.get(&std::ptr::from_ref(*step)));
        own.flatten().for_each(|command| page.command(indent, command));
    }
    if listing.has_commands && spelled.is_none() {
        page.line("  ", "-o wide prints the commands.");
    }
}

/// None if they are too many. Those of one step allow for the steps before it.
fn spelled(page: &Page<'_>, steps: &[Step]) -> Option<HashMap<*const Step, Vec<Command>>> {
    let are_few = steps.iter().filter(|step| step.is_main()).count() <= page.style.at_most(COMMANDS_SHOWN);
    are_few.then(|| steps.iter().map(std::ptr::from_ref).zip(commands(steps)).collect())
}

/// The commands of steps that were not run, for someone who may run them.
pub fn by_hand(page: &mut Page<'_>, steps: &[Step]) {
    let all = with_temporary_changes(steps.to_vec());
    let Some(spelled) = spelled(page, &all) else { return page.line("", "-o wide prints the commands.") };
    page.line("", "By hand, that would be:");
    all.iter().flat_map(|step| &spelled[&std::ptr::from_ref(step)]).for_each(|command| page.command("  ", command));
}

pub fn repairs(page: &mut Page<'_>, repairs: &[Step], listing: &Listing<'_>) {
    let most = page.style.at_most(COMMANDS_SHOWN);
    let apart = |step: &Step| if repairs.len() <= most { step.object().uid().to_owned() } else { String::new() };
    for entry in group_by(repairs, |step| (step.likeness(), apart(step))) {
        page.write("", "  ", Tone::Strong, &format!("Repair: {}", title(page, &entry, listing)));
        price(page, &entry, "  ", listing, &mut HashSet::new());
        match &entry[..] {
            _ if !listing.has_commands => {}
            [only] => commands([*only]).concat().iter().for_each(|command| page.command("  ", command)),
            _ => page.line("  ", "-o wide prints the commands."),
        }
        if let Some(refusal) = &entry[0].remedy.refusal {
            page.write("  ", "  ", Tone::Caution, &format!("You cannot apply this: {refusal}."));
        }
    }
}

/// Without numbers or commands.
pub fn prices(page: &mut Page<'_>, steps: &[&Step], home: &str, room: Room) {
    let all = with_temporary_changes(steps.iter().map(|step| (*step).clone()).collect());
    let listing = Listing { target: None, finalizer: None, home, opening: ("", ""), has_commands: false, room };
    let mut said = HashSet::new();
    for entry in entries(page, &all, room).iter().filter(|it| it[0].is_main() || !it[0].harms().is_empty()) {
        page.write("  ", "    ", Tone::Strong, &title(page, entry, &listing));
        price(page, entry, "    ", &listing, &mut said);
    }
}

/// What like steps do, in a sentence. `subject` names their objects.
pub fn describe(page: &Page<'_>, alike: &[&Step], subject: &str) -> String {
    let names: IndexSet<&String> = alike.iter().flat_map(|step| step.action().finalizers()).collect();
    let most = if alike.len() == 1 { usize::MAX } else { page.style.at_most(FINALIZERS_SHOWN) };
    let mut shown: Vec<String> = names.iter().take(most).map(|name| (*name).clone()).collect();
    shown.extend((names.len() > most).then(|| format!("{} more", names.len() - most)));
    match alike[0].action() {
        Action::RemoveFinalizers(_) => Action::RemoveFinalizers(shown).describe(subject),
        Action::Finalize(_) => Action::Finalize(shown).describe(subject),
        action => action.describe(subject),
    }
}

fn title(page: &Page<'_>, steps: &[&Step], listing: &Listing<'_>) -> String {
    let ids: Vec<ObjectRef> = steps.iter().map(|step| step.object().id()).collect();
    let is_target = ids.iter().all(|id| listing.target.is_some_and(|it| it.uid == id.uid));
    let subject = match names::distinct(&ids) {
        _ if is_target && !steps[0].action().finalizers().is_empty() => String::new(),
        _ if matches!(steps[0].action(), Action::Exempt { .. }) && !page.style.wide => String::new(),
        objects => names::named(page, &objects, listing.home),
    };
    let is_the_finalizer =
        |step: &&Step| matches!(step.action(), Action::RemoveFinalizers(names) if names.iter().eq(listing.finalizer));
    let what = match steps.iter().all(is_the_finalizer) {
        true if is_target => "Remove the finalizer".into(),
        true => format!("Remove the finalizer from {subject}"),
        false => describe(page, steps, &subject),
    };
    let risks: Risks = steps.iter().flat_map(|step| step.own_risks()).collect();
    let risks: Vec<String> = risks.iter().map(ToString::to_string).collect();
    // The loss of a disk that the user named needs no flag, but is not to be called harmless.
    let mut harms = steps.iter().flat_map(|step| step.harms());
    if risks.is_empty() && harms.any(|harm| matches!(harm.kind, HarmKind::DestroysDisk { .. })) {
        return what;
    }
    let tag = if risks.is_empty() { "no risk".into() } else { risks.join(", ") };
    format!("{what}  [{}]", tag.replace(' ', GLUE))
}

/// The gravest harms come first, and are the last to be left out. `said` has those of the steps above.
fn price(page: &mut Page<'_>, entry: &Entry<'_>, indent: &str, listing: &Listing<'_>, said: &mut HashSet<String>) {
    let (room, names) = (listing.room, page.style.at_most(listing.room.names));
    let merged = each_victim_once(Harm::merged_by(entry.iter().flat_map(|step| step.harms()), risk));
    let is_loss =
        |harm: &Harm| risk(harm) == Some(Risk::DataLoss) || matches!(harm.kind, HarmKind::DestroysDisk { .. });
    let mut all: Vec<&Harm> = merged.iter().collect();
    // The sentences of a repair build on each other.
    if !entry[0].is_repair() || room.harms == 0 {
        all.sort_by_key(|harm| Reverse((is_loss(harm), risk(harm))));
    }
    let most = if room.harms == 0 { 1 } else { room.harms.max(entry[0].harms().len()) };
    let (shown, hidden) = all.split_at(all.len().min(page.style.at_most(most)));
    let sentences = Vec::from_iter(shown.iter().map(|harm| harm.sentence(listing.home, names)));
    for (harm, sentence) in shown.iter().zip(&sentences).filter(|(_, sentence)| said.insert((*sentence).clone())) {
        page.write(indent, indent, if is_loss(harm) { Tone::Bad } else { Tone::Plain }, sentence);
    }
    if !hidden.is_empty() {
        page.line(indent, &format!("and {} more consequences; -o wide shows them", hidden.len()));
    } else if shown.iter().any(|harm| harm.affected.len().saturating_sub(1) > names) {
        page.line(indent, "-o wide names them all.");
    }
    let left = merged.iter().flat_map(|harm| &harm.leftovers).filter(|it| !it.is_implied).collect();
    leftovers(page, indent, "May stay behind:", left, room.leftovers, "-o wide lists them");
}

/// That a claim is deleted is no news beside the loss of its data.
fn each_victim_once(mut harms: Vec<Harm>) -> Vec<Harm> {
    let disks = harms.iter().filter(|harm| matches!(harm.kind, HarmKind::DestroysDisk { .. }));
    let named: HashSet<String> =
        disks.flat_map(|it| it.affected.iter()).flat_map(Affected::objects).map(ObjectRef::path).collect();
    harms.retain_mut(|harm| {
        if named.is_empty()
            || !matches!(harm.kind, HarmKind::Deletes { stake: Stake::Nothing, .. } | HarmKind::Finishes)
            || harm.affected.is_empty()
        {
            return true;
        }
        harm.affected =
            harm.affected.iter().filter(|it| it.objects().any(|id| !named.contains(&id.path()))).cloned().collect();
        !harm.affected.is_empty()
    });
    harms
}

/// One to a line. `pointer` says where those beyond `most` are.
pub fn leftovers(page: &mut Page<'_>, indent: &str, title: &str, all: IndexSet<&Leftover>, most: usize, pointer: &str) {
    let (deeper, most) = (format!("{indent}  "), page.style.at_most(most));
    let lines: Vec<String> = all.iter().take(most.saturating_add(1)).map(ToString::to_string).collect();
    match &lines[..] {
        [] => {}
        [only] if all.len() == 1 => page.write(indent, &deeper, Tone::Caution, &format!("{title} {only}")),
        _ => {
            page.write(indent, indent, Tone::Caution, title);
            let shown = if all.len() > lines.len() { most } else { lines.len() };
            lines.iter().take(shown).for_each(|line| page.verbatim(&deeper, Tone::Caution, line));
            if shown < all.len() {
                page.line(&deeper, &format!("and {} more; {pointer}", all.len() - shown));
            }
        }
    }
}
