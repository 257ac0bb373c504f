//! A question, and what has to be said again so that it is on one screen with the verdict and the price.

use console::measure_text_width;

use super::steps::{self, Room};
use crate::model::{Action, ObjectRef, Risks, Verdict, group_by};
use crate::output::{COLUMNS, Page, Style, names, sections};
use crate::release::plan::Step;
use crate::release::{Question, Topic};
use crate::text::words::{capitalize, count, list_up_to, uncapitalize};

/// The command by hand, the reason, the way on, and the shell's prompt.
const ROWS_TO_REFUSE: usize = 9;

/// The screen of a topic.
#[derive(Default)]
pub struct Explanation {
    /// The diagnosis, the repairs and the release.
    parts: [String; 3],
    headline: Option<(Verdict, String)>,
    home: String,
    /// All that has been printed, and the byte positions in it of what a question must be seen with.
    text: String,
    verdict_at: usize,
    price_at: usize,
}

impl Explanation {
    pub(super) fn new(parts: [String; 3], headline: (Verdict, String), home: &str) -> Self {
        Self { parts, headline: Some(headline), home: home.into(), ..Self::default() }
    }

    /// The diagnosis and the repairs.
    pub fn start(&mut self) -> String {
        (self.text, self.price_at) = (self.parts[..2].concat(), self.parts[0].len());
        self.verdict_at = self.text.len() - self.text.trim_start().len();
        self.text.clone()
    }

    pub fn release(&mut self) -> String {
        self.price_at = self.text.len();
        self.text += &self.parts[2];
        self.parts[2].clone()
    }

    /// What to print before the prompt, in a window of so many rows and columns. Both are added to the text.
    pub fn recap(&mut self, style: &Style, window: (usize, usize), question: &Question<'_>, prompt: &str) -> String {
        let style =
            &Style { width: Some(style.width.unwrap_or(window.1.saturating_sub(1))), wide: false, ..style.clone() };
        let prompt = format!("? {prompt} {}\n", question.name.unwrap_or("yes"));
        let fits = |shown: &str, more: &str| {
            rows(shown, window.1) + rows(more, window.1) + rows(&prompt, window.1) <= window.0
        };
        let (price_at, mut recap) = (self.price_at, "\n".to_owned());
        if !fits(&self.text[self.verdict_at.min(price_at)..], &recap) {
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
        page.blank();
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

/// The most that a question or a refusal about this topic takes, with the blank line above it.
pub(super) fn rows_to_ask(style: &Style, topic: &Topic) -> usize {
    let style = &Style { width: style.width.or(Some(COLUMNS - 1)), ..style.clone() };
    let rows = [&topic.repairs, &topic.steps].into_iter().filter(|steps| !steps.is_empty()).map(|steps| {
        let name = steps.iter().any(|step| !step.grave_risks().is_empty()).then(|| steps[0].object().name());
        let has_alternative = steps[0].is_repair();
        let question = Question { steps: &Vec::from_iter(steps), context: &topic.context, name, has_alternative };
        1 + rows(
            &format!("? {} {}", prompt(style, &question), name.unwrap_or("yes")),
            style.width.unwrap_or_default() + 1,
        )
    });
    rows.chain(topic.is_refused.then_some(ROWS_TO_REFUSE)).max().unwrap_or_default()
}

pub fn prompt(style: &Style, question: &Question<'_>) -> String {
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
            action => uncapitalize(&action.describe(subject)),
        }
    });
    let asked = format!("{} in {}?", capitalize(&list_up_to(usize::MAX, phrases)), question.context);
    let Some(name) = question.name else { return sections::question(style, &[format!("{asked} (y/N)")]) };
    let risks: Risks = question.steps.iter().flat_map(|step| step.grave_risks()).collect();
    let skip = if question.has_alternative { "Enter skips to the release. " } else { "" };
    let lines = [
        format!("{asked} Risk: {}.", list_up_to(usize::MAX, risks)),
        format!("{skip}To confirm, type the name {name}:"),
    ];
    sections::question(style, &lines)
}
