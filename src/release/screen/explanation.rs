//! One cause on one screen: the verdict, the facts, the proper fix, and only then the bypass with its price.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::advice::{advice, has_advice};
use super::at_risk::{rescue_command, warning};
use super::facts::Facts;
use super::headline::Headline;
use super::question::{Explanation, rows_to_ask};
use super::steps::{self, Listing, Room};
use super::tree::Tree;
use crate::model::{Blocker, DataAtRisk, Diagnosis, ObjectRef, Verdict};
use crate::output::{Page, ROWS, Style, Tone, Worth, names, unchecked};
use crate::release::Topic;

const NOTES_TRIED: usize = 4;
/// A price names fewer objects before the facts get less than this.
const ROWS_FOR_FACTS: usize = 3;

/// What the earlier screens of a run have said, or have yet to say.
#[derive(Default)]
pub struct Said {
    /// The general remarks and the warnings.
    remarks: HashSet<String>,
    /// The cluster, until a screen has named it.
    pub place: Option<(&'static str, String)>,
    has_begun: bool,
}

pub fn explanation(style: &Style, topic: &Topic, said: &mut Said) -> Explanation {
    let alike: Vec<&Diagnosis> = topic.alike.iter().map(|diagnosis| &**diagnosis).collect();
    let Some(first) = alike.first() else { return Explanation::default() };
    let objects: Vec<&ObjectRef> = alike.iter().map(|diagnosis| &diagnosis.object).collect();
    let home = if alike.iter().all(|it| it.home() == first.home()) { first.home() } else { "" };
    let headline = Headline::of(&alike, home);
    let facts = Facts { alike: &alike, headline: &headline, home };
    let has_table = first.is_deleting() && !style.wide;
    let finalizer = Some(facts.finalizers()).filter(|all| has_table && all.len() == 1).map(|all| all[0]);

    let mut page = Page::new(style);
    if std::mem::replace(&mut said.has_begun, true) {
        page.blank();
    }
    let sentence = headline.sentence(&page, &names::named(&page, &objects, home), finalizer);
    page.write("", "", first.verdict.into(), &sentence);
    headline.quote(&mut page);
    let losses: Vec<&DataAtRisk> = alike.iter().filter_map(|diagnosis| diagnosis.at_risk.as_ref()).collect();
    if !losses.is_empty() && said.remarks.insert(warning(&losses, "")) {
        page.write("", "", Tone::Bad, &warning(&losses, home));
        page.command("  ", &rescue_command(&losses));
    }
    let blockers: Vec<&Blocker> = alike.iter().flat_map(|diagnosis| &diagnosis.blockers).collect();
    if has_table {
        page.blank();
        facts.write(&mut page);
    } else if !blockers.is_empty() {
        if first.verdict == Verdict::NotDeleting && first.reason.is_empty() {
            page.line("", "This is what would hold a deletion:");
        }
        Tree::new(&mut page, home, &mut said.remarks).draw("", &blockers, &objects.iter().map(|it| &*it.uid).collect());
    }
    circumstances(&mut page, topic, home, said);
    advice(&mut page, topic, home);

    let target = if let [only] = objects[..] { Some(only) } else { None };
    let listing = Listing { target, finalizer, home, opening: opening(topic), has_commands: false, room: Room::USUAL };
    let asking = rows_to_ask(style, topic);
    let left_by = |listing: &Listing<'_>| {
        let [repair, release] = offers(style, topic, listing).map(|it| it.rows());
        // A repair has a question, and so a screen, of its own, unless it is only shown.
        let is_shared = topic.repair_hint.is_some() && topic.is_offered;
        ROWS.saturating_sub(asking + if is_shared { repair + release } else { repair.max(release) })
    };
    let is_tight = left_by(&listing) < page.rows() + ROWS_FOR_FACTS;
    let listing = Listing { room: if is_tight { Room::TIGHT } else { Room::USUAL }, ..listing };
    let diagnosis = page.fitted(left_by(&listing)).trim_end().to_owned() + "\n";
    let [repair, release] = offers(style, topic, &Listing { has_commands: !topic.is_offered || style.wide, ..listing });
    let reminder = if losses.is_empty() { "" } else { " If it was a mistake, see --rescue." };
    let in_short = format!("{}.{reminder}", sentence.trim_end_matches([':', '.']));
    Explanation::new([diagnosis, repair.finish(), release.finish()], (first.verdict, in_short), home)
}

/// What holds whatever the cause is.
fn circumstances(page: &mut Page<'_>, topic: &Topic, home: &str, said: &mut Said) {
    if !topic.held_up.is_empty() {
        page.fact("Holds up", &names::named(page, &Vec::from_iter(&topic.held_up), home));
    }
    let notes: IndexSet<&str> = topic.alike.iter().flat_map(|it| &it.notes).map(|note| note.message.as_str()).collect();
    for note in notes.iter().take(page.style.at_most(NOTES_TRIED)) {
        page.optional(Worth::Useful, |page| page.fact("Note", note));
    }
    said.place
        .take()
        .into_iter()
        .for_each(|(label, value)| page.optional(Worth::Important, |page| page.fact(label, &value)));
    page.mention_omissions_here();
    unchecked(page, topic.alike.iter().flat_map(|diagnosis| &diagnosis.unchecked));
}

/// The repairs, and the release.
fn offers<'a>(style: &'a Style, topic: &Topic, listing: &Listing<'_>) -> [Page<'a>; 2] {
    let (mut repair, mut release) = (Page::new(style), Page::new(style));
    if !topic.repairs.is_empty() {
        repair.blank();
        steps::repairs(&mut repair, &topic.repairs, listing);
        topic.repair_hint.iter().for_each(|flags| repair.line("  ", &format!("To have that done, add {flags}")));
    }
    if !topic.steps.is_empty() {
        release.blank();
        steps::list(&mut release, &topic.steps, listing);
    }
    [repair, release]
}

/// What leads in to one step, and what stands above several.
fn opening(topic: &Topic) -> (&'static str, &'static str) {
    let Topic { alike, steps, .. } = topic;
    match alike[0].verdict {
        _ if steps.iter().all(|step| step.is_housekeeping()) => {
            ("To tidy up after an earlier run, ", "To tidy up after an earlier run:")
        }
        _ if steps.iter().all(|step| step.remedy.refusal.is_some()) => {
            ("You cannot release it now. The step would be to ", "You cannot release it now. These would be the steps:")
        }
        Verdict::Progressing if alike.iter().flat_map(|it| it.all_blockers()).any(|it| it.is_troubled) => {
            ("It may still finish. To cut it short, ", "It may still finish. To cut it short:")
        }
        Verdict::Progressing if alike.iter().any(|it| it.at_risk.is_some()) => {
            ("If it was meant, wait. Or ", "If it was meant, wait. To cut it short:")
        }
        Verdict::Progressing => ("Waiting is the best fix. Or ", "Waiting is the best fix. To cut it short:"),
        _ if has_advice(topic) || !topic.repairs.is_empty() => ("Or ", "Or release it now:"),
        _ => ("To release it, ", "To release it:"),
    }
}
