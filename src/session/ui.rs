//! What a run needs of whoever watches it.

use std::path::Path;

use futures::future::LocalBoxFuture;

use crate::model::Diagnosis;
use crate::plan::Step;

pub enum Task<'a> {
    Looking,
    /// With the sentence that says what for.
    Waiting(&'a str),
    /// With the number of steps.
    Releasing(usize),
}

/// Shows a task until it is dropped.
pub trait Busy {
    fn advance(&self, steps: usize);
}

pub trait Ui {
    fn can_ask(&self) -> bool;

    /// The trimmed answer, or none on Ctrl-C.
    fn ask<'a>(&'a self, question: &'a str) -> LocalBoxFuture<'a, Option<String>>;

    /// `alike` are one or more targets with the same cause, and `steps` are what is offered for them.
    fn explain(&self, alike: &[&Diagnosis], steps: &[Step], precedes_question: bool);

    fn saved(&self, folder: &Path);

    fn executed(&self, steps: &[&Step]);

    fn warn(&self, text: &str);

    fn busy(&self, task: Task<'_>) -> Box<dyn Busy>;
}
