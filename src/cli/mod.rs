//! Reads the command line, runs what it asks for, and turns the result into an exit code.

mod args;
mod cause;
mod complete;
mod dump;
mod environment;
mod exit;
mod files;
mod forecast;
mod helm;
mod history;
mod invocation;
mod listing;
mod manifest;
mod place;
mod provenance;
mod recording;
mod release;
mod rescue;
mod serve;
mod targets;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

use crate::error::ErrorKind;
use crate::output::terminal;
use crate::release::DryRun;
use args::Args;
use exit::{Exit, report_error};

/// Deep chains recurse, and Windows gives the main thread only 1 MiB.
const STACK_BYTES: usize = 64 << 20;

/// Runs the plugin on the process's arguments.
pub fn run() -> ExitCode {
    let work = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let exit = runtime.block_on(dispatch(std::env::args_os().collect()));
        // A name lookup that hangs must not hold up the exit.
        runtime.shutdown_background();
        Ok(exit)
    };
    let started: std::io::Result<Exit> = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(work)
        .and_then(|thread| thread.join().unwrap_or(Ok(Exit::Error)));
    let exit = started.unwrap_or_else(|error| {
        terminal::eprint(&format!("error: cannot start: {error}\n"));
        Exit::Error
    });
    let Some(failure) = terminal::output_failure() else { return exit.into() };
    terminal::eprint(&format!("error: cannot write the output: {failure}\n  Free some space, or send it elsewhere.\n"));
    exit.max(Exit::Error).into()
}

async fn dispatch(arguments: Vec<OsString>) -> Exit {
    let program = arguments.first().map(std::path::Path::new).and_then(std::path::Path::file_stem);
    if program.is_some_and(|name| name == "kubectl_complete-unstick") {
        let words: Vec<String> = arguments.iter().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
        terminal::print(&complete::answer(&words).await);
        return Exit::Success;
    }
    let args = match Args::try_parse_from(args::join_verbosity(arguments)) {
        Ok(args) if !args.from.is_empty() && args.dry_run == DryRun::None => Args { dry_run: DryRun::Server, ..args },
        Ok(args) => args,
        Err(error) => {
            // Help that nobody reads to the end is not a failure.
            let _ = error.print();
            return if error.use_stderr() { Exit::Usage } else { Exit::Success };
        }
    };
    // Each style decides for its own stream.
    colored::control::set_override(true);
    let result = match &args.history {
        Some(wanted) => history::show(&args, wanted),
        None => serve::run(&args).await,
    };
    result.unwrap_or_else(|error| {
        report_error(&args, &error);
        if error.kind == ErrorKind::Usage { Exit::Usage } else { Exit::Error }
    })
}
