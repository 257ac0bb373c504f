//! What both a listing and a release work with.

use std::path::Path;

use super::args::{Args, Output};
use super::place::Place;
use crate::model::{Unchecked, Verdict};
use crate::session::{Item, Session};
use crate::ui::render::{self, Report, Style};
use crate::ui::terminal::{self, Terminal};

pub struct Invocation<'a> {
    pub args: &'a Args,
    pub place: &'a Place,
    pub session: Session<'a>,
    pub terminal: &'a Terminal,
    pub style: &'a Style,
}

impl Invocation<'_> {
    pub fn show_heading(&self, scope: &str) {
        // A forecast names the context in its first line, which may be its only one.
        if !self.args.forecast {
            self.terminal.tell(&render::heading(self.style, &self.place.context, &self.place.server, scope));
        }
    }

    pub fn report(&self, items: &[Item], unchecked: &[Unchecked], backup: Option<&Path>) -> Report {
        Report::new(self.style, &self.place.context, items, unchecked, backup)
    }

    pub fn print_report(&self, items: &[Item], unchecked: &[Unchecked], backup: Option<&Path>) {
        if self.args.is_for_programs() {
            self.print(self.report(items, unchecked, backup));
        }
    }

    pub fn print(&self, report: Report) {
        match self.args.output {
            Some(Output::Json) => terminal::print(&report.json()),
            Some(Output::Yaml) => terminal::print(&report.yaml()),
            Some(Output::Wide) | None => {}
        }
    }
}

pub fn is_alarming(item: &Item) -> bool {
    matches!(item.diagnosis.verdict, Verdict::Stuck | Verdict::Unknown)
}
