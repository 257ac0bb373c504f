//! Past runs, from their receipts. It needs no cluster.

use super::args::{Args, Output};
use super::environment;
use super::exit::Exit;
use super::targets::split_pair;
use crate::error::{Error, Result};
use crate::history::{Filter, History, PastRun};
use crate::output::terminal;
use crate::rescue;
use crate::text::words::list;
use std::path::{Path, PathBuf};

use console::Term;

/// The value of `--history` is empty, a run, or the first word of an object's name.
pub fn show(args: &Args, value: &str) -> Result<Exit> {
    let root = args.backup_dir.clone().or_else(environment::default_backup_dir);
    let root = root
        .ok_or_else(|| Error::new("there is no home folder with receipts").hint("Name a folder with --backup-dir."))?;
    let folders = PastRun::folders(&root)
        .map_err(|error| Error::new(format!("cannot read {}: {error}", root.display())).hint("Check --backup-dir."))?;
    let is_run = |word: &str| {
        word == "last"
            || word.starts_with(|c: char| c.is_ascii_digit() || "./\\".contains(c))
            || Path::new(word).exists()
    };
    let is_object = !value.is_empty() && !is_run(value) && (value.contains('/') || !args.words.is_empty());
    let (wanted, first) = if is_object { ("", Some(value)) } else { (value, None) };
    let filter = filter(args, &Vec::from_iter(first.into_iter().chain(args.words.iter().map(String::as_str))))?;
    // A damaged receipt may be of the run that is looked for.
    let fits =
        |run: &PastRun| run.receipt.as_ref().map_or(wanted.is_empty() || filter.is_empty(), |it| filter.admits(it));
    let mut fitting = folders.iter().map(|folder| PastRun::read(folder)).filter(fits);
    let mut runs: Vec<PastRun> = match wanted {
        "" => fitting.collect(),
        "last" => {
            vec![fitting.next().ok_or_else(|| no_run(if filter.is_empty() { "yet" } else { "that matches" }, &root))?]
        }
        _ => vec![PastRun::read(&pick(folders.clone(), wanted, &root)?)],
    };
    if let (false, [PastRun { folder, receipt: Err(why) }]) = (wanted.is_empty(), &runs[..]) {
        return Err(Error::new(format!("cannot read the receipt in {}: {why}", folder.display()))
            .hint("Any copies in that folder can still be given to kubectl create -f."));
    }
    if wanted.is_empty() && !matches!(args.output, Some(Output::Json | Output::Yaml)) {
        runs.iter_mut().flat_map(|run| &mut run.receipt).for_each(|receipt| filter.narrow(receipt));
    }
    let style = environment::style(args, &Term::stdout());
    let history = History::of(&style, &runs, rescue::for_history);
    terminal::print(&match args.output {
        Some(Output::Json) => history.report().json(),
        Some(Output::Yaml) => history.report().yaml(),
        Some(Output::Markdown) => history.markdown(!wanted.is_empty()),
        Some(Output::Name) => history.names(),
        Some(Output::Prometheus) => return Err(Error::usage("--history has no gauges").hint("Use -o json.")),
        Some(Output::Wide) | None if wanted.is_empty() => history.listing(&root, !filter.is_empty()),
        Some(Output::Wide) | None => history.details(),
    });
    Ok(Exit::Success)
}

/// `words` are `TYPE`, `TYPE NAME...` or `TYPE/NAME...`.
fn filter(args: &Args, words: &[&str]) -> Result<Filter> {
    let objects = match words {
        [first, ..] if first.contains('/') => {
            words.iter().map(|word| split_pair(word).map(|(ty, name)| (ty, Some(name)))).collect::<Result<_>>()?
        }
        [] => Vec::new(),
        [types] => types.split(',').map(|ty| (ty.into(), None)).collect(),
        [types, names @ ..] => {
            types.split(',').flat_map(|ty| names.iter().map(move |name| (ty.into(), Some((*name).into())))).collect()
        }
    };
    let given = |flag: &Option<String>| flag.clone().filter(|it| !it.is_empty());
    let namespace = given(&args.connection.namespace).filter(|_| !args.all_namespaces);
    Ok(Filter { context: given(&args.connection.context), namespace, objects })
}

fn no_run(which: &str, root: &Path) -> Error {
    Error::new(format!("there is no run {which} in {}", root.display()))
        .hint("kubectl unstick --history lists them. An object is given as TYPE/NAME.")
}

/// By its name or the start of that, or its path.
fn pick(folders: Vec<PathBuf>, wanted: &str, root: &Path) -> Result<PathBuf> {
    let name = |folder: &PathBuf| folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let path = Path::new(wanted);
    let mut fitting: Vec<PathBuf> = match folders.iter().find(|folder| name(folder) == wanted) {
        Some(exact) => vec![exact.clone()],
        None if path.is_file() => Vec::from_iter(path.parent().map(Into::into)),
        None if path.is_dir() => vec![path.into()],
        None => folders.into_iter().filter(|folder| name(folder).starts_with(wanted.trim_end_matches('/'))).collect(),
    };
    match fitting.len() {
        1 => Ok(fitting.remove(0)),
        0 => Err(no_run(wanted, root)),
        _ => Err(Error::new(format!("several runs start with {wanted}: {}", list(fitting.iter().map(name))))
            .hint("Give more of the name.")),
    }
}
