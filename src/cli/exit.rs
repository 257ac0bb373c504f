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

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Error => 1,
            Self::Usage => 2,
            Self::StillThere => 3,
            Self::Interrupted => 130,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.code().into()
    }
}

pub fn report_error(args: &Args, error: &Error) {
    terminal::eprint(&error_screen(&environment::style(args, &Term::stderr()), error));
}
