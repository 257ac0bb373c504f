//! What the user's machine decides: folders, shell, and what the terminal can show.

use std::path::PathBuf;
use std::time::Duration;

use console::Term;
use etcetera::BaseStrategy;

use super::args::Args;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::output::{Shell, Style};

const FOLDER: &str = "kubectl-unstick";
/// Longer lines are hard to read, however wide the window is.
const MAX_WIDTH: usize = 120;

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn default_backup_dir() -> Option<PathBuf> {
    let stated = variable("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.has_root());
    // Windows has no state folder; what etcetera calls its cache folder is the local application data.
    let standard =
        || etcetera::choose_base_strategy().ok().map(|base| base.state_dir().unwrap_or_else(|| base.cache_dir()));
    Some(stated.or_else(standard)?.join(FOLDER))
}

pub fn catalog(args: &Args) -> Result<Catalog> {
    let standard = || {
        Some(etcetera::choose_base_strategy().ok()?.config_dir().join(FOLDER).join("finalizers.yaml"))
            .filter(|path| path.exists())
    };
    let stated = args.catalog.clone().filter(|path| !path.is_empty()).map(PathBuf::from);
    let is_stated = stated.is_some();
    stated.or_else(standard).map_or_else(|| Ok(Catalog::default()), |path| Catalog::with_file(&path, is_stated))
}

/// Lets tests and demonstrations age a deletion, whose timestamp only the server can set.
pub fn clock_offset() -> Result<Duration> {
    const NAME: &str = "KUBECTL_UNSTICK_CLOCK_OFFSET";
    let parse = |text: String| {
        crate::text::duration::parse(&text)
            .map_err(|why| Error::usage(format!("{NAME} is not a duration: {why}")).hint("Unset it."))
    };
    variable(NAME).map_or(Ok(Duration::ZERO), parse)
}

fn detect_shell() -> Shell {
    if variable("MSYSTEM").is_some() || (variable("SHELL").is_some() && cfg!(windows)) {
        Shell::Posix
    } else if cfg!(windows) {
        // cmd exports its prompt, and PowerShell does not.
        if variable("PROMPT").is_some() { Shell::Cmd } else { Shell::Powershell }
    } else if variable("SHELL").is_some_and(|shell| shell.ends_with("pwsh")) {
        Shell::Powershell
    } else {
        Shell::Posix
    }
}

fn has_unicode() -> bool {
    if cfg!(windows) {
        // The old console's fonts lack the symbols; newer terminals announce themselves.
        return ["WT_SESSION", "TERM_PROGRAM"].into_iter().any(|name| variable(name).is_some());
    }
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable);
    variable("TERM").as_deref() != Some("dumb") && locale.is_none_or(|locale| locale.to_lowercase().contains("utf"))
}

/// The style for text that goes to `term`.
pub fn style(args: &Args, term: &Term) -> Style {
    let window = term.size_checked().filter(|_| term.is_term()).map(|(_, columns)| usize::from(columns));
    Style {
        shell: args.shell.unwrap_or_else(detect_shell),
        is_msys: variable("MSYSTEM").is_some(),
        connection: Vec::new(),
        from: args.from.iter().flat_map(|path| ["--from".into(), path.to_string_lossy().into()]).collect(),
        width: window.or_else(|| variable("COLUMNS")?.parse().ok()).map(|columns| columns.clamp(1, MAX_WIDTH) - 1),
        // On Windows, asking also switches the console to ANSI, and says no where it cannot be.
        color: variable("NO_COLOR").is_none() && term.features().colors_supported(),
        unicode: has_unicode(),
        wide: args.output == Some(super::args::Output::Wide),
    }
}
