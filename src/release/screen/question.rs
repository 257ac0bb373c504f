//! A question, and what has to be said again so that it is on one screen with the verdict and the price.

use console::measure_text_width;

use super::steps::{self, Room};
use crate::model::{Action, ObjectRef, Risks, Verdict, group_by};
use crate::output::{Page, Style, names};
use crate::release::Question;
use crate::release::plan::Step;
use crate::text::printable::printable;
use crate::text::words::{capitalize, count, list_up_to};

/// The text of a topic, and the byte positions of what a question must be seen with.
#[derive(Default)]
pub struct Explanation {
    pub text: String,
    pub(super) headline: Option<(Verdict, String)>,
    pub(super) home: String,
    pub(super) verdict_at: usize,
    pub(super) repairs_at: usize,
    pub(super) steps_at: usize,
}

impl Explanation {
    /// What to print before the prompt, in a window of so many rows and columns. Both are added to the text.
    pub fn recap(&mut self, style: &Style, window: (usize, usize), question: &Question<'_>, prompt: &str) -> String {
        let style =
            &Style { width: Some(style.width.unwrap_or(window.1.saturating_sub(1))), wide: false, ..style.clone() };
        let prompt = format!("? {prompt} {}\n", question.name.unwrap_or("yes"));
        let fits = |shown: &str, more: &str| {
            rows(shown, window.1) + rows(more, window.1) + rows(&prompt, window.1) <= window.0
        };
        let is_repair = question.steps.iter().all(|step| step.is_repair());
        let price_at = if is_repair { self.repairs_at } else { self.steps_at };
        let mut recap = String::new();
        if !fits(&self.text[self.verdict_at.min(price_at)..], "") {
            recap = self.in_short(style, &[], Room::USUAL);
            if !fits(&self.text[price_at..], &recap) {
                let with = |room: Room| self.in_short(style, question.steps, room);
                let roomy = [Room::USUAL, Room::TIGHT].into_iter().map(with).find(|text| fits("", text));
                recap = roomy.unwrap_or_else(|| with(Room::LEAST));
            }
            self.verdict_at = self.text.len();
        }
        self.text += &(recap.clone() + &prompt);
        recap
    }

    fn in_short(&self, style: &Style, steps: &[&Step], room: Room) -> String {
        let mut page = Page::new(style);
        if let Some((verdict, headline)) = &self.headline {
            page.write("", "", (*verdict).into(), &format!("In short: {headline}"));
        }
        steps::prices(&mut page, steps, &self.home, room);
        page.finish()
    }
}

fn rows(text: &str, columns: usize) -> usize {
    text.lines().map(|line| measure_text_width(line).div_ceil(columns.max(1)).max(1)).sum()
}

pub fn prompt(question: &Question<'_>) -> String {
    let mut previous = String::new();
    let phrases = group_by(question.steps, |step| step.action().name()).into_iter().map(|same| {
        let ids: Vec<ObjectRef> = same.iter().map(|step| step.object().id()).collect();
        let ids: Vec<&ObjectRef> = group_by(&ids, |id| id.path()).into_iter().map(|twins| twins[0]).collect();
        let subject = match (&ids[..], group_by(&ids, |id| &id.ty.kind).len()) {
            ([only], _) => only.to_string(),
            (_, 1) => names::counted(&ids),
            _ => count(ids.len(), "object"),
        };
        let again = if ids.len() == 1 { "it" } else { "them" };
        let subject = if std::mem::replace(&mut previous, subject.clone()) == subject { again } else { &subject };
        let finalizers: usize = same.iter().map(|step| step.action().finalizers().len()).sum();
        match same[0].action() {
            Action::Fence => format!("fence {subject}"),
            _ if finalizers > 0 => {
                format!("remove the finalizer{} from {subject}", if finalizers == 1 { "" } else { "s" })
            }
            action => {
                let sentence = action.describe(subject);
                sentence[..1].to_lowercase() + &sentence[1..]
            }
        }
    });
    let asked = printable(&format!("{} in {}?", capitalize(&list_up_to(usize::MAX, phrases)), question.context));
    let Some(name) = question.name else { return format!("{asked} (y/N)") };
    let risks: Risks = question.steps.iter().flat_map(|step| step.grave_risks()).collect();
    let skip = if question.has_alternative { "Enter skips to the release. " } else { "" };
    format!("{asked} Risk: {}.\n  {skip}To confirm, type the name {}:", list_up_to(usize::MAX, risks), printable(name))
}
