//! What is explained, priced and asked about together.

use std::rc::Rc;

use super::plan::Step;
use crate::model::{Diagnosis, ObjectRef};

#[derive(Clone, Default)]
pub struct Topic {
    /// One or more objects, usually with one cause.
    pub alike: Vec<Rc<Diagnosis>>,
    /// Other targets that wait for these.
    pub held_up: Vec<ObjectRef>,
    pub repairs: Vec<Step>,
    /// How to get those applied, where this run will not.
    pub repair_hint: Option<String>,
    pub steps: Vec<Step>,
    pub is_offered: bool,
    /// At a terminal: a flag is missing, so a refusal takes the place of the question.
    pub is_refused: bool,
    /// As a question names it.
    pub context: String,
}
