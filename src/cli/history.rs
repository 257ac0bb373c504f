//! Past runs, from their receipts. It needs no cluster.

use super::args::{Args, Output};
use super::environment;
use super::exit::Exit;
use crate::error::{Error, Result};
use crate::history::{History, PastRun};
use crate::output::terminal;
use crate::rescue;
use crate::text::words::list;
use std::path::{Path, PathBuf};

use console::Term;

/// `wanted` is empty for the list of all runs.
pub fn show(args: &Args, wanted: &str) -> Result<Exit> {
    let root = args.backup_dir.clone().or_else(environment::default_backup_dir);
    let root = root
        .ok_or_else(|| Error::new("there is no home folder with receipts").hint("Name a folder with --backup-dir."))?;
    let folders = PastRun::folders(&root)
        .map_err(|error| Error::new(format!("cannot read {}: {error}", root.display())).hint("Check --backup-dir."))?;
    let folders = if wanted.is_empty() { folders } else { vec![pick(folders, wanted, &root)?] };
    let runs: Vec<PastRun> = folders.iter().map(|folder| PastRun::read(folder)).collect();
    if let (false, [PastRun { folder, receipt: Err(why) }]) = (wanted.is_empty(), &runs[..]) {
        return Err(Error::new(format!("cannot read the receipt in {}: {why}", folder.display()))
            .hint("Any copies in that folder can still be given to kubectl create -f."));
    }
    let style = environment::style(args, &Term::stdout());
    let history = History::of(&style, &runs, rescue::for_history);
    terminal::print(&match args.output {
        Some(Output::Json) => history.report().json(),
        Some(Output::Yaml) => history.report().yaml(),
        Some(Output::Markdown) => history.markdown(!wanted.is_empty()),
        Some(Output::Name) => history.names(),
        Some(Output::Prometheus) => return Err(Error::usage("--history has no gauges").hint("Use -o json.")),
        Some(Output::Wide) | None if wanted.is_empty() => history.listing(&root),
        Some(Output::Wide) | None => history.details(),
    });
    Ok(Exit::Success)
}

/// By its name or the start of that, its path, or `last`.
fn pick(folders: Vec<PathBuf>, wanted: &str, root: &Path) -> Result<PathBuf> {
    let name = |folder: &PathBuf| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let path = Path::new(wanted);
    let mut fitting: Vec<PathBuf> = match folders.iter().find(|folder| name(folder) == wanted) {
        Some(exact) => vec![exact.clone()],
        None if wanted == "last" => folders.into_iter().take(1).collect(),
        None if path.is_file() => Vec::from_iter(path.parent().map(Into::into)),
        None if path.is_dir() => vec![path.into()],
        None => folders.into_iter().filter(|folder| name(folder).starts_with(wanted.trim_end_matches('/'))).collect(),
    };
    match fitting.len() {
        1 => Ok(fitting.remove(0)),
        0 => Err(Error::new(format!("there is no run {wanted} in {}", root.display()))
            .hint("kubectl unstick --history lists them.")),
        _ => Err(Error::new(format!("several runs start with {wanted}: {}", list(fitting.iter().map(name))))
            .hint("Give more of the name.")),
    }
}
