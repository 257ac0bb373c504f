//! What both a listing and a release work with.

use super::args::{Args, Output};
use super::place::Place;
use crate::forecast::HelmUninstall;
use crate::model::{ObjectRef, Outcome, Unchecked, Verdict};
use crate::output::terminal::{self, Terminal};
use crate::output::{Report, Style, heading, place};
use crate::release::screen::{gauges, report_of};
use crate::release::{Console, Item, Session};
use crate::text::printable::printable;
use std::cell::{OnceCell, RefCell};
use std::path::Path;

pub struct Invocation<'a> {
    pub args: &'a Args,
    pub place: &'a Place,
    pub session: Session<'a>,
    pub terminal: &'a Terminal,
    pub console: &'a Console<'a>,
    pub style: &'a Style,
    /// The objects that were named, once they are known.
    pub targets: RefCell<Vec<ObjectRef>>,
    /// The release that they are of, likewise.
    pub helm: OnceCell<HelmUninstall>,
}

impl Invocation<'_> {
    pub fn show_heading(&self, scope: &str) {
        // A forecast names the context in its first line, which may be its only one.
        if !self.args.forecast {
            self.terminal.tell(&heading(self.style, &self.whereabouts(scope)));
        }
    }

    pub fn whereabouts(&self, scope: &str) -> (&'static str, String) {
        place(self.style, &self.place.context, &self.place.server, scope)
    }

    pub fn report(&self, items: &[Item], unchecked: &[Unchecked], backup: Option<&Path>) -> Report {
        report_of(self.style, &self.place.context, items, unchecked, backup)
    }

    pub fn print(&self, items: &[Item], unchecked: &[Unchecked], report: impl FnOnce() -> Report) {
        match self.args.output {
            Some(Output::Json) => terminal::print(&report().json()),
            Some(Output::Yaml) => terminal::print(&report().yaml()),
            Some(Output::Markdown) => terminal::print(&report().markdown()),
            Some(Output::Prometheus) => terminal::print(&gauges(items, unchecked.len())),
            Some(Output::Name) => {
                // As kubectl get names what there is, and kubectl delete what it has done.
                let has_come_off = |item: &&Item| match item.outcome {
                    _ if item.diagnosis.verdict == Verdict::NotFound => false,
                    Outcome::Explained => item.diagnosis.is_deleting() || self.args.forecast,
                    outcome => outcome.is_success(),
                };
                let names = items
                    .iter()
                    .filter(has_come_off)
                    .map(|item| printable(&item.diagnosis.object.for_kubectl()) + "\n");
                terminal::print(&names.collect::<String>());
            }
            Some(Output::Wide) | None => {}
        }
    }
}

pub fn is_alarming(item: &Item) -> bool {
    matches!(item.diagnosis.verdict, Verdict::Stuck | Verdict::Unknown)
}
