//! The user's terminal, as a run sees it.

use std::path::Path;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use indicatif::ProgressBar;

use super::render::{self, Style};
use super::terminal::Terminal;
use crate::model::Diagnosis;
use crate::plan::Step;
use crate::session::{Busy, Task, Ui};

pub struct Console<'a> {
    pub terminal: &'a Terminal,
    pub style: &'a Style,
}

impl Busy for ProgressBar {
    fn advance(&self, steps: usize) {
        self.inc(steps as u64);
    }
}

impl Ui for Console<'_> {
    fn can_ask(&self) -> bool {
        self.terminal.can_ask()
    }

    fn ask<'a>(&'a self, question: &'a str) -> LocalBoxFuture<'a, Option<String>> {
        self.terminal.ask(question).boxed_local()
    }

    fn explain(&self, alike: &[&Diagnosis], steps: &[Step], precedes_question: bool) {
        self.terminal.explain(&render::explanation(self.style, alike, steps), precedes_question);
    }

    fn saved(&self, folder: &Path) {
        self.terminal.tell(&render::saved(self.style, folder));
    }

    fn executed(&self, steps: &[&Step]) {
        self.terminal.tell(&render::progress(self.style, steps.iter().copied()));
    }

    fn warn(&self, text: &str) {
        self.terminal.warn(text);
    }

    fn busy(&self, task: Task<'_>) -> Box<dyn Busy> {
        Box::new(match task {
            Task::Looking => self.terminal.spinner("Looking at the cluster"),
            Task::Waiting(message) => self.terminal.waiting(message),
            Task::Releasing(steps) => self.terminal.progress("Releasing", steps),
        })
    }
}
