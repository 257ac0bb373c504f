//! What a run needs of whoever watches it.

use std::path::Path;

use futures::future::LocalBoxFuture;

use super::plan::Step;
use super::topic::Topic;
use crate::model::Diagnosis;

pub enum Task<'a> {
    Looking,
    /// With the verdict so far.
    Pricing(&'a Diagnosis),
    /// With the sentence that says what for.
    Waiting(&'a str),
    /// With the number of steps.
    Releasing(usize),
}

pub struct Question<'a> {
    pub steps: &'a [&'a Step],
    pub context: &'a str,
    /// What has to be typed, where a yes is not enough.
    pub name: Option<&'a str>,
    /// A no leads on to the release.
    pub has_alternative: bool,
}

/// Shows a task until it is dropped.
pub trait Busy {
    fn advance(&self, steps: usize);
}

pub trait Ui {
    fn can_ask(&self) -> bool;

    /// Whether a task is seen while it runs.
    fn is_watched(&self) -> bool;

    /// The trimmed answer, or none on Ctrl-C.
    fn ask<'a>(&'a self, question: &'a Question<'a>) -> LocalBoxFuture<'a, Option<String>>;

    /// The diagnosis and the repairs.
    fn explain(&self, topic: &Topic, precedes_question: bool);

    /// The release of the topic that was explained last.
    fn explain_release(&self, precedes_question: bool);

    fn saved(&self, folder: &Path);

    fn executed(&self, steps: &[&Step]);

    fn warn(&self, text: &str);

    fn busy(&self, task: Task<'_>) -> Box<dyn Busy>;
}
