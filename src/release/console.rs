//! The user's terminal, as a run sees it.

use super::plan::Step;
use super::screen::{Explanation, Said, explanation, progress, prompt, saved, summary};
use super::topic::Topic;
use super::ui::{Busy, Question, Task, Ui};
use crate::output::Style;
use crate::output::terminal::{self, Terminal};
use std::cell::RefCell;
use std::io::IsTerminal;
use std::path::Path;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use indicatif::ProgressBar;

pub struct Console<'a> {
    terminal: &'a Terminal,
    style: &'a Style,
    said: RefCell<Said>,
    /// The latest one, with all that was printed after it.
    explanation: RefCell<Explanation>,
}

impl<'a> Console<'a> {
    pub fn new(terminal: &'a Terminal, style: &'a Style) -> Self {
        Self { terminal, style, said: RefCell::default(), explanation: RefCell::default() }
    }

    /// Has the next explanation name the cluster.
    pub fn mention(&self, place: (&'static str, String)) {
        self.said.borrow_mut().place = Some(place);
    }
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

    fn is_watched(&self) -> bool {
        std::io::stderr().is_terminal()
    }

    fn ask<'a>(&'a self, question: &'a Question<'a>) -> LocalBoxFuture<'a, Option<String>> {
        let prompt = prompt(self.style, question);
        if let Some(window) = self.terminal.window() {
            terminal::eprint(&self.explanation.borrow_mut().recap(self.style, window, question, &prompt));
        }
        self.terminal.ask(prompt).boxed_local()
    }

    fn explain(&self, topic: &Topic, precedes_question: bool) {
        let mut explanation = explanation(self.style, topic, &mut self.said.borrow_mut());
        self.terminal.explain(&explanation.start(), precedes_question);
        self.explanation.replace(explanation);
    }

    fn explain_release(&self, precedes_question: bool) {
        self.terminal.explain(&self.explanation.borrow_mut().release(), precedes_question);
    }

    fn saved(&self, folder: &Path) {
        self.terminal.tell(&saved(self.style, folder));
    }

    fn executed(&self, steps: &[&Step]) {
        self.terminal.tell(&progress(self.style, steps.iter().copied()));
    }

    fn warn(&self, text: &str) {
        self.terminal.warn(text);
    }

    fn busy(&self, task: Task<'_>) -> Box<dyn Busy> {
        Box::new(match task {
            Task::Looking => self.terminal.spinner("Looking at the cluster"),
            Task::Pricing(diagnosis) => self.terminal.spinner_at_once(&summary(diagnosis)),
            Task::Waiting(message) => self.terminal.waiting(message),
            Task::Releasing(steps) => self.terminal.progress("Releasing", steps),
        })
    }
}
