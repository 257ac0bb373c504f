//! How the program ends.

use super::args::Args;
use super::environment;
use crate::error::Error;
use crate::output::{error_screen, terminal};
use std::process::ExitCode;

use console::Term;

/// In order of precedence, for a run over several objects.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success,
    StillThere,
    Error,
    Usage,
    Interrupted,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Success => 0,
            Exit::Error => 1,
            Exit::Usage => 2,
            Exit::StillThere => 3,
            Exit::Interrupted => 130,
        })
    }
}

pub fn report_error(args: &Args, error: &Error) {
    terminal::eprint(&error_screen(&environment::style(args, &Term::stderr()), error));
}
