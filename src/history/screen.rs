//! Past runs, as a list or in full, on the screen or for a ticket.

use std::path::Path;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::past_run::PastRun;
use super::story::{causes, leftovers, summary, undo, writes};
use crate::model::{Advice, Command, Json};
use crate::output::markdown::Markdown;
use crate::output::{Page, ROWS, Report, Style, Tone, Worth};
use crate::text::printable::printable;
use crate::text::words::count;

const RUNS_SHOWN: usize = 10;
/// Of each kind, for a run in a list and for one in full.
const LINES_IN_LIST: usize = 3;
const LINES_IN_FULL: usize = 16;
const NAMES_SHOWN: usize = 3;

pub struct History<'a> {
    style: &'a Style,
    /// Each receipt, with `run`, `folder` and `undo`; or those two and `error`.
    runs: Vec<Value>,
}

enum Line {
    Text(String),
    /// It belongs to the text above it, and may be left out.
    Detail(Worth, String),
    Command(String),
}

type Section = (&'static str, Vec<Line>);

impl<'a> History<'a> {
    /// `for_rescues` takes out of a receipt what must not be shown, and says what its rescues have left to do.
    pub fn of(style: &'a Style, runs: &[PastRun], for_rescues: fn(&mut Value) -> Vec<Advice>) -> Self {
        let entry = |PastRun { folder, receipt }: &PastRun| {
            let mut entry = receipt.as_ref().map_or_else(|why| json!({"error": why}), |it| json!(it));
            let advice = for_rescues(&mut entry);
            entry["undo"] = undo(style, &entry, folder, &advice).into();
            entry["run"] = folder.file_name().unwrap_or_default().to_string_lossy().into();
            entry["folder"] = folder.to_string_lossy().into();
            entry
        };
        Self { style, runs: runs.iter().map(entry).collect() }
    }

    pub fn report(&self) -> Report {
        Report::of(json!({"apiVersion": "unstick/v1", "kind": "History", "runs": self.runs}))
    }

    pub fn names(&self) -> String {
        self.runs.iter().map(|run| printable(run.text("run")) + "\n").collect()
    }

    /// The newest comes last, next to the prompt.
    pub fn listing(&self, root: &Path, is_filtered: bool) -> String {
        let mut page = Page::new(self.style);
        if self.runs.is_empty() {
            let none = if is_filtered { "No run that matches is" } else { "No runs are" };
            page.line("", &format!("{none} recorded in {}. Only a run that writes leaves a receipt.", root.display()));
            return page.finish();
        }
        let (shown, older) = self.runs.split_at(self.runs.len().min(self.style.at_most(RUNS_SHOWN)));
        if !older.is_empty() {
            page.line("", &format!("-o wide also lists {}.", count(older.len(), "older run")));
        }
        for run in shown.iter().rev() {
            page.verbatim("", Tone::Strong, run.text("run"));
            page.write("  ", "    ", if run.get("error").is_some() { Tone::Bad } else { Tone::Plain }, &summary(run));
            for (tone, lines) in self.in_short(run) {
                let most = self.style.at_most(LINES_IN_LIST);
                lines.iter().take(most).for_each(|line| page.write("  ", "    ", tone, line));
                if lines.len() > most {
                    page.line("    ", &format!("and {} more", lines.len() - most));
                }
            }
        }
        page.blank();
        page.line("", "To see one in full: kubectl unstick --history last, or the start of its name.");
        page.finish()
    }

    fn in_short(&self, run: &Value) -> [(Tone, Vec<String>); 3] {
        [
            (Tone::Caution, leftovers(run).iter().map(|it| format!("Left to check: {it}")).collect()),
            (Tone::Plain, causes(run).iter().map(|it| format!("Why: {it}.")).collect()),
            (Tone::Plain, writes(run, self.style.at_most(NAMES_SHOWN)).into_iter().map(|it| it.line).collect()),
        ]
    }

    /// The gravest first. A line names up to `most` objects.
    fn sections(&self, run: &Value, most: usize) -> Vec<Section> {
        let user = run.get("user").map(|_| format!(", as user {}", run.text("user"))).unwrap_or_default();
        let mut about = vec![
            Line::Text(summary(run)),
            Line::Detail(Worth::Context, format!("Server {}{user}", run.text("server"))),
        ];
        about.extend(run.get("command").map(|_| Line::Command(self.style.spell(&Command::new(run.texts("command"))))));
        let evidence = IndexSet::<&str>::from_iter(run.items("targets").iter().flat_map(|it| it.texts("evidence")));
        let evidence =
            evidence.into_iter().take(most.saturating_mul(2)).map(|it| Line::Detail(Worth::Detail, it.into()));
        let why = causes(run).into_iter().map(|it| Line::Text(format!("{it}."))).chain(evidence);
        let steps = writes(run, most).into_iter().flat_map(|it| {
            let reason = it.first["reason"].as_str().map(|it| Line::Detail(Worth::Useful, it.into()));
            let price = it.first.texts("price").into_iter().map(|it| Line::Detail(Worth::Context, it.into()));
            [Line::Text(it.line)].into_iter().chain(reason).chain(price)
        });
        let of_rescues = |field: &str, is_verified: bool| {
            let rescues = run.items("rescues").iter().filter(|it| it.is_true("verified") == is_verified);
            rescues.flat_map(|it| it.texts(field)).map(|it| Line::Text(it.into())).collect()
        };
        let undo = run.items("undo").iter().flat_map(|advice| {
            let commands = advice.texts("commands").into_iter().map(|it| Line::Command(it.into()));
            [Line::Text(advice.text("summary").into())].into_iter().chain(commands)
        });
        let sections = [
            ("", about),
            ("Lost", of_rescues("lost", true)),
            ("Given up", of_rescues("lost", false)),
            ("Left to check", leftovers(run).into_iter().map(Line::Text).collect()),
            ("Why", why.collect()),
            ("Writes", steps.collect()),
            ("Kept", of_rescues("kept", true)),
            ("Meant to be kept, and never read back", of_rescues("kept", false)),
            ("To undo", undo.collect()),
        ];
        sections.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
    }

    pub fn details(&self) -> String {
        let mut page = Page::new(self.style);
        for run in &self.runs {
            page.verbatim("", Tone::Strong, run.text("run"));
            for (title, lines) in self.sections(run, self.style.at_most(NAMES_SHOWN)) {
                if !title.is_empty() {
                    page.write("", "", Tone::Strong, &format!("{title}:"));
                }
                // Other screens send their reader here for what leaked or was lost, and for the commands.
                let most =
                    if ["Why", "Writes"].contains(&title) { self.style.at_most(LINES_IN_FULL) } else { usize::MAX };
                let deeper = if title.is_empty() { "  " } else { "    " };
                for line in lines.iter().take(most) {
                    match line {
                        Line::Text(text) => page.write("  ", "    ", Tone::Plain, text),
                        Line::Detail(worth, text) => page.optional(*worth, |page| page.line(deeper, text)),
                        Line::Command(command) => page.verbatim(deeper, Tone::Command, command),
                    }
                }
                if lines.len() > most {
                    page.line("  ", "and more; -o wide shows all");
                }
            }
        }
        page.fitted(ROWS)
    }

    pub fn markdown(&self, is_full: bool) -> String {
        let mut page = Markdown::default();
        page.heading(1, if is_full { "kubectl unstick: a run" } else { "kubectl unstick: past runs" });
        for run in &self.runs {
            page.heading(2, run.text("run"));
            if !is_full {
                page.bullet(0, &summary(run));
                self.in_short(run).iter().flat_map(|(_, lines)| lines).for_each(|line| page.bullet(0, line));
                continue;
            }
            for (title, lines) in self.sections(run, usize::MAX) {
                if !title.is_empty() {
                    page.heading(3, title);
                }
                for line in lines {
                    match line {
                        Line::Text(text) => page.bullet(0, &text),
                        Line::Detail(_, text) => page.bullet(usize::from(!title.is_empty()), &text),
                        Line::Command(command) => page.code(&command),
                    }
                }
            }
        }
        page.finish()
    }
}
